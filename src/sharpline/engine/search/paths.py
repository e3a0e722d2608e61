"""The whole search: a few climbs from different beginnings, of which the best score wins.

Lines can mimic a decay, a chirp or coloured noise, and noise can swallow lines, so what is tried first matters.
A few steady lines that leave white noise and do not cancel each other need no second look.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import fill_atom
from sharpline.engine.model.noise import design, is_coloured, touch, whiten
from sharpline.engine.model.score import strongest
from sharpline.engine.model.space import apart, breadth, neighbour, place_of, read_place, write_place
from sharpline.engine.model.vectors import energy
from sharpline.engine.search.additions import has_shapes
from sharpline.engine.search.climb import climb, grow, improve, settle
from sharpline.engine.search.edits import append, clear, is_spent, remove, restore, save
from sharpline.engine.search.moves import ALL_MOVES, COLOUR_MOVES, CONDENSE, PRUNING_MOVES, RED_MOVES, SHAPE_MOVES
from sharpline.engine.search.noise_fit import worst_error
from sharpline.engine.search.refine import ROUGH
from sharpline.engine.search.scan import scan
from sharpline.engine.search.seeds import find_peaks
from sharpline.engine.state import ANYWHERE, BEST, DECAY, FIRST, GAIN_ERROR, INSIDE, NOISE_ALONE, SEEN, STEADY, State

#: How widely to search: on from the fit in hand; the same, scanning for shapes at every step; or from all beginnings.
ONWARDS, WIDE, EVERYWHERE = range(3)
#: The first climb adds at most so many components, as a crowd is more often noise than lines.
FEW = 12
#: A white path is followed while it might cost up to this many times what the best explanation leaves room for.
SLACK = 1.1
#: And for at most this share of the budget, so that the paths after it get their turn.
WHITE_SHARE = 0.15
#: A path that has grown to within so many nats of the best may yet pass it.
CONTENDING = 15.0
#: The noise's lowest level is sought at so many frequencies.
PROBES = 16
#: A path that gets to so many lines is not done within its share of the budget.
MANY_LINES = 56
#: Components overlap within so many of their breadths.
JUMBLED_BREADTHS = 1.7
#: An alias is followed if it reaches this share of the highest peak.
ALIAS_SHARE = 0.7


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
def _is_plain(s: State) -> bool:
    return not (is_coloured(s.fit.noise[0]) or (s.settings.finds_shapes and has_shapes(s)))


@inner
def _is_jumbled(s: State) -> bool:
    """Whether several components overlap their neighbours, as those do that mimic noise."""
    overlapping = 0
    for k in range(s.fit.count):
        other, gap = neighbour(s.settings, s.fit, k)
        overlapping += (
            other >= 0 and gap * min(breadth(s.fit.parts[other]) / breadth(s.fit.parts[k]), 1.0) < JUMBLED_BREADTHS
        )
    return overlapping > 2


@inner
def _try_white(s: State, born_free: int, shapes: bool) -> None:
    """Lines in white noise, for as long as they could win. That finds a comb, which is its own noise floor."""
    _measure_room(s)
    _start_anew(s)
    s.work.born_free, s.work.allowance = (
        born_free,
        min(s.work.effort + WHITE_SHARE * s.settings.budget, s.settings.budget),
    )
    grow(s, s.settings.capacity, shapes, shapes)
    s.work.floor_rss, s.work.born_free = math.inf, s.settings.fixed_shape
    s.work.allowance += 0.5 * WHITE_SHARE * s.settings.budget
    spare = CONTENDING + (3 * s.fit.count if born_free != s.settings.fixed_shape else 0)  # decays that it may not need
    if s.fit.score < s.work.saved[BEST].score + spare and s.fit.score != s.work.saved[FIRST].score:
        climb(s, _allowed_moves(s), s.settings.capacity, False)
        _keep_if_best(s)
    s.work.allowance = s.settings.budget


@inner
def _go_on(s: State) -> None:
    grow(s, s.settings.capacity, s.settings.finds_shapes, False)
    climb(s, _allowed_moves(s), s.settings.capacity, False)
    _keep_if_best(s)


@inner
def _try_aliases(s: State) -> None:
    """Grow anew from each alias of the strongest line, as the weaker lines have been placed to suit that one."""
    settings, work = s.settings, s.work
    taken = place_of(settings, s.fit.parts[strongest(s.fit)])
    save(s, BEST)
    _start_anew(s)
    scan(s, settings.residual_at, 0.0, 0.0)
    find_peaks(s, ANYWHERE if settings.count < 0 else INSIDE, len(work.aliases), ALIAS_SHARE)
    number = work.peaks
    for n in range(number):
        write_place(work.aliases[n], read_place(work.peak[n]))
    for n in range(number):
        if apart(settings, read_place(work.aliases[n]), taken) > 0.5:
            clear(s)
            append(s, read_place(work.aliases[n]), 0.0, 0.0, settings.count >= 0)
            settle(s, math.inf, ROUGH)
            grow(s, min(work.saved[BEST].count + 1, settings.capacity), False, False)
            if s.fit.score < work.saved[BEST].score + CONTENDING:
                climb(s, _allowed_moves(s), settings.capacity, False)
                _keep_if_best(s)
    restore(s, BEST)


@inner
def _miscalibrate(s: State) -> None:
    """Allow for errors of the channels, starting at a tenth of the worst."""
    noise = s.fit.noise[0]
    noise.miscalibrated, noise.value[GAIN_ERROR] = True, worst_error(s, 0.1 * s.work.energy / s.settings.channels)
    touch(s)


@inner
def _try_channel_errors(s: State) -> None:
    """Faint sources on a MIMO array may be ghosts of the strong ones."""
    save(s, BEST)
    faint = s.prior.worst_channels * s.fit.parts[strongest(s.fit)].level
    for k in range(s.fit.count - 1, -1, -1):
        if s.fit.parts[k].level < faint:
            remove(s.fit, k)
    if s.fit.count < s.work.saved[BEST].count:
        _miscalibrate(s)
        settle(s, math.inf, ROUGH)
        _go_on(s)
    restore(s, BEST)


@inner
def _try_perfect_channels(s: State) -> None:
    """The reverse: errors of the channels may have taken in one of a close pair, so they are allowed for last."""
    save(s, BEST)
    _start_anew(s)
    grow(s, min(s.work.saved[BEST].count + 1, s.settings.capacity), False, False)
    _miscalibrate(s)
    settle(s, math.inf, ROUGH)
    if s.fit.score < s.work.saved[BEST].score + CONTENDING:
        _go_on(s)
    restore(s, BEST)


@inner
def _follow_echoes(s: State) -> None:
    """A radar's noise is known. Its channels are taken to be imperfect, wherever an echo is strong enough to tell."""
    s.work.floor_rss, s.work.is_rugged = math.inf, False
    excess = s.work.energy - s.settings.numbers * s.work.known_variance
    if s.settings.channels and excess * s.prior.worst_channels > 4 * s.settings.channels * s.work.known_variance:
        _miscalibrate(s)
    settle(s, math.inf, ROUGH)
    grow(s, s.settings.capacity, False, False)
    if not is_spent(s):
        climb(s, _allowed_moves(s), s.settings.capacity, False)
    if s.fit.noise[0].miscalibrated and s.fit.noise[0].value[GAIN_ERROR] > 0 and not is_spent(s):
        _try_perfect_channels(s)


