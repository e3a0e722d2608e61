"""Standard errors, from the curvature of the likelihood at the evaluated fit."""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import rate
from sharpline.engine.model.linear import coefficient, slots_in_use
from sharpline.engine.model.score import freedom_used
from sharpline.engine.model.triangular import forward
from sharpline.engine.model.vectors import dot, squared
from sharpline.engine.search.refine import factor_curvature, linearise
from sharpline.engine.state import DIMENSIONS, State


@inner
def error_variance(s: State) -> float:
    """Of one real number of noise, widened as Student's t is when the level is itself estimated."""
    freedom, widening = max(2 * (s.settings.numbers - freedom_used(s)), 1.0), 1.0
    if s.settings.strong_rows and not s.fit.noise[0].miscalibrated:
        widening += (s.settings.structure - 1) * (1 - s.work.row_scale[0] ** 2)
    if s.work.known_variance == s.fit.variance:
        return 0.5 * s.fit.variance * widening
    return s.fit.rss / max(freedom - 2, 0.5) * widening


@inner
def snapshot_widening(snapshots: int, noise_share: float) -> float:
    """Of an error bar, when so much of each fitted amplitude's power is noise.

    The curvature takes that for signal, though it blurs the place (Stoica and Nehorai, IEEE Trans. ASSP 38, 1990).
    """
    return 1 / max(1 - noise_share * (snapshots - 1) / snapshots, 1 / math.sqrt(snapshots))


@inner
def measure_errors(s: State) -> None:
    """Of every parameter, in `part.error`."""
    work, variance = s.work, error_variance(s)
    linearise(s)
    factor_curvature(s, 0.0, False)
    for k in range(s.fit.count):
        for d in range(DIMENSIONS):
            s.fit.parts[k].error[d] = 0.0
    for p in range(work.parameters):
        for q in range(work.parameters):
            work.functional[q] = p == q
        error = math.sqrt(variance * forward(work.damped, work.functional, work.parameters))
        s.fit.parts[work.owner[p]].error[work.dimension[p]] = error


@inner
def log_amplitude_error(s: State, k: int, direction: complex) -> tuple[float, float]:
    """The error of `Re(conj(direction) log c)`, for a component's amplitude `c` at position 0, in two parts.

    The first is what the noise does to the amplitude directly, in the amplitude's unit. The second comes through
    the parameters' errors, and is relative. Needs `measure_errors`.
    """
    work, slot, size = s.work, s.settings.trend_slots + k, 2 * slots_in_use(s)
    c, column = coefficient(s, 0, slot) + 1e-140, work.column[0]
    size_of_c = math.sqrt(squared(c))
    turned = direction * c * (1 / size_of_c)
    for i in range(size):
        column[i] = turned.real if i == 2 * slot else turned.imag if i == 2 * slot + 1 else 0.0
    direct = forward(work.factor, column, size)
    for p in range(work.parameters):
        d = work.dimension[p]
        own = (
            -(direction.conjugate() * rate(s.settings, d)).real * work.pivot_point[slot, d]
            if work.owner[p] == k
            else 0.0
        )
        # With several rows the first may hold little of this component, and says nothing of the rest.
        work.functional[p] = own - (dot(work.shadow[p], column, size) / size_of_c if s.settings.rows == 1 else 0.0)
    through_parameters = forward(work.damped, work.functional, work.parameters)
    return math.sqrt(error_variance(s) * direct), math.sqrt(error_variance(s) * through_parameters)
