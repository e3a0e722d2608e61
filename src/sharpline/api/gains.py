"""Measure an array's channel gains from a reflector at a known angle."""

import numpy as np
from numpy.typing import ArrayLike

from sharpline.api.arrays import AnyArray, check_direction
from sharpline.api.calibration import Calibration
from sharpline.core import checks
from sharpline.errors import InputError

_LEAST_COHERENCE = 0.8  # share of the energy that the reflector must hold
_DEAD = 1e-3  # gain, relative to the median


def calibrate(y: ArrayLike, array: AnyArray, angle_deg: float, elevation_deg: float = 0.0) -> Calibration:
    """The gains `g` in `y[s, m] = c[s] g[m] a[m](angle) + noise`, for one far reflector or source.

    `y` is (elements,) or (snapshots, elements); the phase may change between snapshots. The gains have a
    mean magnitude of 1, and the first has phase 0. Any calibration that `array` already has is ignored.
    """
    data = np.atleast_2d(np.asanyarray(checks.numbers("y", y)))
    if data.ndim != 2 or data.shape[1] != len(array):
        raise InputError(f"calibrating {len(array)} elements needs (snapshots, {len(array)}), not {data.shape}")
    if np.ma.is_masked(data) or not np.isfinite(data).all() or not data.any():
        raise InputError("calibration needs a finite value for every element, and not only zeros")
    check_direction(
        array, checks.real_number("angle_deg", angle_deg), checks.real_number("elevation_deg", elevation_deg)
    )
    _, strength, rows = np.linalg.svd(np.asarray(data, complex), full_matrices=False)
    coherence = 1 / np.sum((strength / strength[0]) ** 2)
    if coherence < _LEAST_COHERENCE:
        raise InputError(
            f"one wavefront holds only {coherence:.0%} of the energy; calibration needs a lone, strong reflector"
        )
    gains = rows[0] / array.steering(angle_deg, elevation_deg)[:, 0]
    dead = np.flatnonzero(np.abs(gains) <= _DEAD * np.median(np.abs(gains)))
    if dead.size:
        raise InputError(f"element {dead[0]} (counting from 0) receives nothing; leave it out of the array")
    gains *= np.exp(-1j * np.angle(gains[0])) / np.abs(gains).mean()
    return Calibration(gains, array.positions_wavelengths)
