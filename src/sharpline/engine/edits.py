"""Changing the list of components, and taking a change back."""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.plan import MIRROR_GAP

#: Places to save a fit in: before a trial, the best so far, and before a removal.
TRIAL, BEST, REMOVAL = range(3)


@inner
def append(settings: Any, work: Any, location: float, in_band: bool) -> None:
    """Add a component, confined to the band or else to the domain."""
    gap = MIRROR_GAP if settings.real else 0.0
    low, high = settings.domain_low + gap, settings.domain_high - gap
    if in_band and settings.banded:
        low, high = settings.band_low, settings.band_high
    elif settings.period:
        low, high = -math.inf, math.inf
    # A real component is stationary where it meets its mirror image, so it must start clear of there.
    if settings.real:
        location = min(max(location, settings.domain_low + 0.2), settings.domain_high - 0.2)
    k = work.count
    work.u[k], work.low[k], work.high[k] = min(max(location, low), high), low, high
    work.count = k + 1


@inner
def remove(work: Any, k: int) -> None:
    work.count -= 1
    work.u[k], work.low[k], work.high[k] = work.u[work.count], work.low[work.count], work.high[work.count]


@inner
def save(work: Any, place: int) -> None:
    work.saved_count[place] = work.count
    saved = work.saved[place]
    for k in range(work.count):
        saved[0, k], saved[1, k], saved[2, k] = work.u[k], work.low[k], work.high[k]
    saved[3, 0], saved[3, 1] = work.ridge, work.rss


@inner
def restore(work: Any, place: int) -> None:
    """The locations and the size of the residual come back; the rest needs `evaluate`."""
    work.count = work.saved_count[place]
    saved = work.saved[place]
    for k in range(work.count):
        work.u[k], work.low[k], work.high[k] = saved[0, k], saved[1, k], saved[2, k]
    work.ridge, work.rss = saved[3, 0], saved[3, 1]


@inner
def folded(settings: Any, location: float, start: float) -> float:
    """`location` on a circular domain, brought into the turn that begins at `start`."""
    if settings.period:
        return location - settings.period * math.floor((location - start) / settings.period)
    return location


@inner
def in_band(settings: Any, location: float, slack: float) -> bool:
    location = folded(settings, location, settings.domain_low)
    return not settings.banded or settings.band_low - slack <= location <= settings.band_high + slack
