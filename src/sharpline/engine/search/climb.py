"""From one explanation to the best within reach: grow it, then simplify and rearrange it, until neither pays."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.model.noise import is_coloured
from sharpline.engine.model.score import MISCOUNT, freedom_used, score
from sharpline.engine.model.space import breadth, count_in_band, neighbour
from sharpline.engine.search import moves
from sharpline.engine.search.additions import offer_additions
from sharpline.engine.search.changes import offer_change
from sharpline.engine.search.edits import is_spent, recall, restore, save
from sharpline.engine.search.noise_fit import adapts, fit_noise
from sharpline.engine.search.refine import COARSE, ROUGH, refine
from sharpline.engine.search.review import review
from sharpline.engine.search.rivals import note_rival
from sharpline.engine.state import BASE, BEST, PATH, SEEN, STEADY, STEP, State

#: While components are missing they pass for noise. So growth looks this many steps past the best count, as long as
#: each takes this share of what a lone line needs, or this share of the residual.
LOOK_AHEAD, UNUSUAL_SHARE, CROWD_SHARE = 8, 0.65, 0.125
#: A change must gain this many nats, which is more than the roughness of refinement.
WORTHWHILE = 0.2
MAX_ROUNDS = 8
#: Echoes are costly to move, so while more are added they are fitted only to this share of the step's gain.
ROUGH_SHARE = 0.05
#: While lines are missing a shape can stand in for one, so it must beat the next line by so many nats.
SHAPE_HANDICAP = 4.0
#: More lines than this, most of them closer than so many bins, take as many numbers as the noise that they mimic.
PACKED_FROM, PACKED_BINS = 12, 1.25


@inner
def settle(s: State, abandon_above: float, tolerance: float) -> None:
    """Fit all numbers of the explanation in hand, components and noise in turn, and score it."""
    alternates = adapts(s)
    refine(s, tolerance, math.inf if is_coloured(s.fit.noise[0]) else abandon_above)
    for _ in range(3 if alternates else 0):
        gained = fit_noise(s)
        if s.work.loaded_stamp == s.fit.noise[0].stamp:
            break
        refine(s, tolerance, math.inf)
        if gained < 1 or not s.fit.count:
            break
    score(s)
    s.work.evaluated_belief = s.fit.belief
    if s.fit.count < 2:
        s.work.simplest[s.fit.count] = min(s.work.simplest[s.fit.count], s.fit.score)
    if s.fit.score < s.work.saved[SEEN].score:
        save(s, SEEN)
    note_rival(s)


@inner
def _attempt(s: State, offered: Any, least_gain: float, tolerance: float) -> None:
    """Make a move on the saved `BASE`. It may be given up once it cannot gain `least_gain` nats."""
    base = s.work.saved[BASE]
    restore(s, BASE)
    freedom = max(s.settings.numbers - freedom_used(s), 1.0)
    limit = base.rss + base.variance * freedom * math.expm1(min(-least_gain / freedom, 100.0))
    moves.make(s, offered)
    settle(s, math.inf if adapts(s) else limit, tolerance)


@inner
def _merit(fit: Any) -> float:
    return fit.belief + fit.toll


@inner
def _step(s: State) -> bool:
    """Take the best of the additions on offer, even if it does not pay; say whether there was one."""
    settings, work, base, step = s.settings, s.work, s.work.saved[BASE], s.work.saved[STEP]
    save(s, BASE)
    lacking = settings.count - count_in_band(settings, base)
    least_gain = min(0.5 * (work.detectable + settings.snapshots - 1), CROWD_SHARE * base.rss / base.variance)
    least_gain *= not (work.is_rugged and work.floor_rss < math.inf)
    best, achieved, pays = math.inf, 0.0, False
    for n in range(work.offer_count):
        offered = work.offers[n]
        is_steady = offered.move == moves.ADD and not (offered.theta[1] or offered.theta[2])
        if n and offered.promise < achieved * (2.2 if pays and is_steady else 0.7):
            continue
        # A step that will surely pay need not be exact, as the next goes on from it.
        tolerance = COARSE if offered.promise > 1.5 * work.detectable else 2 * ROUGH
        counts = offered.move == moves.ADD and offered.variant != 0 and lacking > 0
        tolerance = max(tolerance, ROUGH_SHARE * offered.promise) if settings.is_patch else tolerance
        _attempt(s, offered, -math.inf if counts and not n else max(achieved, least_gain), tolerance)
        merit = _merit(s.fit) + (MISCOUNT if lacking > 0 and not counts and _merit(s.fit) > _merit(base) else 0.0)
        if s.work.born_free == STEADY and (offered.move == moves.FREE or offered.theta[1] or offered.theta[2]):
            merit += SHAPE_HANDICAP
        if merit < best:
            best, pays = merit, merit < _merit(base)
            achieved = (base.rss - s.fit.rss) / base.variance - settings.snapshots + 1
            if is_coloured(base.noise[0]):
                achieved = _merit(base) - _merit(s.fit) + s.fit.prices - base.prices
            save(s, STEP)
        if (pays or work.is_rugged) and offered.move == moves.ADD_MANY:
            break
    if best < math.inf:
        restore(s, STEP)
    work.achieved = achieved if step.count > base.count else 0.0
    return best < math.inf


@inner
def _is_hopeless(s: State) -> bool:
    """Whether the lines that it would take to bring white noise down to the best explanation's floor cost too much."""
    fit, base, work = s.fit, s.work.saved[BASE], s.work
    if fit.count <= base.count or work.floor_rss == math.inf:
        return False
    packed = 0
    for k in range(fit.count if fit.count > PACKED_FROM else 0):
        other, apart = neighbour(s.settings, fit, k)
        packed += apart * breadth(fit.parts[other]) < PACKED_BINS
    if 2 * packed > fit.count or fit.rss < work.floor_rss:
        return 2 * packed > fit.count and fit.score > work.saved[BEST].score
    each = max(base.rss - fit.rss, 1e-300) / (fit.count - base.count)
    needed = fit.count + (fit.rss - work.floor_rss) / each
    price = fit.prices / fit.count + (s.settings.snapshots + 0.5) * math.log(fit.rss / work.floor_rss)
    return needed > 1.5 * s.settings.capacity or needed * price > work.room


