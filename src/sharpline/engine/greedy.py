"""The likelihood fit: add the most promising component, refine them all, and keep those that noise cannot explain."""

import math

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import BEST, REMOVAL, TRIAL, append, folded, in_band, remove, restore, save
from sharpline.engine.linear import column_count, evaluate, measure_gains, noise
from sharpline.engine.refine import FINE, ROUGH, refine
from sharpline.engine.search import ANYWHERE, INSIDE, OUTSIDE, distance, find_peaks, nearest, periodogram
from sharpline.engine.significance import log_chance
from sharpline.engine.state import PEAKS, State
from sharpline.engine.vectors import squared

#: While strong components are missing they pass for noise, so the search goes on through any this unusual.
LOG_PROMISING = math.log(0.3)
TANGLE_BINS = 0.35
#: With no more samples than this, a greedy search is easily misled, and a more thorough one is cheap.
FEW_SAMPLES = 40


@inner
def _try_peak(s: State, location: float, confined: bool, least_gain: float) -> float:
    """Add a component at `location` and refine; return the log chance of its gain under noise."""
    settings, work = s.settings, s.work
    before = work.rss
    append(settings, work, location, confined)
    refine(s, ROUGH, before - least_gain)
    newest = work.count - 1
    return log_chance(settings, work, before - work.rss, nearest(settings, work, work.u[newest], newest))


@inner
def _small_gain(s: State) -> float:
    """A gain that no significance test would pass."""
    snapshots = s.settings.snapshots
    variance, freedom = noise(s.settings, s.work)
    gain = 2 * (snapshots + 3.5 * math.sqrt(snapshots))
    return variance * gain * freedom / (freedom + gain)


@inner
def _tangled(s: State) -> int:
    """One of two close components that mostly cancel each other; -1 if there is none."""
    settings, work = s.settings, s.work
    for k in range(work.count):
        for other in range(k):
            if distance(settings, work.u[k], work.u[other]) < TANGLE_BINS:
                a, b = (s.solved[1, 0, column_count(settings, k)], s.solved[1, 0, column_count(settings, other)])
                if squared(a + b) < 0.6 * max(squared(a), squared(b)):
                    return k
    return -1


@inner
def _next_gap(s: State, edge: float, side: int) -> float:
    """The distance from `edge` to the next component on one side."""
    gap = math.inf
    for k in range(s.work.count):
        ahead = folded(s.settings, side * (s.work.u[k] - edge), 0.0)
        gap = min(gap, ahead) if ahead > TANGLE_BINS else gap
    return gap


@inlined
def _untangle(s: State) -> None:
    """Such a pair usually stands in for a component that belongs in a gap nearby: try one of the two there."""
    work = s.work
    k = _tangled(s)
    if k < 0 or work.count < 3:
        return
    save(work, REMOVAL)
    tangled_rss, left, right = work.rss, work.u[k], work.u[k]
    for trial in range(4):
        side = 1 if trial & 1 else -1
        edge = right if side > 0 else left
        gap = _next_gap(s, edge, side)
        left, right = (left, right + gap) if side > 0 else (left - gap, right)
        if gap < 3:
            work.u[k] = min(max(edge + side * gap / 2, work.low[k]), work.high[k])
            refine(s, ROUGH, tangled_rss)
            if work.rss < tangled_rss - noise(s.settings, work)[0]:
                return
            restore(work, REMOVAL)
    evaluate(s)


