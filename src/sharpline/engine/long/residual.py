"""A long record less the lines found so far, and the two views of it that the search needs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sharpline.core.jit import kernel
from sharpline.core.sampling import Sampling
from sharpline.engine.plan import search_lattice
from sharpline.engine.vectors import phasor


class Periodogram(NamedTuple):
    """`|sum_m r[m] exp(-j 2 pi p[m] u)|^2 / samples` at `u = start + cell * step`: white noise gives its power."""

    power: NDArray[np.float32]
    start: float
    step: float


class Blocks(NamedTuple):
    """Runs of consecutive samples that are averaged into one."""

    edges: NDArray[np.intp]
    positions: NDArray[np.float64]  #: the centroids
    sizes: NDArray[np.float64]


class Residual:
    def __init__(self, samples: NDArray, sampling: Sampling) -> None:
        self.sampling = sampling
        self.parts = np.array([samples.real, samples.imag])
        self.offset = 0.0
        self._blocks: dict[int, Blocks] = {}
        self.remove_mean()

    @property
    def energy(self) -> float:
        return float(np.einsum("ij,ij->", self.parts, self.parts))

    def remove_mean(self) -> None:
        if self.sampling.real:
            self.subtract_offset(float(self.parts[0].mean()))

    def subtract_offset(self, offset: float) -> None:
        self.parts[0] -= offset
        self.offset += offset

    def subtract(self, location: NDArray, coefficients: NDArray) -> None:
        """Take out `sum_k c_k exp(j 2 pi p u_k)`, or its real part if the record is real."""
        _subtract(self.parts, self.sampling.positions, location, coefficients, float(not self.sampling.real))

    def blocks(self, count: int) -> Blocks:
        """About `count` blocks of equal duration, without the empty ones."""
        if count not in self._blocks:
            positions = self.sampling.positions
            starts = np.searchsorted(positions, np.linspace(positions[0], positions[-1], count, endpoint=False))
            edges = np.unique([*starts, len(positions)])
            sizes = np.diff(edges).astype(float)
            self._blocks[count] = Blocks(edges, np.add.reduceat(positions, edges[:-1]) / sizes, sizes)
        return self._blocks[count]

    def zoom(self, centre: float, blocks: Blocks) -> NDArray[np.complex128]:
        """The mean over each block after shifting `centre` to zero. White noise stays white."""
        sums = np.empty(len(blocks.sizes), complex)
        _sum_blocks(self.parts, self.sampling.positions, centre, blocks.edges, sums)
        sums /= blocks.sizes
        return sums

    def periodogram(self) -> Periodogram:
        sampling = self.sampling
        span, exact, length = self._lattice
        values = np.empty(len(sampling), np.complex64)
        values.real, values.imag = self.parts / np.sqrt(len(sampling))
        centre = 0.0 if exact else sum(sampling.domain) / 2
        if not (exact and sampling.uniform):
            values = _spread(values, sampling.positions, centre, span, length)
        if sampling.real and exact:
            return Periodogram(np.abs(scipy.fft.rfft(values.real, length)) ** 2, 0.0, span / length)
        power = scipy.fft.fftshift(np.abs(scipy.fft.fft(values, length, overwrite_x=True)) ** 2)
        if exact:
            return Periodogram(power, -(length // 2) * span / length, span / length)
        half = int((sampling.domain[1] - centre) / span * length)
        cell = np.arange(-half, half + 1)
        return Periodogram(
            power[length // 2 + cell] / np.sinc(cell / length) ** 4, centre - half * span / length, span / length
        )

    @cached_property
    def _lattice(self) -> tuple[float, bool, int]:
        # Aliases can be within a few percent of the true peak, so uneven sampling needs the finer grid.
        span, exact, length = search_lattice(
            self.sampling, 2 if self.sampling.uniform or len(self.sampling) > 2**20 else 4
        )
        return span, exact, scipy.fft.next_fast_len(length, real=True)


def _spread(values: NDArray, positions: NDArray, centre: float, span: float, length: int) -> NDArray[np.complex64]:
    """Share each value between the two nearest points of a lattice with spacing `1 / span`."""
    if centre:
        values = values * np.exp(-2j * np.pi * centre * positions).astype(np.complex64)
    share, index = np.modf((positions - positions[0]) * span)
    lattice, index = np.zeros(length, np.complex64), index.astype(np.intp)
    np.add.at(lattice, index, values * (1 - share).astype(np.float32))
    np.add.at(lattice, index + 1, values * share.astype(np.float32))
    return lattice


@kernel
def _subtract(parts: NDArray, positions: NDArray, location: NDArray, coefficients: NDArray, imag_share: float) -> None:
    for start in range(0, len(positions), 1024):  # each stretch stays in the cache for all the lines
        p, real, imag = (
            positions[start : start + 1024],
            parts[0, start : start + 1024],
            parts[1, start : start + 1024],
        )
        for k in range(len(location)):
            u, c = location[k], coefficients[k]
            for m in range(len(p)):
                cosine, sine = phasor(p[m] * u)
                real[m] -= c.real * cosine - c.imag * sine
                imag[m] -= imag_share * (c.real * sine + c.imag * cosine)


@kernel
def _sum_blocks(parts: NDArray, positions: NDArray, centre: float, edges: NDArray, sums: NDArray) -> None:
    for block in range(len(sums)):
        start, stop = edges[block], edges[block + 1]
        p, real, imag = positions[start:stop], parts[0, start:stop], parts[1, start:stop]
        real_sum = imag_sum = 0.0
        for m in range(len(p)):
            cosine, sine = phasor(p[m] * centre)
            real_sum += real[m] * cosine + imag[m] * sine
            imag_sum += imag[m] * cosine - real[m] * sine
        sums[block] = complex(real_sum, imag_sum)
