"""The posterior: the likelihood fit where that says it all, the sampler where the data are ambiguous."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.edits import append, in_band
from sharpline.engine.linear import evaluate, noise
from sharpline.engine.sampler import sample
from sharpline.engine.search import nearest
from sharpline.engine.state import State
from sharpline.engine.summary import summarise

#: With standard errors under this, in bins, the likelihood is Gaussian enough.
SHARP_BINS = 0.06


@inner
def _steps_per_draw(s: State) -> int:
    """The sampler's effort; 0 if the fit leaves no doubt."""
    settings, work = s.settings, s.work
    if work.rss < 1e-10 * work.energy:  # too little noise for the sampler's arithmetic
        return 0
    variance, snapshots = 2 * noise(settings, work)[0], settings.snapshots
    doubts = 1 if work.runner_up < math.log(0.1) else 0
    for k in range(work.count):
        blurred = work.std[k] > SHARP_BINS and nearest(settings, work, work.u[k], k) < 2
        doubts += blurred or work.gain[k] < variance * (snapshots + 18 * math.sqrt(snapshots))
    # When the typical component is barely detectable, others like it may hide in the noise.
    if settings.count < 0 and work.energy - work.rss < 100 * variance * max(work.count, 1) * math.sqrt(
        snapshots
    ):
        doubts += 6
    return (work.count + 2 * doubts) if doubts else 0


@inner
def _keep_sharp_fits(work: Any) -> None:
    """Where the draws only confirm a fitted component, use its exact figures in place of their noisy ones."""
    for j in range(work.candidates):
        for k in range(work.count):
            std = work.std[k]
            agrees = abs(work.place[j] - work.u[k]) < 0.6 * std and work.blur[j] < 1.3 * std
            if agrees and work.share[j] > 0.97 and std < 1.5 * SHARP_BINS:
                work.place[j], work.blur[j] = work.u[k], std


@inner
def explore(s: State) -> bool:
    """Turn a fit, with its errors and gains, into candidates if there is any doubt; say whether there was."""
    steps = _steps_per_draw(s)
    if steps:
        sample(s, steps)
        summarise(s.work)
        _keep_sharp_fits(s.work)
    return steps > 0


@inner
def adopt_candidates(s: State) -> None:
    """Replace the fit by the candidates that are likely enough, or by the likeliest if the count is given."""
    settings, work = s.settings, s.work
    # Even odds at the usual false-alarm rate of 1%; a laxer rate asks for less.
    threshold = 1 / (1 + math.sqrt(100 * math.exp(settings.log_false_alarm)))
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
        elif work.share[best] < min(threshold, 0.99):
            continue
        work.std[work.count], work.probability[work.count] = work.blur[best], work.share[best]
        append(settings, work, work.place[best], False)
        work.u[work.count - 1] = work.place[best]
    evaluate(s)
