"""Measure a radar's channel gains from a reflector at a known angle."""

import numpy as np

from sharpline.api.calibration import Calibration
from sharpline.api.gains import calibrate
from sharpline.errors import InputError
from sharpline.radar.chain import ConfigLike, as_config, azimuth_array
from sharpline.radar.detection import detect
from sharpline.radar.frames import RadarData, open_frames

_RANGE_TOLERANCE_BINS = 3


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
