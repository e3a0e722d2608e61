"""The moves that simplify or rearrange an explanation. Each is offered only where a cheap estimate gives it a chance.

Those estimates save time and decide nothing: a move is kept only if it lowers the score.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.noise import is_coloured, section_odds
from sharpline.engine.model.sections import section_value
from sharpline.engine.model.space import apart, breadth, count_in_band, in_band, neighbour, offset, place_of, read_place
from sharpline.engine.model.wander import unit_departure, wanders
from sharpline.engine.search import moves
from sharpline.engine.search.additions import has_shapes, offer_trend, scan_residual
from sharpline.engine.search.edits import recall
from sharpline.engine.search.moves import HUMP, PRESENT_NOISE, RED, offer, offer_at, offer_place
from sharpline.engine.search.review import beat_depth, choose_cluster, in_nats, put_back
from sharpline.engine.search.rivals import RIVAL_REACH
from sharpline.engine.search.scan import scan
from sharpline.engine.search.seeds import best_chirp, best_decay, find_peaks
from sharpline.engine.state import (
    ANYWHERE,
    CENTRE,
    CHIRP,
    DECAY,
    DIMENSIONS,
    EVERY_SHAPE,
    FURTHER,
    INSIDE,
    LOCATION,
    LOG_WIDTH,
    NEAR_BONUS,
    RIVALS,
    SECTIONS,
    SHAPED,
    STEADY,
    TREND_TERMS,
    State,
)

#: A component is tangled with its neighbours if they could stand in for all but this share of it.
TANGLED = 0.25
#: Lines chained by smaller gaps, in bins, may be one hump of noise; by the second, one decay or chirp.
HUMP_GAP, SHAPE_GAP = 4.0, 1.7
#: One decay or chirp has a smooth envelope, so a cluster that beats more deeply than this is neither.
DEEPEST_BEATS = 0.12
#: Steady lines this close, in bins, may be one whose envelope wanders.
SLIVER_BINS = 0.25
#: Lines within so many bins of frequency zero may be red noise or trend.
SLOW_BINS = 4.0


@inner
def is_tangled(s: State, k: int) -> bool:
    return s.fit.parts[k].gain < TANGLED * s.fit.parts[k].level


@inner
def _cost(s: State, k: int) -> float:
    """What the score would save without a component."""
    return max(s.fit.parts[k].price, 0.0) + max(s.work.line_toll, s.work.first_toll)


@inner
def _is_doubtful(s: State, k: int) -> bool:
    """Its gain is an upper bound, and a close one unless a neighbour or the noise can move in."""
    part = s.fit.parts[k]
    share = 0.6 if neighbour(s.settings, s.fit, k)[1] > 2.5 else 0.3
    share *= min(part.gain / (part.level + 1e-300), 1.0) * (0.3 if is_coloured(s.fit.noise[0]) else 1.0)
    return share * in_nats(s, part.gain * s.fit.variance) < _cost(s, k)


@inner
def _may_drop(s: State, k: int) -> bool:
    count = s.settings.count
    return count < 0 or not in_band(s.settings, s.fit.parts[k]) or count_in_band(s.settings, s.fit) > count


@inner
def _offer_sweep(s: State) -> None:
    """All lone components that do not pay, at once."""
    number = 0
    for k in range(s.fit.count):
        part = s.fit.parts[k]
        s.work.chosen[k] = part.gain < part.price and not is_tangled(s, k) and _may_drop(s, k)
        number += s.work.chosen[k]
    if number > 1:
        offer(s, moves.SWEEP, 0, 0, -math.inf)


@inner
def _offer_colour(s: State, move: int) -> None:
    settings, work, prior, noise = s.settings, s.work, s.prior, s.fit.noise[0]
    if work.scanned_belief != s.fit.belief:
        recall(s)
        scan_residual(s)
    if noise.sections < SECTIONS and work.red_hope > max(1 + 0.5 * section_odds(s, True), 0.2 * work.colour_hope):
        offer_at(s, move, 0, RED, -math.inf, (settings.origin, work.red_width, work.red_height))
    if move == moves.ADD_RED:
        return
    if noise.sections < SECTIONS and work.hump_hope > max(0.7 * section_odds(s, False), 1.1 * work.red_hope):
        offer_at(s, move, 0, HUMP, -math.inf, (work.hump_centre, 0.5 * work.hump_width, 2 * work.hump_height))
    if settings.highest_order and not noise.regressive and work.colour_hope > 0.5 * prior.autoregression:
        offer(s, move, 0, moves.REGRESSION, -math.inf)
    if settings.highest_order and noise.sections > 1 - noise.regressive:
        offer(s, move, 0, moves.REGRESSION_ALONE, -math.inf)


@inner
def _offer_condensing(s: State) -> None:
    """A hump may be a line, steady or decaying, or have one at its centre."""
    settings, noise = s.settings, s.fit.noise[0]
    if s.fit.count == settings.capacity or settings.count >= 0:
        return
    for section in range(noise.sections):
        centre, width = section_value(noise, section, CENTRE), math.exp(section_value(noise, section, LOG_WIDTH))
        if settings.is_real and noise.is_red[section]:
            continue
        if width < HUMP_GAP:
            offer_at(s, moves.CONDENSE, section, PRESENT_NOISE, -math.inf, (centre, 0.0, 0.0))
            offer_at(s, moves.CONDENSE, section, HUMP, -math.inf, (centre, 0.0, 0.0))
        if settings.finds_shapes and math.pi * width < settings.fastest_decay:
            offer_at(s, moves.CONDENSE, section, PRESENT_NOISE, -math.inf, (centre, math.pi * width, 0.0))


@inner
def _offer_fusing(s: State, k: int) -> None:
    """A dense run of lines may be one line with a decay, a chirp or both."""
    members = choose_cluster(s, k, SHAPE_GAP)
    if s.settings.count >= 0 or members < 3:
        return
    recall(s)
    if beat_depth(s) > DEEPEST_BEATS:
        return
    put_back(s, 1.0)
    decaying, chirping = best_decay(s, ANYWHERE), best_chirp(s, ANYWHERE, 0.0, 4.0 * members)
    put_back(s, -1.0)
    is_decay = decaying[0] > chirping[0]
    gain, location, shape = decaying if is_decay else chirping
    if gain > s.fit.parts[k].gain:
        for freed in (STEADY, SHAPED, EVERY_SHAPE):
            offer_at(s, moves.FUSE, k, freed, -math.inf, (location, shape * is_decay, shape * (not is_decay)))


@inner
def _offer_relocation(s: State, k: int) -> None:
    """The other places where the scan would put a component, were it not there: its aliases and fringes."""
    settings, work, part, tangled = s.settings, s.work, s.fit.parts[k], is_tangled(s, k)
    if not (settings.aliased or tangled or part.gain - settings.snapshots < 2 * part.price):
        return
    recall(s)
    for other in range(s.fit.count):
        work.chosen[other] = other == k and not tangled
    put_back(s, 1.0)
    scan(s, settings.residual_at, part.theta[DECAY], part.theta[CHIRP])
    put_back(s, -1.0)
    find_peaks(s, INSIDE if part.confined else ANYWHERE, RIVALS if settings.aliased else 2, 0.5 / NEAR_BONUS)
    for n in range(work.peaks):
        place = read_place(work.peak[n])
        elsewhere = apart(settings, place, place_of(settings, part)) > 0.3 * breadth(part)
        if elsewhere and work.peak_gain[n] > (0.02 if tangled else 0.5) * (part.gain - settings.snapshots):
            offer_place(s, moves.RELOCATE, k, 0, -RIVAL_REACH, place)


@inner
def _offer_dissolving(s: State, k: int, move: int) -> None:
    """A cluster may be noise; or all of it but the strongest line, which is then a tone with a skirt."""
    settings, fit, chosen = s.settings, s.fit, s.work.chosen
    members = choose_cluster(s, k, HUMP_GAP)
    if members < (2 if move == moves.SKIRT else 1):
        return
    chosen[k] = move == moves.DISSOLVE
    level, first, second, saving, slowest = 1e-300, 0.0, 0.0, 0.0, math.inf
    for other in range(fit.count):
        part = fit.parts[other]
        if chosen[other]:
            if not _may_drop(s, other):
                return
            gap = offset(settings, part.theta[LOCATION], fit.parts[k].theta[LOCATION])
            own = min(part.level, part.gain / TANGLED) / settings.snapshots
            level, first, saving = level + own, first + own * gap, saving + _cost(s, other)
            second += own * (gap**2 + 0.25 * (breadth(part) - 1) ** 2)
            slowest = min(slowest, abs(offset(settings, part.theta[LOCATION], settings.origin)))
    packed = second < level * (0.6 * members) ** 2 or has_shapes(s)
    centre = fit.parts[k].theta[LOCATION] + first / level
    spread = math.sqrt(max(second / level - (first / level) ** 2, 0.0))
    if is_coloured(fit.noise[0]) and members > 1 and level < 30 * saving:
        offer(s, move, k, PRESENT_NOISE, -math.inf)
    for variant in range(RED, HUMP + 1 if fit.noise[0].sections < SECTIONS else RED):
        is_red = variant == RED
        width = max(math.hypot(spread, offset(settings, centre, settings.origin) if is_red else 0.0), 0.7)
        height = 2 * level / (math.pi * width)
        # The log determinant of a Lorentzian, less what it saves where the data have no such tails.
        cost = (
            (0.15 if is_red and settings.is_real else 0.4)
            * math.pi
            * width
            * (math.sqrt(1 + height) - 1)
            * settings.snapshots
        )
        cost += section_odds(s, is_red) + 3 * (not is_red)
        promising = cost < saving + RIVAL_REACH or (members > 3 and packed and 20 * members < settings.samples)
        if promising and (slowest < SLOW_BINS or not is_red):
            offer_at(s, move, k, variant, -math.inf, (centre, width, height))


@inner
def _offer_merging(s: State, k: int) -> None:
    """A line close to a stronger one may only be mending its shape."""
    part, (closest, gap) = s.fit.parts[k], neighbour(s.settings, s.fit, k)
    if gap >= 2 or part.level > s.fit.parts[closest].level or not _may_drop(s, k):
        return
    other, is_slight = s.fit.parts[closest], part.gain < 0.2 * TANGLED * part.level
    if other.free != STEADY or is_slight or part.gain < 2 * _cost(s, k):
        for d in range(DECAY, CHIRP + 1):
            if not other.free >> d & 1:
                offer(s, moves.MERGE, k, 1 << d, -_cost(s, k))
        if other.free != EVERY_SHAPE and ((other.free | part.free) & SHAPED or gap < SLIVER_BINS):
            offer(s, moves.MERGE, k, EVERY_SHAPE, -_cost(s, k))


@inner
def _offer_reshaping(s: State, k: int, move: int) -> None:
    settings, part = s.settings, s.fit.parts[k]
    price, coloured = s.prior.unsteady + 0.5 * math.log(1 + part.level), is_coloured(s.fit.noise[0])
    for d in range(DECAY, DIMENSIONS if wanders(settings, part) else FURTHER):
        if not part.free >> d & 1:
            if move == moves.FREE and d < FURTHER and 3 * part.hope[d] > price:
                offer(s, move, k, d, price)
        elif move == moves.FIX and not (settings.fixed_shape >> d & 1 or part.free >> (d + 2) & 1):
            # Freed alone, a decay gains `level decay^2 / 12`, and a chirp `level chirp^2 / 18`.
            size = (
                min(part.theta[d] ** 2, 4.0) / 100
                if d < FURTHER
                else (part.theta[d] * unit_departure(part, d)) ** 2 / 8
            )
            if part.gain * size < price or coloured:
                offer(s, move, k, d, -price)


@inner
def offer_change(s: State, move: int, k: int) -> None:
    """Queue the variants of one move, on component `k` if it acts on one. The fit has been reviewed."""
    settings, fit, part = s.settings, s.fit, s.fit.parts[k]
    s.work.offer_count = 0
    if move == moves.SWEEP:
        _offer_sweep(s)
    elif move in (moves.ADD_NOISE, moves.ADD_RED):
        _offer_colour(s, move)
    elif move == moves.CONDENSE:
        _offer_condensing(s)
    elif move == moves.TREND:
        if settings.trend_slots:
            recall(s)
            offer_trend(s)
        for terms in range(1, fit.trend):
            offer(s, move, 0, terms, -(fit.trend - terms) * (s.prior.trend + RIVAL_REACH))
    elif move == moves.REMOVE:
        if _may_drop(s, k) and _is_doubtful(s, k):
            offer(s, move, k, 0, -_cost(s, k) - RIVAL_REACH)
    elif move == moves.TO_TREND:
        if settings.trend_slots and part.theta[LOCATION] < 1.5 and _may_drop(s, k):
            offer(s, move, k, TREND_TERMS, -math.inf)
            if fit.trend > 1:
                offer(s, move, k, 1, -math.inf)
    elif move == moves.MERGE:
        _offer_merging(s, k)
    elif move in (moves.FIX, moves.FREE):
        _offer_reshaping(s, k, move)
    elif move == moves.SPLIT:
        theta = part.theta[LOCATION], part.theta[DECAY], part.theta[CHIRP]
        if fit.count < settings.capacity and settings.count < 0:
            if part.hope[LOCATION] > 0.35 * part.price:
                offer_at(s, move, k, 1, 0.0, theta)
            if part.free != settings.fixed_shape and breadth(part) < 3:
                offer_at(s, move, k, 0, -math.inf, theta)
    elif move == moves.FUSE:
        _offer_fusing(s, k)
    elif move == moves.RELOCATE:
        _offer_relocation(s, k)
    else:
        _offer_dissolving(s, k, move)
