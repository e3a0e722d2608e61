"""The best amplitudes for given components and noise: `min_c |W (y - A c)|^2 + ridge sum_k |c_k a_k|^2`.

The problem is posed in real numbers, with two columns per wave, so that real and complex data share one code.
"""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked
from sharpline.engine.model.atoms import fill_part, fill_trend, weighted_sum
from sharpline.engine.model.dirichlet import multiply_lines, remember_line
from sharpline.engine.model.noise import design, is_filtered, row_scale, whiten, whiten_rows
from sharpline.engine.model.patch import fill_echo_slope
from sharpline.engine.model.triangular import backward, factorise, forward
from sharpline.engine.model.vectors import add_scaled, copy_wave, energy, multiply, product, products, squared
from sharpline.engine.state import DECAY, DIMENSIONS, LOCATION, STEADY, State

#: Rows of `State.amplitudes`.
PROJECTION, COEFFICIENT = range(2)


@inner
def slots_in_use(s: State) -> int:
    return s.settings.trend_slots + s.fit.count


@inner
def slope_wave(settings: Any, slot: int, dimension: int) -> int:
    return settings.slots * (1 + dimension) + slot


@inner
def coefficient(s: State, row: int, slot: int) -> complex:
    return complex(s.amplitudes[COEFFICIENT, row, 2 * slot], s.amplitudes[COEFFICIENT, row, 2 * slot + 1])


@inner
def column_products(a: NDArray, b: NDArray, is_real: bool) -> tuple[float, float, float, float]:
    """The 2 x 2 products of the columns `(a, j a)` with `(b, j b)`, or of their real parts, by rows."""
    rr, ri, ir, ii = products(a, b)
    return (rr, -ri, -ir, ii) if is_real else (rr + ii, ir - ri, ri - ir, rr + ii)


@inner
def through(block: NDArray, z: complex) -> complex:
    """A 2 x 2 block of `work.gram` times the two parts of `z`."""
    return complex(block[0] * z.real + block[1] * z.imag, block[2] * z.real + block[3] * z.imag)


@inner
def between(a: complex, block: NDArray, b: complex) -> float:
    image = through(block, b)
    return a.real * image.real + a.imag * image.imag


@inner
def multiply_waves(s: State, i: int, j: int) -> None:
    block = s.work.gram[i, j]
    s.work.effort += s.settings.samples
    block[0], block[1], block[2], block[3] = column_products(s.waves[i], s.waves[j], s.settings.is_real)


@inner
def _load(s: State, slot: int) -> None:
    """Put a slot's whitened atom and slopes in their waves, and the data's projections in `amplitudes`."""
    settings, work, atom = s.settings, s.work, s.waves[slot]
    work.loaded_free[slot], work.is_plain[slot] = 0, False
    if slot < settings.trend_slots:
        fill_trend(s, atom, slot)
    else:
        part = s.fit.parts[slot - settings.trend_slots]
        fill_part(s, atom, part)
        own = energy(atom) if part.theta[DECAY] or settings.is_patch else settings.samples
        work.effort += 30 * settings.samples * settings.is_patch
        work.raw_energy[slot], work.loaded_free[slot] = own * (0.5 if settings.is_real else 1.0), part.free
        if part.free == STEADY and settings.is_even and not is_filtered(s):
            work.is_plain[slot] = True
            remember_line(s, slot, part.theta[LOCATION])
        for d in range(DIMENSIONS):
            work.loaded[slot, d] = part.theta[d]
            if part.free >> d & 1:
                # About the atom's own centre, a slope does not change its energy.
                pivot = weighted_sum(atom, s.table[d]) / own if part.theta[DECAY] else settings.centre[d]
                work.pivot_point[slot, d] = pivot
                slope = s.waves[slope_wave(settings, slot, d)]
                if settings.is_patch:
                    fill_echo_slope(s, slope, atom, d)
                else:
                    multiply(slope, atom, s.table[d], pivot)
                if is_filtered(s):
                    whiten(s, slope)
    if is_filtered(s):
        whiten(s, atom)
    for row in range(settings.rows):
        projection = product(atom, s.waves[settings.white_at + row])
        s.amplitudes[PROJECTION, row, 2 * slot] = projection.real
        s.amplitudes[PROJECTION, row, 2 * slot + 1] = projection.imag


