"""The noise level along the frequency axis, from the periodogram of what the lines leave."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.sampling import Sampling
from sharpline.core.steering import wrap
from sharpline.engine.long.residual import Periodogram

#: Towards zero frequency, where drift and 1/f noise rise steeply, the stretches halve down to this many bins.
NARROWEST_BINS = 8
#: A fitted line takes this many bins' worth of noise with it.
BINS_PER_LINE = 1.5
CLIP = 5.0


class Floor(NamedTuple):
    """Estimates for consecutive stretches of the axis."""

    centres: NDArray[np.float64]
    level: NDArray[np.float64]  #: the power per sample that white noise would need to reach it
    bins: NDArray[np.float64]  #: how many independent values each level rests on
    search_bins: NDArray[np.float64]  #: the range over which a line there shares the false-alarm rate

    def at(self, location: NDArray) -> NDArray[np.float64]:
        return np.exp(np.interp(location, self.centres, np.log(self.level)))


def estimate_floor(periodogram: Periodogram, sampling: Sampling, lines: NDArray, steep: bool) -> Floor:
    """One level if the residual passes for white, else one per stretch. `steep` looks closely near zero."""
    stride = max(1, round(1 / (sampling.extent * periodogram.step)))
    power = periodogram.power[stride // 2 :: stride].astype(float) + 1e-40
    start, step = periodogram.start + stride // 2 * periodogram.step, stride * periodogram.step
    edges = _edges(len(power), round(-start / step), steep)
    sizes = np.diff(edges)

    def sums(values: NDArray) -> NDArray:
        return np.add.reduceat(values, edges[:-1])

    # The geometric mean shrugs off lines not yet fitted; the clipped mean that follows is the more precise.
    level = np.exp(sums(np.log(power)) / sizes + np.euler_gamma)
    cells = ((wrap(lines, sampling.period) if sampling.period else lines) - start) / step
    crowd = np.histogram(cells.clip(0, len(power) - 1), edges)[0]
    bins = np.maximum(sizes - BINS_PER_LINE * crowd, 1)
    for _ in range(3 if steep else 1):
        level = sums(np.minimum(power, np.repeat(CLIP * level, sizes))) / bins / (1 - np.exp(-CLIP))

    centres, total = start + step * (edges[:-1] + edges[1:] - 1) / 2, len(power) * step * sampling.extent
    overall = np.average(level, weights=bins)
    # Wilson and Hilferty's cube root makes a mean of exponential variables nearly Gaussian.
    score = (np.cbrt(level / overall) - 1 + 1 / (9 * bins)) * 3 * np.sqrt(bins)
    uneven = score.max() > np.sqrt(2 * np.log(200 * len(score))) or score @ score > len(score) + 6 * np.sqrt(
        2 * len(score)
    )
    crowded = steep and np.sum(np.abs(lines) * sampling.extent < NARROWEST_BINS) >= 3
    if not (uneven or crowded):
        return Floor(centres[:1], *np.array([[overall], [bins.sum()], [total]]))
    if steep:  # drift is never weaker nearer zero, though a crowd of lines can leave a hole there
        for stretch in np.argsort(-np.abs(centres)):
            outer = stretch + (1 if centres[stretch] > 0 else -1)
            if (
                crowd[stretch]
                and abs(centres[stretch]) * sampling.extent < 8 * NARROWEST_BINS
                and 0 <= outer < len(level)
            ):
                level[stretch] = max(level[stretch], level[outer])
    return Floor(centres, level, bins, total * sizes * len(sizes) / len(power))


def _edges(cells: int, zero: int, steep: bool) -> NDArray[np.intp]:
    widest = int(np.clip(cells // 8, 2 * NARROWEST_BINS, 256))
    outward = np.arange(0, cells + abs(zero), widest)
    if steep:
        outward = np.append(outward, NARROWEST_BINS << np.arange(int(np.log2(widest / NARROWEST_BINS))))
    edges = np.concatenate([zero - outward, zero + outward])
    return np.unique([0, *edges[(edges >= NARROWEST_BINS) & (edges <= cells - NARROWEST_BINS)], cells])
