"""The engine as Python sees it: whole signals in, `Components` out."""

import threading

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.core.sampling import Sampling
from sharpline.engine import solver, state
from sharpline.engine.exchange import COLOURED
from sharpline.engine.plan import Plan, cached_plan


class _PerThread(threading.local):
    """The work record is large enough that fetching fresh pages for it would double the time of a small call."""

    def __init__(self) -> None:
        self.work = np.empty(1, state.WORK)


_per_thread = _PerThread()


def solve(data: NDArray, plan: Plan, depth: int, start: NDArray | None = None) -> tuple[Components, NDArray]:
    """Take `data` (batch, rows, samples) to `depth`, one of those in `solver`, from the locations `start`.

    Also returns which signals have noise that is not white, and so only a first guess.
    """
    start = np.empty((len(data), 0)) if start is None else np.ascontiguousarray(start, dtype=float)
    data = np.ascontiguousarray(data, dtype=complex)
    memory = _allocate(plan, len(data), depth, start.shape[1])
    components, coefficients, figures = memory[-3:]
    searches = depth != solver.AMPLITUDES
    if solver.fit_kernel(searches, searches and plan.counts)(data, start, depth, memory):
        solver.explore_batch(data, depth, memory)
    found = Components(components[0], components[1], components[2], coefficients, figures[0], figures[1], figures[2])
    return found, figures[COLOURED]


def fit_at(data: NDArray, problem: Problem, location: NDArray) -> Components:
    """Least-squares amplitudes at `location` (batch, K), NaN where absent, with the errors of an ideal estimator."""
    return solve(data, cached_plan(problem, searches=False), solver.AMPLITUDES, location)[0]


def compile_posterior() -> None:
    """Fill the cache with the posterior's kernel, without the fit's."""
    plan = cached_plan(Problem(Sampling(np.arange(4.0), 1.0, (-0.5, 0.5), (-0.5, 0.5))))
    solver.explore_batch(np.empty((0, 1, 4), complex), solver.POSTERIOR, _allocate(plan, 0, solver.POSTERIOR, 0))


def _allocate(plan: Plan, batch: int, depth: int, given: int) -> tuple[NDArray, ...]:
    """The `memory` of the kernels in `solver`, for a batch with `given` starting locations each."""
    _, rows, _, capacity, cells, _, first_column, columns_each = plan.settings.item()[:8]
    columns = first_column + columns_each * (given if depth == solver.AMPLITUDES else capacity + 2)
    width = given if depth == solver.AMPLITUDES else state.CANDIDATES if depth == solver.CANDIDATES else capacity
    return (
        *plan[:4],
        _per_thread.work,
        np.empty((columns + 2 * rows, 2, plan.table.shape[1])),
        np.empty((2, rows, columns + 1), complex),
        np.empty((2, 2, 2 * plan.twiddles.shape[2]), np.float32),
        np.empty((2, cells + 2)),
        np.empty((4, batch, width)),
        np.empty((batch, width, rows), complex),
        np.empty((6, batch)),
    )
