"""pandas, xarray and astropy objects, and dates, as plain arrays in seconds and hertz.

None of those packages is imported here: whoever holds one of their objects has imported it already.
"""

import datetime
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core import checks
from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.timing import find_timing, with_gaps

_PLAIN = (type(None), int, float)
#: Steps this close to the usual one, as the lengths of months are, leave no sample out.
_STEP_SPREAD = 0.25
_NOT_OWN = "give fs or times, or pass plain values"


@dataclass(frozen=True)
class _Index:
    """The labels along an object's axis of samples."""

    values: Any
    name: str
    unit: str = ""

    @property
    def seconds_per(self) -> float | None:
        """The length of the unit that is stated, or that the name gives."""
        name, unit = labels.split_unit(self.name)
        return labels.seconds_per(self.unit or unit or (name if labels.is_time_name(name) else ""))

    @property
    def is_time(self) -> bool:
        return _is_dated(self.values) or labels.is_time_name(self.name) or bool(self.seconds_per)


def unwrap(x: Any, fs: Any, times: Any, axis: Any) -> tuple[Any, Any, Any, Any]:
    """Plain `x`, `fs` in hertz, `times` in seconds and the `axis` of the samples.

    An object's own time axis takes the place of `axis=-1`, and gives `fs` if it is even and `times` if not.
    Missing values are masked. So are rows dropped from a numbered index, which makes `x` longer.
    """
    if type(x) is np.ndarray and type(fs) in _PLAIN and times is None:
        return x, fs, times, axis
    index = None
    if _is(x, "pandas", "Series", "DataFrame"):
        x, index, axis = _from_pandas(x, axis)
    elif _is(x, "xarray", "DataArray", "Dataset"):
        x, index, axis = _from_xarray(x, axis)
    elif _is(x, "astropy.table", "Table"):
        x, index, axis = _from_table(x)
    else:
        x = _without_unit(x)
    fs = in_hertz("fs", fs)
    if times is not None:
        return x, fs, _in_seconds(times), axis
    return (x, fs, None, axis) if index is None or len(index.values) < 2 else (*_timed(x, fs, index, axis), axis)


def epoch_of(x: Any, times: Any) -> Any:
    """The first of `times`, or of the index of `x`, as a one-element array, if they are dates; otherwise None."""
    if times is None and type(x) is not np.ndarray:
        indexes = [x.index] if _is(x, "pandas", "Series", "DataFrame") else []
        indexes += list(x.indexes.values()) if _is(x, "xarray", "DataArray") else []
        times = next(filter(_is_dated, indexes), None)
    return times[:1] if times is not None and _is_dated(times) else None


def seconds_since(times: Any, epoch: Any) -> Any:
    """`times` in seconds; dates are counted from the one in `epoch`."""
    if not _is_dated(times):
        return _in_seconds(times)
    if _is(times, "astropy.time", "TimeBase") and _is(epoch, "astropy.time", "TimeBase"):
        return (times - epoch).sec
    try:
        return _elapsed(np.concatenate([np.asarray(epoch), np.asarray(times)]))[1:]
    except (TypeError, ValueError):
        raise InputError("times must be seconds, or dates of the kind that the samples had") from None


def in_hertz(name: str, value: Any) -> Any:
    """A frequency, or a pair such as a band, without its astropy unit."""
    if isinstance(value, tuple | list):
        return tuple(in_hertz(name, part) for part in value)
    if isinstance(value, np.timedelta64 | datetime.timedelta):
        raise InputError(f"{name} must be a frequency, not the duration {value}")
    if not _is(value, "astropy.units", "Quantity"):
        return value
    units = sys.modules["astropy.units"]
    if not value.unit.is_equivalent(units.Hz, cycles := [(units.cycle / units.s, units.Hz)]):
        raise InputError(f"{name} must be a frequency, not {value}")
    return value.to_value(units.Hz, cycles)


def _is(value: Any, module: str, *classes: str) -> bool:
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in classes))


