"""Lines too doubtful to report, with their probabilities, for drawing a spectrum."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.exchange import write_component
from sharpline.engine.model.space import nearest, place_of, read_place
from sharpline.engine.posterior.errors import measure_errors
from sharpline.engine.search.climb import settle
from sharpline.engine.search.edits import append, recall, restore
from sharpline.engine.search.refine import ROUGH
from sharpline.engine.search.scan import scan
from sharpline.engine.search.seeds import find_peaks
from sharpline.engine.state import ANYWHERE, BEST, State

CANDIDATES = 5
#: A peak under this share of what a lone line needs has no chance.
LEAST_SHARE = 0.35


@inner
def write_candidates(s: State, table: NDArray, coefficients: NDArray) -> int:
    """Try the highest peaks that the saved `BEST` leaves, one at a time; return how many were written."""
    settings, work, fit, best, written, total = s.settings, s.work, s.fit, s.work.saved[BEST], 0, 0.0
    if fit.count == settings.capacity or settings.count >= 0:
        return 0
    restore(s, BEST)
    work.evaluated_belief = work.evaluated_belief if work.loaded_stamp >= 0 else math.nan
    recall(s)
    scan(s, settings.residual_at, 0.0, 0.0)
    find_peaks(s, ANYWHERE, CANDIDATES, 0.4)
    for n in range(work.peaks):
        if work.peak_gain[n] > LEAST_SHARE * (work.detectable - settings.snapshots + 1):
            restore(s, BEST)
            append(s, read_place(work.peak[n]), 0.0, 0.0, False)
            settle(s, math.inf, ROUGH)
            new = fit.parts[fit.count - 1]
            odds = math.exp(min(best.belief - fit.belief, 20.0))
            if odds > 0.02 and nearest(settings, best, place_of(settings, new), -1)[1] > 0.3:
                measure_errors(s)
                new.probability, total = odds, total + odds
                write_component(s, fit.count - 1, table[written], coefficients[written])
                written += 1
    for n in range(written):
        # First lines are rivals for that place; further ones stand or fall by themselves.
        table[n]["probability"] /= 1 + (
            table[n]["probability"] if best.count else 0.5 * (table[n]["probability"] + total)
        )
    return written
