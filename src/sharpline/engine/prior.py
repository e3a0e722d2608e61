"""What is assumed before the data are seen.

A component's amplitudes are complex Gaussian. Their variance over that of the noise, summed over the samples,
is its level. Most components have a level near the signal's average, and the rest any level, evenly in
decibels. Components appear anywhere or, about as readily, near another at a gap that favours no scale.
"""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.proposal import uniform

#: The odds of one component against none; of a further one anywhere; of one near each other component.
FIRST, SCATTERED, ATTACHED = 3.0, 0.5, 1.0
#: Each component already there raises the odds of a further one by this share.
CROWDING = 0.1
#: Components much closer than this, in bins, are one for all purposes, unless the caller counts them.
CORE_BINS = 0.35
#: The share of components whose level is unrelated to the others'.
UNRELATED = 0.1
#: The rest lie within a factor of `exp(LEVEL_RANGE)` of the typical level.
LEVEL_RANGE = 2.2
#: A component with a lower level in one snapshot would leave no trace, and is noise.
LOWEST_LEVEL = 5.0


@inner
def prepare(settings: Any, work: Any, variance: float) -> None:
    work.lowest_level = LOWEST_LEVEL / math.sqrt(settings.snapshots)
    explained = (work.energy - work.rss) / (max(work.count, 1) * settings.snapshots * variance)
    work.typical_level = max(0.7 * explained, 2 * work.lowest_level)
    work.attraction = ATTACHED / SCATTERED * settings.search_bins / (2 * math.log(2 + settings.search_bins / 2))


@inner
def log_locations(settings: Any, work: Any, locations: NDArray, count: int) -> float:
    """The log density of ascending `locations`, as a point process."""
    density = 1.0
    for k in range(count):
        density *= (SCATTERED * (1 + CROWDING * k) if k else FIRST) / settings.search_bins
        if k:
            gap = locations[k] - locations[k - 1]
            core = (gap / CORE_BINS) ** 4
            density *= (1 + gap + work.attraction) / (1 + gap) * (core / (1 + core) if settings.count < 0 else 1.0)
    return math.log(density + 1e-300)


@inner
def draw_level(work: Any) -> float:
    while True:
        if uniform(work) < UNRELATED:
            return work.lowest_level * math.exp(uniform(work) * _log_range(work))
        level = work.typical_level * math.exp(LEVEL_RANGE * (uniform(work) - uniform(work)))
        if level > work.lowest_level:
            return level


@inner
def level_density(work: Any, level: float) -> float:
    """Per unit of the level's logarithm, up to a constant."""
    if not 0 < math.log(level / work.lowest_level) < _log_range(work):
        return 0.0
    triangle = max(0.0, 1 - abs(math.log(level / work.typical_level)) / LEVEL_RANGE) / LEVEL_RANGE
    return UNRELATED / _log_range(work) + (1 - UNRELATED) * triangle


@inner
def _log_range(work: Any) -> float:
    return math.log(work.typical_level / work.lowest_level) + 2
