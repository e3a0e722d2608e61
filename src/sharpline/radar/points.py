"""The point cloud that the radar chain returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Tabled
from sharpline.radar.detection import RangeDopplerMap

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointCloud(Tabled):
    """One entry per reflector, ordered by frame, range and angle. One cell's reflectors share its range."""

    REPORT: ClassVar[str] = "points"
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

    @staticmethod
    def join(parts: "Sequence[PointCloud]") -> "PointCloud":
        """One cloud from those of several frames."""
        names = ("frame", *PointCloud.FIELDS)
        merged: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], **merged)
