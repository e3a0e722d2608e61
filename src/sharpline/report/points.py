"""A point cloud as a table."""

from sharpline.radar.points import PointCloud
from sharpline.report.notes import ENDFIRE_DEG
from sharpline.report.text import counted, render, with_error


def describe(cloud: PointCloud) -> str:
    header = ["frame", "range (m)", "speed (m/s)", "angle (deg)", "amplitude", "cell SNR (dB)", "probability", ""]
    rows = [
        [
            str(cloud.frame[k]),
            with_error(cloud.range_m[k], cloud.range_std_m[k]),
            with_error(cloud.speed_mps[k], cloud.speed_std_mps[k]),
            with_error(cloud.angle_deg[k], cloud.angle_std_deg[k]),
            f"{cloud.amplitude[k]:.3g}",
            f"{cloud.snr_db[k]:.1f}",
            f"{cloud.probability[k]:.2f}",
            "near endfire" if abs(cloud.angle_deg[k]) > ENDFIRE_DEG else "",
        ]
        for k in range(len(cloud))
    ]
    parts = [f"{counted(len(cloud), 'point')}; angles by {cloud.method}", *([render(header, rows)] if rows else [])]
    return "\n".join(parts + [f"Note: {note}." for note in cloud.notes])


def columns(cloud: PointCloud) -> dict[str, object]:
    return {name: getattr(cloud, name) for name in ("frame", *PointCloud.FIELDS, "x_m", "y_m")}
