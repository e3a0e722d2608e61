"""The one score: minus the log posterior of an explanation, with its free numbers integrated out by Laplace's rule.

    score = n log(variance) + rss / variance + log det(covariance) + prices + toll

Lower is better. `n` counts complex numbers. A line of level `rho` costs about `1.5 log(rho)`, for how precisely
its amplitude and location are pinned down, less the log of the prior density of its location and its level.
"""

import math
from typing import Any

from sharpline.core.jit import inner, linked
from sharpline.engine.model.linear import COEFFICIENT, between, coefficient
from sharpline.engine.model.noise import is_coloured, noise_price
from sharpline.engine.model.patch import wrap_price
from sharpline.engine.model.space import count_in_band, distance, in_band
from sharpline.engine.model.wander import wander_price, wanders
from sharpline.engine.state import CHIRP, DECAY, DIMENSIONS, SPEED, State

#: A line with a lower level in one snapshot would leave no trace. Above it, this many nepers hold half of all lines.
LOWEST_LEVEL, LEVEL_RANGE = 5.0, 5.0
#: Laplace's rule fails where components all but coincide, so none is credited for more overlap than this.
LEAST_SHARE = 0.02
#: The toll for each component too many or too few, when the caller has given the count.
MISCOUNT = 1e9
#: Its volume, by the number of dimensions.
UNIT_BALL = (1.0, 2.0, math.pi, 4 * math.pi / 3, math.pi**2 / 2)


@inner
def freedom_used(s: State) -> float:
    """How many complex numbers the fit has taken from the data."""
    used = s.settings.snapshots * (s.fit.count + 0.5 * s.fit.trend) - 0.5 * s.fit.count * s.settings.is_curved
    for k in range(s.fit.count):
        for d in range(DIMENSIONS):
            used += 0.5 * (s.fit.parts[k].free >> d & 1)
    return used


@inner
def misfit(s: State, rss: float, used: float) -> tuple[float, float]:
    """Minus the log likelihood of a whitened residual, and the noise variance behind it."""
    numbers, known = s.settings.numbers, s.work.known_variance
    variance = max(rss / max(numbers - used, 0.25), s.work.least_variance, known)
    cost = numbers * math.log(variance) + rss / variance + 0.5 * math.log(max(1 - used / numbers, 0.25 / numbers))
    if known:  # the stated level holds, unless it leaves far too much
        stated, price = numbers * math.log(known) + rss / known, s.prior.misfit
        if s.settings.is_array and not s.settings.strong_rows:
            usual = 2 * known + s.prior.worst_channels * s.work.energy / numbers
            price += s.prior.understated * math.log(max(variance / usual, 1.0))
        if stated - used * math.log(known / variance) < cost + price:
            return stated, known
        cost += price
    return cost, variance


@inner
def excess(settings: Any, level: float) -> float:
    """A level above what noise alone gives, in units of the least that can be seen."""
    return max(level - settings.snapshots + 1, 1.0) / (LOWEST_LEVEL * math.sqrt(settings.snapshots))


@inner
def _level_density(log_excess: float) -> float:
    return 1 / (LEVEL_RANGE * (1 + max(log_excess, 0.0) / LEVEL_RANGE) ** 2)


@inner
def precision_price(settings: Any, level: float, log_excess: float) -> float:
    """What a lone line costs, but for the odds of one per bin."""
    snapshots = settings.snapshots
    level = max(level, snapshots + 3 * math.sqrt(snapshots))
    amplitudes = snapshots * math.log(level) - settings.log_gamma_snapshots
    location = settings.spread * math.sqrt(4 * math.pi * (level - snapshots + 1))
    density = _level_density(log_excess)
    location *= 1 - snapshots / level
    return amplitudes + math.log((location**settings.places if settings.is_spatial else location) / density)


@inner
def scattered_odds(prior: Any, others: float) -> float:
    """Of a further line anywhere, when there are so many `others`."""
    return prior.scattered * (1 + prior.crowding * others)


@inner
def closeness(s: State, gap: float, others: float) -> float:
    """How much likelier it is at `gap` bins from one of them."""
    prior, bins, places = s.prior, s.settings.search_bins, s.settings.places
    attraction = prior.attached / scattered_odds(prior, others) * bins
    attraction /= UNIT_BALL[places] * math.log(2 + bins / UNIT_BALL[places])
    core = (gap / prior.core_bins) ** 4
    return (1 + attraction / (1 + (gap**places if places > 1 else gap))) * (
        core / (1 + core) + 1e-6 if s.settings.count < 0 else 1.0
    )


@inner
def _own_price(s: State, k: int, seen: int) -> float:
    """Set a component's level, and return what it would cost alone, but for the odds of one per bin.

    `seen` has a bit for each shape that an earlier component has.
    """
    settings, part, slot = s.settings, s.fit.parts[k], s.settings.trend_slots + k
    part.level = 0.0
    for row in range(settings.rows):
        c = coefficient(s, row, slot)
        part.level += between(c, s.work.gram[slot, slot], c) / s.fit.variance
    part.level *= (1 + s.work.ridge) ** 2  # the ridge shrinks the amplitudes, but must not lower their price
    part.log_excess = math.log(excess(settings, part.level))
    price = precision_price(settings, part.level, part.log_excess)
    price += wrap_price(s, part.theta[SPEED]) if settings.is_patch else 0.0
    price += wander_price(s, part) if wanders(settings, part) else 0.0
    for d in range(DECAY, CHIRP + 1):
        if part.free >> d & 1:
            odds = s.prior.unsteady_again if d == DECAY and seen >> d & 1 else s.prior.unsteady
            price += 0.5 * math.log(LOWEST_LEVEL + part.level) + (0.0 if settings.fixed_shape >> d & 1 else odds)
    price += s.prior.growth if part.theta[DECAY] < 0 and not settings.fixed_shape >> DECAY & 1 else 0.0
    price += s.prior.coloured_line if is_coloured(s.fit.noise[0]) else 0.0
    return price + (s.prior.outside if settings.aliased and not in_band(settings, part) else 0.0)


