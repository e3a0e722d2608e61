"""The whole search: a few climbs from different beginnings, of which the best score wins.

Lines can mimic a decay, a chirp or coloured noise, and noise can swallow lines, so what is tried first matters.
A few steady lines that leave white noise and do not cancel each other need no second look.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import fill_atom
from sharpline.engine.model.noise import design, is_coloured, whiten
from sharpline.engine.model.vectors import energy
from sharpline.engine.search.additions import has_shapes
from sharpline.engine.search.climb import climb, grow, improve, settle
from sharpline.engine.search.edits import clear, is_spent, restore, save
from sharpline.engine.search.moves import ALL_MOVES, COLOUR_MOVES, RED_MOVES, SHAPE_MOVES
from sharpline.engine.search.refine import ROUGH
from sharpline.engine.state import BEST, FIRST, NOISE_ALONE, State

#: How widely to search: on from the fit in hand; the same, scanning for shapes at every step; or from all beginnings.
ONWARDS, WIDE, EVERYWHERE = range(3)
#: The first climb adds at most so many components, as a crowd is more often noise than lines.
FEW = 12
#: A white path is followed while it might cost up to this many times what the best explanation leaves room for.
SLACK = 1.1
#: A path that has grown to within so many nats of the best may yet pass it.
CONTENDING = 15.0
PROBES = 16


@inner
def _allowed_moves(s: State) -> int:
    barred = (0 if s.settings.finds_shapes else SHAPE_MOVES) | (0 if s.settings.finds_colour else COLOUR_MOVES)
    return ALL_MOVES & ~barred


@inner
def _keep_if_best(s: State) -> None:
    if s.fit.score < s.work.saved[BEST].score:
        save(s, BEST)


@inner
def _start_anew(s: State) -> None:
    clear(s)
    settle(s, math.inf, ROUGH)


@inner
def _measure_room(s: State) -> None:
    """What white noise at the lowest level of the best explanation's noise would leave, and save."""
    settings, work, probe, peak, colour = s.settings, s.work, s.waves[s.settings.shift_at], 1.0, 0.0
    restore(s, BEST)
    if is_coloured(s.fit.noise[0]):
        design(s)
        peak, work.loaded_stamp, work.evaluated_belief = 1e-300, -1, math.nan
        for point in range(PROBES):
            location = settings.domain_low + (point + 0.5) / PROBES * (settings.domain_high - settings.domain_low)
            fill_atom(s, probe, location, 0.0, 0.0)
            whiten(s, probe)
            peak = max(peak, energy(probe) / settings.samples)
        colour = max(work.log_det + settings.numbers * math.log(peak), 0.0)
    work.floor_rss, work.room = s.fit.rss / peak, SLACK * (s.fit.prices + colour) + CONTENDING


@inner
def _is_plain(s: State, fit_place: int) -> bool:
    restore(s, fit_place)
    return not (is_coloured(s.fit.noise[0]) or (s.settings.finds_shapes and has_shapes(s)))


@inner
def _try_white(s: State, shapes: bool) -> None:
    """Lines in white noise, for as long as they could win. That finds a comb, which is its own noise floor."""
    _measure_room(s)
    _start_anew(s)
    grow(s, s.settings.capacity, shapes, True)
    s.work.floor_rss = math.inf
    if s.fit.score < s.work.saved[BEST].score + CONTENDING and s.fit.score != s.work.saved[FIRST].score:
        climb(s, _allowed_moves(s), s.settings.capacity, False)
        _keep_if_best(s)


@inner
def _go_on(s: State) -> None:
    grow(s, s.settings.capacity, s.settings.finds_shapes, False)
    climb(s, _allowed_moves(s), s.settings.capacity, False)
    _keep_if_best(s)


@inner
def _mark(s, path):  # TRACE
    s.work.tracing[min(s.work.traced, 3999), 0] = -1 - path  # TRACE
    s.work.traced += 1  # TRACE


@inner
def explain(s: State, reach: int) -> None:
    """Search from the fit in hand, and leave the best there."""
    settings, fit, allowed = s.settings, s.fit, _allowed_moves(s)
    most = min(max(fit.count, settings.count) + FEW, settings.capacity)
    s.work.floor_rss = math.inf
    settle(s, math.inf, ROUGH)
    grow(s, most, settings.finds_shapes, reach == WIDE)
    stopped = fit.count == most < settings.capacity
    if not stopped or reach != EVERYWHERE:
        climb(s, allowed, settings.capacity if reach == ONWARDS else most, reach == WIDE)
    coloured = is_coloured(fit.noise[0])
    if reach != EVERYWHERE or not (stopped or coloured or (settings.finds_shapes and has_shapes(s))):
        return

    save(s, FIRST)
    save(s, BEST)
    if (stopped or coloured) and settings.finds_colour:
        _mark(s, 4)  # TRACE
        _start_anew(s)
        improve(s, allowed)
        save(s, NOISE_ALONE)
        _keep_if_best(s)
    _mark(s, 1)  # TRACE
    _try_white(s, False)
    if settings.finds_shapes and (stopped or coloured) and (not _is_plain(s, BEST) or fit.count >= FEW):
        _mark(s, 2)  # TRACE
        _try_white(s, True)
    restore(s, BEST)
    is_beaten = fit.score < s.work.saved[FIRST].score and not is_coloured(fit.noise[0])
    if stopped and not is_beaten:
        _mark(s, 0)  # TRACE
        restore(s, FIRST)
        improve(s, allowed)
        _go_on(s)
    restore(s, BEST)
    if is_coloured(fit.noise[0]) and (stopped or coloured) and not is_spent(s):
        _mark(s, 4)  # TRACE
        restore(s, NOISE_ALONE)
        if abs(fit.score - s.work.saved[FIRST].score) > 1:
            _go_on(s)
        _mark(s, 3)  # TRACE
        _start_anew(s)
        if improve(s, RED_MOVES) and abs(fit.score - s.work.saved[NOISE_ALONE].score) > 1:
            _go_on(s)
    restore(s, BEST)
