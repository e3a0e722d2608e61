"""Draws from the posterior over count and locations, by reversible-jump Metropolis-Hastings.

The amplitudes are integrated out, as in Andrieu and Doucet (1999); `prior` has the model. The chain starts
from the likelihood fit and always from the same seed, so a signal's answer is repeatable.
"""

import math
from typing import Any

import numpy as np

from sharpline.core.jit import inlined, inner
from sharpline.engine import prior
from sharpline.engine.edits import folded
from sharpline.engine.linear import LEAST_RIDGE, column_count, component_energy, factorise, forward, load_column, noise
from sharpline.engine.proposal import draw_location, location_density, prepare_proposal, uniform
from sharpline.engine.state import COLUMNS, DRAWS, State
from sharpline.engine.vectors import product

PRESENT, PROPOSED = 0, 1
MAX_SPLIT_BINS = 1.0
BURN_IN = DRAWS // 8


@inner
def _log_posterior(s: State) -> float:
    """Of the proposed components, without the prior on their levels.

    The likelihood is `det(I + G / ridge)^-S Q^(-n / 2)`, where `Q = |y|^2 - b^H (G + ridge)^-1 b`.
    """
    settings, work = s.settings, s.work
    count = work.chain_count[PROPOSED]
    size, members = column_count(settings, count), work.members
    members[0], work.column[0] = 0, LEAST_RIDGE * settings.weight
    levels = 0.0
    for k in range(count):
        ridge = settings.weight / work.chain_level[PROPOSED, k]
        for n in range(settings.columns_each):
            members[column_count(settings, k) + n] = column_count(settings, work.chain_slot[PROPOSED, k]) + n
            work.column[column_count(settings, k) + n] = ridge
    for i in range(size):
        for j in range(i):
            work.factor[i, j] = work.gram[members[i], members[j]]
        work.factor[i, i] = settings.weight + work.column[i].real
    factorise(work, size)
    ratio = 1.0
    for i in range(settings.first_column, size):
        ratio *= work.pivot[i] ** 2 * work.column[i].real
        if ratio < 1e-200:
            levels, ratio = levels + math.log(ratio), 1.0
    levels += math.log(ratio)
    left = work.energy
    for row in range(settings.rows):
        for i in range(size):
            work.column[i] = s.solved[0, row, members[i]]
        left -= forward(work, work.column, size)
    if settings.known_variance > 0:
        misfit = 0.5 * left / settings.known_variance
    else:
        misfit = 0.5 * settings.freedom * math.log(max(left, 1e-15 * work.energy))
    spacing = prior.log_locations(settings, work, work.chain_u[PROPOSED], count)
    return levels * settings.snapshots / settings.columns_each - misfit + spacing


@inner
def _copy_without(work: Any, source: int, first: int, dropped: int) -> None:
    """Make the other list a copy of `source` that lacks `dropped` components from `first` on."""
    n, target = 0, 1 - source
    for k in range(work.chain_count[source]):
        if not first <= k < first + dropped:
            work.chain_u[target, n] = work.chain_u[source, k]
            work.chain_level[target, n] = work.chain_level[source, k]
            work.chain_slot[target, n] = work.chain_slot[source, k]
            n += 1
    work.chain_count[target] = n


@inner
def _insert(s: State, location: float, level: float) -> int:
    """Add a component to the proposed list, which stays sorted, in a free slot; return its place."""
    settings, work = s.settings, s.work
    taken = 0
    for chain in range(2):
        for k in range(work.chain_count[chain]):
            taken |= 1 << work.chain_slot[chain, k]
    slot = 0
    while taken >> slot & 1:
        slot += 1
    place = work.chain_count[PROPOSED]
    work.chain_count[PROPOSED] = place + 1
    u, levels, slots = work.chain_u[PROPOSED], work.chain_level[PROPOSED], work.chain_slot[PROPOSED]
    while place > 0 and u[place - 1] > location:
        u[place], levels[place], slots[place] = u[place - 1], levels[place - 1], slots[place - 1]
        place -= 1
    u[place], levels[place], slots[place] = location, level, slot

    for n in range(settings.columns_each):
        i = column_count(settings, slot) + n
        load_column(s, i, -location if n else location)
        for member in range(column_count(settings, work.chain_count[PROPOSED])):
            j = member
            if member >= settings.first_column:
                k, mirror = divmod(member - 1, 2) if settings.real else (member, 0)
                j = column_count(settings, slots[k]) + mirror
            if j != i:
                work.gram[i, j] = product(s.waves[i], s.waves[j])
                work.gram[j, i] = work.gram[i, j].conjugate()
    return place


@inner
def _allowed(settings: Any, work: Any, location: float) -> bool:
    """A given count refers to the band, so then nothing may enter or leave it."""
    if settings.count >= 0 and settings.banded:
        return settings.band_low <= location <= settings.band_high
    return work.cut < location < work.cut + settings.domain_high - settings.domain_low


