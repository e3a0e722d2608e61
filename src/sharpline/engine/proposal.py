"""Random numbers for the sampler, and where it proposes new components."""

import math
from typing import Any

import numpy as np

from sharpline.core.jit import inner
from sharpline.engine.edits import folded
from sharpline.engine.linear import column_count
from sharpline.engine.search import periodogram
from sharpline.engine.state import State
from sharpline.engine.vectors import add_scaled

#: Components with less than this signal-to-noise ratio might be elsewhere, or not be at all.
DOUBTFUL_LEVEL = 30.0


@inner
def uniform(work: Any) -> float:
    """The next number in [0, 1) of a 64-bit linear congruential generator, with Knuth's constants."""
    work.random = work.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(work.random >> np.uint64(11)) * 2.0**-53


@inner
def prepare_proposal(s: State, variance: float) -> None:
    """`power[1]`: running totals of a chance per cell that follows what the firm components leave over."""
    settings, work, totals = s.settings, s.work, s.power[1]
    for k in range(work.count):
        if work.before[k] * math.sqrt(settings.snapshots) < DOUBTFUL_LEVEL:
            for row in range(settings.rows):
                for i in range(column_count(settings, k), column_count(settings, k + 1)):
                    add_scaled(s.waves[row - settings.rows], s.waves[i], s.solved[1, row, i])
    periodogram(s)
    totals[0] = 0.0
    margin = settings.cell_width
    for cell in range(settings.cells):
        location = settings.domain_low + cell * settings.cell_width
        excess = (s.power[0, cell + 1] / variance - settings.snapshots) / math.sqrt(settings.snapshots)
        chance = 0.5 + math.exp(0.8 * min(excess, 6.0))
        if settings.count >= 0 and not settings.band_low - margin <= location <= settings.band_high + margin:
            chance = 0.0
        totals[cell + 1] = totals[cell] + chance


@inner
def draw_location(s: State) -> float:
    settings, totals = s.settings, s.power[1]
    target = uniform(s.work) * totals[settings.cells]
    cell, past = 0, settings.cells
    while past - cell > 1:
        middle = (cell + past) >> 1
        cell, past = (middle, past) if totals[middle] <= target else (cell, middle)
    return folded(settings, settings.domain_low + (cell + uniform(s.work) - 0.5) * settings.cell_width, s.work.cut)


@inner
def location_density(s: State, location: float) -> float:
    """The density per bin with which `draw_location` gives `location`."""
    settings, totals = s.settings, s.power[1]
    start = settings.domain_low - 0.5 * settings.cell_width
    cell = min(max(int((folded(settings, location, start) - start) / settings.cell_width), 0), settings.cells - 1)
    return (totals[cell + 1] - totals[cell] + 1e-30) / (totals[settings.cells] * settings.cell_width)
