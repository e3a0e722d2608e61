"""How often noise alone would improve the fit as much as a component does."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.linear import noise

#: A component this close to another, in bins, had only that neighbourhood to be found in.
NEIGHBOURHOOD_BINS = 2.0


@inner
def log_exceedances(gain: float, rss: float, gain_freedom: float, rss_freedom: float, reach: float) -> float:
    """The log of how many peaks of noise are expected to take `gain` and leave `rss`.

    At one location `x = gain / (gain + rss)` is Beta(a, b), `a` and `b` half the degrees of freedom. Over a
    range, Rice's formula adds `reach G(a + b - 1/2) / (G(a) G(b)) x^(a - 1/2) (1 - x)^(b - 1/2)` upcrossings,
    where `reach` is the range times `sqrt(4 pi var(positions))` (Davies 2002; Baluev 2008).
    """
    a, b = 0.5 * gain_freedom, 0.5 * rss_freedom
    gain = max(gain, rss * (a + 0.5 * math.sqrt(a)) / b)  # both terms hold in the tail only
    rss = max(rss, 1e-30 * gain) + 1e-300
    x, rest = gain / (gain + rss) + 1e-300, rss / (gain + rss)
    common = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + (a - 1) * math.log(x) + b * math.log(rest)
    point = 1 / (b - (a - 1) * rest / x)
    return common + math.log(point + reach * math.sqrt(x / (rest * (a + b - 0.75))))


@inner
def log_chance(settings: Any, work: Any, gain: float, neighbour: float) -> float:
    """That for a component of the present fit which takes `gain` and is `neighbour` bins from the next."""
    if gain <= work.floor:
        return 5.0
    variance, freedom = noise(settings, work)
    bins = settings.search_bins
    if neighbour < NEIGHBOURHOOD_BINS:
        bins = min(bins, 2 * NEIGHBOURHOOD_BINS * work.count)
    reach = bins * settings.spread * math.sqrt(4 * math.pi)
    return log_exceedances(gain, variance * freedom, 2.0 * settings.snapshots, freedom + 1, reach)
