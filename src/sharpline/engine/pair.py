"""The posterior of two components that may be unresolved, summed exactly on a grid.

Near the resolution limit the likelihood's maximum merges a pair or flings it apart, while the posterior mean
of the sorted pair still separates it. This is the commonest hard case on an array, and the sum is both
quicker and steadier than sampling.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.edits import folded
from sharpline.engine.linear import load_column, noise
from sharpline.engine.state import State
from sharpline.engine.vectors import product, squared

#: With smaller standard errors, in bins, the likelihood's maximum is as good as the mean.
SHARP_BINS = 0.05
POINTS = 56
WINDOW_BINS = 2.6
#: Above this signal-to-noise ratio, summed over the samples, the posterior is too thin for the grid.
HIGHEST_LEVEL = 4000.0
#: A pair in opposite phase nearly cancels, so the prior lets each be this much stronger than their sum.
HEADROOM = 2.3


@inner
def is_blurred_pair(s: State) -> bool:
    is_pair = s.settings.count == s.work.count == 2 and not s.settings.real and s.settings.rows == 1
    return is_pair and max(s.work.std[0], s.work.std[1]) > SHARP_BINS


@inner
def sum_pair(s: State) -> bool:
    """Make the two fitted components candidates with their posterior moments, if the grid suits them."""
    settings, work = s.settings, s.work
    if not is_blurred_pair(s):
        return False
    level = max(work.energy / (2 * noise(settings, work)[0]) - settings.samples, 2.0)
    first, second = (folded(settings, work.u[0], settings.domain_low), folded(settings, work.u[1], settings.domain_low))
    low, high = settings.band_low, settings.band_high
    if high - low > WINDOW_BINS:
        if abs(first - second) > 0.5 * WINDOW_BINS:
            return False
        low, high = (max(low, (first + second - WINDOW_BINS) / 2), min(high, (first + second + WINDOW_BINS) / 2))
    if level > HIGHEST_LEVEL:
        return False

    step, beams, overlaps = (high - low) / POINTS, work.column, work.shadow[0]
    for i in range(POINTS):
        load_column(s, min(i, 1), low + (i + 0.5) * step)
        beams[i], overlaps[i] = s.solved[0, 0, min(i, 1)], product(s.waves[0], s.waves[min(i, 1)])
    work.loaded[0] = work.loaded[1] = math.nan
    diagonal = settings.weight * (1 + 1 / (HEADROOM * level))
    reference = work.rss + work.ridge * work.coefficient_energy
    negligible = reference * math.exp(12 / settings.samples)
    total = low_sum = high_sum = low_squares = high_squares = 0.0
    for gap in range(1, POINTS):
        overlap = overlaps[gap]
        inverse = 1 / (diagonal * diagonal - squared(overlap))
        for i in range(POINTS - gap):
            a, b = beams[i], beams[i + gap]
            left = work.energy - inverse * (
                diagonal * (squared(a) + squared(b)) - 2 * (a.conjugate() * overlap * b).real
            )
            if left < negligible:
                weight = inverse * math.exp(settings.samples * math.log(reference / left))
                total += weight
                low_sum += weight * i
                high_sum += weight * (i + gap)
                low_squares += weight * i * i
                high_squares += weight * (i + gap) * (i + gap)
    if not 0 < total < math.inf:
        return False
    work.candidates = 2
    for j in range(2):
        mean = (high_sum if j else low_sum) / total
        work.place[j] = low + (mean + 0.5) * step
        work.blur[j] = step * math.sqrt(max((high_squares if j else low_squares) / total - mean * mean, 0.0) + 1 / 12)
        work.share[j] = work.probability[j if first < second else 1 - j] + 1e-9
    return True
