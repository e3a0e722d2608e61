"""Moving all locations together: damped Gauss-Newton with the amplitudes eliminated (variable projection)."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.linear import column_count, evaluate, forward, noise, owner, wanted_ridge
from sharpline.engine.state import POSITION, State
from sharpline.engine.vectors import moments

#: Refinement stops when a step would gain less than this many noise variances.
ROUGH, FINE = 0.3, 1e-3
MAX_STEP_BINS = 0.4
MAX_ITERATIONS = 200


@inner
def linearise(s: State) -> None:
    """`curvature = Re[(D^H P D) * (C^H C)]` and `gradient = Re[(D C)^H r]`; `D = dA/du`, `P` projects off `A`."""
    settings, work = s.settings, s.work
    size, rows = column_count(settings, work.count), settings.rows
    for k in range(work.count):
        work.gradient[k] = 0.0
        for other in range(k + 1):
            work.curvature[k, other] = 0.0
    for i in range(settings.first_column, size):
        k, sign = owner(settings, i)
        shadow = work.shadow[i]
        for n in range(size):
            shadow[n] = work.gram1[n, i]
        forward(work, shadow, size)
        for row in range(rows):
            slope = moments(s.waves[i], s.waves[row - rows], s.table[POSITION])[1]
            work.gradient[k] += 2 * math.pi * sign * (s.solved[1, row, i].conjugate() * slope).imag
        for j in range(settings.first_column, i + 1):
            other, other_sign = owner(settings, j)
            projected, coupling = work.gram2[i, j], 0j
            for n in range(size):
                projected -= shadow[n].conjugate() * work.shadow[j, n]
            for row in range(rows):
                coupling += s.solved[1, row, i].conjugate() * s.solved[1, row, j]
            twice = 2.0 if other == k and i != j else 1.0
            work.curvature[k, other] += twice * 4 * math.pi**2 * sign * other_sign * (projected * coupling).real


@inner
def _factor_curvature(work: Any, damping: float, variance: float, pin: bool) -> None:
    """`L` of the damped curvature, with reciprocals on its diagonal.

    The added `variance` says that no location is more than about a bin out, which keeps the matrix regular.
    """
    damped = work.damped
    for i in range(work.count):
        rest = abs(work.curvature[i, i]) * (1 + damping) + variance
        least = 1e-13 * rest + 1e-100
        pushed_out = work.u[i] <= work.low[i] if work.gradient[i] < 0 else work.u[i] >= work.high[i]
        for j in range(i):
            value = work.curvature[i, j]
            for k in range(j):
                value -= damped[i, k] * damped[j, k]
            damped[i, j] = value * damped[j, j]
            rest -= damped[i, j] ** 2
        damped[i, i] = 0.0 if pin and pushed_out else 1 / math.sqrt(max(rest, least))


@inner
def _solve_step(work: Any, damping: float, variance: float) -> float:
    """Put the damped step in `work.step`; return the decrease of the residual that it promises."""
    _factor_curvature(work, damping, variance, True)
    promised = 0.0
    for i in range(work.count):
        value = work.gradient[i]
        for k in range(i):
            value -= work.damped[i, k] * work.step[k]
        work.step[i] = value * work.damped[i, i]
        promised += work.step[i] ** 2
    for i in range(work.count - 1, -1, -1):
        value = work.step[i]
        for k in range(i + 1, work.count):
            value -= work.damped[k, i] * work.step[k]
        work.step[i] = value * work.damped[i, i]
    return promised


@inner
def refine(s: State, tolerance: float, abandon_above: float) -> None:
    """Minimise the residual over `work.u`, within `work.low` and `work.high`.

    Gives up as soon as the linearised model cannot bring the residual under `abandon_above`.
    """
    settings, work = s.settings, s.work
    damping, cost, moved, finished = 1e-7, math.inf, False, False
    for _ in range(MAX_ITERATIONS):
        evaluate(s)
        if finished or not work.count:
            return
        variance = noise(settings, work)[0]
        enough = tolerance * variance + 1e-30 * work.energy
        stale_ridge = False
        if moved and work.rss + work.ridge * work.coefficient_energy > cost:
            damping = max(5 * damping, 1e-4)
            for k in range(work.count):
                work.u[k] = work.before[k]
            finished = _solve_step(work, damping, variance) < enough
            if finished:
                continue
        else:
            ridge = wanted_ridge(settings, work)
            stale_ridge = (
                work.ridge > 3 * ridge and work.ridge**2 * work.coefficient_energy > 0.02 * enough * settings.weight
            )
            work.ridge = ridge
            cost = work.rss + ridge * work.coefficient_energy
            damping /= 4
            linearise(s)
            promised = _solve_step(work, damping, variance)
            if not stale_ridge and (promised < enough or work.rss - 2 * promised > abandon_above):
                return

        longest = MAX_STEP_BINS
        for k in range(work.count):
            longest = max(longest, abs(work.step[k]))
        for k in range(work.count):
            work.before[k] = work.u[k]
            # A component whose step would not matter keeps its column, which is most of the cost.
            if work.step[k] ** 2 * work.curvature[k, k] * work.count > 0.5 * enough:
                work.u[k] = min(max(work.u[k] + work.step[k] * MAX_STEP_BINS / longest, work.low[k]), work.high[k])
        moved = True
    for k in range(work.count):
        work.u[k] = work.before[k]
    evaluate(s)


@inner
def measure_errors(s: State) -> None:
    """`work.std` from the curvature, widened as Student's t is when the noise level is itself estimated."""
    work = s.work
    variance, freedom = noise(s.settings, work)
    variance *= freedom / max(freedom - 2, 0.5)
    linearise(s)
    _factor_curvature(work, 0.0, variance, False)
    for k in range(work.count):
        total = 0.0
        for i in range(k, work.count):
            value = 1.0 if i == k else 0.0
            for j in range(k, i):
                value -= work.damped[i, j] * work.step[j]
            work.step[i] = value * work.damped[i, i]
            total += work.step[i] ** 2
        work.std[k] = math.sqrt(variance * total)
