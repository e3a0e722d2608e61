"""A point cloud from above, beside the range-Doppler map that it came from; from the front; and over time."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from sharpline.radar.points import PointCloud
from sharpline.report.plot.style import ORDINARY, decibels

#: So many range bins hold the ADC's offset and the antennas' own coupling, which must not set a scale.
LEAKAGE_BINS = 4
MOST_ERROR_BARS = 400


def draw_points(figure: Figure, cloud: PointCloud) -> None:
    has_time, moves = len(set(cloud.frame.tolist())) > 1, len(cloud.map.speed_mps) > 1
    panels = [_map if moves else _profile, _from_above]
    panels += [_from_the_front] * cloud.has_elevation + [_speed_by_angle] * (
        moves and not cloud.has_elevation and has_time
    )
    panels += [_over_time] * has_time
    rows = (len(panels) + 1) // 2
    figure.set_size_inches(12.5, 4.8 * rows)
    for n, paint in enumerate(panels):
        paint(figure, figure.add_subplot(rows, 2, n + 1), cloud)


def _map(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    level, speeds = decibels(cloud.map.power), cloud.map.speed_mps
    top = level[:, LEAKAGE_BINS:-1].max(initial=level.min())
    floor = min(max(float(np.median(level)), top - 70), top - 10)
    mesh = axes.pcolormesh(speeds, cloud.map.range_m, level.T, vmin=floor, vmax=top, rasterized=True)
    first, span = cloud.frame == cloud.map.frame, len(speeds) * (speeds[1] - speeds[0])
    wrapped = (cloud.speed_mps[first] + span / 2) % span - span / 2
    axes.scatter(wrapped, cloud.range_m[first], s=16, facecolors="none", edgecolors="c", linewidths=0.5)
    axes.set(xlabel="speed away (m/s)", ylabel="range (m)", title=f"frame {cloud.map.frame}")
    figure.colorbar(mesh, ax=axes, label="power (dB)")


def _profile(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    """One loop has no speeds."""
    first = cloud.frame == cloud.map.frame
    axes.plot(cloud.map.range_m, decibels(cloud.map.power[0]), color=ORDINARY, linewidth=1)
    axes.plot(cloud.range_m[first], 2 * decibels(cloud.amplitude[first]), "o", markersize=4)
    axes.set(xlabel="range (m)", ylabel="power (dB)", title=f"frame {cloud.map.frame}")
    axes.grid()


def _from_above(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    if len(cloud) <= MOST_ERROR_BARS:
        arc = np.radians(cloud.angle_deg[:, None] + cloud.angle_std_deg[:, None] * np.linspace(-1, 1, 7))
        arcs = np.hypot(cloud.x_m, cloud.y_m)[:, None, None] * np.stack([np.sin(arc), np.cos(arc)], axis=-1)
        axes.add_collection(LineCollection(list(arcs), colors=ORDINARY, linewidths=0.8, zorder=1))
    axes.plot(0, 0, "k^", clip_on=False)
    axes.set(xlabel="to the right (m)", ylabel="ahead (m)", title=f"from above, by {cloud.method}")
    axes.set_aspect("equal", adjustable="datalim")
    figure.colorbar(_dots(axes, cloud, cloud.x_m, cloud.y_m), ax=axes, label="speed away (m/s)")


def _from_the_front(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    _dots(axes, cloud, cloud.x_m, cloud.z_m)
    axes.set(xlabel="to the right (m)", ylabel="up (m)", title="as the radar sees it")
    axes.set_aspect("equal", adjustable="datalim")


def _speed_by_angle(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    """From a moving radar, still scenery lies on a cosine."""
    _dots(axes, cloud, cloud.angle_deg, cloud.speed_mps)
    axes.set(xlabel="angle (deg)", ylabel="speed away (m/s)", title="speed by angle")


def _over_time(figure: Figure, axes: Any, cloud: PointCloud) -> None:
    has_clock = np.isfinite(cloud.frame_period_s)
    _dots(axes, cloud, cloud.frame * (cloud.frame_period_s if has_clock else 1), cloud.range_m)
    axes.set(xlabel="time (s)" if has_clock else "frame", ylabel="range (m)", title="over time")


def _dots(axes: Any, cloud: PointCloud, x: Any, y: Any) -> Any:
    """Sized by strength and coloured by speed, the strongest on top."""
    order, is_clear = (
        np.argsort(cloud.snr_db),
        cloud.range_m > cloud.map.range_m[min(LEAKAGE_BINS, len(cloud.map.range_m) - 1)],
    )
    strength = np.clip(1 + (cloud.snr_db - cloud.snr_db.max(where=is_clear, initial=10)) / 45, 0.08, 1)
    fastest = max(
        np.quantile(np.append(np.abs(cloud.speed_mps), 0), 0.95), np.abs(cloud.map.speed_mps).max() / 20, 1e-3
    )
    axes.grid()
    return axes.scatter(
        x[order],
        y[order],
        s=(strength * np.clip(600 / (1 + len(cloud)) ** 0.5, 8, 60))[order],
        c=cloud.speed_mps[order],
        cmap="coolwarm",
        vmin=-fastest,
        vmax=fastest,
        edgecolors="k",
        linewidths=0.25,
        rasterized=len(cloud) > 5000,
    )
