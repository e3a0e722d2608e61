"""The settings of a time-division FMCW radar, and the TOML file that holds them."""

import os
import tomllib
from dataclasses import MISSING, dataclass, fields
from numbers import Integral, Real
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sharpline.core.steering import SPEED_OF_LIGHT
from sharpline.errors import InputError
from sharpline.io.options import check_choice


@dataclass(frozen=True, kw_only=True)
class RadarConfig:
    """A radar whose transmitters take turns, one chirp each per loop. The fields are the TOML keys.

    Attributes:
        start_frequency_ghz: the carrier at the first sample of a chirp.
        slope_mhz_per_us: how fast the carrier rises.
        sample_rate_msps: the ADC's rate.
        chirp_period_us: from one chirp to the next, whichever transmitter sends it.
        tx, rx: antenna positions along the array in half wavelengths; transmitters in firing order.
        tx_height, rx_height: positions across the array, where antennas are elevated.
        spacing_mm: the length of one unit of position, if not half the wavelength at mid-sweep.
        sign: +1 if angles are positive where phase advances with position, or -1.
        samples, loops: per chirp and per frame. A raw capture needs them; a cube is checked against them.
        frame_period_ms: gives each frame its time.
        image_band: whether the upper half of the range FFT is an image band (TI's complex 2x).
        lanes, iq_order: the layout of a DCA1000 capture.
    """

    start_frequency_ghz: float
    slope_mhz_per_us: float
    sample_rate_msps: float
    chirp_period_us: float
    tx: tuple[float, ...]
    rx: tuple[float, ...]
    tx_height: tuple[float, ...] | None = None
    rx_height: tuple[float, ...] | None = None
    spacing_mm: float | None = None
    sign: int = 1
    samples: int | None = None
    loops: int | None = None
    frame_period_ms: float | None = None
    image_band: bool = False
    lanes: int = 2
    iq_order: str = "iq"

    def __post_init__(self) -> None:
        # The ranges are wide, but catch a value given in plain SI units.
        self._check_number("start_frequency_ghz", 0.1, 1e3)
        self._check_number("slope_mhz_per_us", 1e-4, 1e4)
        self._check_number("sample_rate_msps", 1e-3, 1e3)
        self._check_number("chirp_period_us", 0.1, 1e6)
        self._check_number("spacing_mm", 0.05, 1e4)
        self._check_number("frame_period_ms", 1e-3, 1e7)
        self._check_number("samples", 8, 2**20, Integral)
        self._check_number("loops", 1, 2**20, Integral)
        for name in ("tx", "rx", "tx_height", "rx_height"):
            self._freeze_positions(name)
        check_choice("sign", self.sign, (1, -1))
        check_choice("image_band", self.image_band, (False, True))
        check_choice("lanes", self.lanes, (2, 4))
        check_choice("iq_order", self.iq_order, ("iq", "qi"))
        if self.samples is not None:
            self.check_samples(self.samples)
        if np.ptp(self._virtual_positions()[self.azimuth_row]) == 0:
            raise InputError("tx and rx must give at least two different positions in one row to measure an angle")

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, board: str | None = None) -> "RadarConfig":
        """Read a .toml file of these fields, or a TI mmWave .cfg (whose `board` may need naming)."""
        from sharpline.radar.ti_config import parse_ti_config

        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        try:
            if Path(path).suffix.lower() == ".toml":
                return cls._from_toml(text)
            return cls(**parse_ti_config(text, board))
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    @property
    def azimuth_row(self) -> NDArray[np.intp]:
        """The virtual elements (transmitter-major) in the fullest row of one height."""
        levels, counts = np.unique(self.heights, return_counts=True)
        return np.flatnonzero(self.heights == levels[counts.argmax()])

    @property
    def heights(self) -> NDArray[np.float64]:
        """Heights of all virtual elements in half wavelengths, transmitter-major."""
        tx, rx = self.tx_height or np.zeros(len(self.tx)), self.rx_height or np.zeros(len(self.rx))
        return np.add.outer(tx, rx).ravel()

    def positions(self, samples: int) -> NDArray[np.float64]:
        """Positions of all virtual elements in wavelengths, transmitter-major."""
        unit = 0.5 if self.spacing_mm is None else 1e-3 * self.spacing_mm / self.wavelength(samples)
        return unit * self._virtual_positions()

    def wavelength(self, samples: int) -> float:
        """Metres, at the middle of the sampled sweep, which is where a range bin takes its phase."""
        sweep_ghz = 1e-3 * self.slope_mhz_per_us * samples / self.sample_rate_msps
        return SPEED_OF_LIGHT / (1e9 * (self.start_frequency_ghz + sweep_ghz / 2))

    def range_bin(self, samples: int) -> float:
        """Metres per bin of the range FFT: c fs / (2 slope samples)."""
        return SPEED_OF_LIGHT * self.sample_rate_msps / (2e6 * self.slope_mhz_per_us * samples)

    def speed_bin(self, samples: int, loops: int) -> float:
        """Metres per second per bin of the Doppler FFT: wavelength / (2 frame length)."""
        return self.wavelength(samples) / (2e-6 * self.chirp_period_us * len(self.tx) * loops)

    def check_samples(self, samples: int) -> None:
        if samples / self.sample_rate_msps > 1.001 * self.chirp_period_us:
            raise InputError(
                f"{samples} samples at {self.sample_rate_msps:g} Msps take "
                f"{samples / self.sample_rate_msps:g} us, longer than the chirp period of "
                f"{self.chirp_period_us:g} us"
            )

    @classmethod
    def _from_toml(cls, text: str) -> "RadarConfig":
        settings = tomllib.loads(text)
        known = [field.name for field in fields(cls)]
        if unknown := [key for key in settings if key not in known]:
            raise InputError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
        if missing := [f.name for f in fields(cls) if f.default is MISSING and f.name not in settings]:
            raise InputError(f"missing settings: {', '.join(missing)}")
        return cls(**settings)

    def _virtual_positions(self) -> NDArray[np.float64]:
        return np.add.outer(self.tx, self.rx).ravel()

    def _check_number(self, name: str, low: float, high: float, kind: type = Real) -> None:
        value = getattr(self, name)
        if value is None and self.__dataclass_fields__[name].default is None:
            return
        if not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
            what = "whole number" if kind is Integral else "number"
            raise InputError(f"{name} must be a {what} from {low:.8g} to {high:.8g}, got {value!r}")

    def _freeze_positions(self, name: str) -> None:
        values = getattr(self, name)
        if values is None and name.endswith("height"):
            return
        usable = isinstance(values, list | tuple | np.ndarray | range) and 0 < len(values) <= 256
        if not usable or not all(
            isinstance(v, int | float | np.integer | np.floating) and -1e6 < v < 1e6 for v in values
        ):
            raise InputError(f"{name} must be a list of 1 to 256 positions, got {values!r}")
        if len(values) != len(getattr(self, name[:2])):
            raise InputError(f"{name} must have one entry for each of {name[:2]}")
        object.__setattr__(self, name, tuple(map(float, values)))
