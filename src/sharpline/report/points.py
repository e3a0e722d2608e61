"""A point cloud as a table."""

from sharpline.radar.points import PointCloud
from sharpline.report.notes import ENDFIRE_DEG
from sharpline.report.text import counted, render, with_error


def describe(cloud: PointCloud) -> str:
    cells = {
        "frame": list(map(str, cloud.frame)),
        "range (m)": list(map(with_error, cloud.range_m, cloud.range_std_m)),
        "speed (m/s)": list(map(with_error, cloud.speed_mps, cloud.speed_std_mps)),
        "azimuth (deg)" if cloud.has_elevation else "angle (deg)": list(
            map(with_error, cloud.angle_deg, cloud.angle_std_deg)
        ),
    }
    if cloud.has_elevation:
        cells["elevation (deg)"] = list(map(with_error, cloud.elevation_deg, cloud.elevation_std_deg))
    doubts = {
        "near endfire": abs(cloud.angle_deg) > ENDFIRE_DEG,
        "speed may wrap": cloud.may_wrap & ~cloud.may_wrap.all(),
    }
    cells |= {
        "amplitude": [f"{value:.3g}" for value in cloud.amplitude],
        "SNR (dB)": [f"{value:.1f}" for value in cloud.snr_db],
        "probability": [f"{value:.2f}" for value in cloud.probability],
        "": [", ".join(tag for tag, holds in doubts.items() if holds[k]) for k in range(len(cloud))],
    }
    parts = [f"{counted(len(cloud), 'point')} by {cloud.method}"]
    parts += [render(list(cells), zip(*cells.values(), strict=True))] if len(cloud) else []
    return "\n".join(parts + [f"Note: {note}." for note in cloud.notes])


def columns(cloud: PointCloud) -> dict[str, object]:
    return {name: getattr(cloud, name) for name in ("frame", *PointCloud.COLUMNS)}