def _from_pandas(x: Any, axis: Any) -> tuple[Any, _Index | None, Any]:
    def index_of(names: Any) -> _Index:
        return _Index(names, "" if names.name is None else str(names.name))

    if x.ndim == 2 and not _is_dated(x.index):
        clocks = [name for name, column in x.items() if _is_dated(column) or labels.is_time_name(str(name))]
        clocks = [name for name in clocks if _is_dated(x[name]) or x[name].is_monotonic_increasing]
        if len(clocks) > 1:
            raise InputError(f"several columns could be the time: {clocks}; choose one with set_index")
        x = x.set_index(clocks) if clocks else x
    if x.ndim == 2 and axis == -1 and (index_of(x.index).is_time or x.columns.inferred_type == "string"):
        axis = 0  # named columns are signals
    types = [x.dtype] if x.ndim == 1 else list(x.dtypes)
    if others := [str(dtype) for dtype in types if dtype.kind not in "iufc"]:
        raise InputError(f"x must hold numbers, not values of type {others[0]}; select the columns of samples")
    values = x.to_numpy(complex if any(dtype.kind == "c" for dtype in types) else float, na_value=np.nan)
    return _masked(values), index_of(x.axes[checks.axis_of("axis", axis, x.shape)]), axis


def _from_xarray(x: Any, axis: Any) -> tuple[Any, _Index | None, Any]:
    if hasattr(x, "data_vars"):
        raise InputError(f"x is a Dataset; choose one of its variables: {', '.join(map(str, x.data_vars))}")
    along = {dim: [c for c in x.coords.values() if c.dims == (dim,)] for dim in x.dims}
    indexes = {}
    for dim, coordinates in along.items():
        units = (str(c.attrs.get("units", "")).partition(" since")[0] for c in coordinates)
        found = [_Index(c.values, str(c.name), unit) for c, unit in zip(coordinates, units, strict=True)]
        found = [index for index in found if index.is_time or index.name == dim]
        indexes[dim] = max(found, key=lambda index: (index.is_time, index.name == dim), default=None)
    timed = [dim for dim, index in indexes.items() if labels.is_time_name(str(dim)) or (index and index.is_time)]
    if isinstance(axis, str):
        if axis not in x.dims:
            raise InputError(f"axis={axis!r} is not one of the dimensions {x.dims}")
        axis = x.dims.index(axis)
    elif axis == -1 and timed:
        if len(timed) > 1:
            raise InputError(f"several dimensions could be the time: {timed}; name one with axis=")
        axis = x.dims.index(timed[0])
    index = indexes[x.dims[checks.axis_of("axis", axis, x.shape)]]
    return x.data if x.chunks else _masked(x.values), index, axis


def _from_table(table: Any) -> tuple[Any, _Index | None, int]:
    clocks = [name for name in table.colnames if _is_dated(table[name]) or labels.is_time_name(name)]
    signals = [name for name in table.colnames if name not in clocks[:1]]
    if len(signals) != 1:
        raise InputError(f"several columns could be the signal: {signals}; select one, with the time")
    index = _Index(table[clocks[0]], clocks[0]) if clocks else None
    return _masked(_without_unit(table[signals[0]])), index, 0


def _without_unit(x: Any) -> Any:
    if _is(x, "astropy.utils.masked", "Masked"):
        return np.ma.masked_array(np.asarray(x.unmasked), x.mask)
    if _is(x, "astropy.table", "MaskedColumn"):
        return np.ma.masked_array(np.asarray(x), x.mask)
    return np.asarray(x) if _is(x, "astropy.units", "Quantity") or _is(x, "astropy.table", "Column") else x


def _masked(values: Any) -> Any:
    return (
        np.ma.masked_where(np.isnan(values), values) if values.dtype.kind in "fc" and np.isnan(values).any() else values
    )


def _is_dated(values: Any) -> bool:
    """Whether the values are instants or durations by their type."""
    if _is(values, "astropy.time", "TimeBase") or _is(getattr(values, "dtype", None), "pandas", "PeriodDtype"):
        return True
    kind = getattr(values, "dtype", np.dtype(object)).kind
    first = next(iter(values), None) if kind == "O" and np.iterable(values) else None
    return (
        kind in "mM" or isinstance(first, datetime.timedelta | np.datetime64 | np.timedelta64) or hasattr(first, "year")
    )


