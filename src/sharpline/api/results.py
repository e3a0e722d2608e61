"""What the estimators return: immutable, indexable by signal, printable and plottable."""

import math
from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.api.arrays import AnyArray
from sharpline.api.clock import Clock
from sharpline.api.sight import Sight
from sharpline.batch.fields import PER_SIGNAL
from sharpline.core.waves import add_lines, add_trend
from sharpline.errors import InputError

Floats = NDArray[np.float64]


class Result:
    """Freezes a dataclass's arrays, and hands `.plot()` to the plotting module, which is slow to import."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the result; see `sharpline.report.plot.draw`."""
        from sharpline.report.plot import draw

        return draw(self, *args, **options)


class Tabled(Result):
    """A result that is a table, which the module `sharpline.report.<REPORT>` lays out."""

    REPORT: ClassVar[str]

    def __repr__(self) -> str:
        return import_module(f"sharpline.report.{self.REPORT}").describe(self)

    def to_dataframe(self) -> Any:
        """The table as a pandas `DataFrame`, with one row per component."""
        import pandas  # slow to import

        return pandas.DataFrame(import_module(f"sharpline.report.{self.REPORT}").columns(self))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimates(Tabled):
    """Per-component fields are (..., width), ascending by location and NaN-padded; the rest are (...).

    One signal has plain 1-D fields without padding, and plain numbers.
    """

    REPORT: ClassVar[str] = "estimates"

    amplitude: Floats  #: at the first sample; the RMS, if there are several snapshots
    amplitude_std: Floats
    phase: Floats  #: radians at the first sample or position 0, in the first snapshot
    phase_std: Floats
    bandwidth: Floats  #: 0 for a line or a point; the half-power width of a broad component, which has no phase
    probability: Floats  #: that a real component lies about here
    coefficients: NDArray[np.complex128]  #: (..., width), or (..., width, snapshots) with a snapshot axis
    count: Any
    noise_power: Any  #: per sample
    residual_fraction: Any  #: the share of the energy left unexplained
    outside_fraction: Any  #: the share that was fitted and is not reported: outside the band, or past `max_count`
    crowded: Any  #: whether there seem to be more components than were fitted
    method: str
    resolution: float  #: one FFT bin, in the unit of frequency or in sin(angle)
    axes: tuple[int, ...] | None = None  #: where the input had its snapshots and samples, if they were not last

    @property
    def notes(self) -> Any:
        """The doubts that the table prints, as a tuple of sentences; for a batch, an array of such tuples."""
        report = import_module("sharpline.report.notes")
        if not self.batch_shape:
            return tuple(report.doubts(self).values())
        notes = (tuple(doubts.values()) for doubts in report.doubts_of_batch(self))
        return np.fromiter(notes, object).reshape(self.batch_shape)

    def _by_rows(self) -> NDArray[np.complex128]:
        """The coefficients as (signals, width, snapshots)."""
        width = self.amplitude.shape[-1]
        snapshots = self.coefficients.shape[-1] if self.coefficients.ndim > self.amplitude.ndim else 1
        return self.coefficients.reshape(math.prod(self.batch_shape), width, snapshots)

    def _like_input(self, values: NDArray) -> NDArray:
        """Values (signals, snapshots, samples) in the layout of the data."""
        rows = values.shape[1:2] if self.coefficients.ndim > self.amplitude.ndim else ()
        values = values.reshape(*self.batch_shape, *rows, values.shape[-1])
        return values if self.axes is None else np.moveaxis(values, range(-len(self.axes), 0), self.axes)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return np.shape(self.count)

    def __len__(self) -> int:
        """The number of signals along the first batch axis; of components, for one signal."""
        return self.batch_shape[0] if self.batch_shape else self.count

    def __getitem__(self, index: Any) -> Self:
        """The result of one signal, or of a part of the batch."""
        if not self.batch_shape:
            raise TypeError("this is one signal's result; index its fields, such as .amplitude[0]")
        count = self.count[index]
        index = index if isinstance(index, tuple) else (index,)
        picked = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                value = value[(*index, *[slice(None)] * (value.ndim - self.count.ndim))]
                if not count.ndim:
                    whole = value if value.ndim else value.item()
                    value = whole if field.name in PER_SIGNAL else value[:count]
                picked[field.name] = value
        return replace(self, **picked, axes=None)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lines(Estimates):
    """The components of a time series: `c exp(-decay t + j 2 pi (frequency t + chirp t (t - T) / 2))`, or broad."""

    frequency: Floats  #: at the middle of the record
    frequency_std: Floats
    decay: Floats  #: per second; 0 for a steady line
    decay_std: Floats
    chirp: Floats  #: hertz per second; 0 for a steady line
    chirp_std: Floats
    rival_frequency: Floats  #: where it may lie instead, such as at an alias; NaN if nowhere
    offset: Any  #: the mean of the trend, in the first snapshot; 0 for complex input
    trend: Floats  #: (..., terms[, snapshots]): a Legendre series from the first sample to the last
    unit: str  #: of frequency, such as "Hz" or "cycles/sample"
    clock: Clock

    def model(self, times: ArrayLike | None = None) -> NDArray[Any]:
        """The offset, the trend and the reported lines, in the shape of the data, so that `x - model()` is the rest.

        Other `times` are on the clock of the `times` that were given, or else count from the first sample.
        """
        clock, coefficients = self.clock, self._by_rows()
        positions, signals = clock.positions(times), coefficients.shape[:2]
        values = np.zeros((len(coefficients), coefficients.shape[2], len(positions)), float if clock.real else complex)
        frequency, decay, chirp = (field.reshape(signals) for field in (self.frequency, self.decay, self.chirp))
        lines = frequency / clock.rate, decay / clock.rate, chirp / clock.rate**2
        add_lines(values, positions - clock.first, clock.length - 2 * clock.first, lines, coefficients)
        if clock.real:
            add_trend(values, positions, clock.span, self.trend.reshape(len(values), -1, values.shape[1]))
        return self._like_input(values)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sources(Estimates):
    """The plane waves on an array."""

    angle_deg: Floats  #: the azimuth
    angle_std_deg: Floats
    elevation_deg: Floats  #: 0 on a `LinearArray`
    elevation_std_deg: Floats
    rival_angle_deg: Floats  #: where it may lie instead, such as on a sidelobe; NaN if nowhere
    rival_elevation_deg: Floats
    dead: NDArray[np.int16]  #: (..., 8): the elements that received nothing and were left out, then -1
    array: AnyArray
    sight: Sight

    @property
    def has_elevation(self) -> bool:
        return self.sight.elevation[0] < self.sight.elevation[1]

    def model(self) -> NDArray[np.complex128]:
        """The reported point sources as the array would receive them, in the shape of the data."""
        coefficients = self._by_rows()
        *angles, width = (
            each.reshape(coefficients.shape[:2]) for each in (self.angle_deg, self.elevation_deg, self.bandwidth)
        )
        if np.isnan(coefficients[width == 0]).any():
            raise InputError("a covariance has no phases, so there are no fitted snapshots")
        values = (self.array.steering(*angles) @ np.nan_to_num(coefficients)).swapaxes(1, 2)
        return self._like_input(values if self.array.calibration is None else values * self.array.calibration.gains)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Spectrum(Result):
    values: Floats  #: (..., grid)
    kind: str  #: "power", "pseudo" (peaks matter, heights do not) or "lines" (a unit bump per component)
    method: str

    @property
    def grid_axes(self) -> int:
        return 1

    def __getitem__(self, index: Any) -> Self:
        """The spectrum of one signal, or of a part of the batch."""
        if self.values.ndim == self.grid_axes:
            raise TypeError("this is one signal's spectrum; index its .values")
        index = index if isinstance(index, tuple) else (index,)
        return replace(self, values=self.values[(*index, *[slice(None)] * self.grid_axes)])


@dataclass(frozen=True, eq=False, kw_only=True)
class Spectrum(_Spectrum):
    frequency: Floats
    unit: str


@dataclass(frozen=True, eq=False, kw_only=True)
class SpatialSpectrum(_Spectrum):
    angle_deg: Floats
    elevation_deg: Floats | None = None  #: if given, `values` are (..., elevations, azimuths)

    @property
    def grid_axes(self) -> int:
        return 1 if self.elevation_deg is None else 2
