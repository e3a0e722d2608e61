"""When a time series was sampled: from the caller's seconds and hertz to positions and locations, and back."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.objects import seconds_since
from sharpline.core import checks
from sharpline.core.sampling import DRIFT_CYCLES, Interval, Sampling, lattice_step
from sharpline.errors import InputError


@dataclass(frozen=True, eq=False)
class Clock:
    """A position is `(time - earliest) * rate`, so a frequency is a location times `rate`."""

    rate: float
    real: bool
    samples: int
    span: float  #: the position of the latest sample
    length: float  #: of the record, in positions
    band: Interval  #: in locations
    given: NDArray[np.float64] | None = None  #: the samples' positions, in the caller's order; None if 0, 1, 2, ...
    earliest: float = 0.0
    epoch: Any = None  #: the date that is time 0, if the times were dates

    @property
    def first(self) -> float:
        """The position of the caller's first sample, to which amplitudes and phases refer."""
        return 0.0 if self.given is None else float(self.given[0])

    def positions(self, times: ArrayLike | None = None) -> NDArray[np.float64]:
        if times is None:
            return np.arange(self.samples, dtype=float) if self.given is None else self.given
        return (checks.real_vector("times", seconds_since(times, self.epoch)) - self.earliest) * self.rate


def even_clock(samples: int, real: bool, fs: Any, band: Interval | None) -> tuple[Clock, Sampling]:
    rate = 1.0 if fs is None else checks.real_number("fs", fs)
    if rate <= 0:
        raise InputError(f"fs must be positive, not {fs}")
    return (_even_clock if samples <= 2**14 else _even_clock.__wrapped__)(
        samples, real, rate, band
    )  # keep no long axis


def stamped_clock(instants: NDArray, real: bool, band: Interval | None, epoch: Any) -> tuple[Clock, Sampling]:
    """The sampling has the `instants` in ascending order."""
    ascending, samples = np.sort(instants), len(instants)
    earliest, duration = ascending[0], np.ptp(ascending)
    if not duration:
        raise InputError("all times are the same")
    # Large time stamps, such as seconds since 1970, are only as even as their rounding allows.
    rounding = 4 * np.spacing(np.abs(instants).max()) * samples / duration
    step = lattice_step(ascending, min(max(1e-7, rounding), 0.01))
    if step is not None and duration / step <= 16 * samples:
        rate, given = 1 / step, np.rint((instants - earliest) / step)
        sampling = _lattice_sampling(np.sort(given), real, band, rate)
    elif band is None:
        raise InputError("irregular times have no Nyquist frequency: give band=(low, high) to say where to search")
    else:
        rate, given, sampling = 1.0, instants - earliest, _irregular_sampling(ascending - earliest, real, band)
    return Clock(rate, real, samples, sampling.span, sampling.length, sampling.band, given, earliest, epoch), sampling


def weighted(sampling: Sampling, sigma: ArrayLike, order: NDArray[np.intp] | None) -> Sampling:
    """With each sample's standard deviation, which `order` puts in ascending time."""
    sigma = checks.real_vector("sigma", np.ma.filled(sigma, np.ma.median(sigma)) if np.ma.is_masked(sigma) else sigma)
    if len(sigma) != len(sampling):
        raise InputError(f"sigma has {len(sigma)} values for {len(sampling)} samples")
    if sigma.min() <= 0:
        raise InputError(f"sigma must be positive, but is {sigma.min():g} at index {sigma.argmin()}")
    variance = (sigma if order is None else sigma[order]) ** 2 / sigma.max() ** 2
    return sampling if variance.min() == 1 else replace(sampling, variance=variance)


@lru_cache(maxsize=32)
def _even_clock(samples: int, real: bool, rate: float, band: Interval | None) -> tuple[Clock, Sampling]:
    sampling = _lattice_sampling(np.arange(samples, dtype=float), real, band, rate)
    return Clock(rate, real, samples, sampling.span, sampling.length, sampling.band), sampling


def _lattice_sampling(positions: NDArray, real: bool, band: Interval | None, rate: float) -> Sampling:
    """Whole-numbered `positions`, so locations are in cycles per step."""
    low, high = (0.0 if real else -0.5, 0.5) if band is None else (band[0] / rate, band[1] / rate)
    if real:
        if low < 0 or low >= 0.5 or high > 0.5 * (1 + 1e-9):
            raise InputError(f"band must lie between 0 and the Nyquist frequency {rate / 2:g} for real input")
        return Sampling(positions, 1.0, (0.0, 0.5), _above_drift(low, min(high, 0.5), positions), real=True)
    if high - low > 1 + 1e-9:
        raise InputError(f"band is wider than the sample rate {rate:g}, so frequencies in it are ambiguous")
    # The circle of frequencies is cut opposite the band, which may then lie in any Nyquist zone.
    domain = ((low + high) / 2 - 0.5, (low + high) / 2 + 0.5)
    return Sampling(positions, 1.0, domain, domain if high - low > 1 - 1e-9 else (low, high))


def _irregular_sampling(seconds: NDArray, real: bool, band: Interval) -> Sampling:
    if real and band[0] < 0:
        raise InputError(f"band must start at 0 or above for real input, not at {band[0]:g}")
    # Strong lines beside the band must be fitted too: look as far as the mean sample rate can tell.
    margin = len(seconds) / seconds[-1] / 2
    domain = (max(band[0] - margin, 0.0) if real else band[0] - margin, band[1] + margin)
    limits.require("resolution cells in band", (domain[1] - domain[0]) * seconds[-1], limits.SEARCH_BINS)
    return Sampling(seconds, None, domain, _above_drift(*band, seconds) if real else band, real)


def _above_drift(low: float, high: float, positions: NDArray) -> Interval:
    return max(low, min(DRIFT_CYCLES / positions[-1], high / 2)), high
