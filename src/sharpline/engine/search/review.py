"""Cheap figures for each component of the evaluated fit, which say what moves are worth a try."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner, simd
from sharpline.engine.model.linear import coefficient, removal_energy
from sharpline.engine.model.score import freedom_used
from sharpline.engine.model.space import breadth, offset
from sharpline.engine.model.vectors import add_scaled, copy_wave, squared
from sharpline.engine.state import CHIRP, DECAY, LOCATION, State


@simd
def _energy_moments(atom: NDArray, time: NDArray, centre: float) -> tuple[float, float, float, float, float]:
    m0 = m1 = m2 = m3 = m4 = 0.0
    for m in range(len(time)):
        x, power = time[m] - centre, atom[0, m] ** 2 + atom[1, m] ** 2
        m0, m1, m2 = m0 + power, m1 + power * x, m2 + power * x * x
        m3, m4 = m3 + power * x * x * x, m4 + power * x * x * x * x
    return m0, m1, m2, m3, m4


@simd
def _residual_moments(atom: NDArray, residual: NDArray, time: NDArray, centre: float) -> tuple[complex, complex]:
    """`sum_m (t - centre)^n conj(atom) residual`, for n = 1 and 2."""
    real1 = imag1 = real2 = imag2 = 0.0
    for m in range(len(time)):
        x = time[m] - centre
        real = x * (atom[0, m] * residual[0, m] + atom[1, m] * residual[1, m])
        imag = x * (atom[0, m] * residual[1, m] - atom[1, m] * residual[0, m])
        real1, imag1, real2, imag2 = real1 + real, imag1 + imag, real2 + x * real, imag2 + x * imag
    return complex(real1, imag1), complex(real2, imag2)


@inner
def measure_hopes(s: State, k: int) -> None:
    """Score tests of a component's envelope: a slope is a decay, a bend in phase a chirp, and either may be a pair."""
    settings, part, slot = s.settings, s.fit.parts[k], s.settings.trend_slots + k
    if settings.is_spatial:
        part.hope[LOCATION] = part.hope[DECAY] = part.hope[CHIRP] = 0.0
        return
    centre, time = s.work.pivot_point[slot, LOCATION], s.table[LOCATION]
    m0, _, m2, m3, m4 = _energy_moments(s.waves[slot], time, centre)
    slope = bend = 0j
    size = 1e-300
    for row in range(settings.rows):
        c = coefficient(s, row, slot)
        first, second = _residual_moments(s.waves[slot], s.waves[settings.residual_at + row], time, centre)
        slope, bend = slope + c.conjugate() * first, bend + c.conjugate() * (second - first * (m3 / m2))
        size += squared(c) * s.fit.variance * (0.5 if settings.is_real else 1.0)
    bend_norm = max(m4 - m2 * m2 / m0 - m3 * m3 / m2, 1e-3 * m4)
    part.hope[DECAY], part.hope[CHIRP] = slope.real**2 / (size * m2), bend.imag**2 / (size * bend_norm)
    part.hope[LOCATION] = part.hope[DECAY] + squared(bend) / (size * bend_norm)


@inner
def in_nats(s: State, energy: float) -> float:
    """What the misfit would grow by with so much more energy left over."""
    if s.work.known_variance:
        return energy / s.fit.variance
    freedom = max(s.settings.numbers - freedom_used(s), 0.25)
    return (freedom + 1.5 * s.settings.snapshots) * math.log1p(energy / (s.fit.variance * freedom))


@inner
def review(s: State) -> None:
    """Set every gain and hope. A move that failed on a component may be tried again once its gain has changed."""
    for k in range(s.fit.count):
        part = s.fit.parts[k]
        part.gain = removal_energy(s, s.settings.trend_slots + k) / s.fit.variance
        measure_hopes(s, k)
        if abs(part.gain - part.tried_gain) > 0.3 * part.tried_gain:
            part.tried, part.tried_gain = 0, part.gain


@inner
def choose_cluster(s: State, k: int, reach: float) -> int:
    """Mark in `work.chosen` the components chained to `k` by gaps under `reach` bins; return how many.

    The strongest stands for its cluster, so for any other this returns 0.
    """
    fit, chosen = s.fit, s.work.chosen
    for other in range(fit.count):
        chosen[other] = other == k
    members, grew, low, high = 1, True, -0.5 * breadth(fit.parts[k]), 0.5 * breadth(fit.parts[k])
    while grew:
        grew = False
        for other in range(fit.count):
            if not chosen[other]:
                apart = offset(s.settings, fit.parts[other].theta[LOCATION], fit.parts[k].theta[LOCATION])
                half = 0.5 * breadth(fit.parts[other])
                if low - reach < apart + half - 1 and apart - half + 1 < high + reach:
                    if fit.parts[other].level > fit.parts[k].level:
                        return 0
                    chosen[other] = grew = True
                    members, low, high = members + 1, min(low, apart - half), max(high, apart + half)
    return members


@inner
def beat_depth(s: State) -> float:
    """How far the envelope of the chosen components' sum departs from an exponential, as a share of their energy."""
    wave, samples, blocks = s.waves[s.settings.shift_at], s.settings.samples, min(s.settings.samples, 12)
    copy_wave(wave, s.waves[s.settings.residual_at], 0.0)
    for k in range(s.fit.count):
        if s.work.chosen[k]:
            add_scaled(wave, s.waves[s.settings.trend_slots + k], coefficient(s, 0, s.settings.trend_slots + k), False)
    departure, total, last, before = 0.0, 1e-300, 0.0, 0.0
    for block in range(blocks):
        first, past, here = block * samples // blocks, (block + 1) * samples // blocks, 0.0
        for m in range(first, past):
            here += (wave[0, m] ** 2 + wave[1, m] ** 2) / (past - first)
        departure += abs(math.sqrt(here * before) - last) if block > 1 else 0.0
        total, last, before = total + here, here, last
    return departure / total


@inner
def put_back(s: State, sign: float) -> None:
    """Add the chosen components to the whitened residual, or with a `sign` of -1 take them out again."""
    for k in range(s.fit.count):
        slot = s.settings.trend_slots + k
        for row in range(s.settings.rows if s.work.chosen[k] else 0):
            residual = s.waves[s.settings.residual_at + row]
            c = sign * coefficient(s, row, slot)
            add_scaled(residual, s.waves[slot], c, s.settings.is_real)
            if s.fit.trend:  # the scan counts on a residual without an offset
                shared = s.work.gram[slot, 0]
                level = (c.real * shared[0] + c.imag * shared[2]) / s.work.gram[0, 0, 0]
                add_scaled(residual, s.waves[0], complex(-level), s.settings.is_real)
