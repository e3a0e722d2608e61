"""From the sampler's draws, lists of varying length, to candidates with a probability, a place and a blur.

Each draw is aligned with the candidates in order, as in an edit distance, and the candidates then move to the
mean of what they were given. For a close pair that is the posterior mean of the sorted pair.
"""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.state import CANDIDATES, DRAWS

#: A drawn component further than about this from a candidate, in bins, is not that candidate.
GATE_BINS = 0.8
HITS, WEIGHT, FIRST_MOMENT, SECOND_MOMENT = range(4)


@inner
def _add_candidate(work: Any, place: float, share: float) -> None:
    j = work.candidates
    work.candidates = j + 1
    while j > 0 and work.place[j - 1] > place:
        work.place[j], work.share[j] = work.place[j - 1], work.share[j - 1]
        for n in range(4):
            work.sums[j, n] = work.sums[j - 1, n]
        j -= 1
    work.place[j], work.share[j] = place, share
    for n in range(4):
        work.sums[j, n] = 0.0


@inner
def _align(work: Any, draw: int) -> float:
    """Set `work.matched` to each candidate's location in the draw, or NaN; return a location left over, or NaN."""
    points, count, cost = work.draws[draw], work.draw_count[draw], work.cost
    gate = GATE_BINS**2
    for k in range(count + 1):
        cost[0, k] = 0.0
    for j in range(work.candidates):
        cost[j + 1, 0] = 0.0
        # When two candidates want one component, the likelier has first claim.
        reward = gate * (0.5 + work.share[j])
        for k in range(count):
            cost[j + 1, k + 1] = min(
                cost[j, k] + (points[k] - work.place[j]) ** 2 - reward, cost[j, k + 1], cost[j + 1, k]
            )
    j, k, spare = work.candidates, count, math.nan
    while j > 0 or k > 0:
        if j > 0 and cost[j, k] == cost[j - 1, k]:
            j -= 1
            work.matched[j] = math.nan
        elif cost[j, k] == cost[j, k - 1]:
            k -= 1
            spare = points[k]
        else:
            j, k = j - 1, k - 1
            work.matched[j] = points[k]
    return spare


@inner
def summarise(work: Any) -> None:
    """Fill `work.place`, `work.blur` and `work.share`, starting from the fitted locations `work.u`."""
    work.candidates = 0
    for k in range(work.count):
        _add_candidate(work, work.u[k], 1.0)
    for stride in (5, 4, 3, 1):
        for draw in range(0, DRAWS, stride):
            spare = _align(work, draw)
            for j in range(work.candidates):
                if not math.isnan(work.matched[j]):
                    error = work.matched[j] - work.place[j]
                    work.sums[j, HITS] += stride / DRAWS
                    work.sums[j, WEIGHT] += 1
                    work.sums[j, FIRST_MOMENT] += error
                    work.sums[j, SECOND_MOMENT] += error * error
            if stride > 3 and not math.isnan(spare) and work.candidates < CANDIDATES:
                _add_candidate(work, spare, 0.0)
        kept = 0
        for j in range(work.candidates):
            hits, weight = work.sums[j, HITS], work.sums[j, WEIGHT]
            if hits > 0.01:
                shift = work.sums[j, FIRST_MOMENT] / weight
                work.blur[kept] = math.sqrt(max(work.sums[j, SECOND_MOMENT] / weight - shift * shift, 0.0))
                work.place[kept], work.share[kept] = work.place[j] + shift, min(hits, 1.0)
                kept += 1
            for n in range(4):
                work.sums[j, n] = 0.0
        work.candidates = kept