@inner
def grow(s: State, most: int, shapes: bool, thorough: bool) -> None:
    """Add to the fit for as long as that looks promising, then go back to the best on the way."""
    settings, work, fit, best = s.settings, s.work, s.fit, s.work.saved[PATH]
    save(s, PATH)
    idle = 0
    for _ in range(4 * settings.capacity + 4):
        if is_spent(s) and settings.count <= count_in_band(settings, fit):
            break
        recall(s)
        offer_additions(s, most, shapes, thorough)
        if not _step(s):
            break
        base, work.most_seen = work.saved[BASE], max(work.most_seen, fit.count)
        idle += _merit(fit) > _merit(base)
        if fit.score < best.score - 1e-3:
            idle = 0
            save(s, PATH)
        elif work.is_rugged and work.floor_rss < math.inf and settings.count < 0:
            idle = 0
        elif settings.count >= 0 or idle >= (2 if is_coloured(fit.noise[0]) else LOOK_AHEAD):
            break
        elif _merit(fit) > _merit(base):
            unusual = work.achieved > 1 + UNUSUAL_SHARE * (work.detectable - settings.snapshots)
            if not (unusual or work.achieved > CROWD_SHARE * base.rss / base.variance):
                break
        if _is_hopeless(s):
            break
    restore(s, PATH)


@inner
def _change_once(s: State, allowed: int) -> bool:
    """Make the first untried change that lowers the score; say whether there was one."""
    work, fit, base = s.work, s.fit, s.work.saved[BASE]
    recall(s)
    review(s)
    save(s, BASE)
    for move in range(moves.ADD):
        on_part, bit = move >= moves.REMOVE, 1 << move
        for k in range((base.count if on_part else 1) if allowed & bit else 0):
            if (base.parts[k].tried if on_part else base.tried) & bit or is_spent(s):
                continue
            offer_change(s, move, k)
            best = base.score - WORTHWHILE
            for n in range(work.offer_count):
                _attempt(s, work.offers[n], work.offers[n].promise, ROUGH)
                if fit.score < best:
                    best = fit.score
                    save(s, STEP)
            if best < base.score - WORTHWHILE:
                restore(s, STEP)
                fit.tried = 0 if not on_part else fit.tried
                return True
            if on_part:
                base.parts[k].tried |= bit
            else:
                base.tried |= bit
            if work.offer_count:
                restore(s, BASE)
    restore(s, BASE)
    return False


@inner
def improve(s: State, allowed: int) -> bool:
    """Make changes from the set `allowed` until none pays; say whether any did."""
    settle(s, math.inf, ROUGH)
    s.fit.tried, changes = 0, 0
    for k in range(s.fit.count):
        s.fit.parts[k].tried &= ~(1 << moves.RELOCATE)
    while changes < 4 * s.settings.capacity + 16 and _change_once(s, allowed):
        changes += 1
    return changes > 0


@inner
def climb(s: State, allowed: int, most: int, thorough: bool) -> None:
    """From a fit that has just grown."""
    for _ in range(MAX_ROUNDS):
        if not improve(s, allowed):
            break
        before = s.fit.score
        grow(s, most, (allowed & 1 << moves.FREE) != 0, thorough)
        if s.fit.score == before:
            break