@inner
def overflows(s: State) -> bool:
    """After `explain`: whether a path ran out of room for lines, and the noise took them in."""
    full = s.work.most_seen >= s.settings.capacity or s.work.most_seen >= MANY_LINES
    return (
        full
        and s.settings.count < 0
        and (
            s.fit.count == s.settings.capacity
            or s.work.is_rugged
            or is_coloured(s.fit.noise[0])
            or s.fit.count < s.work.most_seen - 8
        )
    )


@inner
def _try_whites(s: State, is_crowd: bool) -> None:
    """Steady lines; decaying ones; and for a crowd, which may be the pieces of a wide chirp, any shapes."""
    _try_white(s, s.settings.fixed_shape, False)
    for any_shapes in range(1 + is_crowd if s.settings.finds_shapes else 0):
        restore(s, BEST)
        if not _is_plain(s) or (any_shapes and s.fit.count >= FEW):
            _try_white(s, STEADY if any_shapes else STEADY | 1 << DECAY, any_shapes == 1)
    restore(s, BEST)


@inner
def _try_noise_alone(s: State) -> None:
    _start_anew(s)
    # A hump would take the strongest line, and leave the caller's count to weaker ones.
    improve(s, _allowed_moves(s) if s.settings.count < 0 else _allowed_moves(s) & ~COLOUR_MOVES)
    save(s, NOISE_ALONE)
    _keep_if_best(s)
    restore(s, BEST)


