"""Measure an array's channel gains from a reflector at a known angle."""

import numpy as np
from numpy.typing import ArrayLike

from sharpline import checks
from sharpline.arrays import LinearArray
from sharpline.calibration import Calibration
from sharpline.errors import InputError
from sharpline.radar.chain import ConfigLike, as_config, azimuth_array
from sharpline.radar.detection import detect
from sharpline.radar.frames import RadarData, open_frames

_LEAST_COHERENCE = 0.8  # share of the energy that the reflector must hold
_DEAD = 1e-3  # gain, relative to the median
_RANGE_TOLERANCE_BINS = 3


def calibrate(y: ArrayLike, array: LinearArray, angle_deg: float) -> Calibration:
    """The gains `g` in `y[s, m] = c[s] g[m] a[m](angle) + noise`, for one far reflector or source.

    `y` is (elements,) or (snapshots, elements); the phase may change between snapshots. The gains have a
    mean magnitude of 1, and the first has phase 0. Any calibration that `array` already has is ignored.
    """
    data = np.atleast_2d(np.asanyarray(checks.numbers("y", y)))
    if data.ndim != 2 or data.shape[1] != len(array):
        raise InputError(f"calibrating {len(array)} elements needs (snapshots, {len(array)}), not {data.shape}")
    if np.ma.is_masked(data) or not np.isfinite(data).all() or not data.any():
        raise InputError("calibration needs a finite value for every element, and not only zeros")
    if abs(checks.real_number("angle_deg", angle_deg)) > 90:
        raise InputError(f"the reflector's angle must lie within -90 and 90 degrees, not {angle_deg}")
    _, strength, rows = np.linalg.svd(np.asarray(data, complex), full_matrices=False)
    coherence = 1 / np.sum((strength / strength[0]) ** 2)
    if coherence < _LEAST_COHERENCE:
        raise InputError(
            f"one wavefront holds only {coherence:.0%} of the energy; calibration needs a lone, strong reflector"
        )
    gains = rows[0] / array.steering(angle_deg)[:, 0]
    dead = np.flatnonzero(np.abs(gains) <= _DEAD * np.median(np.abs(gains)))
    if dead.size:
        raise InputError(f"element {dead[0]} (counting from 0) receives nothing; leave it out of the array")
    gains *= np.exp(-1j * np.angle(gains[0])) / np.abs(gains).mean()
    return Calibration(gains, array.positions_wavelengths)


def calibrate_radar(
    data: RadarData, config: ConfigLike, angle_deg: float, *, range_m: float | None = None
) -> Calibration:
    """The gains of a radar's azimuth row, from each frame's strongest echo, or its strongest near `range_m`.

    Without `range_m` the first three range bins are passed over: they hold the antennas' own coupling.
    """
    config = as_config(config)
    frames = open_frames(data, config)
    tolerance = _RANGE_TOLERANCE_BINS * config.range_bin(frames.shape[-1])
    snapshots = []
    for index in range(len(frames)):
        cells = detect(frames[index], config)
        near = cells.range_m > tolerance if range_m is None else np.abs(cells.range_m - range_m) <= tolerance
        if near.any():
            candidates = cells.snapshots[near]
            snapshots.append(candidates[np.linalg.norm(candidates, axis=1).argmax()])
    if not snapshots:
        raise InputError("no reflector was detected" + ("" if range_m is None else f" near {range_m:g} m"))
    return calibrate(np.array(snapshots), azimuth_array(config, frames.shape[-1]), angle_deg)
