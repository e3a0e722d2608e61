"""The moves from one explanation to another, and what each does. `additions` and `changes` offer them."""

from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.model.noise import touch
from sharpline.engine.model.space import Place, breadth, neighbour, offset, on_line, place_of, read_place, set_place
from sharpline.engine.search.edits import append, move_to, remove, remove_chosen
from sharpline.engine.search.noise_fit import add_section, drop_section
from sharpline.engine.state import CHIRP, DECAY, LOCATION, OFFERS, TREND_TERMS, State

#: Moves on the whole explanation, in the order in which they are tried ...
SWEEP, ADD_NOISE, ADD_RED, CONDENSE, TREND = range(5)
#: ... then those on one component or its cluster ...
REMOVE, TO_TREND, MERGE, FIX, FREE, SPLIT, FUSE, RELOCATE, DISSOLVE, SKIRT = range(5, 15)
#: ... and those that only `additions` offers.
ADD, ADD_MANY = range(15, 17)

#: Sets of moves, as bits.
SHAPE_MOVES = 1 << MERGE | 1 << FREE | 1 << FUSE
PRUNING_MOVES = 1 << SWEEP | 1 << REMOVE
RED_MOVES = 1 << ADD_RED | 1 << TREND
COLOUR_MOVES = 1 << ADD_NOISE | 1 << DISSOLVE | 1 << SKIRT
ALL_MOVES = (1 << 17) - 1 - (1 << ADD_RED)  #: `ADD_NOISE` takes in `ADD_RED`

#: Variants of `ADD_NOISE`, `DISSOLVE` and `SKIRT`: the noise that comes in. Of `CONDENSE`: whether a hump stays.
PRESENT_NOISE, RED, HUMP, REGRESSION, REGRESSION_ALONE = range(5)
#: Those of `MERGE` and `FUSE` are the bits of the parameters that are freed.
#: The two halves of a split start this many breadths to each side.
SPLIT_START = 0.27
#: `TO_TREND` leaves its variant as the trend's terms. Short of all, the line stays, as a swing of so many cycles.
SWING_START = 0.2


@inner
def offer_at(s: State, move: int, part: int, variant: int, promise: float, theta: tuple[float, float, float]) -> None:
    """Queue a move that brings a component with these parameters, or a section with this centre, width and height."""
    s.work.offer_count = min(s.work.offer_count + 1, OFFERS)
    new = s.work.offers[s.work.offer_count - 1]
    new.move, new.part, new.variant, new.promise = move, part, variant, promise
    new.theta[LOCATION], new.theta[DECAY], new.theta[CHIRP] = theta


@inner
def offer(s: State, move: int, part: int, variant: int, promise: float) -> None:
    offer_at(s, move, part, variant, promise, (0.0, 0.0, 0.0))


@inner
def offer_place(s: State, move: int, part: int, variant: int, promise: float, place: Place) -> None:
    offer(s, move, part, variant, promise)
    set_place(s.settings, s.work.offers[s.work.offer_count - 1], place)


@inner
def _merge(s: State, k: int, freed: int) -> None:
    part = s.fit.parts[k]
    other = s.fit.parts[neighbour(s.settings, s.fit, k)[0]]
    share = part.level / (part.level + other.level)
    other.theta[LOCATION] += share * offset(s.settings, part.theta[LOCATION], other.theta[LOCATION])
    other.free, other.tried = other.free | freed, 0
    remove(s.fit, k)


@inner
def make(s: State, offered: Any) -> None:
    """Edit the explanation in hand. The moves on a cluster act on the components in `work.chosen`."""
    fit, move, k, variant, theta = s.fit, offered.move, offered.part, offered.variant, offered.theta
    counted = s.settings.count >= 0
    if move in (SWEEP, FUSE, DISSOLVE, SKIRT):
        remove_chosen(s)
    elif move == REMOVE or (move == TO_TREND and variant == TREND_TERMS):
        remove(fit, k)
    elif move == TO_TREND:
        move_to(s, k, on_line(SWING_START))
    if move in (TREND, TO_TREND):
        fit.trend = variant
    elif move in (ADD_NOISE, ADD_RED, DISSOLVE, SKIRT):
        if variant in (RED, HUMP):
            add_section(s, theta[0], theta[1], theta[2], variant == RED)
        elif variant != PRESENT_NOISE:
            fit.noise[0].regressive = True
            fit.noise[0].sections *= variant == REGRESSION
            touch(s)
    elif move in (ADD, FUSE, CONDENSE):
        append(s, place_of(s.settings, offered), theta[DECAY], theta[CHIRP], move == ADD and variant != 0)
        if move == CONDENSE and variant == PRESENT_NOISE:
            drop_section(s, k)
        if move == FUSE:
            fit.parts[fit.count - 1].free |= variant
    elif move == ADD_MANY:
        for n in range(variant):
            append(s, read_place(s.work.many[n]), 0.0, 0.0, counted)
    elif move == MERGE:
        _merge(s, k, variant)
    elif move == FREE:
        fit.parts[k].free |= 1 << variant
    elif move == FIX:
        fit.parts[k].free, fit.parts[k].theta[variant] = fit.parts[k].free & ~(1 << variant), 0.0
    elif move == RELOCATE:
        move_to(s, k, place_of(s.settings, offered))
    elif move == SPLIT:
        half = SPLIT_START * (breadth(fit.parts[k]) if variant else 1.0)
        remove(fit, k)
        for side in (-half, half):
            append(s, on_line(theta[LOCATION] + side), variant * theta[DECAY], variant * theta[CHIRP], False)
