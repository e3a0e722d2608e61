"""The beam pattern of a set of positions, and the widths and ambiguities that follow from it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.steering import steering

#: A lobe with this share of the main lobe's power cannot be told from it on real hardware.
GRATING_LEVEL = 0.95


def pattern(positions: ArrayLike, offset: ArrayLike) -> NDArray[np.float64]:
    """`|mean_m exp(j 2 pi p[m] u)|^2` at each `offset` u from the beam's centre."""
    return np.abs(steering(positions, offset).mean(axis=-2)) ** 2


def beamwidth(positions: ArrayLike) -> float:
    """The main lobe's full width at half power, in the coordinate `u`."""
    offset = np.linspace(0, 0.5 / np.std(np.asarray(positions)), 501)
    power = pattern(positions, offset)
    past = int(np.argmax(power <= max(0.5, power.min())))
    return 2 * float(np.interp(0.5, power[[past, past - 1]], offset[[past, past - 1]]))


def grating_period(positions: ArrayLike, limit: float) -> float:
    """The smallest offset up to about `limit` at which the main lobe comes back; infinity if it does not."""
    p = np.asarray(positions, dtype=float)
    p = p - p.mean()
    step = 0.1 / np.ptp(p)
    offset = np.arange(0, limit + 5 * step, step)
    power = np.concatenate([pattern(p, part) for part in np.array_split(offset, 1 + offset.size // 1024)])
    is_peak = (power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]) & (power[1:-1] > 0.85 * GRATING_LEVEL)
    for u in offset[1:-1][is_peak]:
        for _ in range(4):  # Gauss-Newton on the phase errors about their mean
            phasor = steering(p, [u])[:, 0]
            u -= np.angle(phasor / phasor.mean()) @ p / (2 * np.pi * p @ p)
        if pattern(p, [u])[0] > GRATING_LEVEL:
            return float(u)
    return np.inf
