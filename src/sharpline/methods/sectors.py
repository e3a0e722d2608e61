"""The spatial filter, which brings a whole field of view down to the one sector that a network knows.

A likelihood fit finds the occupied sectors. For each, what the fit attributes to the others is subtracted,
and the rest is steered to broadside. A shift in sine is exact for any linear array, and subtracting leaves
the sector's own steering vectors as they are, where projecting the others out would bend them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Problem
from sharpline.core.ragged import count_of
from sharpline.core.sampling import Sampling
from sharpline.core.steering import steering
from sharpline.engine.whole import fit_at
from sharpline.methods.scene import Survey, steady_fit, survey

#: Fitted sources share a sector while they span less than this share of its width.
OCCUPANCY = 0.75
#: A caller who gives the count says that there is something to find.
FALSE_ALARM_WITH_COUNT = 0.05


class Sectors(NamedTuple):
    """One entry per occupied sector, in the order of the signals."""

    signal: NDArray[np.intp]
    centre: NDArray[np.float64]  #: in sine
    sources: NDArray[np.intp]  #: how many the fit saw there
    snapshot: NDArray[np.complex128]  #: (sectors, elements): that sector alone, not yet steered


def is_one_sector(sampling: Sampling, half_width: float) -> bool:
    return sampling.band[1] - sampling.band[0] <= 2 * half_width * (1 + 1e-6)


def wide_survey(data: NDArray, problem: Problem) -> Survey:
    """A survey whose sources `inside` can place the sectors, even where a count was given and the fit sees fewer."""
    lenient = max(problem.false_alarm, FALSE_ALARM_WITH_COUNT) if problem.count else problem.false_alarm
    seen = survey(data, replace(problem, count=None, false_alarm=lenient))
    spare = max(1, (problem.count or 0) - seen.inside.shape[1])
    seeds = np.pad(seen.inside, ((0, 0), (0, spare)), constant_values=np.nan)
    if problem.count and (short := (count_of(seeds) < problem.count) & data.any(axis=(1, 2))).any():
        seeds[short] = _seeds_given_count(seen.cleaned[short], seeds[short], problem)
    return seen._replace(inside=seeds, occupied=count_of(seeds) > 0)


def isolate(seen: Survey, problem: Problem, half_width: float) -> Sectors:
    """Split the surveyed snapshots into sectors that reach `half_width`, in sine, from their centres."""
    sampling, cleaned = problem.sampling, seen.cleaned
    if is_one_sector(sampling, half_width):
        (signal,) = np.nonzero(seen.occupied)
        centre = np.full(len(signal), sum(sampling.band) / 2)
        return Sectors(signal, centre, count_of(seen.inside)[signal], cleaned[signal, 0])

    seeds, counting = np.sort(seen.inside, axis=1), replace(problem, count=None)
    group, start = np.zeros(seeds.shape, int), seeds[:, 0]
    for k in range(1, seeds.shape[1]):
        opens = seeds[:, k] - start > 2 * OCCUPANCY * half_width
        group[:, k], start = group[:, k - 1] + opens, np.where(opens, seeds[:, k], start)
    member = (group[:, None, :] == np.arange(seeds.shape[1])[:, None]) & ~np.isnan(seeds)[:, None, :]
    signal, number = np.nonzero(member.any(axis=2))
    member = member[signal, number]
    own = np.where(member, seeds[signal], np.nan)
    # `fit_at` lists the components of each signal without the gaps, and so does the sorted `seeds`.
    waves = (
        steering(sampling.positions, seeds)
        * np.where(np.isnan(seeds)[..., None], 0, fit_at(cleaned, counting, seeds).coefficients).mT
    )
    others = np.einsum("smk,sk->sm", waves[signal], ~member)
    centre = (np.fmin.reduce(own, axis=1) + np.fmax.reduce(own, axis=1)) / 2
    return Sectors(signal, centre, member.sum(axis=1), cleaned[signal, 0] - others)


def _seeds_given_count(data: NDArray, seeds: NDArray, problem: Problem) -> NDArray[np.float64]:
    """Where the fit counted too few: one told the count if all its sources are clear, or at least its strongest."""
    found = steady_fit(data, problem)
    found = found.take(np.argsort(~problem.sampling.in_band(found.location), axis=1, kind="stable"))
    found = found.take(np.broadcast_to(np.arange(problem.count or 0), (len(data), problem.count or 0)))
    clear = np.all(found.table["probability"] > 1 - FALSE_ALARM_WITH_COUNT, axis=1)
    seeds[:, 0] = np.where(count_of(seeds) > 0, seeds[:, 0], found.location[:, 0])
    seeds[clear, : problem.count] = found.location[clear]
    return seeds
