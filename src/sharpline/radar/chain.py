"""From raw frames to a point cloud: detection, then a fit of the echoes about each detection."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.api.arrays import CalibrationLike
from sharpline.api.directions import estimate_directions
from sharpline.batch.run import pose
from sharpline.batch.workers import worker_count
from sharpline.core.checks import real_number
from sharpline.core.progress import blocks
from sharpline.core.sampling import Interval
from sharpline.core.view import unit_vectors
from sharpline.errors import InputError
from sharpline.methods.likelihood import MaximumLikelihood
from sharpline.methods.registry import MethodLike, resolve
from sharpline.radar.config import RadarConfig
from sharpline.radar.detection import Detections, detect
from sharpline.radar.echoes import Echoes, EchoFitter
from sharpline.radar.frames import FrameChoice, RadarData, open_frames
from sharpline.radar.optics import Optics
from sharpline.radar.points import PointCloud

ConfigLike = RadarConfig | str | os.PathLike[str]
#: Found ahead of the caller, so that no thread waits for another's frame.
FRAMES_PER_THREAD = 4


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
    frames: FrameChoice = None,
    calibration: CalibrationLike = None,
    cfar_false_alarm: float = 1e-6,
    remove_static: bool = False,
    method: MethodLike = "auto",
    count: int | None = None,
    max_count: int | None = None,
    fov_deg: Interval | None = None,
    elevation_deg: Interval | None = None,
    false_alarm: float = 0.01,
    effort: float = 1.0,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool = False,
) -> Iterator[PointCloud]:
    """The point cloud of each frame in turn.

    Args:
        data: a cube ([frames,] loops, tx * rx, samples), chirps ([frames,] chirps, rx, samples), or a file.
        config: a `RadarConfig`, or the path of a .toml file or of TI's .cfg or .mmwave.json.
        frames: a slice or a list of frame numbers; all by default.
        calibration: from `calibrate_radar`, in place of the configuration's gains.
        cfar_false_alarm: the chance that a range-Doppler cell of noise is detected.
        remove_static: subtract what does not move within a frame.
        method: "auto" and "ml" fit all coordinates together. Any other method, or a `count`, finds only azimuths,
            in each detected cell.
        effort: multiplies the work that a frame may take. More of it digs deeper into clutter.
        count, max_count: of the points of one detection. The rest is as in `estimate_directions`.
    """
    if not 0 < real_number("effort", effort) <= 1e3:
        raise InputError(f"effort must lie above 0 and at most at 1000, not {effort}")
    recording = open_frames(data, as_config(config), frames)
    chosen, (loops, _, samples) = resolve(method, directions=True), recording.shape
    is_joint = isinstance(chosen, MaximumLikelihood) and count is None and device == "cpu"
    optics = Optics.of(recording.config, samples, calibration, row_only=not is_joint)
    sector = optics.sector(fov_deg, elevation_deg)
    if is_joint:
        assert isinstance(chosen, MaximumLikelihood)
        aperture = optics.aperture(sector)
        posed = pose(aperture, 1, count, max_count, false_alarm, device)
        fitter = EchoFitter(optics, aperture, loops, posed.false_alarm, remove_static, chosen.prior, effort)
    options = {"count": count, "max_count": max_count, "false_alarm": false_alarm, "workers": workers, "device": device}
    threads = worker_count(workers)

    def cloud_of(index: int, pool: Executor | None = None) -> PointCloud:
        cells = detect(recording[index], optics, cfar_false_alarm=cfar_false_alarm, remove_static=remove_static)
        if is_joint:
            in_sector = fov_deg is not None or elevation_deg is not None
            points = _joint_points(_wanted(fitter.fit(cells, pool), fitter, in_sector, max_count), cells, fitter)
        else:
            points = _cell_points(cells, optics, fov_deg is None, method=method, fov_deg=sector[0], **options)
        points["range_m"] -= recording.config.range_bias_m
        order = np.lexsort((points["angle_deg"], points["range_m"]))
        return PointCloud(
            frame=np.full(order.size, recording.numbers[index]),
            **{field: values[order] for field, values in points.items()},
            method=chosen.name,
            map=replace(cells.map, frame=int(recording.numbers[index])),
            has_elevation=optics.has_elevation,
            frame_period_s=(recording.config.frame_period_ms or np.nan) / 1000,
            capture_notes=recording.notes + optics.notes + _swap_notes(cells),
        )

    with ThreadPoolExecutor(threads) as pool:
        for block in blocks(len(recording), "frames", largest=FRAMES_PER_THREAD * threads, show=progress):
            indices = range(len(recording))[block]
            if is_joint and len(indices) >= threads > 1:
                yield from pool.map(cloud_of, indices)
            else:  # the threads share each frame
                yield from (cloud_of(index, pool if threads > 1 else None) for index in indices)


def as_config(config: ConfigLike) -> RadarConfig:
    return config if isinstance(config, RadarConfig) else RadarConfig.load(config)


def _wanted(echoes: Echoes, fitter: EchoFitter, in_sector: bool, most: int | None) -> Echoes:
    kept = np.ones(len(echoes.peak), bool)
    if in_sector:
        kept = fitter.aperture.wants(unit_vectors(echoes.table["location"], echoes.table["elevation"]))
    if most:
        stronger = kept & (echoes.peak[:, None] == echoes.peak) & (echoes.amplitude[:, None] < echoes.amplitude)
        kept = kept & (stronger.sum(axis=1) < most)
    return Echoes._make(field[kept] for field in echoes)


def _joint_points(echoes: Echoes, cells: Detections, fitter: EchoFitter) -> dict[str, NDArray]:
    config, samples, table = fitter.optics.config, fitter.optics.samples, echoes.table
    range_bin, speed_bin = config.range_bin(samples), config.speed_bin(samples, fitter.loops)
    return {
        # Doppler also shifts the beat frequency.
        "range_m": (table["decay"] - fitter.dwell * table["chirp"]) * range_bin,
        "range_std_m": np.hypot(table["decay_std"], fitter.dwell * table["chirp_std"]) * range_bin,
        "speed_mps": table["chirp"] * speed_bin,
        "speed_std_mps": (table["chirp_std"] if fitter.loops > 1 else np.full(len(table), 12**-0.5)) * speed_bin,
        "speed_wrap_mps": echoes.wraps * fitter.loops * speed_bin,
        "angle_deg": np.degrees(table["location"]),
        "angle_std_deg": np.degrees(table["std"]),
        "elevation_deg": np.degrees(table["elevation"]),
        "elevation_std_deg": np.degrees(table["elevation_std"]),
        "amplitude": echoes.amplitude,
        "snr_db": 10 * np.log10(echoes.amplitude**2 / cells.floor[echoes.peak] + 1e-30),
        "probability": table["probability"].copy(),
        "crowded": echoes.crowded,
    }


def _cell_points(cells: Detections, optics: Optics, takes_all: bool, **options: Any) -> dict[str, NDArray]:
    """One point per source in each detected cell, at the cell's range and speed."""
    names = "angle_deg", "angle_std_deg", "elevation_deg", "elevation_std_deg", "amplitude", "probability"
    parts, array = [(np.zeros(0, np.intp), {field: np.zeros(0) for field in names})], optics.line()

    def add(chosen: NDArray, **overrides: Any) -> NDArray:
        found = estimate_directions(cells.snapshots[chosen], array, snapshot_axis=None, **options | overrides)
        present = ~np.isnan(found.angle_deg)
        parts.append((chosen[present.nonzero()[0]], {field: getattr(found, field)[present] for field in names}))
        return chosen[found.count == 0]

    if len(cells.snapshots):
        empty = add(np.arange(len(cells.snapshots)))
        # CFAR knows the noise level and one snapshot does not, so its word that something is there counts.
        if empty.size and options["count"] is None and takes_all:
            add(empty, count=1)
    cell, speeds = np.concatenate([part[0] for part in parts]), cells.map.speed_mps
    shared = {
        field: getattr(cells, field)[cell]
        for field in ("range_m", "range_std_m", "speed_mps", "speed_std_mps", "snr_db")
    }
    shared["crowded"] = np.zeros(len(cell), bool)
    shared["speed_wrap_mps"] = np.full(len(cell), optics.config.speed_bin(optics.samples, len(speeds)) * len(speeds))
    return shared | {field: np.concatenate([part[1][field] for part in parts]) for field in names}


def _swap_notes(cells: Detections) -> tuple[str, ...]:
    """Swapping I and Q mirrors the range axis, which moves the antennas' own coupling to the far end."""
    profile = cells.map.power.max(axis=0)
    edge = max(len(profile) // 8, 3)
    if profile[-edge:-1].max() > 10 * profile[2:-edge].max(initial=0) > 0:
        return ("the strongest echo is at the far end of the range; if that is unexpected, I and Q are swapped",)
    return ()
