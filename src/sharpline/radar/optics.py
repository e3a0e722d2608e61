"""The channels of a radar that the chain uses, with their places and gains."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.api.arrays import CalibrationLike, LinearArray
from sharpline.api.calibration import Calibration
from sharpline.api.sight import element_numbers, view_of
from sharpline.core import checks
from sharpline.core.aperture import Aperture
from sharpline.errors import InputError
from sharpline.radar.config import RadarConfig


@dataclass(frozen=True, eq=False)
class Optics:
    config: RadarConfig
    samples: int
    channels: NDArray[np.intp]  #: of the virtual elements
    gains: NDArray[np.complex128]  #: (channels,), which their data are divided by
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(config: RadarConfig, samples: int, calibration: CalibrationLike = None, row_only: bool = False) -> "Optics":
        """A `calibration` takes the place of the configuration's gains. It may be one of the azimuth row alone."""
        optics, row = Optics(config, samples, np.arange(len(config.heights)), config.channel_gains), config.azimuth_row
        if calibration is not None:
            calibration = calibration if isinstance(calibration, Calibration) else Calibration.load(calibration)
            if len(calibration.gains) == len(row) < len(optics.channels):
                note = (
                    "the calibration is of the azimuth row alone, so there is no elevation; calibrate again to get it"
                )
                optics = replace(optics, channels=row, notes=() if row_only else (note,))
            calibration.check_fits(optics.places * [config.sign, 0, 1])
            optics = replace(optics, gains=calibration.gains)
        kept = np.isin(optics.channels, row) | (not row_only)
        return replace(optics, channels=optics.channels[kept], gains=optics.gains[kept])

    @property
    def places(self) -> NDArray[np.float64]:
        """(channels, 3), in wavelengths."""
        return np.insert(self.config.places(self.samples)[self.channels], 1, 0.0, axis=1)

    @property
    def turns(self) -> NDArray[np.float64]:
        """When each channel's transmitter sends, in loops from the middle of one."""
        transmitters = len(self.config.tx)
        return (self.channels // len(self.config.rx) - (transmitters - 1) / 2) / transmitters

    @property
    def has_elevation(self) -> bool:
        return bool(np.ptp(self.places[:, 2]))

    def line(self) -> LinearArray:
        return LinearArray(self.places[:, 0], wavelength=1.0)

    def sector(self, fov_deg: Any, elevation_deg: Any) -> list[tuple[float, float]]:
        """The wanted azimuths and elevations; by default the widest that are not ambiguous."""
        spans = []
        for name, given, safe in zip(
            ("fov_deg", "elevation_deg"), (fov_deg, elevation_deg), self.config.sector(self.samples), strict=True
        ):
            low, high = safe if given is None else checks.interval(name, given)
            if low < -90 or high > 90:
                raise InputError(f"{name} must lie within -90 and 90 degrees, not {given}")
            if np.ptp(np.sin(np.radians([low, high]))) > 2.004 * math.sin(math.radians(safe[1])):
                widest = math.floor(10 * safe[1]) / 10
                raise InputError(f"this radar's pitch makes {name}={given} ambiguous; the widest is {-widest, widest}")
            spans.append((low, high))
        return spans

    def aperture(self, sector: list[tuple[float, float]]) -> Aperture:
        """About the channels' centre, which is where a range is measured from."""
        numbers = element_numbers(len(self.config.heights), len(self.config.rx))[self.channels]
        return _aperture(
            *(tuple(map(tuple, table)) for table in (self.places - self.places.mean(axis=0), numbers, sector))
        )


@lru_cache(maxsize=8)
def _aperture(rows: tuple, numbers: tuple, sector: tuple) -> Aperture:
    """Cached, since the fit keeps its tables per `Aperture` object."""
    places = np.array(rows)
    azimuth, elevation = ((math.radians(low), math.radians(high)) for low, high in sector)
    view = view_of(places, azimuth, elevation, np.array([0.0, 1.0, 0.0]))
    return replace(Aperture.of(places, view, azimuth, elevation), elements=np.array(numbers))
