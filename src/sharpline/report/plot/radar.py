"""A point cloud from above, beside the range-Doppler map that it came from."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from sharpline.radar.points import PointCloud
from sharpline.report.plot.style import ORDINARY, decibels


def draw_points(figure: Figure, cloud: PointCloud) -> None:
    figure.set_size_inches(12, 4.8)
    cells, above = figure.subplots(1, 2, width_ratios=(2, 3))

    level = decibels(cloud.map.power)
    floor = max(float(np.median(level)), level.max() - 80)
    mesh = cells.pcolormesh(cloud.map.speed_mps, cloud.map.range_m, level.T, vmin=floor, rasterized=True)
    first = cloud.frame == 0
    cells.scatter(cloud.speed_mps[first], cloud.range_m[first], s=30, facecolors="none", edgecolors="w", linewidths=0.6)
    cells.set(xlabel="speed away (m/s)", ylabel="range (m)", title="detections in the first frame")
    figure.colorbar(mesh, ax=cells, label="power (dB)")

    arc = np.radians(cloud.angle_deg[:, None] + cloud.angle_std_deg[:, None] * np.linspace(-1, 1, 7))
    arcs = cloud.range_m[:, None, None] * np.stack([np.sin(arc), np.cos(arc)], axis=-1)
    above.add_collection(LineCollection(list(arcs), colors=ORDINARY, linewidths=0.8, zorder=1))
    fastest = max(np.abs(cloud.speed_mps).max(initial=0), np.abs(cloud.map.speed_mps).max() / 10, 1e-3)
    strength = np.clip(1 + 2 * decibels(cloud.amplitude / cloud.amplitude.max(initial=1e-300)) / 50, 0.1, 1)
    dots = above.scatter(
        cloud.x_m,
        cloud.y_m,
        s=60 * strength,
        c=cloud.speed_mps,
        cmap="coolwarm",
        vmin=-fastest,
        vmax=fastest,
        edgecolors="k",
        linewidths=0.4,
    )
    above.plot(0, 0, "k^", clip_on=False)
    above.set(xlabel="along the array (m)", ylabel="ahead (m)", title=f"angles by {cloud.method}, ± one standard error")
    above.set_aspect("equal", adjustable="datalim")
    above.grid()
    figure.colorbar(dots, ax=above, label="speed away (m/s)")
