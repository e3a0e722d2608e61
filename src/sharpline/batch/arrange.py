"""From all that a method has fitted to what the caller gets: the wanted components, and an account of the rest."""

import math
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.bands import is_drift
from sharpline.core.jit import inner, kernel
from sharpline.core.problem import COMPONENT, TREND_LENGTH, Components, Problem
from sharpline.core.sampling import DRIFT_CYCLES, Sampling
from sharpline.core.waves import add_lines, add_trend

ABSENT, REPORTED, LEFT_OUT, DRIFT = range(4)
#: A component this many standard errors outside the band, and at most so many bins, is reported on its edge.
EDGE_ERRORS, EDGE_BINS = 2.0, 0.25
_NOTHING = np.full(1, np.nan, COMPONENT)


def arrange(found: Components, data: NDArray, problem: Problem, strict: bool) -> Components:
    """Keep each signal's strongest components in the band, ascending. Unless `strict`, its edges give a little."""
    sampling, most = problem.sampling, problem.max_count if problem.count is None else problem.count
    role, axis = np.empty(found.table.shape, np.int8), _axis(sampling, strict)
    width, all_reported = _select(found.table, role, axis, found.location.shape[1] if most is None else most)
    table, coefficients = np.empty((len(role), width), COMPONENT), found.coefficients
    kept = Components(table, np.empty((*table.shape, coefficients.shape[2]), complex), found.trend, found.summary)
    _gather(found.table, coefficients, role, axis, table, kept.coefficients, _NOTHING)
    if not all_reported:
        _fold_drift(found, role == DRIFT, sampling)
        _account(found, kept, np.flatnonzero((role == LEFT_OUT).any(axis=1)), data, problem)
    return kept


def rescaled(found: Components, scale: NDArray, mixing: NDArray | None) -> Components:
    """Undo a division of each signal by its `scale` (batch,), and the compression of its snapshots into rows."""
    column, depth = scale[:, None], scale[:, None, None]
    coefficients, trend = found.coefficients * depth, found.trend * depth if found.trend.size else found.trend
    if mixing is not None:
        coefficients, trend = coefficients @ mixing.swapaxes(1, 2), trend @ mixing.real.swapaxes(1, 2)
    found.table["amplitude_std"] *= column
    found.table["coefficient_std"] *= column
    found.summary["noise_power"] *= scale * scale
    return Components(found.table, coefficients, trend, found.summary)


def _axis(sampling: Sampling, strict: bool) -> tuple:
    """As `_place` unpacks it."""
    # Where a circle's ends meet, a frequency is -0.5 and a direction is +90 degrees.
    cut = sampling.domain[0] + (1e-9 if sampling.is_array else -1e-9) / sampling.extent
    elevations = sampling.elevation if isinstance(sampling, Aperture) else (-math.inf, math.inf)
    errors = 0.0 if strict else EDGE_ERRORS
    return tuple(
        map(float, (*sampling.band, sampling.period, cut, sampling.extent, errors, *elevations, sampling.has_trend))
    )


def _fold_drift(found: Components, drifts: NDArray[np.bool_], sampling: Sampling) -> None:
    """Add the components that are too slow to be lines to the trend."""
    rows = np.flatnonzero(drifts.any(axis=1))
    if rows.size:
        nodes, weights = legendre.leggauss(2 * TREND_LENGTH)
        values, table = np.zeros((len(rows), found.trend.shape[2], len(nodes))), found.table[rows]
        lines = np.where(drifts[rows], table["location"], np.nan), table["decay"], table["chirp"]
        add_lines(values, (nodes + 1) / 2 * sampling.span, sampling.length, lines, found.coefficients[rows])
        basis = legendre.legvander(nodes, TREND_LENGTH - 1) * weights[:, None] * (np.arange(TREND_LENGTH) + 0.5)
        found.trend[rows] += (values @ basis).swapaxes(1, 2)


