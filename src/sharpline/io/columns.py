"""Turn the columns of a table into a capture: which one is time, which are the signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.capture import Array, Capture, PairedSamples
from sharpline.io.dates import packed_dates
from sharpline.io.options import TIME_UNITS, ReadOptions, listing, option
from sharpline.io.timing import find_timing

_DAY_NUMBERS = 25569, 73051  # 1970 to 2100, as spreadsheets count


@dataclass(eq=False)
class Column:
    """One column; NaN marks a missing cell. `problem` is raised only if the column is used."""

    number: int
    values: Array
    name: str = ""
    unit: str = ""
    aliases: tuple[str, ...] = ()
    problem: str | None = None
    dated: bool = False
    cite: Callable[[int], str] | None = None  #: a row's line, and its cell as the file has it

    def __post_init__(self) -> None:
        if (stamps := self.values).dtype.kind in "mM":
            elapsed = stamps - np.datetime64(0, "s") if stamps.dtype.kind == "M" else stamps
            self.values = elapsed / np.timedelta64(1, "s")
            self.unit, self.dated, self.cite = "s", True, lambda row: f"row {row + 1}: {stamps[row]}"

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.number)

    def names_time(self) -> bool:
        return labels.is_time_name(self.name) or bool(labels.seconds_per(self.unit))

    def take(self, rows: Array) -> "Column":
        cite = self.cite
        return replace(self, values=self.values[rows], cite=cite and (lambda row: cite(rows[row])))

    def checked_values(self) -> Array:
        if self.problem:
            raise InputError(self.problem)
        return self.values


def capture_from_table(
    columns: Sequence[Column], options: ReadOptions, rate: float | None = None, blank_rows: dict[int, int] | None = None
) -> Capture:
    """Choose the time axis and the signals. `blank_rows` (row -> line) may be either gaps or mere spacing."""
    wanted = [] if options.column in (None, "all") else pick(columns, options.column)
    known_signals = wanted + _iq_columns(columns, options)
    axes = [column for column in columns if column not in known_signals and _is_axis(column, columns)]
    clock = _choose_clock(axes, columns, options)
    signals = wanted or [column for column in columns if column not in axes and column is not clock]
    if not signals:
        raise InputError("there is a time or index column but no signal beside it")
    signals = _paired(signals, options)
    if len(signals) > 1 and options.column is None:
        as_iq = f", or {option('iq')} if they are I and Q" if len(signals) == 2 else ""
        remedy = f"Choose with {option('column')} by name, by number from 1, or 'all'{as_iq}"
        raise InputError(f"several columns could be the signal: {listing(signals)}. {remedy}")
    values = signals[0].checked_values() if len(signals) == 1 else np.stack([c.checked_values() for c in signals])
    if blank_rows and clock is None and options.empty_rows is None:
        raise InputError(
            f"line {min(blank_rows.values())} is empty, and without a time column it could be a missing "
            f"sample or mere spacing; say 'gap' or 'skip' with {option('empty_rows')}"
        )
    if blank_rows and (clock or options.empty_rows == "skip"):
        kept = np.delete(np.arange(values.shape[-1]), list(blank_rows))
        values, clock = values[..., kept], clock and clock.take(kept)
    capture = with_clock(mask_nan(values), clock, rate, options)
    names = tuple(column.name or str(column.number) for column in signals)
    return replace(capture, channels=names if len(names) > 1 else ())


def pick(columns: Sequence[Column], keys: Any) -> list[Column]:
    """The columns named by a name, a number from 1, a list of those, or a comma-separated string."""
    if not isinstance(keys, str | int | np.integer):
        return [column for key in keys for column in pick(columns, key)]
    key = labels.fold(str(keys))
    by_name = [c for c in columns if key and key in (labels.fold(c.name), labels.fold(labels.split_unit(c.name)[0]))]
    by_alias = [c for c in columns if key in map(labels.fold, c.aliases)]
    by_number = [c for c in columns if key == str(c.number)]
    for found in (by_name, by_number, by_alias) if isinstance(keys, str) else (by_number,):
        if len(found) == 1:
            return found
    if "," in key:
        return pick(columns, str(keys).split(","))
    known = listing([f"{column.number} {column.name!r}" if column.name else str(column.number) for column in columns])
    raise InputError(f"no single column is called {keys!r}; the columns are {known}")


def with_clock(values: Array, clock: Column | None, stated_rate: float | None, options: ReadOptions) -> Capture:
    """A capture of `values` (..., rows), timed by a time or index column or else by the stated rate."""
    if clock is None:
        return Capture(values, stated_rate)
    if not (clock.problem or labels.seconds_per(clock.unit) or options.time_unit):
        dates = packed_dates(clock.values)
        clock = clock if dates is None else replace(clock, values=dates, unit="s")
    try:
        timing = find_timing(np.asarray(clock.checked_values(), np.result_type(clock.values, 1.0)), clock.cite)
    except InputError:
        if options.fs is None:
            raise
        return Capture(values)
    if timing.rate is None and options.fs is not None:
        return Capture(values, notes=("the uneven time stamps were ignored in favour of the given sample rate",))
    capture = Capture(timing.placed(values), notes=timing.notes)
    if _is_index(clock) and options.time_column is None and options.time_unit is None:
        if timing.rate is None:
            raise InputError(f"the index column {clock} jumps too far to fill its gaps; use {option('time_column')}")
        return Capture(capture.source, stated_rate and stated_rate * timing.rate)
    if scale := not options.time_unit and _hertz_per_stamp(clock):
        # A delay turns the phase backwards as the frequency rises.
        note = "this is a sweep over frequency, so the results are delays in seconds, with their phases negated"
        capture = replace(capture, source=capture.samples.conj(), unit="s").noting(note)
    else:
        scale, notes = _seconds_per_stamp(clock, timing.rate, stated_rate, options)
        capture = capture.noting(*notes)
    if timing.rate is None:
        return replace(capture, times=np.asarray(timing.times) * scale)
    return replace(capture, fs=float(f"{timing.rate / scale:.15g}"))


def mask_nan(values: Array) -> Array:
    """`values` with NaN turned into masked zeros; a plain array if there is none."""
    missing = np.ma.filled(np.isnan(values), True)
    return np.ma.masked_array(np.where(missing, 0, values), missing) if missing.any() else values


def rises(values: Array) -> bool:
    """Whether the known values only ever rise, as time does and an oscillation does not."""
    if np.iscomplexobj(values):
        return False
    known = values if (finite := np.isfinite(values)).all() else values[finite]
    # A clock takes many values; a square wave with one edge does not.
    return bool((known[1:] >= known[:-1]).all() and np.count_nonzero(known[1:] > known[:-1]) >= 3)


def _iq_columns(columns: Sequence[Column], options: ReadOptions) -> list[Column]:
    """Columns known to be I or Q, which may rise steadily, as across an array near broadside."""
    if options.iq and len(columns) == 2:
        return list(columns)
    pairs = labels.iq_pairs([column.name for column in columns])
    return [columns[place] for pair in pairs.items() for place in pair]


def _is_axis(column: Column, columns: Sequence[Column]) -> bool:
    if np.iscomplexobj(column.values) or column.dated:
        return column.dated
    if column.names_time():
        # "T" is also a temperature, and a timing error is a signal in seconds.
        long_name = labels.is_time_name(column.name) and len(labels.split_unit(column.name)[0]) > 1
        lone_clock = long_name and not any(rises(other.values) for other in columns if other is not column)
        return lone_clock or column.problem is not None or rises(column.values) or rises(column.values[::-1])
    if len(columns) == 1 or not rises(column.values):
        return False
    # A few values of a signal may rise by chance.
    if labels.is_index_name(column.name) or (column is columns[0] and column.values.size >= 10):
        return True
    return evenly_spaced(column.values)


def evenly_spaced(values: Array) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return bool(np.ptp(steps) <= 0.01 * steps.max())


def _is_index(column: Column) -> bool:
    if column.names_time() or _hertz_per_stamp(column):
        return False
    known = column.values[np.isfinite(column.values)]
    whole = bool((known == np.rint(known)).all())
    return whole and (labels.is_index_name(f"{column.name} {column.unit}") or np.diff(known).min() == 1)


def _choose_clock(axes: Sequence[Column], columns: Sequence[Column], options: ReadOptions) -> Column | None:
    if options.time_column is not None:
        clock = pick(columns, options.time_column)[0]
        if np.iscomplexobj(clock.values):
            raise InputError(f"the time column {clock} holds complex numbers")
        return clock
    times = [column for column in axes if not _is_index(column)]
    if len(times) == 1:
        return times[0]
    times = [column for column in times if column.problem is None and rises(column.values)] or times
    times = [column for column in times if labels.is_time_name(column.name) or column.dated] or times
    times = [column for column in times if not column.dated] or times  # elapsed time is finer than a wall clock
    if any(not np.array_equal(other.values, times[0].values, equal_nan=True) for other in times[1:]):
        raise InputError(f"several columns could be the time: {listing(times)}. Choose with {option('time_column')}")
    return next(iter(times or axes), None)


def _paired(signals: Sequence[Column], options: ReadOptions) -> list[Column]:
    """Join I and Q columns: by their names, or as neighbours when `iq` is set."""
    pairs = labels.iq_pairs([column.name for column in signals])
    if options.iq and not pairs and not any(np.iscomplexobj(column.values) for column in signals):
        if len(signals) % 2:
            raise InputError(f"I/Q needs columns in pairs, but there are {listing(signals)}")
        pairs = {place: place + 1 for place in range(0, len(signals), 2)}
    joined = []
    for place, column in enumerate(signals):
        if place in pairs:
            other = signals[pairs[place]]
            real, imag = (column, other) if options.iq_order == "iq" else (other, column)
            if np.iscomplexobj(real.values) or np.iscomplexobj(imag.values):
                raise InputError(f"the I and Q columns {column} and {other} already hold complex numbers")
            name = ",".join(part.name or str(part.number) for part in (column, other))
            values = PairedSamples(real.values, imag.values)[...]
            joined.append(Column(column.number, values, name, problem=real.problem or imag.problem))
        elif place not in pairs.values():
            joined.append(column)
    return joined


def _hertz_per_stamp(column: Column) -> float | None:
    is_named_so = labels.fold(column.name) in ("freq", "frequency")
    return labels.hertz_per(column.unit or ("Hz" if is_named_so else ""))


def _seconds_per_stamp(
    clock: Column, rate: float | None, stated_rate: float | None, options: ReadOptions
) -> tuple[float, tuple[str, ...]]:
    if options.time_unit and not clock.dated:
        return TIME_UNITS[options.time_unit], ()
    if seconds := labels.seconds_per(clock.unit or labels.split_unit(clock.name)[0]):
        return seconds, ()
    if rate and (known_rate := options.fs or stated_rate):
        return rate / known_rate, ()
    largest = np.nanmax(np.abs(clock.values))
    name, is_day_number = labels.fold(clock.name), _DAY_NUMBERS[0] < np.nanmin(clock.values) < largest < _DAY_NUMBERS[1]
    counts_days = ("date" in name and largest < 1e8) or ("stamp" in name and is_day_number)
    if clock.unit or counts_days or largest >= labels.MOST_SECONDS:
        doubt = f"{clock.unit!r} is not a known unit of time" if clock.unit else "it does not count seconds"
        doubt += f" ({clock.cite(0)})" if clock.cite else ""
        remedy = f"give {option('time_unit')}, such as ms for 13-digit stamps, or {option('fs')}"
        raise InputError(f"column {clock} looks like the time axis, but {doubt}; {remedy}")
    return 1.0, (f"the time axis {clock} has no unit and was taken as seconds; {option('time_unit')} sets another",)
