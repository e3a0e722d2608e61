"""The point cloud that the radar chain returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline.radar.detection import RangeDopplerMap
from sharpline.results import Result
from sharpline.tables import ENDFIRE_DEG, counted, render, with_error

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointCloud(Result):
    """One entry per reflector, ordered by frame, range and angle. One cell's reflectors share its range."""

    FIELDS: ClassVar[tuple[str, ...]] = (
        "range_m",
        "range_std_m",
        "speed_mps",
        "speed_std_mps",
        "angle_deg",
        "angle_std_deg",
        "amplitude",
        "snr_db",
        "probability",
    )

    frame: NDArray[np.intp]
    range_m: Floats
    range_std_m: Floats
    speed_mps: Floats  #: positive away from the radar
    speed_std_mps: Floats
    angle_deg: Floats
    angle_std_deg: Floats
    amplitude: Floats  #: per sample, less up to 1.4 dB per FFT for an echo between bins
    snr_db: Floats  #: of the range-Doppler cell, per element
    probability: Floats
    method: str
    map: RangeDopplerMap  #: of the first frame
    notes: tuple[str, ...] = ()

    @property
    def x_m(self) -> Floats:
        """Along the array, towards positive angles."""
        return self.range_m * np.sin(np.radians(self.angle_deg))

    @property
    def y_m(self) -> Floats:
        """Along broadside."""
        return self.range_m * np.cos(np.radians(self.angle_deg))

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        header = ["frame", "range (m)", "speed (m/s)", "angle (deg)", "amplitude", "cell SNR (dB)", "probability", ""]
        rows = [
            [
                str(self.frame[k]),
                with_error(self.range_m[k], self.range_std_m[k]),
                with_error(self.speed_mps[k], self.speed_std_mps[k]),
                with_error(self.angle_deg[k], self.angle_std_deg[k]),
                f"{self.amplitude[k]:.3g}",
                f"{self.snr_db[k]:.1f}",
                f"{self.probability[k]:.2f}",
                "near endfire" if abs(self.angle_deg[k]) > ENDFIRE_DEG else "",
            ]
            for k in range(len(self))
        ]
        parts = [f"{counted(len(self), 'point')}; angles by {self.method}", *([render(header, rows)] if rows else [])]
        return "\n".join(parts + [f"Note: {note}." for note in self.notes])

    @staticmethod
    def join(parts: "Sequence[PointCloud]") -> "PointCloud":
        """One cloud from those of several frames."""
        names = ("frame", *PointCloud.FIELDS)
        merged: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], **merged)
