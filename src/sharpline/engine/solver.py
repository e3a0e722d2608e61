"""The engine's kernels: the fit's, and the posterior's, which is compiled only once a signal calls for it.

Both take `memory`: the arrays of a `State`, with its two records as arrays of one, and then of an `Output`.
"""

import math
from collections.abc import Callable
from functools import cache, partial

from numpy.typing import NDArray

from sharpline.core.jit import inlined, inner, kernel
from sharpline.engine.artefacts import drop_artefacts
from sharpline.engine.colour import is_coloured
from sharpline.engine.counted import fit_given_count
from sharpline.engine.exchange import COLOURED, DOUBT, FITTED, RIDGE, Output, load, report, report_candidates
from sharpline.engine.greedy import fit_any_count
from sharpline.engine.linear import LEAST_RIDGE, evaluate, measure_gains
from sharpline.engine.posterior import adopt_candidates, doubt, explore
from sharpline.engine.refine import measure_errors
from sharpline.engine.search import nearest
from sharpline.engine.significance import log_chance
from sharpline.engine.state import State

#: How far to go: amplitudes at given locations, the likelihood fit, the posterior's choice, or all its candidates.
AMPLITUDES, LIKELIHOOD, POSTERIOR, CANDIDATES = range(4)


@inner
def _assess(s: State) -> None:
    """Standard errors, and as a probability the chance that noise alone would give nothing as strong."""
    settings, work = s.settings, s.work
    evaluate(s)
    measure_errors(s)
    measure_gains(s)
    for k in range(work.count):
        chance = log_chance(settings, work, work.gain[k], nearest(settings, work, work.u[k], k))
        work.probability[k] = math.exp(-math.exp(chance))


@inlined
def _unpack(m: tuple) -> tuple[State, Output]:
    return State(m[0][0], m[4][0], m[1], m[2], m[3], m[5], m[6], m[7], m[8]), Output(m[9], m[10], m[11])


@cache
def fit_kernel(searches: bool, counts: bool) -> Callable[[NDArray, NDArray, int, tuple], int]:
    """The kernel that fits amplitudes only, `searches` for a given count, or also `counts`.

    The two flags are constants to the compiler, so a first run waits only for the part that it needs.
    """

    def fit_batch(data: NDArray, start: NDArray, depth: int, memory: tuple) -> int:
        """Fit each of `data` (batch, rows, samples) from the locations `start` (batch, K); count the doubtful."""
        s, out = _unpack(memory)
        settings, work, doubtful = s.settings, s.work, 0
        for n in range(len(data)):
            load(s, data[n], start[n], settings.capacity if searches else start.shape[1])
            imperfect = coloured = False
            if counts:
                fit_any_count(s)
                imperfect = drop_artefacts(s)
            elif searches:
                fit_given_count(s)
            # The ridge has done its work on the locations; it should not shrink the amplitudes.
            work.ridge = max(LEAST_RIDGE * settings.weight, work.ridge / 16 if searches else 0.0)
            _assess(s)
            drifts = report(s, out, n, not counts)
            if counts:  # a strong line's wobble colours the residual too, but only a crowd tells of the noise
                coloured = not (imperfect and work.count < 10) and is_coloured(s)
            # The posterior may add to what the fit has found, but only the fit decides that there is more than
            # noise. Its model has no place for artefacts, colour or drift.
            goes_on = depth == CANDIDATES or (depth == POSTERIOR and work.count > 0)
            out.figures[COLOURED, n], out.figures[RIDGE, n] = coloured, work.ridge
            out.figures[DOUBT, n] = doubt(s) if goes_on and not (imperfect or coloured or drifts) else 0
            doubtful += out.figures[DOUBT, n] != 0
            for k in range(out.components.shape[2]):
                out.components[FITTED, n, k] = work.u[k] / settings.extent if k < work.count else math.nan
        return doubtful

    fit_batch.__qualname__ = f"fit_batch_{searches:d}{counts:d}"  # a cache file each, as processes write them at once
    return kernel(fit_batch, allocates=False)


@partial(kernel, allocates=False)
def explore_batch(data: NDArray, depth: int, memory: tuple) -> None:
    """Replace the doubtful fits that `fit_batch` left in `memory` by the posterior's answers."""
    s, out = _unpack(memory)
    for n in range(len(data)):
        if out.figures[DOUBT, n]:
            load(s, data[n], out.components[FITTED, n], s.settings.capacity)
            s.work.ridge = out.figures[RIDGE, n]
            _assess(s)
            if not explore(s, int(out.figures[DOUBT, n])):
                continue
            if depth == CANDIDATES:
                report_candidates(s, out, n)
            else:
                adopt_candidates(s)
                report(s, out, n, s.settings.count >= 0)
