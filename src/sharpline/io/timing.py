"""From a column of time stamps to a sample rate, gaps or uneven times."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Array
from sharpline.io.options import option

# Stamps this close to a grid, in steps, bend the phase by at most 0.003 rad.
_JITTER = 1e-3
# A grid emptier than this is better described by its times.
LEAST_FILL = 0.25
# So few rows to every stamp are likelier an envelope or interleaved channels than a coarse clock.
_MOST_INTERLEAVED = 4
# Coarse stamps skip or repeat a value now and then. So few slips are likelier to be lost or doubled rows.
_MOST_SLIPS = 2
_BLOCK = 2**14  # stamps: enough for a slope, and few enough for the cache


@dataclass(frozen=True)
class Timing:
    """Row `rows[i]` is sample `slots[i]` of an even grid of `rate` per unit, or was taken at `times[i]`."""

    rate: float | None = None
    rows: Array | slice = field(default_factory=lambda: slice(None))
    slots: Array | None = None
    times: Array | None = None
    notes: tuple[str, ...] = ()

    def placed(self, values: Array) -> Array:
        """`values` (..., rows) in time order, with masked samples where the grid has no row."""
        return values[..., self.rows] if self.slots is None else with_gaps(values[..., self.rows], self.slots)


def with_gaps(values: Array, slots: Array) -> Array:
    if slots[-1] + 1 == slots.size:
        return values
    placed = np.ma.masked_array(np.zeros((*values.shape[:-1], slots[-1] + 1), values.dtype), mask=True)
    placed[..., slots] = values
    return placed


def find_timing(stamps: Array, cite: Callable[[int], str] | None = None) -> Timing:
    """Find the even grid behind time stamps that may be rounded, missing (NaN) or out of order."""
    show = cite or (lambda row: f"row {row + 1}: {stamps[row]:.15g}")
    remedy = f"if sampling was even, give the sample rate with {option('fs')}"
    rows = np.flatnonzero(np.isfinite(stamps))
    known = np.asarray(stamps if rows.size == stamps.size else stamps[rows], float)
    if rows.size < 2 or not 0 < (high := known.max()) - (low := known.min()) < 1e300:
        raise InputError(f"the time stamps do not advance; {remedy}")
    if known[-1] < known[0] and (np.diff(known) <= 0).all():
        backwards = find_timing(stamps[::-1], lambda row: show(stamps.size - 1 - row))
        return replace(backwards, rows=np.arange(stamps.size)[::-1][backwards.rows])
    float_error = 2 * float(np.spacing(stamps.dtype.type(max(high, -low))))
    if rate := _even_rate(rows, known, float_error):
        return Timing(rate)

    steps, rounding = np.diff(known), _rounding_error(known) + float_error
    rate = _even_rate(rows, known, rounding)
    if 0 < (least := steps.min()) < steps.max() / 1.5 or (least > 0 and rows.size < stamps.size):
        strides = np.rint(steps / steps[steps < 1.5 * least].mean())
        likely = not rate or 0 < np.count_nonzero(strides != np.diff(rows)) <= _MOST_SLIPS
        if likely and strides.sum() * LEAST_FILL <= rows.size:
            slots = np.r_[0, strides.astype(np.intp).cumsum()]
            if gappy := _even_rate(slots, known, rounding):
                return Timing(_even_rate(slots, known, float_error) or gappy, rows, slots)
    if repeats := np.count_nonzero(steps == 0):
        counts = np.diff(np.flatnonzero(steps), prepend=-1)
        if counts.min() == counts.max() and 1 < counts[0] <= _MOST_INTERLEAVED:
            shared = f"starts {counts[0]} rows to every time stamp, as in an envelope or interleaved channels"
            raise InputError(f"{show(rows[0])} {shared}; export one row per stamp or, {remedy}")
    if rate and not 0 < repeats <= _MOST_SLIPS:
        return Timing(rate, notes=("the time stamps are rounded; an even rate fits them",))

    order = np.argsort(known, kind="stable")
    if (again := order[1:][np.diff(known[order]) == 0]).size:
        cause = "as after a doubled row or a change of the clocks"
        raise InputError(f"{show(rows[again.min()])} repeats an earlier time stamp, {cause}; {remedy}")
    notes = [f"sampling is uneven, so the time stamps are used; {option('fs')} overrides them"]
    if rows.size < stamps.size:
        notes.append(f"{stamps.size - rows.size} rows without a time stamp were left out")
    return Timing(rows=rows[order], times=known[order], notes=tuple(notes))


def _even_rate(slots: Array, stamps: Array, error: float | Array) -> float | None:
    """The simplest rate with `stamps = start + slots / rate` to within `error`, if there is one."""

    def fits(candidate: float, slack: float | Array) -> bool:
        earliest, latest = -np.inf, np.inf  # for the start
        for block in (slice(k, k + _BLOCK) for k in range(0, slots.size, _BLOCK)):
            starts = stamps[block] - slots[block] * candidate
            give = slack[block] if isinstance(slack, np.ndarray) else slack
            if (earliest := max(earliest, (starts - give).max())) > (latest := min(latest, (starts + give).min())):
                return False
        return True

    some = slice(None, None, slots.size // _BLOCK + 1)
    centred = slots[some] - slots[some].mean()
    step = float(np.sum(centred / np.sum(centred**2) * (stamps[some] - stamps[0])))
    # Least squares is not the minimax line, so it may overshoot the rounding error a little.
    if not 1e-300 < step < 1e300 or not fits(step, 1.2 * error + _JITTER * step):
        return None
    reach = 4 * np.max(error) / slots[-1]
    simple = (rate for k in range(12) for rate in (float(f"{1 / step:.{k}e}"), 1 / float(f"{step:.{k}e}")))
    return next((rate for rate in simple if abs(1 / rate - step) <= reach and fits(1 / rate, error)), 1 / step)


def _rounding_error(stamps: Array) -> float | Array:
    """Half a unit in the last place of each stamp, whether printed to fixed decimals or fixed digits."""

    def decade(values: Array) -> Array:
        return 10.0 ** np.floor(np.log10(np.maximum(np.abs(values), 1e-280)))

    def last_place(scaled: Array) -> float:
        whole = (k for k in range(14) if np.abs(scaled * 10.0**k - np.rint(scaled * 10.0**k)).max() <= 10.0 ** (k - 14))
        return 10.0 ** -next(whole, np.inf)

    sample, top = stamps[:: stamps.size // 4096 + 1], float(decade(max(stamps.max(), -stamps.min())))
    decimals, digits = last_place(sample / top), last_place(sample / decade(sample))
    return top * decimals / 2 if digits <= decimals else np.maximum(top * decimals, decade(stamps) * digits) / 2
