"""The likelihood fit when the caller has said how many components the band holds."""

import math

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import BEST, REMOVAL, TRIAL, folded, in_band, remove, restore, save
from sharpline.engine.linear import evaluate
from sharpline.engine.refine import FINE, ROUGH, refine
from sharpline.engine.search import INSIDE, OUTSIDE, find_peaks, periodogram
from sharpline.engine.significance import log_chance
from sharpline.engine.state import State
from sharpline.engine.trials import FEW_SAMPLES, LOG_PROMISING, prune, small_gain, try_peak, weakest_in


@inner
def _wanted_found(s: State) -> int:
    found = 0
    for k in range(s.work.count):
        found += in_band(s.settings, s.work.u[k], 0.0)
    return found


@inlined
def _fill(s: State) -> None:
    """Add components until the band holds the count asked for, and any outside it that stand out."""
    settings, work = s.settings, s.work
    while work.count < settings.capacity:
        missing = settings.count - _wanted_found(s)
        if missing <= 0 and not settings.banded:
            break
        periodogram(s)
        save(work, TRIAL)
        outside, outside_power = 0.0, -1.0
        if settings.banded and work.count + missing < settings.capacity:
            find_peaks(s, OUTSIDE)
            outside, outside_power = work.peak[0], work.peak_power[0]
        bar = max(0.8 * small_gain(s), work.floor)
        if missing > 0:
            find_peaks(s, INSIDE)
            bar = max(bar, 1.25 * work.peak_power[0])
        if outside_power > bar:
            chance = try_peak(s, outside, False, small_gain(s))
            if missing > 0 and chance < LOG_PROMISING:
                continue
            if missing <= 0 and chance < settings.log_false_alarm and _wanted_found(s) == settings.count:
                continue
            restore(work, TRIAL)
        if missing <= 0:
            break
        try_peak(s, work.peak[0], True, -math.inf)
        if missing == 1 and work.peak_power[1] > 0.6 * work.peak_power[0]:
            save(work, BEST)
            first = work.rss
            restore(work, TRIAL)
            try_peak(s, work.peak[1], True, work.rss - first)
            if work.rss >= first:
                restore(work, BEST)
                evaluate(s)


@inlined
def _pull_in(s: State) -> None:
    """If the band holds an idle component, one just outside it may be the one that the caller counted."""
    settings, work = s.settings, s.work
    for j in range(work.count):
        if in_band(settings, work.u[j], 0.0) or not in_band(settings, work.u[j], 1.5):
            continue
        k = weakest_in(s, INSIDE)
        if k < 0 or work.gain[k] > 3 * small_gain(s):
            return
        save(work, REMOVAL)
        before = work.rss
        work.low[j], work.high[j] = settings.band_low, settings.band_high
        work.u[j] = min(max(folded(settings, work.u[j], settings.domain_low), work.low[j]), work.high[j])
        remove(work, k)
        refine(s, FINE, math.inf)
        save(work, TRIAL)
        loss = work.rss - before
        restore(work, REMOVAL)
        if log_chance(settings, work, loss, math.inf) > settings.log_false_alarm:
            restore(work, TRIAL)
        evaluate(s)
        return


@inlined
def _exchange(s: State) -> None:
    """An early component can end up on a sidelobe, or with nothing to do: add one more, and drop the weakest."""
    settings, work = s.settings, s.work
    while 1 < work.count < settings.capacity:
        k = weakest_in(s, INSIDE)
        idle = 0 <= k < work.count - 1 and work.gain[k] < 3 * small_gain(s)
        crowded = k >= 0 and work.count > 2 and settings.samples <= FEW_SAMPLES and work.rss > 0.005 * work.energy
        if not (idle or crowded):
            break
        save(work, REMOVAL)
        before = work.rss
        periodogram(s)
        find_peaks(s, INSIDE)
        try_peak(s, work.peak[0], True, -math.inf)
        remove(work, max(weakest_in(s, INSIDE), 0))
        refine(s, FINE, before)
        if work.rss > 0.95 * before or _wanted_found(s) < settings.count:
            restore(work, REMOVAL)
            evaluate(s)
            break


@inner
def fit_given_count(s: State) -> None:
    """From the components in `work`, find the best fit with that count, and any outside the band that stand out."""
    s.work.runner_up = math.inf
    refine(s, ROUGH, math.inf)
    for attempt in range(4):
        _fill(s)
        refine(s, FINE, math.inf)
        if attempt < 3:
            prune(s, OUTSIDE)
        if _wanted_found(s) >= s.settings.count:
            break
    _pull_in(s)
    _exchange(s)
