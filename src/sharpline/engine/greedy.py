"""The likelihood fit: add the most promising component, refine them all, and keep those that noise cannot explain."""

import math

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import BEST, TRIAL, restore, save
from sharpline.engine.refine import FINE, ROUGH, refine
from sharpline.engine.search import ANYWHERE, find_peaks, periodogram
from sharpline.engine.state import PEAKS, State
from sharpline.engine.tangles import untangle
from sharpline.engine.trials import FEW_SAMPLES, LOG_PROMISING, prune, small_gain, try_peak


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
        chance, least_gain = math.inf, 0.0 if patient else small_gain(s)
        for n in range(PEAKS):
            if work.peak_power[n] < 0.25 * least_gain or (n > 0 and work.peak_power[n] < 0.3 * work.peak_power[0]):
                break
            restore(work, TRIAL)
            chance = try_peak(s, work.peak[n], False, least_gain)
            if score == 0:
                work.runner_up = min(work.runner_up, chance)
            if chance < LOG_PROMISING or patient:
                break
        if chance < settings.log_false_alarm:
            untangle(s)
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
def fit_any_count(s: State) -> None:
    """From the components in `work`, find the best fit with as many as noise cannot explain."""
    settings = s.settings
    refine(s, ROUGH, math.inf)
    for attempt in range(4):
        _grow(s, 3 if settings.samples <= FEW_SAMPLES and settings.snapshots < 4 and attempt == 0 else 0)
        refine(s, FINE, math.inf)
        if attempt == 3 or not prune(s, ANYWHERE):
            break
