"""The geometry of an array: elements on a line, or anywhere in space."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.calibration import Calibration
from sharpline.core.beam import beamwidth, grating_period
from sharpline.core.checks import real_number, real_rows, real_vector, whole_number
from sharpline.core.steering import steering
from sharpline.core.view import unit_vectors
from sharpline.errors import InputError

CalibrationLike = Calibration | str | os.PathLike[str] | None
_IN_WAVELENGTHS: dict[str, Any] = {"wavelength": 1.0}


@dataclass(frozen=True, eq=False, init=False)
class Array:
    """`positions` are in the order of the data and in the unit of `wavelength`.

    With `sign=+1` phase advances with position towards a source. Data are divided by the gains of `calibration`,
    a `Calibration` or the path of one.
    """

    positions: NDArray[np.float64]
    wavelength: float
    sign: int
    calibration: Calibration | None
    receivers: int | None  #: per transmitter, on a MIMO array

    def __init__(
        self, positions: ArrayLike, *, wavelength: float, sign: int = 1, calibration: CalibrationLike = None
    ) -> None:
        places = self._checked("positions", positions)
        limits.require("elements", len(places), limits.ELEMENTS)
        if not np.ptp(places, axis=0).any():
            raise InputError("an array needs at least two elements at different positions")
        if real_number("wavelength", wavelength) <= 0:
            raise InputError(f"wavelength must be positive, not {wavelength}")
        if sign not in (1, -1):
            raise InputError(f"sign must be +1 or -1, not {sign!r}")
        aperture = np.ptp(places, axis=0).max() / wavelength
        if not 1e-3 <= aperture <= 1e5:
            raise InputError(f"the array is {aperture:.3g} wavelengths long: are positions and wavelength in one unit?")
        if calibration is not None:
            if not isinstance(calibration, Calibration):
                calibration = Calibration.load(calibration)
            calibration.check_fits(places / wavelength)
        places.flags.writeable = False
        vars(self).update(positions=places, wavelength=float(wavelength), sign=int(sign), calibration=calibration)
        vars(self).update(receivers=None)

    @classmethod
    def mimo(
        cls, tx: ArrayLike, rx: ArrayLike, *, wavelength: float, sign: int = 1, calibration: CalibrationLike = None
    ) -> Self:
        """The virtual array at `tx[i] + rx[j]`: all receivers of the first transmitter, then of the next.

        Errors of its channels are then expected to follow the transmitters and the receivers.
        """
        tx, rx = cls._checked("tx", tx), cls._checked("rx", rx)
        limits.require("elements", len(tx) * len(rx), limits.ELEMENTS)
        places = (tx[:, None] + rx).reshape(-1, *rx.shape[1:])
        array = cls(places, wavelength=wavelength, sign=sign, calibration=calibration)
        vars(array).update(receivers=len(rx))
        return array

    @staticmethod
    def _checked(name: str, positions: Any) -> NDArray[np.float64]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def positions_wavelengths(self) -> NDArray[np.float64]:
        """Positions over the wavelength, without the sign convention."""
        return self.positions / self.wavelength


class LinearArray(Array):
    """Elements on a line. A source at `angle` gives `exp(sign j 2 pi positions / wavelength sin(angle))`.

    With `sign=+1` angles are positive towards the end with the larger positions.
    """

    @staticmethod
    def _checked(name: str, positions: Any) -> NDArray[np.float64]:
        return real_vector(name, positions)

    @classmethod
    def uniform(
        cls, n: int, spacing: float = 0.5, *, sign: int = 1, calibration: CalibrationLike = None
    ) -> "LinearArray":
        """`n` elements, `spacing` wavelengths apart."""
        limits.require("elements", whole_number("the number of elements", n, 2), limits.ELEMENTS)
        return cls(np.arange(n) * real_number("spacing", spacing), wavelength=1.0, sign=sign, calibration=calibration)

    @cached_property
    def beamwidth_deg(self) -> float:
        """The main lobe's full width at half power, at broadside."""
        return 2 * float(np.degrees(np.arcsin(min(beamwidth(self.positions_wavelengths) / 2, 1))))

    @cached_property
    def ambiguity(self) -> float:
        """The difference in `sin(angle)` at which two directions look the same; infinity if no visible two do."""
        return grating_period(self.positions_wavelengths, 2.0)

    @property
    def safe_fov_deg(self) -> float:
        """The widest sector about broadside without ambiguous angles runs from minus to plus this."""
        return float(np.degrees(np.arcsin(min(self.ambiguity / 2 + 1e-12, 1))))

    def steering(self, angle_deg: ArrayLike, elevation_deg: ArrayLike = 0.0) -> NDArray[np.complex128]:
        """The ideal response (..., elements, K) to unit sources at `angle_deg` (..., K)."""
        sine = np.sin(np.radians(np.atleast_1d(angle_deg))) * np.cos(np.radians(elevation_deg))
        return steering(self.sign * self.positions_wavelengths, sine)


class SensorArray(Array):
    """Elements anywhere: `positions` are (elements, 3), with x to the right, y along boresight and z up.

    A source gives `exp(sign j 2 pi positions . u / wavelength)`, with `u = (sin az cos el, cos az cos el, sin el)`.
    """

    @staticmethod
    def _checked(name: str, positions: Any) -> NDArray[np.float64]:
        return real_rows(name, positions, ("x", "y", "z"))

    @classmethod
    def rectangular(cls, columns: int, rows: int, spacing: float | tuple[float, float] = 0.5, **options: Any) -> Self:
        """An upright grid that faces boresight, row after row from the bottom left.

        `spacing`, or that across and that up, is in wavelengths unless `wavelength` is among the `options`.
        """
        limits.require("elements", whole_number("columns", columns, 1) * whole_number("rows", rows, 1), limits.ELEMENTS)
        pitch = real_vector("spacing", np.atleast_1d(spacing))
        up, across = np.divmod(np.arange(columns * rows), columns)
        return cls(np.stack([across * pitch[0], 0 * up, up * pitch[-1]], axis=1), **_IN_WAVELENGTHS | options)

    @classmethod
    def circular(cls, n: int, radius: float, **options: Any) -> Self:
        """A level ring. The first element lies along boresight, and the others follow as azimuth grows.

        `radius` is in wavelengths unless `wavelength` is among the `options`.
        """
        limits.require("elements", whole_number("the number of elements", n, 3), limits.ELEMENTS)
        places = real_number("radius", radius) * unit_vectors(2 * np.pi * np.arange(n) / n, 0.0)
        return cls(places, **_IN_WAVELENGTHS | options)

    def steering(self, angle_deg: ArrayLike, elevation_deg: ArrayLike = 0.0) -> NDArray[np.complex128]:
        """The ideal response (..., elements, K) to unit sources at `angle_deg` and `elevation_deg` (..., K)."""
        u = unit_vectors(np.radians(np.atleast_1d(angle_deg)), np.radians(elevation_deg))
        phase = self.sign * self.positions_wavelengths @ np.nan_to_num(u).swapaxes(-1, -2)
        return np.exp(2j * np.pi * phase) * ~np.isnan(u[..., None, :, 0])


AnyArray = LinearArray | SensorArray


def check_direction(array: AnyArray, angle_deg: ArrayLike, elevation_deg: ArrayLike) -> None:
    widest = 90 if isinstance(array, LinearArray) else 360
    for name, angles, most in ("angles", angle_deg, widest), ("elevations", elevation_deg, 90):
        if np.abs(angles).max() > most:
            raise InputError(f"{name} must lie within -{most} and {most} degrees, not {angles!s}")
