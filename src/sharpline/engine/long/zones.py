"""One narrow zone of a long record, fitted by the engine for short ones.

The zone's data are its own lines at the blocks' centroids plus the block means of the residual. Whatever the
averaging gets wrong is in proportion to the residual's error, so repeating the fit converges to the exact one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Problem
from sharpline.core.sampling import Interval, Sampling
from sharpline.core.steering import steering
from sharpline.engine import short
from sharpline.engine.long.floor import Floor
from sharpline.engine.long.residual import Residual
from sharpline.engine.plan import make_plan

LINE = np.dtype([("location", "f8"), ("std", "f8"), ("probability", "f8"), ("coefficient", "c16")])
#: Lines this many bins apart barely affect each other. A zone reaches a little past its outer lines.
APART_BINS, MARGIN_BINS = 8.0, 3.0
WIDEST_BINS, MOST_SEEDS = 48.0, 20
#: One fit digs only so far under the residual's peak, as the averaging is exact only to about that.
DEPTH = 1e-4


class Zone(NamedTuple):
    span: Interval
    lines: NDArray  #: of `LINE`
    peak: float  #: the power of the strongest new peak in it, or 0


def partition(lines: NDArray, peaks: NDArray, powers: NDArray, sampling: Sampling) -> list[Zone]:
    """Group known lines and new peaks into zones that do not overlap, those with the strongest peaks first."""
    seeds = np.concatenate([lines["location"], peaks])
    if not len(seeds):
        return []
    if sampling.period:  # open the circle at its widest gap
        turn = np.sort(seeds % sampling.period)
        gaps = np.diff(turn, append=turn[0] + sampling.period)
        cut = turn[gaps.argmax()] + gaps.max() / 2 - sampling.period
        seeds = cut + (seeds - cut) % sampling.period
    lines = lines.copy()
    lines["location"] = seeds[: len(lines)]
    powers = np.concatenate([np.zeros(len(lines)), powers])
    order, bin_width = np.argsort(seeds), 1 / sampling.extent
    groups, pending = ([], np.split(order, np.flatnonzero(np.diff(seeds[order]) > APART_BINS * bin_width) + 1)[::-1])
    while pending:
        group = pending.pop()
        if len(group) > MOST_SEEDS or np.ptp(seeds[group]) > WIDEST_BINS * bin_width:
            # Part it at a wide gap, preferably near the middle.
            at = 1 + np.argmax(np.diff(seeds[group]) * np.hanning(len(group) + 1)[1:-1] ** 0.25)
            pending += [group[at:], group[:at]]
        else:
            groups.append(group)
    ends = np.array([seeds[group[[0, -1]]] for group in groups])
    outer = (cut, cut + sampling.period) if sampling.period else sampling.domain
    borders = [outer[0], *(ends[:-1, 1] + ends[1:, 0]) / 2, outer[1]]
    zones = [
        Zone(
            (max(first - MARGIN_BINS * bin_width, borders[n]), min(last + MARGIN_BINS * bin_width, borders[n + 1])),
            lines[group[group < len(lines)]],
            powers[group].max(),
        )
        for n, (group, (first, last)) in enumerate(zip(groups, ends, strict=True))
    ]
    return sorted(zones, key=lambda zone: -zone.peak)


def fit_zone(
    residual: Residual,
    zone: Zone,
    floor: Floor,
    least_level: float,
    problem: Problem,
    depth: int,
    count: int | None = None,
) -> tuple[NDArray, bool]:
    """Fit the zone's lines anew and update the residual. Also says whether they changed by more than noise."""
    sampling, (low, high) = residual.sampling, zone.span
    # Real data are fitted as real beside 0 and the Nyquist frequency, where lines meet their mirror images.
    touch = MARGIN_BINS / sampling.extent
    at_zero = sampling.real and low < touch
    at_nyquist = sampling.real and sampling.step is not None and not at_zero and high > 0.5 - touch
    real, sense = at_zero or at_nyquist, -1 if at_nyquist else 1
    centre = 0.0 if at_zero else 0.5 if at_nyquist else (low + high) / 2
    band = (centre - high, centre - low) if at_nyquist else (low - centre, high - centre)
    domain = (0.0, band[1]) if real else band
    blocks = residual.blocks(2 ** math.ceil(math.log2(max(64, 8 * domain[1] * sampling.extent))))

    share = 0.5 if sampling.real and not real else 1.0  # a cosine is half at +f
    start, before = sense * (zone.lines["location"] - centre), share * _seen(zone.lines["coefficient"], sense)
    leftover = residual.zoom(centre, blocks)
    data = leftover + steering(blocks.positions, start) @ before
    local = Sampling(blocks.positions, None, domain, domain, real)
    plan = make_plan(Problem(local, count=count, false_alarm=problem.false_alarm), blocks.sizes / blocks.sizes.mean())

    where = np.array([low, high]) - (round(centre / sampling.period) * sampling.period if sampling.period else 0)
    level = max(floor.at(where).max(), least_level, DEPTH * zone.peak)
    stretch = np.abs(floor.centres - where.mean()).argmin()
    plan.settings["known_variance"] = level / blocks.sizes.mean() / (1 if real else 2)
    plan.settings["known_freedom"] = 2 * floor.bins[stretch]
    plan.settings["search_bins"] = floor.search_bins[stretch]
    start = start[start > 0] if real else start
    found, _ = short.solve((data.real if real else data)[None, None], plan, depth, start[None])

    present = ~np.isnan(found.location[0])
    lines = np.zeros(present.sum(), LINE)
    lines["location"] = centre + sense * found.location[0, present]
    lines["std"], lines["probability"] = found.std[0, present], found.probability[0, present]
    lines["coefficient"] = _seen(found.coefficients[0, present, 0], sense) / share
    offset = found.offset[0]
    if at_zero:
        residual.subtract_offset(offset)
    elif at_nyquist and offset**2 * len(sampling) > 25 * level:  # the fit's offset is a line at the Nyquist frequency
        lines = np.append(lines, np.array((0.5, 0.0, 1.0, offset), LINE))
    residual.subtract(
        np.concatenate([lines["location"], zone.lines["location"]]),
        np.concatenate([lines["coefficient"], -zone.lines["coefficient"]]),
    )

    after = steering(blocks.positions, sense * (lines["location"] - centre)) @ (
        share * _seen(lines["coefficient"], sense)
    )
    change = after - (data - leftover) + (offset if at_zero else 0)
    moved = np.abs(change.real if real else change) ** 2 @ blocks.sizes
    return lines, len(lines) != len(zone.lines) or moved > 0.1 * max(floor.at(where).min(), 1e-6 * least_level)


def _seen(coefficients: NDArray, sense: int) -> NDArray:
    """Counting frequency downwards from the Nyquist frequency reverses a real line's phase."""
    return coefficients.conj() if sense < 0 else coefficients