@inner
def _own_share(s: State, k: int) -> float:
    """The share of a component's determinant that the earlier columns leave it, as far as its level can tell."""
    slot, least = s.settings.trend_slots + k, s.settings.snapshots / (s.settings.snapshots + s.fit.parts[k].level)
    block, factor = s.work.gram[slot, slot], s.work.factor
    share = 1 / ((factor[2 * slot, 2 * slot] * factor[2 * slot + 1, 2 * slot + 1]) ** 2 * block[0] * block[3] + 1e-300)
    return min(max(share, least * least, LEAST_SHARE), 1.0)


@inner
def strongest(fit: Any) -> int:
    found = 0
    for k in range(fit.count):
        found = k if fit.parts[k].level > fit.parts[found].level else found
    return found


@inner
def _level_prices(s: State) -> float:
    """`precision_price` takes each level by itself. All but the strongest's are judged against that one instead."""
    prior, parts, count, leader = s.prior, s.fit.parts, s.fit.count, strongest(s.fit)
    top = max(parts[leader].log_excess, 0.0)
    related = (1 - prior.unrelated) / (prior.level_spread * -math.expm1(-(top + 1) / prior.level_spread))
    total = math.log(count)  # any of them could have been the strongest
    for k in range(count):
        if k != leader:
            density = prior.unrelated / (top + 1) + related * math.exp(
                min(parts[k].log_excess - top, 0.0) / prior.level_spread
            )
            change = math.log(_level_density(parts[k].log_excess) / density)
            total, parts[k].price = total + change, parts[k].price + change + math.log(count / (count - 1))
    return total


@inner
def _place_prices(s: State) -> float:
    """Lines lie anywhere, or near another. Each gap counts once, in the shortest tree that joins them (Prim)."""
    settings, prior, parts, count, reached = s.settings, s.prior, s.fit.parts, s.fit.count, s.work.reached
    total, odds, newest, closest = count * math.log(settings.search_bins), prior.first, 0, math.inf
    for k in range(count):
        reached[k] = math.inf
    for joined in range(1, count + 1):
        following, least, reached[newest] = 0, math.inf, -1.0
        for k in range(count):
            if reached[k] >= 0:
                gap = distance(settings, parts[newest], parts[k])
                closest, reached[k] = min(closest, gap), min(reached[k], gap)
                following, least = (k, reached[k]) if reached[k] < least else (following, least)
        own = scattered_odds(prior, count - 1) * closeness(s, closest, count - 1) if count > 1 else prior.first
        parts[newest].price += math.log(settings.search_bins / own)
        odds *= scattered_odds(prior, joined) * closeness(s, least, count / 2) if joined < count else 1.0
        newest, closest = following, least
        if not 1e-100 < odds < 1e100:
            total, odds = total - math.log(odds), 1.0
    return total - math.log(odds)


@inner
def _line_prices(s: State) -> float:
    """Also sets each component's `level` and `price`."""
    total, seen, overlap = 0.0, 0, 1.0
    for k in range(s.fit.count):
        part = s.fit.parts[k]
        part.price = _own_price(s, k, seen)
        total, seen, overlap = total + part.price, seen | part.free, max(overlap * _own_share(s, k), 1e-250)
    # Amplitudes that can stand in for each other are pinned down less.
    return total + 0.5 * math.log(overlap) * s.settings.snapshots + _level_prices(s) + _place_prices(s)


@inner
def _trend_price(s: State) -> float:
    """Each term is taken to be as large as it is, and the offset as large as the signal."""
    settings, price = s.settings, 0.0
    for term in range(s.fit.trend):
        square = s.work.energy / settings.samples
        if term:
            square = 0.0
            for row in range(settings.rows):
                square += s.amplitudes[COEFFICIENT, row, term] ** 2
        level = 2 * square * s.work.gram[term // 2, term // 2, 3 * (term & 1)] / s.fit.variance
        price += 0.5 * settings.snapshots * (1 + math.log1p(level / settings.snapshots))
        price += s.prior.trend if term else 0.0
    return price


@linked
def score(s: State) -> None:
    """Of the evaluated fit."""
    settings, work, fit = s.settings, s.work, s.fit
    cost, fit.variance = misfit(s, fit.rss, freedom_used(s))
    fit.prices = (_line_prices(s) if fit.count else 0.0) + _trend_price(s) + noise_price(s)
    fit.belief = cost + work.log_det + fit.prices
    fit.toll = work.first_toll + (fit.count - 1) * work.line_toll if fit.count else 0.0
    fit.score = fit.belief + fit.toll
    if settings.count >= 0:
        fit.score += MISCOUNT * abs(count_in_band(settings, fit) - settings.count)
