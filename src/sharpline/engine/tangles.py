"""A way out of the commonest local minimum in a dense cluster.

Two components run together with large opposite amplitudes, standing in for one that belongs in a gap nearby.
"""

import math

from sharpline.core.jit import inlined, inner
from sharpline.engine.edits import REMOVAL, folded, restore, save
from sharpline.engine.linear import column_count, evaluate, noise
from sharpline.engine.refine import ROUGH, refine
from sharpline.engine.search import distance
from sharpline.engine.state import State
from sharpline.engine.vectors import squared

TANGLE_BINS = 0.35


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
def untangle(s: State) -> None:
    """If there is such a pair, try one of the two in each gap nearby, and keep the first place that fits better."""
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
