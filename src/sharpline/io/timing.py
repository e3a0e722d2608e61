"""From a column of time stamps to a sample rate, gaps or uneven times."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.options import option

# Stamps this close to a grid, in steps, bend the phase by at most 0.003 rad.
_JITTER = 1e-3
# A grid emptier than this is better described by its times.
_LEAST_FILL = 0.25


@dataclass(frozen=True)
class Timing:
    """Row `rows[i]` is sample `slots[i]` of an even grid of `rate` per unit, or was taken at `times[i]`."""

    rows: NDArray[np.intp]
    slots: NDArray[np.intp]
    rate: float | None = None
    times: NDArray[np.float64] | None = None
    notes: tuple[str, ...] = ()


def find_timing(stamps: NDArray[np.floating]) -> Timing:
    """Find the even grid behind time stamps that may be rounded, missing (NaN) or out of order."""
    rows = np.flatnonzero(np.isfinite(stamps))
    known = stamps[rows].astype(np.float64)
    if rows.size < 2 or not 0 < np.ptp(known) < 1e300:
        raise InputError(f"the time stamps do not advance; give the sample rate with {option('fs')}")
    every = np.arange(stamps.size)
    if known[-1] < known[0] and (np.diff(known) <= 0).all():
        backwards = find_timing(stamps[::-1])
        return Timing(every[::-1][backwards.rows], backwards.slots, backwards.rate, backwards.times, backwards.notes)

    float_error = 2 * float(np.spacing(np.abs(stamps[rows]).max()))
    if rate := _even_rate(rows, known, float_error):
        return Timing(every, every, rate)

    slots = _slots_with_gaps(known)
    rounding = _rounding_error(known) + float_error
    rate_with_gaps = None if slots is None else _even_rate(slots, known, rounding)
    rate_if_rounded = _even_rate(rows, known, rounding)
    # Coarse stamps skip a value now and then. One or two skips are likelier to be lost rows.
    if slots is not None and rate_with_gaps:
        skips = np.count_nonzero(np.diff(slots) != np.diff(rows))
        if not rate_if_rounded or 0 < skips <= 2:
            return Timing(rows, slots, _even_rate(slots, known, float_error) or rate_with_gaps)
    if rate_if_rounded:
        return Timing(every, every, rate_if_rounded, notes=("the time stamps are rounded; an even rate fits them",))

    order = np.argsort(known, kind="stable")
    repeats = np.flatnonzero(np.diff(known[order]) == 0)
    if repeats.size:
        raise InputError(
            f"the time stamp {known[order[repeats[0]]]:.12g} repeats and no even rate fits the stamps; "
            f"if sampling was even, give the rate with {option('fs')}"
        )
    notes = [f"sampling is uneven, so the time stamps are used; {option('fs')} overrides them"]
    if rows.size < stamps.size:
        notes.append(f"{stamps.size - rows.size} rows without a time stamp were left out")
    return Timing(rows[order], np.arange(rows.size), times=known[order], notes=tuple(notes))


def _even_rate(
    slots: NDArray[np.intp], stamps: NDArray[np.float64], error: float | NDArray[np.float64]
) -> float | None:
    """The simplest rate with `stamps = start + slots / rate` to within `error`, if there is one."""
    elapsed, centred = stamps - stamps[0], slots - slots.mean()
    step = float((centred / (centred @ centred)) @ elapsed)
    if not 1e-300 < step < 1e300:
        return None

    def fits(candidate: float, slack: float | NDArray[np.float64]) -> bool:
        starts = elapsed - slots * candidate
        return bool((starts - slack).max() <= (starts + slack).min())

    # Least squares is not the minimax line, so it may overshoot the rounding error a little.
    if not fits(step, 1.2 * error + _JITTER * step):
        return None
    for digits in range(12):
        for rate in (float(f"{1 / step:.{digits}e}"), 1 / float(f"{step:.{digits}e}")):
            if abs(1 / rate - step) * slots[-1] <= 4 * np.max(error) and fits(1 / rate, error):
                return rate
    return 1 / step


def _slots_with_gaps(stamps: NDArray[np.float64]) -> NDArray[np.intp] | None:
    """Each stamp's place on a grid of the usual step."""
    steps = np.diff(stamps)
    if steps.min() <= 0:
        return None
    usual = steps[steps < 1.5 * steps.min()].mean()
    if stamps[-1] - stamps[0] > usual * stamps.size / _LEAST_FILL:
        return None
    return np.concatenate([[0], np.cumsum(np.rint(steps / usual))]).astype(np.intp)


def _rounding_error(stamps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Half a unit in the last place of each stamp, whether printed to fixed decimals or fixed digits."""
    sample = slice(None, None, stamps.size // 4096 + 1)
    decade = 10.0 ** np.floor(np.log10(np.maximum(np.abs(stamps), 1e-280)))
    error = np.zeros(stamps.size)
    for scale in (np.full(stamps.size, decade.max()), decade):
        for digits in range(14):
            units = stamps[sample] / scale[sample] * 10.0**digits
            if np.abs(units - np.rint(units)).max() <= 1e-15 * 10.0 ** (digits + 1):
                error = np.maximum(error, 0.5 * scale / 10.0**digits)
                break
    return error
