"""A record's spectrum, cut into overlapping subbands of one width, each of which is a short time series again.

A subband is the inverse FFT of a stretch of the residual's spectrum. That is close to, but not exactly, what its
lines would give at the slower rate. The difference does no harm: the search is handed the subband of the
*residual* plus the present lines in exact form, so the error shrinks with the residual at each sweep.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sharpline.core.sampling import Sampling
from sharpline.engine.plans.window import equaliser, spread

#: The record's ends fade over this many of a subband's samples, so that loud parts of the spectrum do not leak in.
FADE_SAMPLES = 3
#: Irregular times are spread onto a lattice this much finer than the domain needs.
SPREAD_MARGIN = 3
#: A subband's sample is dropped if it has less than this share of the usual weight.
LEAST_WEIGHT = 0.3


class Lattice:
    """The FFT of a record, with its gaps as zeros. Bin `k` lies at `centre + k / duration`."""

    def __init__(self, sampling: Sampling) -> None:
        self.sampling, (low, high) = sampling, sampling.domain
        self.centre = 0.0 if sampling.real else (low + high) / 2
        self.step = sampling.step or 1 / (SPREAD_MARGIN * 2 * (high - self.centre))
        self.size = 2 * scipy.fft.next_fast_len(int(sampling.positions[-1] / self.step) // 2 + 1, sampling.real)
        self.duration = self.size * self.step
        if sampling.step:  # on a circle, the bins are counted from wherever
            self.centre = 0.0
        self.first, self.last = (round((edge - self.centre) * self.duration) for edge in (low, high))
        self.weights = None if sampling.variance is None else 1 / (sampling.variance / sampling.variance.mean() + 0.01)

    def transform(self, rows: NDArray, fade: float) -> NDArray[np.complex128]:
        """(rows, bins) of the weighted samples, with `fade` units of position faded at each end."""
        spectrum = self._fft(self._padded(rows, fade, slice(None), self.size))
        return spectrum if self.sampling.step else spectrum * self._equaliser

    def halves(self, rows: NDArray, fade: float) -> Iterator[NDArray[np.complex64]]:
        """The same for each half of the samples, at every second bin, roughly, and of any phase."""
        for part in slice(len(self.sampling) // 2), slice(len(self.sampling) // 2, None):
            padded = self._padded(rows, fade, part, self.size // 2)
            spectrum = self._fft(padded.astype(np.complex64 if np.iscomplexobj(padded) else np.float32))
            yield spectrum if self.sampling.step else spectrum * self._equaliser[::2]

    def _padded(self, rows: NDArray, fade: float, part: slice, size: int) -> NDArray:
        positions, values = self.sampling.positions[part], rows[:, part]
        if self.centre:
            values = values * self._shift[part]
        if self.sampling.uniform and self.weights is None and len(positions) <= size and not self.sampling.positions[0]:
            padded = np.zeros((len(rows), size), values.dtype)
            padded[:, : len(positions)] = values
            _fade(padded[:, : len(positions)], positions, fade)
            return padded
        values = values * (1.0 if self.weights is None else self.weights[part])
        _fade(values, positions, fade)
        return np.array([spread(row, positions / self.step, size) for row in values])

    def _fft(self, padded: NDArray) -> NDArray:
        return (scipy.fft.rfft if self.sampling.real else scipy.fft.fft)(padded, overwrite_x=True)

    @cached_property
    def _shift(self) -> NDArray[np.complex128]:
        return np.exp(-2j * np.pi * self.centre * self.sampling.positions)

    @cached_property
    def _equaliser(self) -> NDArray[np.float32]:
        bins = np.arange(self.size // 2 + 1 if self.sampling.real else self.size)
        return equaliser(np.minimum(bins, self.size - bins), self.size)


def _fade(values: NDArray, positions: NDArray, length: float) -> None:
    head, tail = np.searchsorted(positions, [positions[0] + length, positions[-1] - length])
    values[..., :head] *= np.sin(np.pi / 2 * (positions[:head] - positions[0]) / length) ** 2
    values[..., tail:] *= np.sin(np.pi / 2 * (positions[-1] - positions[tail:]) / length) ** 2


class Subband(NamedTuple):
    """A component at `u` in the record lies at `sign * (u - shift)` here. This subband answers for its `core`."""

    sampling: Sampling
    core: tuple[float, float]
    shift: float = 0.0
    sign: int = 1
    bins: NDArray[np.intp] | None = None  #: of the record's spectrum, in the order of an FFT; None for raw samples
    is_head: bool = False  #: it is only the start of the record, and so knows only what dies away within it
    is_finest: bool = False  #: only at the finest scale does a subband answer for the trend


class Scale:
    """Subbands whose cores are `core_bins` wide, and which reach half as far again to each side."""

    def __init__(self, lattice: Lattice, core_bins: int, is_finest: bool = False) -> None:
        self.lattice, self.core_bins, self.is_finest = lattice, core_bins, is_finest
        self.tiles = max(round((lattice.last - lattice.first) / core_bins), 1)
        self.edges = np.linspace(lattice.first, lattice.last, self.tiles + 1).round().astype(int)
        self.width = scipy.fft.next_fast_len(int(np.diff(self.edges).max()), real=True) * 2
        self.fade = FADE_SAMPLES * lattice.duration / self.width
        self._samplings: dict[tuple, tuple[Sampling, NDArray, NDArray]] = {}

    def tile_of(self, location: NDArray) -> NDArray[np.intp]:
        lattice = self.lattice
        where = (lattice.sampling.folded(location) - lattice.centre) * lattice.duration
        return np.clip(np.searchsorted(self.edges, where, side="right") - 1, 0, self.tiles - 1)

    def subband(self, tile: int) -> Subband:
        """Beside 0 and the Nyquist frequency, where real lines meet their mirror images, it is real too."""
        lattice, sampling = self.lattice, self.lattice.sampling
        core = tuple(lattice.centre + self.edges[tile : tile + 2] / lattice.duration)
        if sampling.real and self.edges[tile] < self.width // 4:
            return Subband(self._cells(True, False)[0], core, bins=np.arange(self.width + 1), is_finest=self.is_finest)
        if sampling.real and sampling.step and tile == self.tiles - 1:
            bins = lattice.size // 2 - np.arange(self.width + 1)
            return Subband(self._cells(True, True)[0], core, 0.5 / sampling.step, -1, bins)
        middle = (self.edges[tile] + self.edges[tile + 1]) // 2
        bins = middle + scipy.fft.fftfreq(self.width, 1 / self.width).astype(int)
        return Subband(self._cells(False, False)[0], core, lattice.centre + middle / lattice.duration, 1, bins)

    def samples_per_cell(self, band: Subband) -> float:
        _, kept, weight = self._cells(band.sampling.real, band.sampling.trendless)
        return float(1 / np.mean(1 / weight[kept]))

    def read(self, spectrum: NDArray, band: Subband) -> NDArray:
        """The subband's samples (rows, kept)."""
        _, kept, weight = self._cells(band.sampling.real, band.sampling.trendless)
        assert band.bins is not None
        values = spectrum.take(band.bins, axis=1, mode="wrap" if not self.lattice.sampling.real else "clip")
        values = (values.conj() if band.sign < 0 else values) * self._turn(band)
        return (scipy.fft.irfft if band.sampling.real else scipy.fft.ifft)(values)[:, kept] / weight[kept]

    def subtract(self, spectrum: NDArray, band: Subband, samples: NDArray) -> None:
        """The reverse of `read`, so that neighbours see a change before the residual is transformed again."""
        _, kept, weight = self._cells(band.sampling.real, band.sampling.trendless)
        padded = np.zeros((len(samples), len(weight)), samples.dtype)
        padded[:, kept] = samples * weight[kept]
        values = (scipy.fft.rfft if band.sampling.real else scipy.fft.fft)(padded) / self._turn(band)
        assert band.bins is not None
        inside = (band.bins >= 0) & (band.bins < spectrum.shape[1]) | (not self.lattice.sampling.real)
        spectrum[:, band.bins[inside] % spectrum.shape[1]] -= (values.conj() if band.sign < 0 else values)[:, inside]

    def _weights(self, cells: int) -> NDArray[np.float64]:
        """What a record of ones gives in each cell, through the same filter as the data."""
        lattice, record = self.lattice, self.lattice.sampling
        start = (lattice.duration / cells - lattice.step) / 2
        if record.uniform and lattice.weights is None:
            centres = start + np.arange(cells) * lattice.duration / cells
            weight = lattice.duration / cells * ((centres > 0) & (centres < record.positions[-1]))
            _fade(weight, np.r_[0, np.clip(centres[1:-1], 0, record.positions[-1]), record.positions[-1]], self.fade)
            return weight
        ones = np.exp(2j * np.pi * lattice.centre * record.positions) if lattice.centre else np.ones(len(record))
        bins = np.arange(cells // 2 + 1)
        spectrum = lattice.transform(ones[None], self.fade)[0].take(bins, mode="clip")
        return scipy.fft.irfft(spectrum * np.exp(2j * np.pi * bins * start / lattice.duration), cells)

    def _turn(self, band: Subband) -> NDArray[np.complex128]:
        """Moves the subband's first sample to the middle of its cell."""
        assert band.bins is not None and band.sampling.step
        start = (band.sampling.step - self.lattice.step) / 2
        return np.exp(2j * np.pi * band.sign * (band.bins - band.bins[0]) * start / self.lattice.duration)

    def _cells(self, real: bool, trendless: bool) -> tuple[Sampling, NDArray[np.bool_], NDArray[np.float64]]:
        """A subband's sampling, which of its cells that keeps, and the weight of the record's samples in each cell."""
        if (real, trendless) not in self._samplings:
            lattice, record, cells = self.lattice, self.lattice.sampling, self.width * (2 if real else 1)
            step = lattice.duration / cells
            edges = np.arange(cells + 1) * step - lattice.step / 2
            weight = self._weights(cells)
            kept = weight > LEAST_WEIGHT * np.median(weight[weight > 0])
            even = record.uniform and lattice.weights is None
            domain = (0.0 if real else -0.5 / step, 0.5 / step)
            sampling = Sampling((edges[:-1] + step / 2)[kept], step, domain, domain, real, trendless=trendless)
            sampling = replace(sampling, variance=None if even else 1 / weight[kept], whole=record)
            self._samplings[real, trendless] = sampling, kept, weight
        return self._samplings[real, trendless]