def _account(found: Components, kept: Components, rows: NDArray, data: NDArray, problem: Problem) -> None:
    """`outside_power` is what the reported lines and the trend leave, less the residual and the reported humps."""
    if not rows.size:
        return
    sampling, table, left = problem.sampling, kept.table[rows], -data[rows]
    is_broad = table["bandwidth"] > 0
    lines = np.where(is_broad, np.nan, table["location"]), table["decay"], table["chirp"]
    if isinstance(sampling, Aperture):
        left += (sampling.waves(lines[0], table["elevation"]) @ np.nan_to_num(kept.coefficients[rows])).mT
    else:
        add_lines(left, sampling.positions, sampling.length, lines, kept.coefficients[rows])
        add_trend(left, sampling.positions, sampling.span, found.trend[rows])
    power = np.sum(np.vecdot(left, left).real, axis=1) / (len(sampling) * problem.snapshots)
    power -= found.summary["residual_power"][rows] + np.sum(table["power"], axis=1, where=is_broad)
    # Lines that are left out can cancel part of the noise, but the shares must still add up.
    found.summary["residual_power"][rows] += np.minimum(power, 0)
    found.summary["outside_power"][rows] = np.maximum(power, 0)


@inner
def _folded(location: float, axis: tuple) -> float:
    period, cut = axis[2], axis[3]
    return location - period * np.floor((location - cut) / period) if period else location


@inner
def _place(component: Any, axis: tuple) -> tuple[int, float]:
    """A component's role, and the location at which it would be reported."""
    low, high, _, _, extent, errors, lowest, highest, has_trend = axis
    location = component["location"]
    if math.isnan(location):
        return ABSENT, location
    location = _folded(location, axis)
    if has_trend and location < low and location * extent < DRIFT_CYCLES and not component["bandwidth"]:
        if is_drift(location * extent, component["decay"] * extent):
            return DRIFT, location
        if low * extent < 1.5 * DRIFT_CYCLES:  # a transient that does not oscillate
            return REPORTED, location
    slack = min(errors * component["elevation_std"], EDGE_BINS / extent) + 2e-7
    if not lowest - slack <= component["elevation"] <= highest + slack:
        return LEFT_OUT, location
    slack = min(errors * component["std"], EDGE_BINS / extent) + (2e-9 / extent if math.isinf(lowest) else 2e-7)
    return REPORTED if low - slack <= location <= high + slack else LEFT_OUT, min(max(location, low), high)


@kernel
def _select(table: NDArray, role: NDArray, axis: tuple, most: int) -> tuple[int, bool]:
    """Fill `role`; return the largest number that a signal reports, and whether that is all."""
    width, all_reported = 0, True
    for n in range(len(role)):
        own, roles, count = table[n], role[n], 0
        for k in range(len(own)):
            roles[k] = _place(own[k], axis)[0]
            count += roles[k] == REPORTED
            all_reported &= roles[k] <= REPORTED
        for _ in range(count - most):
            weakest = -1
            for k in range(len(own)):
                if roles[k] == REPORTED and (weakest < 0 or own[k]["power"] < own[weakest]["power"]):
                    weakest = k
            roles[weakest], all_reported = LEFT_OUT, False
        width = max(width, min(count, most))
    return width, all_reported


@kernel
def _gather(
    table: NDArray, weights: NDArray, role: NDArray, axis: tuple, kept: NDArray, kept_weights: NDArray, nothing: NDArray
) -> None:
    """Insert each reported component and its coefficients in ascending order."""
    for n in range(len(role)):
        count = 0
        for k in range(role.shape[1]):
            if role[n, k] == REPORTED:
                location, place = _place(table[n, k], axis)[1], count
                while place and kept[n, place - 1]["location"] > location:
                    kept[n, place] = kept[n, place - 1]
                    for row in range(weights.shape[2]):
                        kept_weights[n, place, row] = kept_weights[n, place - 1, row]
                    place -= 1
                kept[n, place], count = table[n, k], count + 1
                kept[n, place]["location"], kept[n, place]["rival"] = location, _folded(table[n, k]["rival"], axis)
                for row in range(weights.shape[2]):
                    kept_weights[n, place, row] = weights[n, k, row]
        for k in range(count, kept.shape[1]):
            kept[n, k] = nothing[0]
            for row in range(weights.shape[2]):
                kept_weights[n, k, row] = math.nan
