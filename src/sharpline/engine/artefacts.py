"""Components that noise cannot explain but the imperfections of a strong component can.

A real tone wobbles, which gives it faint satellites; a real array has gain and phase errors, which scatter
faint ghosts of each source. One faint component on its own is believed. Several, or one that hugs the strong
component, are kept only if they leave much less behind than they take, as true components would.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.edits import REMOVAL, remove, restore, save
from sharpline.engine.linear import column_count, component_energy, measure_gains
from sharpline.engine.refine import FINE, refine
from sharpline.engine.search import distance, nearest
from sharpline.engine.significance import log_exceedances
from sharpline.engine.state import State
from sharpline.engine.vectors import product, squared

#: The share of the energy (all of it, or its parent's) that an artefact can take; the residuals that prove it none.
GHOST_SHARE, GHOST_PROOF = 0.02, 0.5
SATELLITE_SHARE, SATELLITE_PROOF = 3e-5, 300.0
SATELLITE_BINS = 8.0
#: Array errors can also split a source in two, and so can a tone's slow change, within this many bins.
SPLIT_BINS = 0.25
CLEAR, FAINT, HUGGING = range(3)


@inner
def _suspicion(s: State, k: int) -> int:
    """Whether `k` could be the artefact of a stronger component: `CLEAR`, `FAINT` or `HUGGING`."""
    settings, work, own, verdict = s.settings, s.work, component_energy(s, k), CLEAR
    for parent in range(work.count):
        gap, energy = distance(settings, work.u[k], work.u[parent]), component_energy(s, parent)
        reach = GHOST_SHARE * work.energy
        if not settings.is_array:
            reach = SATELLITE_SHARE * energy / (1 + gap * gap) * (gap < SATELLITE_BINS)
        if work.gain[k] < reach and own < 0.15 * energy:
            verdict = max(verdict, HUGGING if gap < 1 else FAINT)
        elif own < energy and (work.gain[k] < reach if settings.is_array else gap < SPLIT_BINS):
            verdict = max(verdict, FAINT)
    return verdict


@inner
def _stands_out_in_its_rows(s: State, k: int) -> bool:
    """Array errors do not average out over snapshots, so test `k` only on the rows that it draws its gain from."""
    settings, work = s.settings, s.work
    total = component_energy(s, k) / settings.weight
    concentration = rss = 0.0
    for row in range(settings.rows):
        share, residual = (squared(s.solved[1, row, column_count(settings, k)]) / total, s.waves[row - settings.rows])
        concentration += share * share
        rss += share * product(residual, residual).real
    rows = 1 / concentration
    freedom = max(rows * 2 * (settings.samples - work.count) - work.count + 1, 0.6)
    reach = settings.search_bins * settings.spread * math.sqrt(4 * math.pi)
    return log_exceedances(work.gain[k], rss * rows, 2 * rows, freedom, reach) < settings.log_false_alarm


@inner
def drop_artefacts(s: State) -> bool:
    """Remove them from the fit, weakest first; say whether there were any. The fit then needs `evaluate`."""
    settings, work = s.settings, s.work
    share, proof = (GHOST_SHARE, GHOST_PROOF) if settings.is_array else (SATELLITE_SHARE, SATELLITE_PROOF)
    dropped = False
    while work.count > 1 and work.rss > work.floor:
        measure_gains(s)
        faint, weakest = 0, -1
        for k in range(work.count):
            work.before[k] = _suspicion(s, k)
            faint += work.before[k] != CLEAR
        least = math.inf
        for k in range(work.count):
            suspect = work.before[k] != CLEAR and (dropped or faint > 1 or work.before[k] == HUGGING)
            if settings.rows > 1:
                suspect = work.before[k] != CLEAR and not _stands_out_in_its_rows(s, k)
            # A close neighbour would move in and make up for most of the loss.
            loss = work.gain[k] * (0.1 if nearest(settings, work, work.u[k], k) < 0.5 else 1.0)
            if suspect and loss < least:
                weakest, least = k, loss
        if weakest < 0:
            break
        save(work, REMOVAL)
        with_it = work.rss
        remove(work, weakest)
        refine(s, FINE, math.inf)
        if settings.rows == 1 and work.rss - with_it > min(proof * with_it, share * work.energy):
            restore(work, REMOVAL)
            break
        dropped = True
    return dropped
