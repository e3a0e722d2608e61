"""What the estimators return: immutable, indexable by signal, printable and plottable."""

from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Result:
    """Freezes a dataclass's arrays, and hands `.plot()` to the plotting module, which is slow to import."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the result; see `sharpline.report.plot.draw`."""
        from sharpline.report.plot import draw

        return draw(self, *args, **options)


class Tabled(Result):
    """A result that prints as a table, by the module `sharpline.report.<REPORT>`."""

    REPORT: ClassVar[str]

    def __repr__(self) -> str:
        return import_module(f"sharpline.report.{self.REPORT}").describe(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimates(Tabled):
    """Per-component fields are (..., width), ascending by location and NaN-padded; the rest are (...).

    One signal has plain 1-D fields without padding, and plain numbers.
    """

    REPORT: ClassVar[str] = "estimates"
    _PER_SIGNAL: ClassVar[tuple[str, ...]] = ("count", "noise_power", "residual_fraction", "offset")

    amplitude: Floats  #: the RMS, if there are several snapshots
    phase: Floats  #: radians at the first sample or position 0, in the first snapshot
    probability: Floats  #: that the component exists
    coefficients: NDArray[np.complex128]  #: (..., width), or (..., width, snapshots) with a snapshot axis
    count: Any
    noise_power: Any  #: per sample
    residual_fraction: Any  #: the share of the energy left unexplained
    method: str
    resolution: float  #: one FFT bin, in the unit of frequency or in sin(angle)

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
                    value = value.item() if field.name in self._PER_SIGNAL else value[:count]
                picked[field.name] = value
        return replace(self, **picked)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lines(Estimates):
    """The sinusoids in a time series."""

    frequency: Floats
    frequency_std: Floats
    offset: Any  #: the constant in real input; 0 for complex input
    unit: str  #: "Hz" or "cycles/sample"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sources(Estimates):
    """The plane waves on an array."""

    angle_deg: Floats
    angle_std_deg: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class _Spectrum(Result):
    values: Floats  #: (..., grid)
    kind: str  #: "power", "pseudo" (peaks matter, heights do not) or "lines" (a unit bump per component)
    method: str

    def __getitem__(self, index: Any) -> Self:
        """The spectrum of one signal, or of a part of the batch."""
        if self.values.ndim == 1:
            raise TypeError("this is one signal's spectrum; index its .values")
        index = index if isinstance(index, tuple) else (index,)
        return replace(self, values=self.values[(*index, slice(None))])


@dataclass(frozen=True, eq=False, kw_only=True)
class Spectrum(_Spectrum):
    frequency: Floats
    unit: str


@dataclass(frozen=True, eq=False, kw_only=True)
class SpatialSpectrum(_Spectrum):
    angle_deg: Floats
