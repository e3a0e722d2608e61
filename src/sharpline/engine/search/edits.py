"""Changing the explanation in hand, and taking a change back."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import bounds
from sharpline.engine.model.linear import evaluate, wanted_ridge
from sharpline.engine.model.noise import touch
from sharpline.engine.model.space import Place, set_place, visible
from sharpline.engine.state import CHANNEL_ERROR, CHIRP, DECAY, FURTHER, GAIN_ERROR, LOCATION, WEIGHT_FLOOR, State

#: A real component is stationary where it meets its mirror image, so it starts this many bins clear of there.
MIRROR_START = 0.2


@inner
def _copy(target: Any, source: Any) -> None:
    target.count, target.trend, target.tried = source.count, source.trend, source.tried
    target.rss, target.variance, target.prices = source.rss, source.variance, source.prices
    target.belief, target.toll, target.score = source.belief, source.toll, source.score
    if target.noise[0].stamp != source.noise[0].stamp:
        target.noise[0] = source.noise[0]
    for k in range(source.count):
        target.parts[k] = source.parts[k]


@inner
def save(s: State, place: int) -> None:
    _copy(s.work.saved[place], s.fit)


@inner
def restore(s: State, place: int) -> None:
    """The explanation and its score come back; its amplitudes and residual need `recall`."""
    _copy(s.fit, s.work.saved[place])


@inner
def recall(s: State) -> None:
    """Evaluate the scored explanation in hand, unless it was the last to be evaluated."""
    if s.work.evaluated_belief != s.fit.belief:
        s.work.ridge, s.work.evaluated_belief = wanted_ridge(s), s.fit.belief
        evaluate(s)


@inner
def is_spent(s: State) -> bool:
    """Whether the search has used up its budget of work, as it does on a scene with no end of components."""
    return s.work.effort > s.work.allowance


@inner
def clear(s: State) -> None:
    """Explain everything as white noise, with an offset if it is real."""
    fit, noise = s.fit, s.fit.noise[0]
    fit.count, fit.trend, fit.tried = 0, min(s.settings.trend_slots, 1), 0
    fit.variance = s.work.energy / s.settings.numbers
    noise.sections, noise.order, noise.regressive = 0, 0, False
    noise.miscalibrated = False
    noise.value[WEIGHT_FLOOR], noise.value[CHANNEL_ERROR], noise.value[GAIN_ERROR] = -1.0, -6.0, 0.0
    noise.stride[WEIGHT_FLOOR] = noise.stride[CHANNEL_ERROR] = noise.stride[GAIN_ERROR] = 1.0
    touch(s)


@inner
def move_to(s: State, k: int, place: Place) -> None:
    settings, part, location = s.settings, s.fit.parts[k], place[0]
    if settings.is_spatial:
        set_place(settings, part, visible(settings, place, part.confined))
        location = part.theta[LOCATION]
    if settings.is_real:
        location = min(max(location, settings.domain_low + MIRROR_START), settings.domain_high - MIRROR_START)
    low, high = bounds(s, part, LOCATION)
    part.theta[LOCATION], part.tried = min(max(location, low), high), 0


@inner
def append(s: State, place: Place, decay: float, chirp: float, confined: bool) -> None:
    """Add a component, confined to the band or else to the domain. A shape that is not zero is free."""
    part = s.fit.parts[s.fit.count]
    part.theta[DECAY], part.theta[CHIRP] = decay, chirp
    part.theta[FURTHER] = part.theta[FURTHER + 1] = part.theta[FURTHER + 2] = 0.0
    part.free = s.work.born_free | (decay != 0) << DECAY | (chirp != 0) << CHIRP
    part.confined = confined and s.settings.is_banded
    part.gain, part.tried_gain, part.blur, part.rival[0] = math.nan, 0.0, 0.0, math.nan
    s.fit.count += 1
    move_to(s, s.fit.count - 1, place)


@inner
def remove(fit: Any, k: int) -> None:
    """The last component takes its place."""
    fit.count -= 1
    fit.parts[k] = fit.parts[fit.count]


@inner
def remove_chosen(s: State) -> None:
    for k in range(s.fit.count - 1, -1, -1):
        if s.work.chosen[k]:
            remove(s.fit, k)
