"""The components: `atom[m] = exp(sum_d rate_d theta_d x_d[m])`, with a coordinate `x_d` for each parameter.

The coordinates are `t`, `t` and `t (t - 1) / 2`, and the rates `j 2 pi`, `-1` and `j 2 pi`, for the location,
the decay and the chirp. A new kind of parameter is a coordinate in the plan, and a line in each function here.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.core.bands import is_drift
from sharpline.core.jit import inner, simd
from sharpline.engine.model.vectors import fading, phasor
from sharpline.engine.state import CHIRP, DECAY, LOCATION, PRESENT, STEADY, State

#: At 0 and at the Nyquist frequency a real component meets its mirror image. The scan keeps this many bins from there,
#: and so does a component from the trend.
MIRROR_GAP = 0.02
#: Otherwise it may come so close that a tone right on the edge is fitted to rounding.
EDGE_GAP = 5e-5
#: Faster growth, in nepers per record, is a glitch in the last few samples.
FASTEST_GROWTH = 12.0


@inner
def rate(dimension: int) -> complex:
    return -1 + 0j if dimension == DECAY else 2j * math.pi


@inner
def loudest_time(s: State, decay: float) -> float:
    """Where an atom's envelope is 1."""
    return s.table[DECAY, 0 if decay >= 0 else s.settings.samples - 1]


@simd
def _continue(wave: NDArray, known: int, factor: complex) -> None:
    """Follow the first `known` samples by as many again, times `factor`."""
    real, imag, next_real, next_imag = wave[0], wave[1], wave[0, known : 2 * known], wave[1, known : 2 * known]
    for m in range(len(next_real)):
        next_real[m] = factor.real * real[m] - factor.imag * imag[m]
    for m in range(len(next_real)):
        next_imag[m] = factor.real * imag[m] + factor.imag * real[m]


@inner
def fill_atom(s: State, wave: NDArray, location: float, decay: float, chirp: float) -> None:
    time, bend = s.table[LOCATION], s.table[CHIRP]
    known = 8 if s.settings.is_even and not chirp else len(time)
    for m in range(known):
        wave[0, m], wave[1, m] = phasor(time[m] * location + bend[m] * chirp)
    if decay:
        start = loudest_time(s, decay)
        for m in range(known):
            envelope = fading(abs(decay * (time[m] - start)))
            wave[0, m] *= envelope
            wave[1, m] *= envelope
    if known < len(time):  # at even spacing each stretch is a multiple of the first
        later = known / s.settings.samples
        factor = complex(*phasor(later * location)) * (math.exp(-decay * later) if decay else 1.0)
        while known < len(time):
            _continue(wave, known, factor)
            known, factor = 2 * known, factor * factor
    for m in range(s.settings.samples, len(time)):
        wave[0, m] = wave[1, m] = 0.0


@inner
def fill_trend(s: State, wave: NDArray, slot: int) -> None:
    """Legendre polynomials `2 slot` and `2 slot + 1`, as the two columns of one wave."""
    for m in range(wave.shape[1]):
        x, present = 2 * s.table[LOCATION, m] / s.settings.record_end - 1, s.table[PRESENT, m]
        wave[0, m] = present * (1.5 * x * x - 0.5 if slot else 1.0)
        wave[1, m] = -present * x * (2.5 * x * x - 1.5 if slot else 1.0)


@simd
def weighted_sum(wave: NDArray, coordinate: NDArray) -> float:
    """`sum_m coordinate |wave|^2`."""
    total = 0.0
    for m in range(len(coordinate)):
        total += coordinate[m] * (wave[0, m] ** 2 + wave[1, m] ** 2)
    return total


@inner
def breadth(part: Any) -> float:
    """About how many times wider a component's peak is than a steady line's."""
    return 1 + abs(part.theta[DECAY]) / math.pi + abs(part.theta[CHIRP]) / 2


@inner
def stride(part: Any, dimension: int) -> float:
    """A change of one parameter over which the atom stays about the same."""
    shortness = 1 + abs(part.theta[DECAY]) / 5
    if dimension == CHIRP:
        return 4 * shortness * shortness
    return shortness * (4.0 if dimension == DECAY else 1.0)


@inner
def bounds(settings: Any, part: Any, dimension: int) -> tuple[float, float]:
    if dimension == DECAY:
        return -FASTEST_GROWTH, settings.fastest_decay
    if dimension == CHIRP:
        return settings.domain_low - settings.domain_high, settings.domain_high - settings.domain_low
    if part.confined:
        return settings.band_low, settings.band_high
    if settings.period:
        return -math.inf, math.inf
    gap = EDGE_GAP if settings.is_real else 0.0
    return settings.domain_low + (MIRROR_GAP if settings.trend_slots else gap), settings.domain_high - gap


@inner
def offset(settings: Any, location: float, origin: float) -> float:
    """`location - origin`, the shorter way round a circular domain."""
    gap = location - origin
    return gap - settings.period * np.floor(gap / settings.period + 0.5) if settings.period else gap


@inner
def distance(settings: Any, a: Any, b: Any) -> float:
    """Between two components, in bins."""
    apart = abs(offset(settings, a.theta[LOCATION], b.theta[LOCATION]))
    return apart + abs(a.theta[DECAY] - b.theta[DECAY]) / (2 * math.pi) + abs(a.theta[CHIRP] - b.theta[CHIRP]) / 8


@inner
def nearest(settings: Any, fit: Any, location: float, skip: int) -> tuple[int, float]:
    """The component other than `skip` that lies closest to `location`, and how far that is in its own breadths."""
    closest, least = -1, math.inf
    for k in range(fit.count):
        apart = abs(offset(settings, location, fit.parts[k].theta[LOCATION]))
        apart = apart if fit.parts[k].free == STEADY else apart / breadth(fit.parts[k])
        if k != skip and apart < least:
            closest, least = k, apart
    return closest, least


@inner
def beyond_band(settings: Any, location: float) -> float:
    """The distance past the band's nearer edge; negative inside."""
    half = 0.5 * (settings.band_high - settings.band_low)
    return abs(offset(settings, location, settings.band_low + half)) - half - 1e-9


@inner
def in_band(settings: Any, part: Any) -> bool:
    drifts = settings.trend_slots > 0 and not part.confined and is_drift(part.theta[LOCATION], part.theta[DECAY])
    return beyond_band(settings, part.theta[LOCATION]) <= 0 and not drifts


@inner
def count_in_band(settings: Any, fit: Any) -> int:
    found = 0
    for k in range(fit.count):
        found += in_band(settings, fit.parts[k])
    return found
