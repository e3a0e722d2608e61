"""The explanations that came closest to the best, kept so that a probability can allow for them."""

from sharpline.core.jit import inner
from sharpline.engine.model.space import offset, place_of, write_place
from sharpline.engine.state import RIVALS, State

#: An explanation this many nats behind the best has no say.
RIVAL_REACH = 7.0
#: Two with as many components, whose locations add up to within this many bins, are taken to be the same.
SAME_BINS = 0.2


@inner
def note_rival(s: State) -> None:
    """Remember the scored fit, in place of the worst so far."""
    work, fit = s.work, s.fit
    if fit.belief > work.best_belief + RIVAL_REACH:
        return
    if fit.score - fit.toll - fit.belief < 1:  # of the count asked for
        work.best_belief = min(work.best_belief, fit.belief + max(fit.toll, 0.0))
    signature = 0.0
    for k in range(fit.count):
        a, b, c, d = place_of(s.settings, fit.parts[k])
        signature += offset(s.settings, a, 0.0) + 0.77 * b + 0.59 * c + 0.43 * d  # weights without a simple ratio
    place, worst = work.rival_count, 0
    for n in range(work.rival_count):
        worst = n if work.rivals[n].belief > work.rivals[worst].belief else worst
        if work.rivals[n].count == fit.count and abs(work.rivals[n].signature - signature) < SAME_BINS:
            place = n
    place = worst if place == RIVALS else place
    rival = work.rivals[place]
    if place == work.rival_count or fit.belief < rival.belief:
        work.rival_count = max(work.rival_count, place + 1)
        rival.count, rival.belief, rival.signature = fit.count, fit.belief, signature
        for k in range(fit.count):
            write_place(rival.place[k], place_of(s.settings, fit.parts[k]))
