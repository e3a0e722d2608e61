"""Sums of squared beams, of which the periodogram, Capon's spectrum and MUSIC's are all made."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sharpline.core.fourier import BLOCK, fourier
from sharpline.core.grids import Grid
from sharpline.core.jit import kernel
from sharpline.core.peaks import highest_peaks

#: Extrema offered for choosing: a weak line may rank under many sidelobes of a strong one.
CANDIDATES = 96


@dataclass(frozen=True)
class Form:
    """`f(u) = sum_r |sum_m vectors[r, m] exp(-j 2 pi positions[m] u)|^2`, for each signal of a batch."""

    vectors: NDArray  #: (batch, rows, samples)
    positions: NDArray[np.float64]
    step: float | None  #: of the positions' lattice

    @property
    def offsets(self) -> NDArray[np.float64]:
        return self.positions - self.positions[0]

    def lags(self) -> NDArray[np.complex128]:
        """On a lattice, `c` (batch, lags) with `f(u) = c[0] + 2 Re sum_{d>0} c[d] exp(-j 2 pi d step u)`."""
        assert self.step
        span = round(self.offsets[-1] / self.step)
        size = scipy.fft.next_fast_len(2 * span + 1)
        samples = _power(self.vectors, self.offsets, self.step, np.arange(size) / (size * self.step))
        return scipy.fft.ihfft(samples)[:, : span + 1]

    def values(self, grid: NDArray) -> NDArray[np.float64]:
        """(batch, len(grid))."""
        rows, samples = self.vectors.shape[1:]
        if not self.step or 2 * self.offsets[-1] / self.step > min(rows * samples, len(grid)) or rows < 3:
            return _power(self.vectors, self.offsets, self.step, grid)
        lags = self.lags()[:, None]
        lags[..., 1:] *= 2
        return fourier(lags, self.step * np.arange(lags.shape[-1]), self.step, grid)[:, 0].real

    def extrema(
        self, grid: Grid, sign: int, choose: Callable[[NDArray], NDArray], candidates: int = CANDIDATES
    ) -> NDArray[np.float64]:
        """Maxima (`sign` +1) or minima (-1): ranked on `grid`, thinned by `choose`, then made exact."""
        signals = max(1, BLOCK // len(grid.points))
        ranked = []
        for start in range(0, len(self.vectors), signals):
            values = Form(self.vectors[start : start + signals], self.positions, self.step).values(grid.points)
            ranked.append(highest_peaks(sign * values, grid.points, candidates, grid.period).location)
        location = np.array(choose(ranked[0] if len(ranked) == 1 else np.concatenate(ranked)), order="C")
        vectors = np.ascontiguousarray(self.vectors, dtype=complex)
        centred = self.positions - (self.positions[0] + self.positions[-1]) / 2
        _newton(vectors, centred, float(sign), grid.spacing, location, np.empty(len(centred), complex))
        return location


def _power(vectors: NDArray, offsets: NDArray, step: float | None, grid: NDArray) -> NDArray[np.float64]:
    total = np.zeros((len(vectors), len(grid)))
    rows = max(1, 2**14 // len(grid))
    for start in range(0, vectors.shape[1], rows):
        _add_power(np.ascontiguousarray(fourier(vectors[:, start : start + rows], offsets, step, grid)), total)
    return total


@kernel
def _add_power(beams: NDArray, total: NDArray) -> None:
    for signal in range(beams.shape[0]):
        for row in range(beams.shape[1]):
            for cell in range(beams.shape[2]):
                total[signal, cell] += beams[signal, row, cell].real ** 2 + beams[signal, row, cell].imag ** 2


@kernel
def _newton(
    vectors: NDArray, positions: NDArray, sign: float, reach: float, location: NDArray, phasor: NDArray
) -> None:
    """Move each `location` to the nearest extremum of the form, by at most `reach`."""
    for signal in range(location.shape[0]):
        for k in range(location.shape[1]):
            start = u = location[signal, k]
            for _ in range(0 if math.isnan(u) else 6):
                for m in range(len(positions)):
                    angle = -2 * math.pi * positions[m] * u
                    phasor[m] = complex(math.cos(angle), math.sin(angle))
                slope = curvature = 0.0
                for row in range(vectors.shape[1]):
                    beam = first = second = 0j
                    for m in range(len(positions)):
                        term = vectors[signal, row, m] * phasor[m]
                        beam += term
                        first += term * positions[m]
                        second += term * positions[m] ** 2
                    slope += (beam.conjugate() * first).imag
                    curvature += first.real**2 + first.imag**2 - (beam.conjugate() * second).real
                if sign * curvature >= 0:
                    break
                move = -slope / (2 * math.pi * curvature)
                u = min(max(u + move, start - reach), start + reach)
                if abs(move) < 1e-4 * reach:
                    break
            location[signal, k] = u