@inner
def _propose(s: State) -> float:
    """Fill the proposed list by a random move; return the log of its Hastings ratio, or -inf to skip it."""
    settings, work = s.settings, s.work
    count, u, levels = work.chain_count[PRESENT], work.chain_u[PRESENT], work.chain_level[PRESENT]
    move = uniform(work) * (1.0 if settings.count < 0 else 0.6)
    k = int(uniform(work) * count)
    dropped, added, ratio = 1, 1, 1.0
    first = second = u[k]
    first_level = second_level = levels[k]
    if 0.6 <= move < 0.72:  # birth
        first, first_level, dropped = draw_location(s), prior.draw_level(work), 0
        ratio = 1 / ((count + 1) * location_density(s, first))
    elif count == 0 or not _allowed(settings, work, first):
        return -math.inf
    elif move < 0.32:  # a step, of a length spread about the standard error that the level implies
        length = min(0.5, (0.5 + 8 * uniform(work) ** 2) / math.sqrt(settings.snapshots * first_level))
        first += (2 * uniform(work) - 1) * length
    elif move < 0.42:  # neighbours step together, as their errors are correlated
        if k + 1 == count or not _allowed(settings, work, u[k + 1]):
            return -math.inf
        second, second_level, dropped, added = u[k + 1], levels[k + 1], 2, 2
        length = 0.5 * uniform(work) ** 2
        first += (2 * uniform(work) - 1) * length
        second += (2 * uniform(work) - 1) * length
    elif move < 0.5:  # a new level
        _copy_without(work, PRESENT, 0, 0)
        level = first_level * math.exp((4 * uniform(work) - 2) / math.sqrt(settings.snapshots))
        if move < 0.46:
            level = prior.draw_level(work)
        else:
            ratio = prior.level_density(work, level) / prior.level_density(work, first_level)
        work.chain_level[PROPOSED, k] = level
        return math.log(ratio) if ratio > 0 else -math.inf
    elif move < 0.6:  # a jump
        first = draw_location(s)
        ratio = location_density(s, u[k]) / location_density(s, first)
    elif move < 0.84:  # death
        added, ratio = 0, count * location_density(s, first)
    elif move < 0.92:  # split
        gap, added, ratio = MAX_SPLIT_BINS * uniform(work), 2, MAX_SPLIT_BINS
        first -= gap * uniform(work)
        second = first + gap
        if uniform(work) < 0.5:
            first_level = prior.draw_level(work)
        else:
            second_level = prior.draw_level(work)
    else:  # merge
        k = int(uniform(work) * (count - 1))
        if count < 2 or u[k + 1] - u[k] > MAX_SPLIT_BINS:
            return -math.inf
        first, dropped, ratio = u[k] + uniform(work) * (u[k + 1] - u[k]), 2, 1 / MAX_SPLIT_BINS
        first_level = levels[k + (uniform(work) < 0.5)]

    if count + added - dropped > settings.capacity or not _allowed(settings, work, first):
        return -math.inf
    if added == 2:  # the reverse move picks neighbours, so these must be
        in_order = first < second and (k == 0 or u[k - 1] < first)
        if not (in_order and (k + dropped == count or second < u[k + dropped]) and _allowed(settings, work, second)):
            return -math.inf
    _copy_without(work, PRESENT, k, dropped)
    for n in range(added):
        _insert(s, second if n else first, second_level if n else first_level)
    return math.log(ratio)


@inner
def _cut_circle(s: State) -> float:
    """Where to open a circular domain: as far from the fitted components as possible."""
    settings, work = s.settings, s.work
    cut, widest = settings.domain_low, 0.0
    if settings.period and not (settings.banded and settings.count >= 0):
        for k in range(work.count):
            gap = settings.period
            for other in range(work.count):
                if other != k:
                    gap = min(gap, folded(settings, work.u[other] - work.u[k], 0.0))
            if gap > widest:
                cut, widest = work.u[k] + gap / 2, gap
    return cut


@inlined
def sample(s: State, steps_per_draw: int) -> None:
    """Fill `work.draws` with sorted lists of locations. The fit's columns are overwritten; its locations stay."""
    settings, work = s.settings, s.work
    work.random = np.uint64(1)
    work.cut = _cut_circle(s)
    variance = 2 * noise(settings, work)[0]
    prior.prepare(settings, work, variance)
    for k in range(work.count):
        work.u[k] = folded(settings, work.u[k], work.cut)
        level = component_energy(s, k) / (variance * settings.snapshots)
        work.before[k] = min(max(level, 1.01 * work.lowest_level), 5 * work.typical_level)
    prepare_proposal(s, variance)
    work.chain_count[PRESENT] = work.chain_count[PROPOSED] = 0
    for k in range(work.count):
        _insert(s, work.u[k], work.before[k])
    present = _log_posterior(s)
    _copy_without(work, PROPOSED, 0, 0)

    for draw in range(-BURN_IN, DRAWS):
        for _ in range(steps_per_draw):
            log_ratio = _propose(s)
            if log_ratio > -math.inf:
                proposed = _log_posterior(s)
                log_ratio += proposed - present
                if log_ratio > 0 or (log_ratio > -20 and uniform(work) < math.exp(log_ratio)):
                    present = proposed
                    _copy_without(work, PROPOSED, 0, 0)
        if draw >= 0:
            work.draw_count[draw] = work.chain_count[PRESENT]
            for k in range(work.chain_count[PRESENT]):
                work.draws[draw, k] = work.chain_u[PRESENT, k]
    for i in range(COLUMNS):
        work.loaded[i] = math.nan
