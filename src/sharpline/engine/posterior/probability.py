"""That a real component lies about here: the best explanation against those that have none here."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.model.space import apart, breadth, place_of, read_place, write_place
from sharpline.engine.search.review import in_nats, review
from sharpline.engine.state import LOCATION, State

#: A rival's component is the same as ours within so many breadths, or so many standard errors.
SAME_BREADTHS, SAME_ERRORS = 0.5, 3.0


@inner
def _match(s: State, rival: Any) -> int:
    """Pair a rival's components with ours, marking ours in `work.chosen`; return one that it has left over, or -1."""
    fit, chosen, spare = s.fit, s.work.chosen, -1
    for k in range(fit.count):
        chosen[k] = False
    for n in range(rival.count):
        closest, least = -1, math.inf
        for k in range(fit.count):
            part = fit.parts[k]
            gap = apart(s.settings, read_place(rival.place[n]), place_of(s.settings, part))
            near = gap < max(SAME_BREADTHS * breadth(part), SAME_ERRORS * part.error[LOCATION])
            if near and not chosen[k] and gap / part.level**0.5 < least:
                closest, least = k, gap / part.level**0.5
        if closest < 0:
            spare = n
        else:
            chosen[closest] = True
    return spare


@inner
def weigh(s: State) -> None:
    """Set `part.probability` and `part.rival` for the scored fit, whose errors have been measured."""
    fit, work = s.fit, s.work
    for k in range(fit.count):
        if math.isnan(fit.parts[k].gain):  # the search did not get as far
            review(s)
        work.odds_against[k], work.best_alias[k], fit.parts[k].rival[0] = 0.0, 0.0, math.nan
    for n in range(work.rival_count):
        odds = math.exp(min(fit.belief - work.rivals[n].belief, 50.0))
        if odds > 1e-4:
            spare = _match(s, work.rivals[n])
            for k in range(fit.count):
                work.odds_against[k] += 0.0 if work.chosen[k] else odds
                if not work.chosen[k] and spare >= 0 and odds > max(work.best_alias[k], 0.01):
                    work.best_alias[k] = odds
                    write_place(fit.parts[k].rival, read_place(work.rivals[n].place[spare]))
    for k in range(fit.count):
        part = fit.parts[k]
        absent = math.exp(min(part.price - in_nats(s, part.gain * fit.variance), 50.0))
        part.probability = 1 / (1 + max(absent, work.odds_against[k]))
