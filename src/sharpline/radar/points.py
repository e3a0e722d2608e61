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
    """One entry per reflector, ordered by frame, range and angle. Ranges hold at the middle of the frame."""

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
        "elevation_deg",
        "elevation_std_deg",
        "speed_wrap_mps",
        "crowded",
    )
    #: Of a table, in order.
    COLUMNS: ClassVar[tuple[str, ...]] = (*FIELDS[:9], "x_m", "y_m", "z_m", *FIELDS[9:])

    frame: NDArray[np.intp]
    range_m: Floats
    range_std_m: Floats
    speed_mps: Floats  #: positive away from the radar
    speed_std_mps: Floats
    speed_wrap_mps: Floats  #: speeds that differ by this would look the same
    angle_deg: Floats  #: the azimuth
    angle_std_deg: Floats
    elevation_deg: Floats  #: 0 unless `has_elevation`
    elevation_std_deg: Floats
    amplitude: Floats  #: per sample
    snr_db: Floats  #: in the range-Doppler map, per element
    probability: Floats
    crowded: NDArray[np.bool_]  #: there seem to be more echoes about it than were fitted
    method: str
    map: RangeDopplerMap  #: of the first frame
    has_elevation: bool = False
    frame_period_s: float = np.nan
    capture_notes: tuple[str, ...] = ()

    @property
    def may_wrap(self) -> NDArray[np.bool_]:
        """Whose speed is known only as far as one transmitter's chirps tell."""
        speeds = self.map.speed_mps
        return self.speed_wrap_mps < 1.5 * len(speeds) * np.ptp(speeds[:2])

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.capture_notes)
        if (doubtful := self.may_wrap).any():
            which = "any point" if doubtful.all() else f"{doubtful.sum()} of the points"
            notes.append(
                f"the speed of {which} would have wrapped beyond ±{self.speed_wrap_mps[doubtful][0] / 2:.3g} m/s"
            )
        if self.crowded.any():
            notes.append(
                f"{self.crowded.sum()} of the points lie in clutter, of which more effort would fit fainter echoes"
            )
        return tuple(notes)

    @property
    def x_m(self) -> Floats:
        """Along the array, towards positive angles."""
        return self.range_m * np.sin(np.radians(self.angle_deg)) * np.cos(np.radians(self.elevation_deg))

    @property
    def y_m(self) -> Floats:
        """Along broadside."""
        return self.range_m * np.cos(np.radians(self.angle_deg)) * np.cos(np.radians(self.elevation_deg))

    @property
    def z_m(self) -> Floats:
        """Up."""
        return self.range_m * np.sin(np.radians(self.elevation_deg))

    def __len__(self) -> int:
        return len(self.frame)

    @staticmethod
    def join(parts: "Sequence[PointCloud]") -> "PointCloud":
        """One cloud from those of several frames."""
        names = ("frame", *PointCloud.FIELDS)
        merged: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], **merged)
