"""Measure a radar's channel gains from a reflector at a known angle."""

from dataclasses import replace

import numpy as np

from sharpline.api.arrays import SensorArray
from sharpline.api.calibration import Calibration
from sharpline.api.gains import calibrate
from sharpline.errors import InputError
from sharpline.radar.chain import ConfigLike, as_config
from sharpline.radar.detection import detect
from sharpline.radar.frames import RadarData, open_frames
from sharpline.radar.optics import Optics

_RANGE_TOLERANCE_BINS = 3


def calibrate_radar(
    data: RadarData, config: ConfigLike, angle_deg: float, *, elevation_deg: float = 0.0, range_m: float | None = None
) -> Calibration:
    """The gains of a radar's channels, from each frame's strongest echo, or its strongest near `range_m`.

    Without `range_m` the first three range bins are passed over: they hold the antennas' own coupling.
    """
    frames = open_frames(data, as_config(config))
    optics = Optics.of(replace(frames.config, gains=None), frames.shape[-1])
    tolerance = _RANGE_TOLERANCE_BINS * frames.config.range_bin(optics.samples)
    snapshots = []
    for index in range(len(frames)):
        cells = detect(frames[index], optics)
        near = cells.range_m > tolerance if range_m is None else np.abs(cells.range_m - range_m) <= tolerance
        snapshots += list(cells.snapshots[near][:1])
    if not snapshots:
        raise InputError("no reflector was detected" + ("" if range_m is None else f" near {range_m:g} m"))
    gains = calibrate(np.array(snapshots), SensorArray(optics.places, wavelength=1.0), angle_deg, elevation_deg).gains
    places = optics.places * [frames.config.sign, 0, 1]
    return Calibration(gains, places if optics.has_elevation else places[:, 0])
