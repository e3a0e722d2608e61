"""Which signals the engine takes whole, and which go through the search for long records."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.engine import short
from sharpline.engine.exchange import ROUNDING
from sharpline.engine.long.humps import RUN_LINES, has_run
from sharpline.engine.plan import cached_plan, search_lattice
from sharpline.limits import JOINT_COMPONENTS

WHOLE_SAMPLES, WHOLE_FFT = 1024, 2**15


def solve(data: NDArray, problem: Problem, depth: int) -> Components:
    """Take a batch to `depth`, one of those in `solver`."""
    sampling = problem.sampling
    whole = len(sampling) <= WHOLE_SAMPLES and (problem.count or 0) <= JOINT_COMPONENTS
    if not (sampling.is_array or (whole and search_lattice(sampling)[2] <= WHOLE_FFT)):
        return Components.concatenate([_analyse(row, problem, depth) for row in data])
    found, coloured = short.solve(data, cached_plan(problem), depth)
    if sampling.is_array or problem.count is not None:
        return found
    if found.location.shape[1] >= RUN_LINES and not np.isnan(found.location[:, RUN_LINES - 1 :]).all():
        likely = np.where(found.probability > 0.5, found.location * sampling.extent, np.nan)
        coloured = coloured + has_run(np.sort(likely)) * (found.residual_fraction > ROUNDING)
    if not coloured.any():
        return found
    parts = [found.signals(slice(n, n + 1)) for n in range(len(data))]
    for n in np.flatnonzero(coloured):
        parts[n] = _analyse(data[n], problem, depth, parts[n])
    return Components.concatenate(parts)


def _analyse(rows: NDArray, problem: Problem, depth: int, guess: Components | None = None) -> Components:
    # SciPy's FFT is slow to import, and small jobs need none.
    from sharpline.engine.long.record import analyse

    return analyse(rows[0], problem, depth, guess)
