"""Snapshots whose noise is louder than the rest's, as impulsive interference makes it. They count for less."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainccinv

from sharpline.core.problem import Problem
from sharpline.core.snapshots import compress
from sharpline.engine import solver, whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import cached_plan

#: The chance that a scene of Gaussian snapshots is looked into.
CHANCE = 1e-3
#: A snapshot stands out with so many times the usual size, and is loud with so many times the usual noise.
STANDS_OUT, LOUD = 1.5, 2.5
#: So many ordinary snapshots give that usual noise.
SAMPLED = 15


def quietened(rows: NDArray, problem: Problem, prior: Prior) -> tuple[NDArray, NDArray[np.bool_], NDArray]:
    """The rows after dividing each loud snapshot by its noise's level; which scenes had any; and `Ambient.kurtosis`.

    A snapshot may also stand out for a brief source, so it is fitted by itself, and only what that leaves counts.
    """
    changed, kurtosis = np.zeros(len(rows), bool), np.ones(len(rows))
    if problem.mixing is None:
        return rows, changed, kurtosis
    size, limit = _sizes(rows, problem.mixing)
    suspects = np.flatnonzero(size.max(axis=1) > limit)
    rows = rows.copy() if suspects.size else rows
    for n in suspects:
        snapshots, standing = problem.mixing[n] @ rows[n], np.flatnonzero(size[n] > STANDS_OUT)
        usual = np.flatnonzero(size[n] <= STANDS_OUT)
        chosen = snapshots[np.append(standing, usual[:: max(len(usual) // SAMPLED, 1)]), None]
        alone = cached_plan(replace(problem, snapshots=1, count=None))
        noise = whole.search(chosen, alone, np.zeros((len(chosen), 3)), solver.LIKELIHOOD, prior)[0].summary[
            "noise_power"
        ]
        loudness = noise[: len(standing)] / (np.median(noise[len(standing) :]) + 1e-300)
        if (is_loud := loudness > LOUD).any():
            snapshots[standing[is_loud]] /= np.sqrt(loudness[is_loud, None])
            levelled, mixing = compress(snapshots[None])
            rows[n], changed[n] = levelled[0], True
            if len(snapshots) >= 2 * rows.shape[2]:
                left = np.minimum(_sizes(levelled, mixing)[0], 2 * LOUD)  # a brief source is no noise
                kurtosis[n] = max(np.mean(left**2) / np.mean(left) ** 2 / (1 + 1 / rows.shape[2]), 1)
    return rows, changed, kurtosis


def _sizes(rows: NDArray, mixing: NDArray) -> tuple[NDArray[np.float64], float]:
    """Each snapshot's size over the usual (batch, snapshots), and the most that chance gives.

    With enough snapshots that is Mahalanobis's distance from the others, which no steady source affects.
    """
    snapshots, elements = mixing.shape[1], rows.shape[2]
    if snapshots >= 2 * elements:
        leverage = np.vecdot(mixing, mixing).real
        size, most = (
            leverage / np.maximum(1 - leverage, 1e-12),
            betainccinv(elements, snapshots - elements, CHANCE / snapshots),
        )
        limit = most / (1 - most) * (snapshots - elements) / elements
    else:
        size, limit = np.sum(np.abs(mixing) ** 2 * np.vecdot(rows, rows).real[:, None], axis=2), 2 * LOUD
    return size / (np.median(size, axis=1, keepdims=True) + 1e-300), limit
