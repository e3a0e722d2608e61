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
from sharpline.engine.plan import cached_plan
from sharpline.engine.state import STRONG_ROWS

#: An eigenvalue is signal if it passes the edge of noise's by so many Tracy-Widom scales, which noise does at 1e-4.
EDGE_SCALES = 2.0
#: So many rows must be left to tell the noise's level, unless there are twice as many snapshots as elements.
FEWEST_NOISE_ROWS = 8


def signal_rank(rows: NDArray, snapshots: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Of orthogonal `rows` (batch, R, elements), strongest first: how many are signal, and the noise power.

    The rank is 0 where the rows cannot tell.
    """
    energy, elements, rank = np.vecdot(rows, rows).real, rows.shape[2], np.arange(rows.shape[1])
    noise = np.cumsum(energy[:, ::-1], axis=1)[:, ::-1] / ((snapshots - rank) * (elements - rank))
    a, b = np.sqrt(snapshots - rank), np.sqrt(elements - rank)
    edge = (a + b) ** 2 + EDGE_SCALES * (a + b) * (1 / a + 1 / b) ** (1 / 3)
    found = np.argmax(energy <= edge * noise, axis=1)
    trusted = (snapshots >= 2 * elements) | (rows.shape[1] - found >= np.maximum(found, FEWEST_NOISE_ROWS))
    power = np.maximum(noise[np.arange(len(rows)), found], 1e-14 * energy[:, 0] / (snapshots * elements))
    return found * (trusted & (found <= STRONG_ROWS)), power


def solve(rows: NDArray, rank: int, noise_power: NDArray, problem: Problem, depth: int, prior: Prior) -> Components:
    """For scenes whose `signal_rank` is the same."""
    energy, floor = np.vecdot(rows[:, :rank], rows[:, :rank]).real, problem.snapshots * noise_power[:, None]
    # Noise turns an eigenvector by `noise energy / (energy - floor)^2` per element; this scales that to 1.
    gain = np.maximum(energy - floor, 0) / (energy * np.sqrt(noise_power[:, None]))
    plan = cached_plan(replace(problem, snapshots=rank), is_subspace=True)
    levels = np.tile([1.0, 0.0], (len(rows), 1))
    located, _ = whole.search(rows[:, :rank] * gain[..., None], plan, levels, depth, prior)

    # Amplitudes come from all the rows. Both lists hold each scene's components in the same order, without gaps.
    found = whole.fit_at(rows, problem, located.location)
    for name in ("std", "probability", "rival"):
        found.table[name] = located.table[name]
    found.summary["crowded"] = located.summary["crowded"]
    return found