def _in_seconds(times: Any) -> Any:
    """Times without their unit. Dates are counted from the first."""
    if np.ma.is_masked(_without_unit(times)) or getattr(times, "masked", False):
        raise InputError("times has missing values; leave those samples out")
    if _is(times, "astropy.time", "TimeBase"):
        return (times - times.ravel()[0]).sec
    if (unit := getattr(times, "unit", None)) is not None and _is(unit, "astropy.units", "UnitBase"):
        if not unit.is_equivalent("s"):
            raise InputError(f"times must have a unit of time, not {str(unit)!r}")
        return np.asarray(times, float) * unit.to("s")
    if not _is_dated(times):
        if stated := _is(times, "xarray", "DataArray") and str(times.attrs.get("units", "")):
            if not (scale := labels.seconds_per(stated.partition(" since")[0])):
                raise InputError(f"times must have a unit of time, not {stated!r}")
            return times.values * scale
        return times
    if _is(times, "pandas", "Series", "Index") and times.dtype != object:
        times = sys.modules["pandas"].Index(times)
        times = times.to_timestamp() if hasattr(times, "to_timestamp") else times
        times = times.tz_convert(None) if getattr(times, "tz", None) else times
    return _elapsed(np.asarray(times))


def _elapsed(stamps: NDArray[Any]) -> NDArray[np.float64]:
    if stamps.dtype.kind == "M":
        stamps = stamps.astype(np.result_type(stamps.dtype, "M8[s]"))  # months and years have no one length
    try:
        if stamps.dtype.kind == "O":
            # Python subtracts by the wall clock within one time zone.
            instants = [t.astimezone(datetime.UTC) if getattr(t, "tzinfo", None) else t for t in stamps]
            seconds = np.array([(instant - instants[0]).total_seconds() for instant in instants])
        else:
            seconds = (stamps - stamps.ravel()[:1]) / np.timedelta64(1, "s")
    except (TypeError, AttributeError) as error:
        raise InputError(f"times cannot be turned into seconds: {error}") from None
    if np.isnan(seconds).any():
        raise InputError("times has missing values (NaT); leave those samples out")
    return seconds


def _timed(x: Any, fs: Any, index: _Index, axis: int) -> tuple[Any, Any, Any]:
    """`x`, `fs` and `times`, from an object's index and the rate that the caller may have given."""
    has_unit = _is_dated(index.values) or getattr(index.values, "unit", None) is not None
    stamps = np.asarray(_in_seconds(index.values))
    if stamps.dtype.kind in "iu" and not index.is_time and not index.unit:
        return _numbered(x, stamps, axis), fs, None
    if stamps.dtype.kind not in "iuf":
        if fs is None:
            raise InputError(f"the index of x holds {stamps[0]!r}, which is no time; {_NOT_OWN}")
        return x, fs, None
    if not np.isfinite(stamps).all():
        raise InputError(f"the index of x has missing values; {_NOT_OWN}")
    steps = np.diff(stamps.astype(float))
    usual = np.median(steps)
    if fs is not None and (np.abs(steps - usual) < _STEP_SPREAD * usual).all():
        return x, fs, None
    if not has_unit:
        stamps = stamps * _seconds_per_label(index, stamps)
    if fs is not None and not np.isclose(fs * np.median(np.diff(stamps)), 1, rtol=0.01):
        raise InputError(f"fs={fs} disagrees with the index of x, which is uneven; leave fs out, or pass plain values")
    if steps.min() <= 0:
        return x, None, stamps
    timing = find_timing(stamps)
    if timing.rate is None:
        return x, None, stamps
    return (x, timing.rate, None) if timing.slots is None else (x, None, timing.slots / timing.rate)


def _seconds_per_label(index: _Index, stamps: NDArray[Any]) -> float:
    """Numbers are seconds, as in `times`, unless their name, their unit or their size says otherwise."""
    if index.seconds_per:
        return index.seconds_per
    unit = index.unit or labels.split_unit(index.name)[1]
    if unit or (index.name and not index.is_time) or np.abs(stamps).max() >= labels.MOST_SECONDS:
        stated = f" in {unit!r}" if unit else ""
        raise InputError(
            f"the axis {index.name!r} of x, from {stamps[0]}{stated}, is not in a known unit of time; {_NOT_OWN}"
        )
    return 1.0


def _numbered(x: Any, numbers: NDArray[Any], axis: int) -> Any:
    """`x` with gaps where rising row numbers leave some out."""
    steps = np.diff(numbers.astype(np.int64))
    if steps.min() <= 0 or steps.min() == steps.max():
        return x
    slots = (numbers - numbers[0]) // np.gcd.reduce(steps)
    limits.require("samples and gaps in the index of x", slots[-1] + 1, limits.SAMPLES)
    return np.moveaxis(with_gaps(np.moveaxis(np.asanyarray(x), axis, -1), slots.astype(np.intp)), -1, axis)
