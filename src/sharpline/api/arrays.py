"""The geometry of a linear array."""

import os
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.calibration import Calibration
from sharpline.core.beam import beamwidth, grating_period
from sharpline.core.checks import real_number, real_vector, whole_number
from sharpline.core.steering import steering
from sharpline.errors import InputError

CalibrationLike = Calibration | str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False, init=False)
class LinearArray:
    """Elements on a line. A source at `angle` gives `exp(sign j 2 pi positions / wavelength sin(angle))`.

    `positions` are in the order of the data and in the unit of `wavelength`. With `sign=+1` angles are
    positive where phase advances with position, which is towards the end with the larger positions.
    Data are divided by the gains of `calibration`, a `Calibration` or the path of one.
    """

    positions: NDArray[np.float64]
    wavelength: float
    sign: int
    calibration: Calibration | None

    def __init__(
        self, positions: ArrayLike, *, wavelength: float, sign: int = 1, calibration: CalibrationLike = None
    ) -> None:
        places = real_vector("positions", positions)
        limits.require("elements", places.size, limits.ELEMENTS)
        if np.unique(places).size < 2:
            raise InputError("an array needs at least two elements at different positions")
        if real_number("wavelength", wavelength) <= 0:
            raise InputError(f"wavelength must be positive, not {wavelength}")
        if sign not in (1, -1):
            raise InputError(f"sign must be +1 or -1, not {sign!r}")
        aperture = np.ptp(places) / wavelength
        if not 1e-3 <= aperture <= 1e5:
            raise InputError(f"the array is {aperture:.3g} wavelengths long: are positions and wavelength in one unit?")
        if calibration is not None:
            if not isinstance(calibration, Calibration):
                calibration = Calibration.load(calibration)
            calibration.check_fits(places / wavelength)
        places.flags.writeable = False
        vars(self).update(positions=places, wavelength=float(wavelength), sign=int(sign), calibration=calibration)

    @classmethod
    def uniform(
        cls, n: int, spacing: float = 0.5, *, sign: int = 1, calibration: CalibrationLike = None
    ) -> "LinearArray":
        """`n` elements, `spacing` wavelengths apart."""
        limits.require("elements", whole_number("the number of elements", n, 2), limits.ELEMENTS)
        return cls(np.arange(n) * real_number("spacing", spacing), wavelength=1.0, sign=sign, calibration=calibration)

    @classmethod
    def mimo(
        cls, tx: ArrayLike, rx: ArrayLike, *, wavelength: float, sign: int = 1, calibration: CalibrationLike = None
    ) -> "LinearArray":
        """The virtual array at `tx[i] + rx[j]`: all receivers of the first transmitter, then of the next."""
        tx, rx = real_vector("tx", tx), real_vector("rx", rx)
        limits.require("elements", tx.size * rx.size, limits.ELEMENTS)
        return cls(np.add.outer(tx, rx).ravel(), wavelength=wavelength, sign=sign, calibration=calibration)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def positions_wavelengths(self) -> NDArray[np.float64]:
        """Positions over the wavelength, without the sign convention."""
        return self.positions / self.wavelength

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

    def steering(self, angle_deg: ArrayLike) -> NDArray[np.complex128]:
        """The ideal response (..., elements, K) to unit sources at `angle_deg` (..., K)."""
        return steering(self.sign * self.positions_wavelengths, np.sin(np.radians(np.atleast_1d(angle_deg))))
