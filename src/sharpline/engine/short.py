"""The engine as Python sees it: whole signals in, `Components` out."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.engine import solver, state
from sharpline.engine.plan import Plan, cached_plan


def solve(data: NDArray, plan: Plan, depth: int, start: NDArray | None = None) -> tuple[Components, NDArray]:
    """Take `data` (batch, rows, samples) to `depth`, one of those in `solver`, from the locations `start`.

    Also returns which signals have noise that is not white, and so only a first guess.
    """
    batch, rows, _ = data.shape
    _, _, _, capacity, cells, _, first_column, columns_each = plan.settings.item()[:8]
    start = np.empty((batch, 0)) if start is None else np.ascontiguousarray(start, dtype=float)
    width = start.shape[1] if depth == solver.AMPLITUDES else capacity
    columns = first_column + columns_each * (width if depth == solver.AMPLITUDES else width + 2)
    components = np.full((batch, 3, state.CANDIDATES if depth == solver.CANDIDATES else width), np.nan)
    coefficients = np.full((batch, components.shape[2], rows), np.nan, complex)
    figures = np.zeros((batch, 4))
    solver.solve_batch(
        np.ascontiguousarray(data, dtype=complex),
        start,
        depth,
        *plan,
        np.empty(1, state.WORK),
        np.empty((columns + 2 * rows, 2, plan.table.shape[1])),
        np.empty((2, rows, columns + 1), complex),
        np.empty((2, 2, 2 * plan.twiddles.shape[2]), np.float32),
        np.empty((2, cells + 2)),
        components,
        coefficients,
        figures,
    )
    noise_power, residual_fraction, offset, coloured = figures.T
    return Components(
        *components.swapaxes(0, 1), coefficients, noise_power, residual_fraction, offset
    ), coloured


def fit_at(data: NDArray, problem: Problem, location: NDArray) -> Components:
    """Least-squares amplitudes at `location` (batch, K), NaN where absent, with the errors of an ideal estimator."""
    return solve(data, cached_plan(problem, searches=False), solver.AMPLITUDES, location)[0]
