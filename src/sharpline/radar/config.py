"""The settings of a time-division FMCW radar, and the TOML file that holds them."""

import os
import tomllib
from dataclasses import MISSING, dataclass, field, fields
from numbers import Complex, Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.core.steering import SPEED_OF_LIGHT
from sharpline.errors import InputError
from sharpline.io.options import check_choice

# Places are compared to this fraction of a unit, of which halves, thirds and decimals are whole multiples.
_PITCH_PARTS = 6000


@dataclass(frozen=True, kw_only=True)
class RadarConfig:
    """A radar whose transmitters take turns, one chirp each per loop. The fields are the TOML keys.

    Attributes:
        start_frequency_ghz: the carrier at the first sample of a chirp.
        slope_mhz_per_us: how fast the carrier rises.
        sample_rate_msps: the ADC's rate.
        chirp_period_us: from one chirp to the next, whichever transmitter sends it.
        tx, rx: antenna positions along the array in half wavelengths; transmitters in firing order.
        tx_height, rx_height: heights in the same unit; phase advances with height for an echo from above.
        spacing_mm: the length of one unit of position and height, if not half the wavelength at mid-sweep.
        sign: +1 if angles are positive where phase advances with position, or -1.
        gains: what the board multiplies each virtual channel by, transmitter-major; numbers or (real, imag).
        range_bias_m: what the board adds to every range.
        samples, loops: per chirp and per frame. A raw capture needs them; a cube is checked against them.
        frame_period_ms: gives each frame its time.
        image_band: whether the upper half of the range FFT is an image band (TI's complex 2x).
        lanes, iq_order, reordered: the layout of a DCA1000 capture. The data settle `reordered` if it is None.
        settle_iq: whether a DCA1000 capture whose range is plainly mirrored overrules `iq_order`.
        spare_chirps: how many chirps that no transmitter sends end each frame of a DCA1000 capture.
        possible_boards: from a TI file that leaves its board open: the fields that each would have, likeliest first.
        notes: what the reader of that file assumed.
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
    reordered: bool | None = None
    settle_iq: bool = True
    spare_chirps: int = 0
    gains: tuple[complex, ...] | None = None
    range_bias_m: float = 0.0
    possible_boards: dict[str, dict[str, Any]] | None = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)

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
        self._check_number("spare_chirps", 0, 511, Integral)
        self._check_number("range_bias_m", -100, 100)
        for name in ("tx", "rx", "tx_height", "rx_height"):
            self._freeze_positions(name)
        self._freeze_gains()
        check_choice("sign", self.sign, (1, -1))
        for name in ("image_band", "reordered", "settle_iq"):
            check_choice(name, getattr(self, name), (False, True))
        check_choice("lanes", self.lanes, (2, 4))
        check_choice("iq_order", self.iq_order, ("iq", "qi"))
        if self.samples is not None:
            self.check_samples(self.samples)
        if np.ptp(self._virtual_positions()) == np.ptp(self.heights) == 0:
            raise InputError("tx and rx must give at least two different positions to measure an angle")

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, board: str | None = None) -> "RadarConfig":
        """Read a .toml file of these fields, or TI's .cfg or .mmwave.json (whose `board` may need naming)."""
        from sharpline.radar.ti_config import parse_ti_config
        from sharpline.radar.ti_studio import parse_studio_config

        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        suffix = Path(path).suffix.lower()
        try:
            if suffix == ".toml":
                return cls._from_toml(text)
            return cls(**(parse_studio_config if suffix == ".json" else parse_ti_config)(text, board))
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    @property
    def azimuth_row(self) -> NDArray[np.intp]:
        """The virtual elements (transmitter-major) in the fullest row of one height."""
        levels, counts = np.unique(self.heights, return_counts=True)
        fullest = levels[counts == counts.max()]
        return np.flatnonzero(self.heights == fullest[np.abs(fullest).argmin()])

    @property
    def channel_gains(self) -> NDArray[np.complex128]:
        """What the board multiplies each virtual channel by, transmitter-major."""
        return np.array(self.gains or np.ones(len(self.tx) * len(self.rx)), np.complex128)

    @property
    def heights(self) -> NDArray[np.float64]:
        """Heights of all virtual elements in the unit of `tx_height`, transmitter-major."""
        tx, rx = self.tx_height or np.zeros(len(self.tx)), self.rx_height or np.zeros(len(self.rx))
        return np.add.outer(tx, rx).ravel()

    def positions(self, samples: int) -> NDArray[np.float64]:
        """Positions of all virtual elements in wavelengths, transmitter-major."""
        return self._unit(samples) * self._virtual_positions()

    def places(self, samples: int) -> NDArray[np.float64]:
        """(across, up) of all virtual elements in wavelengths, transmitter-major, with `sign` applied.

        An echo has the phase `2 pi (across sin(azimuth) cos(elevation) + up sin(elevation))`.
        """
        return self._unit(samples) * np.column_stack([self.sign * self._virtual_positions(), self.heights])

    def sector(self, samples: int) -> tuple[tuple[float, float], tuple[float, float]]:
        """The widest spans of azimuth and of elevation about boresight without ambiguous angles, in degrees."""
        limits = []
        for places in self._virtual_positions(), self.heights:
            steps = np.rint(_PITCH_PARTS * (places - places[0])).astype(np.int64)
            pitch = self._unit(samples) * np.gcd.reduce(steps) / _PITCH_PARTS
            limits.append(float(np.degrees(np.arcsin(0.5 / max(pitch, 0.5)))))
        return (-limits[0], limits[0]), (-limits[1], limits[1])

    def wavelength(self, samples: int) -> float:
        """Metres, at the middle of the sampled sweep."""
        sweep_ghz = 1e-3 * self.slope_mhz_per_us * (samples - 1) / self.sample_rate_msps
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
        known = [f.name for f in fields(cls) if f.compare]
        if unknown := [key for key in settings if key not in known]:
            raise InputError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
        if missing := [f.name for f in fields(cls) if f.default is MISSING and f.name not in settings]:
            raise InputError(f"missing settings: {', '.join(missing)}")
        return cls(**settings)

    def _unit(self, samples: int) -> float:
        """Wavelengths per unit of position."""
        return 0.5 if self.spacing_mm is None else 1e-3 * self.spacing_mm / self.wavelength(samples)

    def _virtual_positions(self) -> NDArray[np.float64]:
        return np.add.outer(self.tx, self.rx).ravel()

    def _check_number(self, name: str, low: float, high: float, kind: type = Real) -> None:
        value = getattr(self, name)
        if value is None and self.__dataclass_fields__[name].default is None:
            return
        if not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
            what = "whole number" if kind is Integral else "number"
            raise InputError(f"{name} must be a {what} from {low:.8g} to {high:.8g}, got {value!r}")

    def _freeze_gains(self) -> None:
        given: Any = self.gains
        if given is None:
            return
        elements = len(self.tx) * len(self.rx)
        try:
            gains = tuple(complex(gain) if isinstance(gain, Complex) else complex(*gain) for gain in given)
        except (TypeError, ValueError, OverflowError):
            gains = ()
        if len(gains) != elements or not all(1e-9 < np.abs(gain) < 1e9 for gain in gains):
            raise InputError(f"gains must list {elements} numbers or [real, imag] pairs, one per channel and none zero")
        object.__setattr__(self, "gains", gains)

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
