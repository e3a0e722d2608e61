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
    rank, noise = int(ambient.searched[0]), ambient.noise_power[:, None]
    if problem.noise_power is not None:
        noise = np.maximum(noise, problem.noise_power[:, None])
    energy = np.vecdot(rows[:, :rank], rows[:, :rank]).real
    spare = rows.shape[2] - ambient.rank[:, None]
    astray = _share_astray(energy / (problem.snapshots * noise), spare / problem.snapshots)
    gain = np.sqrt(spare / (energy * astray * ambient.roughness[:, None]))  # to an error of 1 per element
    vectors, plan = rows[:, :rank] * gain[..., None], cached_plan(replace(problem, snapshots=rank), is_subspace=True)
    if variance is not None:
        vectors, plan = vectors * np.sqrt(variance), with_variance(plan, variance)
    return whole.search(vectors, plan, np.tile([1.0, 0.0, 0.0], (len(rows), 1)), depth, prior)[0]


def _share_astray(eigenvalue: NDArray, aspect: NDArray) -> NDArray[np.float64]:
    """The share of an eigenvector's energy that noise turns away from its signal; all of it up to noise's edge.

    With `aspect` c, elements over snapshots, a signal of level `s` has the eigenvalue `(1 + s) (1 + c / s)` in
    units of the noise, and this share is `c (1 + s) / (s (s + c))` (Paul, Statistica Sinica 17, 2007).
    """
    half = np.maximum((eigenvalue - 1 - aspect) / 2, np.sqrt(aspect))
    level = half + np.sqrt(np.maximum(half**2 - aspect, 0))
    return aspect * (1 + level) / (level * (level + aspect))