@inner
def _refresh(s: State) -> None:
    """Bring the waves and their products up to date. Only those of components that have moved are recomputed."""
    settings, work, fit = s.settings, s.work, s.fit
    renewed = work.loaded_stamp != fit.noise[0].stamp
    if renewed:
        work.loaded_stamp = fit.noise[0].stamp
        design(s)
        whiten_rows(s, settings.white_at, settings.data_at)
    for i in range(slots_in_use(s)):
        stale = renewed
        if i >= settings.trend_slots:
            part = fit.parts[i - settings.trend_slots]
            stale |= part.free != work.loaded_free[i] or i >= work.loaded_slots
            for d in range(DIMENSIONS):
                stale |= part.theta[d] != work.loaded[i, d]
        work.stale[i] = stale
        if stale:
            _load(s, i)
        for j in range(i + 1):
            if stale or work.stale[j]:
                closed = work.is_plain[i] != 0 and work.is_plain[j] != 0 and multiply_lines(s, i, j)
                work.has_slopes[i, j] = work.has_slopes[j, i] = closed
                if not closed:
                    multiply_waves(s, i, j)
    work.loaded_slots = slots_in_use(s)


@linked
def evaluate(s: State) -> None:
    """Fit the amplitudes of `s.fit`, and form the whitened residual, `fit.rss` and `work.penalty`."""
    settings, work, fit, factor = s.settings, s.work, s.fit, s.work.factor
    _refresh(s)
    work.is_linearised = False
    slots = slots_in_use(s)
    work.effort += slots * ((8 + 2 * settings.rows) * settings.samples + 6 * slots * (slots + 20))
    for i in range(slots):
        for j in range(i + 1):
            block = work.gram[i, j]
            factor[2 * i, 2 * j], factor[2 * i, 2 * j + 1] = block[0], block[1]
            factor[2 * i + 1, 2 * j], factor[2 * i + 1, 2 * j + 1] = block[2], block[3]
        for column in range(2 * i, 2 * i + 2):
            if i >= settings.trend_slots:
                factor[column, column] += work.ridge * work.raw_energy[i]
            elif column >= fit.trend:
                factor[column, column] = math.inf
    factorise(factor, 2 * slots, not settings.is_real)

    fit.rss = work.penalty = 0.0
    for row in range(settings.rows):
        solved, residual = s.amplitudes[COEFFICIENT, row], s.waves[settings.residual_at + row]
        for column in range(2 * slots):
            solved[column] = s.amplitudes[PROJECTION, row, column]
        forward(factor, solved, 2 * slots)
        backward(factor, solved, 2 * slots)
        copy_wave(residual, s.waves[settings.white_at + row], 1.0)
        for slot in range(slots):
            add_scaled(residual, s.waves[slot], -coefficient(s, row, slot), settings.is_real)
            if slot >= settings.trend_slots:
                work.penalty += squared(coefficient(s, row, slot)) * work.raw_energy[slot]
        fit.rss += energy(residual)


@inner
def wanted_ridge(s: State) -> float:
    """That of a Gaussian prior under which the components share the signal's energy equally.

    It stops a close pair from running off to huge amplitudes that cancel, and vanishes with the noise.
    """
    return min(max(s.fit.count, 1) * s.settings.snapshots * s.fit.variance / s.work.energy, 1.0)


@linked
def form_raw_residual(s: State) -> float:
    """The data less the evaluated fit, without whitening, at `raw_at`; return its energy."""
    settings, atom = s.settings, s.waves[s.settings.shift_at]
    filtered = is_filtered(s) or s.work.loaded_stamp != s.fit.noise[0].stamp
    for row in range(settings.rows):
        if filtered:
            copy_wave(s.waves[settings.raw_at + row], s.waves[settings.data_at + row], 1.0)
        else:
            copy_wave(s.waves[settings.raw_at + row], s.waves[settings.residual_at + row], 1 / row_scale(s, row))
    for slot in range(slots_in_use(s) if filtered else 0):
        if slot < settings.trend_slots:
            fill_trend(s, atom, slot)
        else:
            fill_part(s, atom, s.fit.parts[slot - settings.trend_slots])
        for row in range(settings.rows):
            amplitude = coefficient(s, row, slot) * (-1 / row_scale(s, row))
            add_scaled(s.waves[settings.raw_at + row], atom, amplitude, settings.is_real)
    total = 0.0
    for row in range(settings.rows):
        total += energy(s.waves[settings.raw_at + row])
    return total


@inner
def removal_energy(s: State, slot: int) -> float:
    """How much the residual would grow without a slot, if the other components stayed put: `c^T inv(cov) c`."""
    work, size = s.work, 2 * slots_in_use(s)
    first, second = work.column[0], work.column[1]
    for i in range(size):
        first[i], second[i] = i == 2 * slot, i == 2 * slot + 1
    aa, bb, ab = forward(work.factor, first, size), forward(work.factor, second, size), 0.0
    for i in range(size):
        ab += first[i] * second[i]
    total = 0.0
    for row in range(s.settings.rows):
        c = coefficient(s, row, slot)
        total += bb * c.real**2 - 2 * ab * c.real * c.imag + aa * c.imag**2
    return total / max(aa * bb - ab * ab, 1e-14 * aa * bb)
