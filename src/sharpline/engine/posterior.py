"""The posterior: the likelihood fit where that says it all, the sampler where the data are ambiguous."""

import math
from typing import Any

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import append, in_band
from sharpline.engine.linear import evaluate, noise
from sharpline.engine.pair import is_blurred_pair, sum_pair
from sharpline.engine.sampler import sample
from sharpline.engine.search import nearest
from sharpline.engine.state import State
from sharpline.engine.summary import summarise

#: With standard errors under this, in bins, the likelihood is Gaussian enough.
SHARP_BINS = 0.11


@inner
def doubt(s: State) -> int:
    """The sampler's steps per draw: 0 if the fit leaves no doubt, -1 if only the cheap sum is worthwhile."""
    settings, work = s.settings, s.work
    if work.rss < 1e-10 * work.energy:  # too little noise for the sampler's arithmetic
        return 0
    variance, snapshots = 2 * noise(settings, work)[0], settings.snapshots
    doubts = 1 if work.runner_up < math.log(0.03) else 0
    for k in range(work.count):
        blurred = work.std[k] > SHARP_BINS and nearest(settings, work, work.u[k], k) < 2
        doubts += blurred or work.gain[k] < variance * (snapshots + 12 * math.sqrt(snapshots))
    level = (work.energy - work.rss) / (variance * max(work.count, 1) * math.sqrt(snapshots))
    if settings.count < 0 and level < 60:  # others like the typical component may hide in the noise
        doubts += 6
    if not doubts:
        return -1 if is_blurred_pair(s) else 0
    # With less noise the doubts are more local, and a shorter chain settles them.
    return work.count + 2 * doubts if level < 500 else work.count // 2 + doubts


@inner
def _keep_sharp_fits(work: Any) -> None:
    """Where the draws only confirm a fitted component, use its exact figures in place of their noisy ones."""
    for j in range(work.candidates):
        for k in range(work.count):
            std = work.std[k]
            agrees = abs(work.place[j] - work.u[k]) < std and work.blur[j] < 1.6 * std
            if agrees and work.share[j] > 0.95 and std < SHARP_BINS:
                work.place[j], work.blur[j] = work.u[k], std


@inlined
def explore(s: State, steps: int) -> bool:
    """Turn a fit, with its errors and gains, into candidates; say whether that was done."""
    if sum_pair(s):
        return True
    if steps > 0:
        sample(s, steps)
        summarise(s.work)
        _keep_sharp_fits(s.work)
    return steps > 0


@inlined
def adopt_candidates(s: State) -> None:
    """Replace the fit by the candidates that are likely enough, or by the likeliest if the count is given."""
    settings, work = s.settings, s.work
    # A probability of 0.6 at the usual false-alarm rate of 1%, and 0.4 at 20%.
    threshold = 1 / (1 + 2.3 * math.exp(0.27 * settings.log_false_alarm))
    work.count = wanted = 0
    for j in range(work.candidates):
        work.matched[j] = work.share[j]
    while work.count < settings.capacity:
        best = -1
        for j in range(work.candidates):
            if work.matched[j] > 0 and (best < 0 or work.matched[j] > work.matched[best]):
                best = j
        if best < 0:
            break
        work.matched[best] = 0.0
        if settings.count >= 0 and in_band(settings, work.place[best], 1e-9):
            if wanted == settings.count:
                continue
            wanted += 1
        elif work.count and work.share[best] < min(threshold, 0.99):
            continue
        work.std[work.count], work.probability[work.count] = work.blur[best], work.share[best]
        append(settings, work, work.place[best], False)
        work.u[work.count - 1] = work.place[best]
    evaluate(s)
