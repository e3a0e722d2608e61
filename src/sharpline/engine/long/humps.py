"""A wandering tone, or a narrow band of noise, fits as an unbroken run of lines. It is one thing, not many."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.sampling import Sampling

#: So many lines within so many bins are a continuum: separate lines that dense could not be resolved in noise.
RUN_LINES, RUN_BINS = 14, 17.0
#: Lines this close to a run, in bins, are its skirts.
SKIRT_BINS = 6.0


def has_run(ascending_bins: NDArray) -> NDArray[np.bool_]:
    """Whether the locations (..., K), in bins and NaN-padded, hold such a run."""
    return (ascending_bins[..., RUN_LINES - 1 :] - ascending_bins[..., : 1 - RUN_LINES] < RUN_BINS).any(axis=-1)


def split_off(lines: NDArray, sampling: Sampling) -> tuple[NDArray, list[NDArray]]:
    """The lines that stand on their own, and the groups of lines that are humps."""
    lines = np.sort(lines, order="location")
    groups = np.split(lines, np.flatnonzero(np.diff(lines["location"]) * sampling.extent > SKIRT_BINS) + 1)
    humps = [has_run(group["location"] * sampling.extent) for group in groups]
    separate = [group for group, hump in zip(groups, humps, strict=True) if not hump]
    return np.concatenate([lines[:0], *separate]), [group for group, hump in zip(groups, humps, strict=True) if hump]


def covers(humps: list[NDArray], location: NDArray, sampling: Sampling) -> NDArray[np.bool_]:
    """Which of `location` lie on a hump or its skirts."""
    covered = np.zeros(len(location), bool)
    for hump in humps:
        low, high = hump["location"][[0, -1]]
        gap = np.abs(location - (low + high) / 2)
        gap = np.minimum(gap % sampling.period, -gap % sampling.period) if sampling.period else gap
        covered |= gap < 1.5 * (high - low) + SKIRT_BINS / sampling.extent
    return covered


def as_line(hump: NDArray, sampling: Sampling) -> NDArray:
    """One line with the hump's power and mean frequency; its `std` is how far the frequency wanders."""
    location, c = hump["location"], hump["coefficient"]
    gap, middle = location - location[:, None], (sampling.positions[0] + sampling.positions[-1]) / 2
    gram = np.sinc(gap * sampling.extent) * np.exp(2j * np.pi * gap * middle)
    power = (c.conj() @ gram @ c).real
    mean = (c.conj() @ gram @ (location * c)).real / power
    slope = (location - mean) * c
    spread = np.sqrt(abs(slope.conj() @ gram @ slope) / power)
    return np.array([(mean, spread, 1.0, np.sqrt(power) * np.exp(1j * np.angle(c.sum())))], hump.dtype)
