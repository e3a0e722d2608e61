"""Ordered-statistic CFAR detection of the peaks of a range-Doppler map."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Training cells start beyond a Hann main lobe, and take every other bin so that they are nearly independent.
_TRAINING_STEPS = np.arange(4, 20, 2)
# Single-precision FFTs leave spurs this far below the strongest cell.
_ROUNDING_FLOOR = 1e-12
# Training cells louder than so many times the noise hold other echoes, which must not hide this one.
_LOUDEST_BACKGROUND = 6.0
# The noise is measured over so many range bins, and at least so many cells.
_FLOOR_BINS, _FLOOR_CELLS = 9, 256


def noise_floor(power: NDArray[np.floating], channels: int) -> NDArray[np.float64]:
    """The mean of noise's `power` at each range: a median over Doppler, and then over neighbouring ranges."""
    from scipy.special import gammaincinv

    rows = power[:: max(len(power) // 32, 1)]
    reach = min(max(_FLOOR_BINS, _FLOOR_CELLS // len(rows)), power.shape[1]) // 2
    profile = np.pad(np.median(rows, axis=0), reach, mode="reflect")
    level = np.median(np.lib.stride_tricks.sliding_window_view(profile, 2 * reach + 1), axis=1)
    return np.maximum(
        level * (channels / gammaincinv(channels, 0.5)), _ROUNDING_FLOOR * power.max() + 1e-100, dtype=float
    )


def find_peaks(
    power: NDArray[np.floating], channels: int, false_alarm: float, floor: NDArray
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.floating]]:
    """Doppler bins, range bins and noise levels of the local maxima that stand out from their surroundings.

    `power` is (Doppler, range), summed over `channels`; both axes wrap. A peak must exceed the median of
    its training cells along range and along Doppler, so a faint ridge in either direction is not detected. In
    extended clutter it need only stand well over the noise's `floor`.
    `false_alarm` is the chance that a cell of white noise passes.
    """
    nearby = np.maximum(power, np.maximum(np.roll(power, 1, 0), np.roll(power, -1, 0)))
    nearby = np.maximum(nearby, np.maximum(np.roll(nearby, 1, 1), np.roll(nearby, -1, 1)))
    dopplers, ranges = np.nonzero((power >= nearby) & (power > _ROUNDING_FLOOR * power.max()))

    doppler_steps, range_steps = (_training_steps(size) for size in power.shape)
    arms = [
        power[(dopplers[:, None] + doppler_steps) % power.shape[0], ranges[:, None]],
        power[dopplers[:, None], (ranges[:, None] + range_steps) % power.shape[1]],
    ]
    medians = [np.sort(arm, axis=1)[:, arm.shape[1] // 2] for arm in arms if arm.shape[1]]
    factor, typical = _threshold(channels, tuple(arm.shape[1] for arm in arms if arm.shape[1]), false_alarm)
    level = np.max(medians, axis=0)
    passed = power[dopplers, ranges] > factor * np.minimum(level, _LOUDEST_BACKGROUND * floor[ranges])
    return dopplers[passed], ranges[passed], level[passed] * (channels / typical)


def _training_steps(size: int) -> NDArray[np.intp]:
    steps = _TRAINING_STEPS[size >= 2 * _TRAINING_STEPS]
    return np.unique(np.concatenate([steps, size - steps]))


@lru_cache
def _threshold(channels: int, arm_sizes: tuple[int, ...], false_alarm: float) -> tuple[float, float]:
    """The factor a with P(X > a Z) = false_alarm, and the mean of Z.

    X and the training cells are Gamma(channels); Z is the larger of the arms' medians.
    """
    from scipy.special import betainc, gammainc, gammaincc

    edges = channels * np.geomspace(1e-9, 40, 4000)
    below = gammainc(channels, edges)
    weights = np.diff(np.prod([betainc(size // 2 + 1, size - size // 2, below) for size in arm_sizes], axis=0))
    levels = np.sqrt(edges[1:] * edges[:-1])
    low, high = 1e-3, 1e9
    while high > 1.001 * low:
        factor = (low * high) ** 0.5
        low, high = (factor, high) if weights @ gammaincc(channels, factor * levels) > false_alarm else (low, factor)
    return high, float(weights @ levels)
