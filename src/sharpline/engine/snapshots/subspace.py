"""Many snapshots of an array, fitted through their signal subspace.

Noise averages out over snapshots, but errors of the channels do not: they bend the subspace's few eigenvectors.
So only those are fitted, each with the variance that noise gives it plus a share of its own energy.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.engine import whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import cached_plan, with_variance
from sharpline.engine.snapshots.ambient import Ambient


def locate(
    rows: NDArray, ambient: Ambient, problem: Problem, depth: int, prior: Prior, variance: NDArray | None = None
) -> Components:
    """For scenes of one rank. With each element's `variance`, the `rows` have been divided by its root."""
    rank, noise = int(ambient.rank[0]), ambient.noise_power[:, None]
    if problem.noise_power is not None:
        noise = np.maximum(noise, problem.noise_power[:, None])
    energy = np.vecdot(rows[:, :rank], rows[:, :rank]).real
    # Noise turns an eigenvector by `noise energy / (energy - floor)^2` per element; this scales that to 1.
    gain = np.maximum(energy - problem.snapshots * noise, 0) / (energy * np.sqrt(noise * ambient.roughness[:, None]))
    vectors, plan = rows[:, :rank] * gain[..., None], cached_plan(replace(problem, snapshots=rank), is_subspace=True)
    if variance is not None:
        vectors, plan = vectors * np.sqrt(variance), with_variance(plan, variance)
    return whole.search(vectors, plan, np.tile([1.0, 0.0, 0.0], (len(rows), 1)), depth, prior)[0]
