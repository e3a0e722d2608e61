"""Which signals the search takes whole, and which a subband at a time. The model is the same for both."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.engine import whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plan import cached_plan
from sharpline.engine.posterior.broad import broad_components, with_broad
from sharpline.engine.window import is_aliased
from sharpline.limits import JOINT_COMPONENTS

#: Records up to the first length are taken whole; up to the second if a line's aliases would fall in other subbands.
WHOLE_SAMPLES, WHOLE_ALIASED = 2**11, 2**15
#: From this length on, a record with more lines than one fit holds gains from being cut.
WORTH_CUTTING = 2**9


def solve(data: NDArray, problem: Problem, depth: int, prior: Prior) -> Components:
    """Take a batch to `depth`, one of those in `solver`."""
    sampling, samples = problem.sampling, len(problem.sampling)
    levels = whole.noise_levels(problem, len(data))
    is_short = samples <= WHOLE_SAMPLES or (samples <= WHOLE_ALIASED and is_aliased(sampling))
    if not (sampling.is_array or (is_short and (problem.count or 0) <= JOINT_COMPONENTS - 4)):
        return Components.concatenate([_cut(data, n, problem, depth, prior) for n in range(len(data))])

    found, left = whole.search(data, cached_plan(problem), levels, depth, prior)
    again = found.summary["crowded"] & (samples >= WORTH_CUTTING and not sampling.is_array and sampling.uniform)
    special = np.flatnonzero(again | found.summary["coloured"])
    if not special.size:
        return found
    parts = []
    for n in special:
        if again[n]:
            parts.append(_cut(data, n, problem, depth, prior))
        else:
            broad = broad_components(left.noise[n], left.residual[n], sampling, problem.snapshots)
            parts.append(with_broad(found.signals(slice(n, n + 1)), broad, sampling.real, problem.snapshots))
    found, replaced = (part.widened(max(part.table.shape[1] for part in [found, *parts])) for part in (found, Components.concatenate(parts)))
    for field, values in zip(found, replaced, strict=True):
        field[special] = values
    return found


def _cut(data: NDArray, n: int, problem: Problem, depth: int, prior: Prior) -> Components:
    # SciPy's FFT is slow to import, and small jobs need none.
    from sharpline.engine.subbands.sweeps import analyse

    if problem.noise_power is not None:
        problem = replace(problem, noise_power=problem.noise_power[n : n + 1])
    return analyse(data[n], problem, depth, prior)
