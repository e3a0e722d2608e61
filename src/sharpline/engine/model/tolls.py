"""From the caller's `false_alarm` to what each line must gain beyond its price."""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.score import excess, precision_price
from sharpline.engine.state import State

USUAL_FALSE_ALARM = 0.01
#: A stated noise level is as good as one measured on so many numbers.
KNOWN_FREEDOM = 1e7


@inner
def log_exceedances(share: float, a: float, b: float, reach: float, places: int) -> float:
    """The log of how many peaks of noise are expected to take this `share` of the energy.

    At one location the share is Beta(a, b). Over a range, Rice's formula adds
    `reach G(a + b - 1/2) / (G(a) G(b)) x^(a - 1/2) (1 - x)^(b - 1/2)` upcrossings, where `reach` is the range
    times `sqrt(4 pi var(positions))` (Davies 2002; Baluev 2008). Both terms hold in the tail only. In space,
    each side of a cube of the same volume multiplies the count alike.
    """
    rest = 1 - share
    common = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + (a - 1) * math.log(share) + b * math.log1p(-share)
    point = 1 / (b - (a - 1) * rest / share)
    crossings = reach * math.sqrt(share / (rest * max(a + b - 0.75, 0.25)))
    return common + math.log(point) + places * math.log(1 + crossings / point)


@inner
def set_tolls(s: State) -> None:
    """The first line's toll makes it break even just where white noise gives one at the caller's rate."""
    settings, work, snapshots = s.settings, s.work, s.settings.snapshots
    caution = math.log(USUAL_FALSE_ALARM / settings.false_alarm)
    work.line_toll = math.log(s.prior.usual_odds) + max(caution, s.prior.lenience * caution)

    numbers = KNOWN_FREEDOM if work.known_variance else settings.numbers - 0.25 * snapshots * settings.trend_slots
    rest = max(numbers - snapshots, 0.5)
    reach = settings.search_bins ** (1 / settings.places) * settings.spread * math.sqrt(4 * math.pi)
    allowed = math.log(-math.log1p(-settings.false_alarm))
    low, high = math.log((snapshots + 0.5 * math.sqrt(snapshots)) / rest), 25.0
    for _ in range(16):  # on the logarithm of the gain over what is left
        middle = 0.5 * (low + high)
        too_common = log_exceedances(1 / (1 + math.exp(-middle)), snapshots, rest, reach, settings.places) > allowed
        low, high = (middle, high) if too_common else (low, middle)
    ratio, left = math.exp(high), max(rest - 0.5 * settings.places, 0.25)
    work.detectable = ratio * left
    gain = numbers * (math.log1p(ratio) + math.log(left / numbers)) + numbers - left - 0.5 * math.log(left / numbers)
    price = precision_price(settings, work.detectable, math.log(excess(settings, work.detectable)))
    price += math.log(settings.search_bins / s.prior.first)
    work.first_toll = gain - price
