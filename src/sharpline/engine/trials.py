"""Trying the fit with one more component, or one fewer."""

import math

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import REMOVAL, TRIAL, append, in_band, remove, restore, save
from sharpline.engine.linear import evaluate, measure_gains, noise
from sharpline.engine.refine import FINE, ROUGH, refine
from sharpline.engine.search import ANYWHERE, INSIDE, nearest
from sharpline.engine.significance import log_chance
from sharpline.engine.state import State

#: While strong components are missing they pass for noise, so the search goes on through any this unusual.
LOG_PROMISING = math.log(0.3)
#: With no more samples than this, a greedy search is easily misled, and a more thorough one is cheap.
FEW_SAMPLES = 40


@inner
def try_peak(s: State, location: float, confined: bool, least_gain: float) -> float:
    """Add a component at `location` and refine; return the log chance of its gain under noise."""
    settings, work = s.settings, s.work
    before = work.rss
    append(settings, work, location, confined)
    refine(s, ROUGH, before - least_gain)
    newest = work.count - 1
    return log_chance(settings, work, before - work.rss, nearest(settings, work, work.u[newest], newest))


@inner
def small_gain(s: State) -> float:
    """A gain that no significance test would pass."""
    snapshots = s.settings.snapshots
    variance, freedom = noise(s.settings, s.work)
    gain = 2 * (snapshots + 3.5 * math.sqrt(snapshots))
    return variance * gain * freedom / (freedom + gain)


@inner
def weakest_in(s: State, region: int) -> int:
    """The component in `region` that the fit needs least; -1 if there is none."""
    work, weakest = s.work, -1
    for k in range(work.count):
        wanted = region == ANYWHERE or in_band(s.settings, work.u[k], 0.0) == (region == INSIDE)
        if wanted and weakest < 0:
            measure_gains(s)
        if wanted and (weakest < 0 or work.gain[k] < work.gain[weakest]):
            weakest = k
    return weakest


@inlined
def prune(s: State, region: int) -> bool:
    """Drop components in `region` that the others can stand in for; say whether any went."""
    settings, work = s.settings, s.work
    count = work.count
    while True:
        k = weakest_in(s, region)
        if k < 0:
            break
        neighbour = nearest(settings, work, work.u[k], k)
        # The gain is an upper bound, and a close one unless a neighbour can move in.
        bound = work.gain[k] * (0.8 if neighbour > 3 else 0.01)
        if log_chance(settings, work, bound, neighbour) < settings.log_false_alarm:
            break
        save(work, REMOVAL)
        with_it, needed = work.rss, work.rss + 10 * small_gain(s) + work.floor
        remove(work, k)
        refine(s, ROUGH, needed)
        save(work, TRIAL)
        gain = work.rss - with_it
        restore(work, REMOVAL)
        if log_chance(settings, work, gain, neighbour) < settings.log_false_alarm:
            evaluate(s)
            break
        restore(work, TRIAL)
        refine(s, FINE, math.inf)
    return work.count < count