@inner
def _try_noise_first(s: State) -> None:
    """Lines added to any noise that was fitted without them; and to red noise alone, which cannot swallow them."""
    restore(s, NOISE_ALONE)
    if abs(s.fit.score - s.work.saved[FIRST].score) > 1:
        _go_on(s)
    _start_anew(s)
    if improve(s, RED_MOVES) and abs(s.fit.score - s.work.saved[NOISE_ALONE].score) > 1:
        _go_on(s)


@inner
def _is_chance_crowd(s: State) -> bool:
    """The first toll spends `false_alarm` on lone lines, so several, of which none would pass alone, pay more."""
    none, one = s.work.simplest[0], s.work.simplest[1]
    more = max(s.prior.chance_crowd - (s.fit.count - 2) * s.work.line_toll, 0.0)  # a larger crowd has paid it in tolls
    return s.settings.count < 0 and s.fit.count > 1 and none < min(one, s.fit.score + more)


@inner
def explain(s: State, reach: int) -> None:
    """Search from the fit in hand, and leave the best there."""
    if s.settings.is_patch:
        _follow_echoes(s)
    else:
        _follow_paths(s, reach)
        if s.settings.channels and s.settings.count < 0 and s.fit.count > 1:
            _try_channel_errors(s)
    if s.work.saved[SEEN].score < s.fit.score - 1:
        restore(s, SEEN)
        climb(s, _allowed_moves(s), s.settings.capacity, False)
    if is_spent(s):  # what does not pay goes even then
        s.work.allowance = s.work.effort + WHITE_SHARE * s.settings.budget
        improve(s, PRUNING_MOVES)
        s.work.allowance = s.settings.budget
    if reach == EVERYWHERE and _is_chance_crowd(s):
        _start_anew(s)
        improve(s, _allowed_moves(s) & ~(1 << CONDENSE))


@inner
def _follow_paths(s: State, reach: int) -> None:
    settings, fit, allowed = s.settings, s.fit, _allowed_moves(s)
    most = settings.capacity if settings.is_spatial else min(max(fit.count, settings.count) + FEW, settings.capacity)
    s.work.floor_rss, s.work.is_rugged = math.inf, False
    settle(s, math.inf, ROUGH)
    if reach == WIDE:
        improve(s, RED_MOVES)
    grow(s, most, settings.finds_shapes, reach == WIDE)
    stopped = fit.count == most < settings.capacity
    if not stopped or reach != EVERYWHERE:
        climb(s, allowed, settings.capacity if reach == ONWARDS else most, reach == WIDE)
    if reach != EVERYWHERE:
        return
    if settings.aliased and fit.count > 1 and not stopped:
        _try_aliases(s)
    if _is_plain(s) and not (stopped or s.work.is_rugged):
        return

    is_crowd = stopped or is_coloured(fit.noise[0])
    save(s, FIRST)
    save(s, BEST)
    if is_crowd:  # noise alone bounds how far the white paths need go
        _try_noise_alone(s)
    _try_whites(s, is_crowd)
    if not is_crowd and not _is_plain(s) and _is_jumbled(s):
        is_crowd = True
        _try_noise_alone(s)
    is_doubtful = is_coloured(fit.noise[0]) or _is_jumbled(s) or fit.score == s.work.saved[FIRST].score
    if stopped and is_doubtful:
        restore(s, FIRST)
        improve(s, allowed)
        _go_on(s)
        restore(s, BEST)
    if is_crowd and is_doubtful and settings.finds_colour:
        _try_noise_first(s)
    restore(s, BEST)
