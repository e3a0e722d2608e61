"""The components: `atom[m] = exp(sum_d rate_d theta_d x_d[m])`, with a coordinate `x_d` for each parameter.

In a time series the coordinates are `t`, `t` and `t (t - 1) / 2` for the location, the decay and the chirp, then
`t^2`, `t^3` and `t^3` for the wander; the rates are `j 2 pi` and `-1` in turn. In space they are the elements'
positions, and every rate is `j 2 pi`.
"""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked, simd
from sharpline.engine.model.patch import fill_echo, whole_wraps
from sharpline.engine.model.vectors import fading, phasor
from sharpline.engine.model.wander import unit_departure, wanders
from sharpline.engine.state import CHIRP, DECAY, FURTHER, LOCATION, PRESENT, RANGE, SPEED, State

#: At 0 and at the Nyquist frequency a real component meets its mirror image. The scan keeps this many bins from there,
#: and so does a component from the trend.
MIRROR_GAP = 0.02
#: Otherwise it may come so close that a tone right on the edge is fitted to rounding.
EDGE_GAP = 5e-5
#: Faster growth, in nepers per record, is a glitch in the last few samples.
FASTEST_GROWTH = 12.0
#: A wandering envelope rises at most so many nepers over the plain one's highest.
HIGHEST_SWELL = 3.0


@inner
def rate(settings: Any, dimension: int) -> complex:
    return -1 + 0j if dimension & 1 and not settings.is_spatial else 2j * math.pi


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


@linked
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
def fill_part(s: State, wave: NDArray, part: Any) -> None:
    theta, table = part.theta, s.table
    if s.settings.is_patch:
        fill_echo(s, wave, theta)
    elif s.settings.is_spatial:
        a, b, c = theta[LOCATION], theta[FURTHER], theta[FURTHER + 1]
        for m in range(wave.shape[1]):
            real, imag = phasor(a * table[LOCATION, m] + b * table[FURTHER, m] + c * table[FURTHER + 1, m])
            wave[0, m], wave[1, m] = real * table[PRESENT, m], imag * table[PRESENT, m]
    elif wanders(s.settings, part):
        location, decay, chirp, square, phase, cube = theta[0], theta[1], theta[2], theta[3], theta[4], theta[5]
        start = HIGHEST_SWELL - decay * loudest_time(s, decay)
        for m in range(wave.shape[1]):
            t = table[LOCATION, m]
            real, imag = phasor(t * (location + phase * t * t) + chirp * table[CHIRP, m])
            size = fading(max(start + t * (decay + t * (square + t * cube)), 0.0)) * math.exp(HIGHEST_SWELL)
            wave[0, m], wave[1, m] = real * size * table[PRESENT, m], imag * size * table[PRESENT, m]
    else:
        fill_atom(s, wave, theta[LOCATION], theta[DECAY], theta[CHIRP])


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
def stride(settings: Any, part: Any, dimension: int) -> float:
    """A change of one parameter over which the atom stays about the same."""
    if dimension >= FURTHER:
        return 1.0 if settings.is_spatial else 0.5 / unit_departure(part, dimension)
    shortness = 1 + abs(part.theta[DECAY]) / 5
    if dimension == CHIRP:
        return 4 * shortness * shortness
    return shortness * (4.0 if dimension == DECAY else 1.0)


@inner
def bounds(s: State, part: Any, dimension: int) -> tuple[float, float]:
    """Directions in space have none of their own, but must be `space.visible`."""
    settings = s.settings
    if settings.is_patch and dimension >= RANGE:
        middle = whole_wraps(s.patch, part.theta[dimension]) if dimension == SPEED else 0.0
        return middle - settings.reach[dimension - RANGE], middle + settings.reach[dimension - RANGE]
    if settings.is_spatial or dimension >= FURTHER:
        return -math.inf, math.inf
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
