"""Moving all parameters together: damped Gauss-Newton with the amplitudes eliminated (variable projection)."""

import math

from sharpline.core.jit import inner, linked
from sharpline.engine.model.atoms import bounds, rate, stride
from sharpline.engine.model.linear import (
    between,
    coefficient,
    evaluate,
    multiply_waves,
    slope_wave,
    slots_in_use,
    through,
    wanted_ridge,
)
from sharpline.engine.model.score import freedom_used, misfit
from sharpline.engine.model.space import place_of, radial, set_place, squared_radius, visible
from sharpline.engine.model.triangular import backward, factorise, forward
from sharpline.engine.model.vectors import dot, product
from sharpline.engine.state import DIMENSIONS, LOCATION, State

#: Refinement stops when a step would gain less than this many nats.
COARSE, ROUGH, FINE = 1.5, 0.15, 1.5e-3
#: A step that promises less than this many times the tolerance leaves too little for another.
LAST_STEP = 6.0
#: In strides of `atoms.stride`.
LONGEST_STEP = 0.4
MAX_ITERATIONS, IMPATIENCE = 100, 1.25
#: A barred step meets this many times the curvature of any other.
STIFF = 1e5


@inner
def _list_parameters(s: State) -> None:
    """Also brings the products of their slopes up to date."""
    settings, work = s.settings, s.work
    work.parameters = 0
    for k in range(s.fit.count):
        slot = settings.trend_slots + k
        for d in range(DIMENSIONS):
            if s.fit.parts[k].free >> d & 1:
                p, wave = work.parameters, slope_wave(settings, slot, d)
                work.owner[p], work.dimension[p], work.wave[p], work.parameters = k, d, wave, p + 1
                for other in range(slots_in_use(s)):
                    if not work.has_slopes[slot, other]:
                        multiply_waves(s, other, wave)
                for q in range(p + 1):
                    if not work.has_slopes[slot, settings.trend_slots + work.owner[q]]:
                        multiply_waves(s, wave, work.wave[q])
    for slot in range(slots_in_use(s)):
        for other in range(slots_in_use(s)):
            work.has_slopes[slot, other] = True


@linked
def linearise(s: State) -> None:
    """`curvature = J^T P J` and `gradient = J^T r`, for the slopes `J` and the projector `P` off the atoms.

    Leaves the first row's `inv(L) A^T J` in `work.shadow`.
    """
    settings, work, slots = s.settings, s.work, slots_in_use(s)
    if work.is_linearised:
        return
    work.is_linearised = True
    _list_parameters(s)
    for p in range(work.parameters):
        work.gradient[p] = 0.0
        for q in range(p + 1):
            work.curvature[p, q] = 0.0
    for row in range(settings.rows - 1, -1, -1):
        for p in range(work.parameters):
            wave, shadow = work.wave[p], work.shadow[p]
            factor = coefficient(s, row, settings.trend_slots + work.owner[p]) * rate(settings, work.dimension[p])
            work.slope_factor[p] = factor
            work.gradient[p] += (factor.conjugate() * product(s.waves[wave], s.waves[settings.residual_at + row])).real
            for slot in range(slots):
                overlap = through(work.gram[slot, wave], factor)
                shadow[2 * slot], shadow[2 * slot + 1] = overlap.real, overlap.imag
            forward(work.factor, shadow, 2 * slots)
            for q in range(p + 1):
                whole = between(factor, work.gram[wave, work.wave[q]], work.slope_factor[q])
                work.curvature[p, q] += whole - dot(shadow, work.shadow[q], 2 * slots)


@inner
def _hold_on_skin(s: State, first: int, pin: bool) -> None:
    """Keep the direction whose parameters start at `first` on the sphere or, with `pin`, within the rim."""
    settings, work = s.settings, s.work
    place, outwards, stiffness = place_of(settings, s.fit.parts[work.owner[first]]), 0.0, 0.0
    for axis in range(settings.axes):
        outwards += work.gradient[first + axis] * radial(settings, place, axis) / settings.radius[axis]
        stiffness += STIFF * work.damped[first + axis, first + axis] * settings.radius[axis] ** 2
    if settings.is_curved or (pin and outwards > 0 and squared_radius(settings, place) > 1 - 1e-9):
        for i in range(settings.axes):
            for j in range(i + 1):
                normals = radial(settings, place, i) * radial(settings, place, j)
                work.damped[first + i, first + j] += stiffness * normals / (settings.radius[i] * settings.radius[j])


