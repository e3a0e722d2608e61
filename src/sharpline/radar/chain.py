"""From raw frames to a point cloud: detection, then super-resolved angles in each detected cell."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sharpline.api.arrays import CalibrationLike, LinearArray
from sharpline.api.directions import estimate_directions
from sharpline.batch.progress import blocks
from sharpline.methods.registry import MethodLike, resolve
from sharpline.radar.config import RadarConfig
from sharpline.radar.detection import Detections, detect
from sharpline.radar.frames import RadarData, open_frames
from sharpline.radar.points import PointCloud

ConfigLike = RadarConfig | str | os.PathLike[str]
_ANGLE_FIELDS = ("angle_deg", "angle_std_deg", "amplitude", "probability")


def point_cloud(data: RadarData, config: ConfigLike, **options: Any) -> PointCloud:
    """The points of all frames together; the arguments are those of `stream_points`."""
    parts: list[PointCloud] = []
    for part in stream_points(data, config, **options):
        parts.append(replace(part, map=parts[0].map) if parts else part)
    return PointCloud.join(parts)


def stream_points(
    data: RadarData,
    config: ConfigLike,
    *,
    calibration: CalibrationLike = None,
    cfar_false_alarm: float = 1e-6,
    remove_static: bool = False,
    method: MethodLike = "auto",
    progress: bool = False,
    **options: Any,
) -> Iterator[PointCloud]:
    """The point cloud of each frame in turn.

    Args:
        data: a cube ([frames,] loops, tx * rx, samples), chirps ([frames,] chirps, rx, samples), or a file.
        config: a `RadarConfig`, or the path of a .toml or TI .cfg file.
        calibration: gains of the azimuth row, from `calibrate_radar`.
        cfar_false_alarm: the chance that a range-Doppler cell of noise is detected.
        remove_static: subtract what does not move within a frame.
        options: those of `estimate_directions`, such as `fov_deg`, `count` or `max_count`, for each cell.
    """
    config = as_config(config)
    frames = open_frames(data, config)
    array = azimuth_array(config, frames.shape[-1], calibration)
    name = resolve(method, directions=True).name
    for block in blocks(len(frames), "frames", largest=1, show=progress):
        frame = frames[block.start]
        cells = detect(frame, config, cfar_false_alarm=cfar_false_alarm, remove_static=remove_static)
        points = _points(cells, array, method=method, **options)
        order = np.lexsort((points["angle_deg"], points["range_m"]))
        yield PointCloud(
            frame=np.full(order.size, block.start),
            **{field: values[order] for field, values in points.items()},
            method=name,
            map=cells.map,
            notes=_notes(cells),
        )


def as_config(config: ConfigLike) -> RadarConfig:
    return config if isinstance(config, RadarConfig) else RadarConfig.load(config)


def azimuth_array(config: RadarConfig, samples: int, calibration: CalibrationLike = None) -> LinearArray:
    """The virtual array that measures azimuth."""
    positions = config.positions(samples)[config.azimuth_row]
    return LinearArray(positions, wavelength=1.0, sign=config.sign, calibration=calibration)


def _points(cells: Detections, array: LinearArray, **options: Any) -> dict[str, Any]:
    """The fields of one point per source in each cell."""
    parts = [(np.zeros(0, np.intp), {field: np.zeros(0) for field in _ANGLE_FIELDS})]

    def add(chosen: np.ndarray, **overrides: Any) -> np.ndarray:
        found = estimate_directions(cells.snapshots[chosen], array, snapshot_axis=None, **options | overrides)
        present = ~np.isnan(found.angle_deg)
        parts.append((chosen[present.nonzero()[0]], {f: getattr(found, f)[present] for f in _ANGLE_FIELDS}))
        return chosen[found.count == 0]

    if len(cells.snapshots):
        empty = add(np.arange(len(cells.snapshots)))
        # CFAR knows the noise level and one snapshot does not, so its word that something is there counts.
        if empty.size and options.get("count") is None and options.get("fov_deg") is None:
            add(empty, count=1)
    cell = np.concatenate([part[0] for part in parts])
    shared = {field: getattr(cells, field)[cell] for field in PointCloud.FIELDS if field not in _ANGLE_FIELDS}
    return shared | {field: np.concatenate([part[1][field] for part in parts]) for field in _ANGLE_FIELDS}


def _notes(cells: Detections) -> tuple[str, ...]:
    """Swapping I and Q mirrors the range axis, which moves the antennas' own coupling to the far end."""
    profile = cells.map.power.max(axis=0)
    edge = max(len(profile) // 8, 3)
    if profile[-edge:-1].max() > 10 * profile[2:-edge].max(initial=0) > 0:
        return ("the strongest echo is at the far end of the range; if that is unexpected, I and Q are swapped",)
    return ()
