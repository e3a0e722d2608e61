"""Which signals the search takes whole, and which a subband at a time. The model is the same for both."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.core.sampling import Sampling
from sharpline.engine import whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import cached_plan
from sharpline.engine.plans.window import highest_sidelobe
from sharpline.engine.posterior.broad import broad_components, with_broad
from sharpline.engine.snapshots import scenes
from sharpline.limits import JOINT_COMPONENTS

#: Records up to the first length are taken whole; up to the second if a line's aliases would fall in other subbands.
WHOLE_SAMPLES, WHOLE_ALIASED = 2**11, 2**15
#: The sidelobes of an even record reach 0.047 of the main lobe's power, and fall away.
LEAKING = 0.06
#: From this length on, a record with more lines than one fit holds gains from being cut.
WORTH_CUTTING = 2**9


def solve(data: NDArray, problem: Problem, depth: int, prior: Prior) -> Components:
    """Take a batch to `depth`, one of those in `solver`."""
    sampling, samples = problem.sampling, len(problem.sampling)
    levels = whole.noise_levels(problem, len(data))
    if samples > WHOLE_SAMPLES and not sampling.is_array:
        problem = replace(problem, sampling=(sampling := _one_nyquist_zone(sampling)))
    is_short = samples <= WHOLE_SAMPLES or (samples <= WHOLE_ALIASED and highest_sidelobe(sampling) > LEAKING)
    if not (sampling.is_array or (is_short and (problem.count or 0) <= JOINT_COMPONENTS - 4)):
        return Components.concatenate([_cut(data, n, problem, depth, prior) for n in range(len(data))])

    if sampling.is_array and problem.snapshots > 1:
        return scenes.solve(data, problem, depth, prior)
    found, left = whole.search(data, cached_plan(problem), levels, depth, prior)
    if sampling.is_array:
        return found
    again = left.overflows & (samples >= WORTH_CUTTING and sampling.uniform)
    (special,) = (again | found.summary["coloured"]).nonzero()
    if not special.size:
        return found
    parts = []
    for n in special.tolist():
        if again[n]:
            parts.append(_cut(data, n, problem, depth, prior))
        else:
            broad = broad_components(left.noise[n], left.residual[n], sampling, problem.snapshots)
            parts.append(
                with_broad(found.signals(slice(n, n + 1)), broad, sampling.real, problem.snapshots, left.variance[n])
            )
    return found.with_signals(special, Components.concatenate(parts))


def _one_nyquist_zone(sampling: Sampling) -> Sampling:
    """Nearly even times have near-perfect aliases, so the search keeps to the zone that holds the band, if any."""
    gaps = np.diff(sampling.positions)
    step, (low, high) = float(np.median(gaps)), sampling.band
    if sampling.step or not step or np.abs(np.mean(np.exp(2j * np.pi * gaps / step))) < 0.9:
        return sampling
    start = np.floor(2 * step * low) / (2 * step) if sampling.real else (low + high - 1 / step) / 2
    domain = float(start), float(start + (0.5 if sampling.real else 1) / step)
    return (
        replace(sampling, domain=domain)
        if domain[0] <= low and high <= domain[1] and not (sampling.real and start)
        else sampling
    )


def _cut(data: NDArray, n: int, problem: Problem, depth: int, prior: Prior) -> Components:
    # SciPy's FFT is slow to import, and small jobs need none.
    from sharpline.engine.subbands.sweeps import analyse

    if problem.noise_power is not None:
        problem = replace(problem, noise_power=problem.noise_power[n : n + 1])
    return analyse(data[n], problem, depth, prior)
