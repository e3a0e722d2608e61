"""A scene's sources are located under its own kind of noise. Their amplitudes then come from the data as they are."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Components, Problem
from sharpline.core.ragged import count_of
from sharpline.core.snapshots import compress
from sharpline.engine import whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import cached_plan, with_variance
from sharpline.engine.snapshots import ambient, dead, loudness, spread, subspace
from sharpline.engine.snapshots.ambient import Ambient

#: The odds that a source, as faint as mild correlation of the noise could make one, is only that. Each other
#: one as faint multiplies them, as one correlation explains them all.
CORRELATED_ODDS, COMPANY = 0.04, 10.0


def solve(rows: NDArray, problem: Problem, depth: int, prior: Prior) -> Components:
    """Take a batch of scenes to `depth`, one of those in `solver`."""
    levelled, changed, kurtosis = loudness.quietened(rows, problem, prior)
    noise = ambient.assess(levelled, problem.snapshots, kurtosis)
    found = _solve_working(rows, levelled, changed, noise, problem, depth, prior)
    suspects = dead.suspects(levelled, problem.snapshots, noise.noise_power)
    for n in np.flatnonzero(suspects.any(axis=1)).tolist():
        one, left_out = slice(n, n + 1), suspects[n]
        while left_out.any():
            posed = replace(_posed(problem, one), sampling=problem.sampling.subset(~left_out))
            if posed.sampling.identifiable(problem.snapshots) < (problem.count or 1):
                break
            kept = compress(levelled[one].compress(~left_out, axis=2))[0]
            own = ambient.assess(kept, problem.snapshots, kurtosis[one])
            working, mixing = compress(rows[one].compress(~left_out, axis=2))  # there are no more rows than elements
            others = _solve_working(working, kept, np.ones(1, bool), own, posed, depth, prior)
            coefficients = np.where(np.isnan(others.location)[..., None], 0, others.coefficients) @ mixing.mT
            others = others._replace(coefficients=coefficients, trend=found.trend[one])
            confirmed = left_out & dead.are_dead(rows[n], problem.snapshots, problem.sampling, others)
            if (confirmed == left_out).all():
                numbers = (
                    np.arange(len(left_out)) if problem.sampling.elements is None else problem.sampling.elements[:, 0]
                )
                others.summary["dead"][0, : left_out.sum()] = np.sort(numbers[left_out])
                found = found.with_signals([n], others)
                break
            left_out = confirmed
    return found


def _solve_working(
    rows: NDArray, levelled: NDArray, changed: NDArray, noise: Ambient, problem: Problem, depth: int, prior: Prior
) -> Components:
    """`levelled` are the orthogonal rows to search, which differ from the data's `rows` in the scenes `changed`."""
    parts, members, is_plain = [], [], np.ones(len(rows), bool)
    if problem.count:
        noise = noise._replace(searched=np.where(noise.rank < problem.count, noise.searched, noise.rank))
    for n in np.flatnonzero(ambient.may_be_unequal(levelled, noise)).tolist():
        one = slice(n, n + 1)
        if unequal := ambient.unequal_levels(levelled[one], noise.scenes(one), problem.snapshots):
            variance, white, own = unequal
            parts.append(_solve_alike(rows[one], white, own, _posed(problem, one), depth, prior, variance))
            members.append(np.array([n]))
            is_plain[n] = False
    kinds = 4 * noise.searched + 2 * (noise.roughness > 1) * (noise.rank == 0) + changed
    for kind in np.unique(kinds[is_plain]).tolist():
        members.append(group := np.flatnonzero(is_plain & (kinds == kind)))
        data = rows[group]
        searched = levelled[group] if kind & 1 else data
        parts.append(_solve_alike(data, searched, noise.scenes(group), _posed(problem, group), depth, prior))
    return Components.gather(parts, members)


def _solve_alike(
    rows: NDArray,
    searched: NDArray,
    noise: Ambient,
    problem: Problem,
    depth: int,
    prior: Prior,
    variance: NDArray | None = None,
) -> Components:
    """Scenes go through their signal subspace, if that stands out and can hold the count."""
    rank = noise.searched[0]
    if rank and (problem.count or 0) <= problem.sampling.identifiable(rank):
        located = subspace.locate(searched, noise, problem, depth, prior, variance)
    elif noise.roughness[0] > 1 and not problem.count:  # any beam of such noise would pass for a source
        return whole.fit_at(rows, problem, np.full((len(rows), 1), np.nan))
    else:
        plan, data = cached_plan(problem), searched
        if variance is not None:
            plan, data = with_variance(plan, variance), searched * np.sqrt(variance)
        located = whole.search(data, plan, whole.noise_levels(problem, len(rows)), depth, prior)[0]
        if searched is rows:
            return _doubted(located)
    # Both lists hold each scene's components in the same order, without gaps.
    found = whole.fit_at(rows, problem, located.location, located.table["elevation"])
    for name in ("std", "elevation_std", "probability", "rival", "rival_elevation"):
        found.table[name] = located.table[name]
    found.summary["crowded"] = located.summary["crowded"]
    found = _doubted(found)
    found = spread.merge_spread(found, rows, problem) if rank > 2 and problem.count is None else found
    # A doubtful row that brings no source is noise. It would dilute the channels' errors, and narrow the error bars.
    if (idle := np.flatnonzero((noise.rank < rank) & (count_of(located.location) <= noise.rank))).size:
        sure = noise.scenes(idle)._replace(searched=noise.rank[idle])
        again = _solve_alike(rows[idle], searched[idle], sure, _posed(problem, idle), depth, prior, variance)
        agrees = count_of(again.location) == count_of(found.location[idle])  # the count is that of more evidence
        return found.with_signals(idle[agrees], Components._make(field[agrees] for field in again))
    return found


def _doubted(found: Components) -> Components:
    with np.errstate(all="ignore"):  # the padding holds any numbers
        excess = found.table["power"] / (2 * found.table["coefficient_std"] ** 2) - 1
        faintness = np.where(np.isnan(found.location), 0, np.exp(-((excess / (ambient.MILD - 1)) ** 2)))
        others = faintness.sum(axis=1, keepdims=True) - faintness
        found.table["probability"] /= 1 + CORRELATED_ODDS * faintness * COMPANY**others
    return found


def _posed(problem: Problem, scenes: NDArray | slice) -> Problem:
    return replace(
        problem, noise_power=None if problem.noise_power is None else problem.noise_power[scenes], mixing=None
    )