@linked
def factor_curvature(s: State, damping: float, pin: bool) -> None:
    """`L` of the damped curvature, in `work.damped`. With `pin`, a parameter that presses on a bound stays there.

    The added variance says that no parameter is more than about a stride out, which keeps the matrix regular.
    """
    work = s.work
    for p in range(work.parameters):
        part, d = s.fit.parts[work.owner[p]], work.dimension[p]
        for q in range(p):
            work.damped[p, q] = work.curvature[p, q]
        work.damped[p, p] = (
            abs(work.curvature[p, p]) * (1 + damping) + 0.5 * s.fit.variance / stride(s.settings, part, d) ** 2
        )
        low, high = bounds(s, part, d)
        if pin and (part.theta[d] <= low if work.gradient[p] < 0 else part.theta[d] >= high):
            work.damped[p, p] = math.inf
    for p in range(work.parameters if s.settings.is_spatial else 0):
        if work.dimension[p] == LOCATION:
            _hold_on_skin(s, p, pin)
    factorise(work.damped, work.parameters, False)


@inner
def _solve_step(s: State, damping: float) -> float:
    """Put the damped step in `work.step`; return the decrease of the residual that it promises."""
    work = s.work
    factor_curvature(s, damping, True)
    for p in range(work.parameters):
        work.step[p] = work.gradient[p]
    promised = forward(work.damped, work.step, work.parameters)
    backward(work.damped, work.step, work.parameters)
    return promised


@inner
def _take_step(s: State, enough: float) -> None:
    work, longest = s.work, LONGEST_STEP
    for p in range(work.parameters):
        part, d = s.fit.parts[work.owner[p]], work.dimension[p]
        work.before[p] = part.theta[d]
        longest = max(longest, abs(work.step[p]) / stride(s.settings, part, d))
    for k in range(s.fit.count):
        work.moves[k] = False
    for p in range(work.parameters):
        # A component whose step would not matter keeps its waves, which are most of the cost.
        work.moves[work.owner[p]] |= work.step[p] ** 2 * work.curvature[p, p] * work.parameters > 0.5 * enough
    for p in range(work.parameters):
        if work.moves[work.owner[p]]:
            part, d = s.fit.parts[work.owner[p]], work.dimension[p]
            low, high = bounds(s, part, d)
            part.theta[d] = min(max(part.theta[d] + work.step[p] * LONGEST_STEP / longest, low), high)
    for k in range(s.fit.count if s.settings.is_spatial else 0):
        if work.moves[k]:
            part = s.fit.parts[k]
            set_place(s.settings, part, visible(s.settings, place_of(s.settings, part), part.confined))


@linked
def refine(s: State, tolerance: float, abandon_above: float) -> None:
    """Minimise the residual over the free parameters, and leave the fit evaluated.

    Gives up as soon as the linearised model cannot bring the residual under `abandon_above`. The tolerance grows
    with each step, as a fit that creeps along is in a valley, where its place matters little.
    """
    work, fit, used = s.work, s.fit, freedom_used(s)
    damping, cost, finished, stepped = 1e-7, math.inf, False, False
    work.ridge = wanted_ridge(s)
    for iteration in range(MAX_ITERATIONS):
        evaluate(s)
        worse = fit.rss + work.ridge * work.penalty > cost * (1 + 1e-12)
        if (finished and not (worse and stepped)) or not fit.count:
            return
        stepped = not worse
        if worse:
            damping = max(5 * damping, 1e-4)
            for p in range(work.parameters):
                fit.parts[work.owner[p]].theta[work.dimension[p]] = work.before[p]
            finished = _solve_step(s, damping) < tolerance * fit.variance or iteration >= MAX_ITERATIONS - 2
            if finished:
                continue
        else:
            fit.variance = misfit(s, fit.rss, used)[1]
            # What the ridge itself leaves is no noise. Counted as that, it would keep a crowd's ridge from falling.
            ridge = wanted_ridge(s) * max(1 - work.ridge**2 * work.penalty / (fit.rss + 1e-300), 0.1)
            enough = min(tolerance * fit.variance, 0.02 * fit.rss + 1e-3 * fit.variance)
            stale_ridge = work.ridge > 3 * ridge and work.ridge**2 * work.penalty > 0.02 * enough
            work.ridge, cost, damping = ridge, fit.rss + ridge * work.penalty, damping / 4
            linearise(s)
            promised = _solve_step(s, damping)
            hopeless = fit.rss - 2 * promised > abandon_above
            if iteration >= MAX_ITERATIONS - 2 or (not stale_ridge and (promised < enough or hopeless)):
                return
            finished = not stale_ridge and promised < min(LAST_STEP * enough, 0.1 * fit.rss) and tolerance > 10 * FINE
        finished |= s.settings.is_patch and work.effort > work.allowance  # a radar's frames keep coming
        _take_step(s, min(tolerance * fit.variance, 0.02 * fit.rss))
        tolerance *= IMPATIENCE
