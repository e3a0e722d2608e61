"""Where the samples were taken and where components may lie, in units that both fronts share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sharpline.core.steering import steering, wrap

Interval = tuple[float, float]
#: Width `w` of a line's bump `exp(-(d / w)^2)` in a "lines" spectrum, in FFT bins.
BUMP_WIDTH_BINS = 0.12
#: In real input, anything slower than this many cycles per record is drift: it is part of the trend.
DRIFT_CYCLES = 0.3


@dataclass(frozen=True, eq=False)
class Sampling:
    """Positions `p` of the model `y[m] = sum_k c_k exp(+j 2 pi p[m] u_k)`, and the ranges of `u`.

    Attributes:
        positions: (samples,), ascending: sample numbers, seconds or wavelengths.
        step: every difference of positions is a whole multiple of it; None if there is no such lattice.
        domain: where components can lie. If it is `1 / step` wide, its two ends are the same point.
        band: the part of the domain whose components are wanted.
        real: the data are real, so a component at `u` has a mirror image at `-u`, and there is an offset.
        is_array: the positions are an array's elements.
        variance: (samples,), each sample's noise up to a common factor; None if they are equal.
        whole: the sampling before masked samples were dropped.
        elements: (samples, 3) of an array: each element's number as the caller counts, and those of its
            transmitter and its receiver, which are -1 where they are unknown.
        trendless: real data that have no offset, as in a subband.
    """

    positions: NDArray[np.float64]
    step: float | None
    domain: Interval
    band: Interval
    real: bool = False
    is_array: bool = False
    variance: NDArray[np.float64] | None = None
    whole: "Sampling | None" = None
    elements: NDArray[np.intp] | None = None
    trendless: bool = False

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def extent(self) -> float:
        """The length of the record or aperture; its inverse is one FFT bin."""
        return float(np.ptp(self.positions)) * len(self) / (len(self) - 1)

    @property
    def span(self) -> float:
        """The position of the last sample, masked or not."""
        return float((self if self.whole is None else self.whole).positions[-1])

    @property
    def length(self) -> float:
        """The length of the record with its masked samples; a chirp's frequency is that at half of it."""
        if self.whole is not None:
            return self.whole.length
        return self.span + self.step if self.step else self.extent

    @property
    def has_trend(self) -> bool:
        return self.real and not self.trendless

    @cached_property
    def uniform(self) -> bool:
        """Whether the samples are evenly spaced, without gaps."""
        return self.step is not None and bool(np.allclose(np.diff(self.positions), self.step, rtol=1e-6, atol=0))

    @cached_property
    def period(self) -> float:
        """The width of the domain if it is a circle, otherwise 0."""
        width = self.domain[1] - self.domain[0]
        return width if self.step and not self.real and abs(width * self.step - 1) < 1e-9 else 0.0

    @property
    def banded(self) -> bool:
        return self.band != self.domain

    def identifiable(self, snapshots: int = 1) -> int:
        """How many components the data can determine: each takes a location, and two numbers per snapshot."""
        distinct = self._distinct
        spare = distinct - 2 if self.real else 2 * distinct * snapshots - 1
        return max(0, min(spare // (2 * snapshots + 1), distinct - 1))

    @cached_property
    def _distinct(self) -> int:
        return min(len(self), 1) + int(np.count_nonzero(np.diff(self.positions)))

    def folded(self, location: NDArray) -> NDArray[np.float64]:
        """Locations on a circular domain, brought within its ends."""
        centre = sum(self.domain) / 2
        return centre + wrap(location - centre, self.period) if self.period else location

    def beyond_band(self, location: NDArray) -> NDArray[np.float64]:
        """The distance past the band's nearer edge; negative inside."""
        location = self.folded(location)
        return np.maximum(self.band[0] - location, location - self.band[1])

    def in_band(self, location: NDArray) -> NDArray[np.bool_]:
        return self.beyond_band(location) <= 1e-9 / self.extent

    def waves(self, location: NDArray, elevation: NDArray | None = None) -> NDArray[np.complex128]:
        """Steady components (..., samples, K) at `location` (..., K); zeros where that is NaN."""
        return steering(self.positions, location)

    def subset(self, kept: NDArray[np.bool_]) -> "Sampling":
        """The sampling that is left after dropping masked samples."""
        variance = None if self.variance is None else self.variance[kept]
        elements = None if self.elements is None else self.elements[kept]
        whole = self if self.whole is None else self.whole
        return replace(self, positions=self.positions[kept], variance=variance, elements=elements, whole=whole)


def lattice_step(positions: NDArray, tolerance: float = 1e-9) -> float | None:
    """The coarsest spacing of which all gaps of the ascending `positions` are multiples, within `tolerance` of it."""
    gaps = np.diff(positions)
    gaps = gaps[gaps > 0]
    offsets = positions - positions[0]
    for parts in range(1, 9):
        index = np.concatenate([[0], np.cumsum(np.rint(np.diff(positions) * parts / gaps.min()))])
        step = offsets[-1] / index[-1]
        if np.abs(offsets - index * step).max() <= tolerance * step:
            return float(step)
    return None
