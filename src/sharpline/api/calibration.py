"""Per-element gain and phase errors of an array, and the file that holds them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path

_FORMAT = "sharpline-calibration"
#: Version 2 has three coordinates per position. A line is still written as 1, which older releases read.
_VERSION = 2


@dataclass(frozen=True, eq=False, init=False)
class Calibration:
    """Complex channel gains `g`: the array measures `g[m] * y[m]`, so its data are divided by them.

    `gains` has shape (elements,). `positions`, in wavelengths, may record which array was measured.
    """

    gains: NDArray[np.complex128]
    positions: NDArray[np.float64] | None

    def __init__(self, gains: ArrayLike, positions: ArrayLike | None = None) -> None:
        values = np.array(gains, dtype=np.complex128)
        if values.ndim != 1 or values.size < 2:
            raise InputError(f"a calibration needs one gain per element, got shape {values.shape}")
        unusable = np.flatnonzero(~np.isfinite(values) | (values == 0))
        if unusable.size:
            raise InputError(f"gains must be finite and not 0; element {unusable[0]} has {values[unusable[0]]}")
        values.flags.writeable = False
        places = None if positions is None else np.array(positions, dtype=np.float64)
        if places is not None:
            if places.shape not in (values.shape, (values.size, 3)) or not np.isfinite(places).all():
                raise InputError(f"a calibration of {values.size} gains needs as many finite positions")
            places.flags.writeable = False
        object.__setattr__(self, "gains", values)
        object.__setattr__(self, "positions", places)

    def check_fits(self, positions: ArrayLike) -> None:
        """Refuse an array (positions in wavelengths) other than the one that was calibrated."""
        places = np.asarray(positions, dtype=np.float64)
        if len(places) != self.gains.size:
            raise InputError(f"the calibration has {self.gains.size} elements but the array has {len(places)}")
        if self.positions is None:
            return
        # The same board at a nearby carrier frequency, or from another origin, is the same array.
        given, own = (np.outer(each, [1, 0, 0]) if each.ndim == 1 else each for each in (places, self.positions))
        if not np.allclose(given - given[0], own - own[0], rtol=0.08, atol=0.05):
            raise InputError("the calibration was made for other element positions, or another order of them")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the calibration as versioned JSON."""
        content = {
            "format": _FORMAT,
            "version": 1 if self.positions is None else self.positions.ndim,
            "gains_real": self.gains.real.tolist(),
            "gains_imag": self.gains.imag.tolist(),
            "positions_wavelengths": None if self.positions is None else self.positions.tolist(),
        }
        with atomic_path(path) as temporary:
            temporary.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Calibration":
        """Read a file written by `save` or by `sharpline calibrate`."""
        try:
            content = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged or is not a calibration file: {error}") from error
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise InputError(f"{path} is not a calibration file; `sharpline calibrate` makes one")
        version = content.get("version")
        if not isinstance(version, int) or version < 1:
            raise InputError(f"calibration file {path} is damaged: its version is {version!r}")
        if version > _VERSION:
            raise InputError(
                f"{path} has calibration format {version}, newer than the {_VERSION} that this release "
                "reads; upgrade sharpline"
            )
        try:
            gains = [complex(*pair) for pair in zip(content["gains_real"], content["gains_imag"], strict=True)]
            return cls(gains, content.get("positions_wavelengths"))
        except KeyError as error:
            raise InputError(f"calibration file {path} is damaged: {error} is missing") from error
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"calibration file {path} is damaged: {error}") from error