@inlined
def _grow(s: State, patience: int) -> None:
    """Add components for as long as that looks promising, then go back to the best count on the way."""
    settings, work = s.settings, s.work
    save(work, BEST)
    score, work.runner_up = 0.0, math.inf
    while work.count < settings.capacity and work.rss > work.floor:
        periodogram(s)
        find_peaks(s, ANYWHERE)
        save(work, TRIAL)
        # A few equal components in a few samples each look like noise until nearly all are fitted.
        patient = patience > 0 and work.rss > (0.08 if work.count < 3 else 0.01) * work.energy
        chance, least_gain = math.inf, 0.0 if patient else _small_gain(s)
        for n in range(PEAKS):
            if work.peak_power[n] < 0.25 * least_gain or (n > 0 and work.peak_power[n] < 0.3 * work.peak_power[0]):
                break
            restore(work, TRIAL)
            chance = _try_peak(s, work.peak[n], False, least_gain)
            if score == 0:
                work.runner_up = min(work.runner_up, chance)
            if chance < LOG_PROMISING or patient:
                break
        if chance < settings.log_false_alarm:
            _untangle(s)
        score += chance - settings.log_false_alarm
        if score < 0:
            save(work, BEST)
            score, work.runner_up = 0.0, math.inf
        elif chance >= LOG_PROMISING:
            if not patient or chance == math.inf:
                break
            patience -= 1
    restore(work, BEST)


@inner
def _weakest(s: State, region: int) -> int:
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
def _prune(s: State, region: int) -> bool:
    """Drop components in `region` that the others can stand in for; say whether any went."""
    settings, work = s.settings, s.work
    count = work.count
    while True:
        k = _weakest(s, region)
        if k < 0:
            break
        neighbour = nearest(settings, work, work.u[k], k)
        # The gain is an upper bound, and a close one unless a neighbour can move in.
        bound = work.gain[k] * (0.8 if neighbour > 3 else 0.01)
        if log_chance(settings, work, bound, neighbour) < settings.log_false_alarm:
            break
        save(work, REMOVAL)
        with_it, needed = work.rss, work.rss + 10 * _small_gain(s) + work.floor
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
        bar = max(0.8 * _small_gain(s), work.floor)
        if missing > 0:
            find_peaks(s, INSIDE)
            bar = max(bar, 1.25 * work.peak_power[0])
        if outside_power > bar:
            chance = _try_peak(s, outside, False, _small_gain(s))
            if missing > 0 and chance < LOG_PROMISING:
                continue
            if missing <= 0 and chance < settings.log_false_alarm and _wanted_found(s) == settings.count:
                continue
            restore(work, TRIAL)
        if missing <= 0:
            break
        _try_peak(s, work.peak[0], True, -math.inf)
        if missing == 1 and work.peak_power[1] > 0.6 * work.peak_power[0]:
            save(work, BEST)
            first = work.rss
            restore(work, TRIAL)
            _try_peak(s, work.peak[1], True, work.rss - first)
            if work.rss >= first:
                restore(work, BEST)
                evaluate(s)


@inlined
def _exchange(s: State) -> None:
    """An early component can end up on a sidelobe, or with nothing to do: add one more, and drop the weakest."""
    settings, work = s.settings, s.work
    while 1 < work.count < settings.capacity:
        k = _weakest(s, INSIDE)
        idle = 0 <= k < work.count - 1 and work.gain[k] < 3 * _small_gain(s)
        crowded = k >= 0 and work.count > 2 and settings.samples <= FEW_SAMPLES and work.rss > 0.005 * work.energy
        if not (idle or crowded):
            break
        save(work, REMOVAL)
        before = work.rss
        periodogram(s)
        find_peaks(s, INSIDE)
        _try_peak(s, work.peak[0], True, -math.inf)
        remove(work, max(_weakest(s, INSIDE), 0))
        refine(s, FINE, before)
        if work.rss > 0.95 * before or _wanted_found(s) < settings.count:
            restore(work, REMOVAL)
            evaluate(s)
            break


@inner
def fit(s: State) -> None:
    """From the components in `work`, find the best fit with the count asked for, or the count that noise allows."""
    settings, work = s.settings, s.work
    work.runner_up = math.inf
    refine(s, ROUGH, math.inf)
    for attempt in range(4):
        if settings.count < 0:
            _grow(s, 3 if settings.samples <= FEW_SAMPLES and settings.snapshots < 4 and attempt == 0 else 0)
        else:
            _fill(s)
        refine(s, FINE, math.inf)
        if attempt == 3:
            break
        pruned = _prune(s, ANYWHERE if settings.count < 0 else OUTSIDE)
        settled = not pruned if settings.count < 0 else _wanted_found(s) >= settings.count
        if settled:
            break
    if settings.count > 0:
        _exchange(s)
