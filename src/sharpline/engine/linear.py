"""The best amplitudes for given locations: `min_c |y - A c|^2 + ridge |c|^2`."""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.state import POSITION, ROOT_WEIGHT, State
from sharpline.engine.vectors import add_scaled, copy_wave, fill_wave, moments, product, squared

#: The ridge never falls under this share of a column's energy, so the Gram matrix can always be factored.
LEAST_RIDGE = 1e-14


@inner
def column_count(settings: Any, components: int) -> int:
    return settings.first_column + settings.columns_each * components


@inner
def owner(settings: Any, column: int) -> tuple[int, float]:
    """The component that a column belongs to, and the sign with which it follows that component's location."""
    if settings.real:
        return (column - 1) >> 1, 1.0 if column & 1 else -1.0
    return column, 1.0


@inner
def noise(settings: Any, work: Any) -> tuple[float, float]:
    """The noise variance of one real number, and the degrees of freedom behind it."""
    if settings.known_variance > 0:
        return settings.known_variance, settings.known_freedom
    freedom = max(settings.freedom - work.count * (2 * settings.snapshots + 1), 1.0)
    return work.rss / freedom, freedom


@inner
def wanted_ridge(settings: Any, work: Any) -> float:
    """That of a Gaussian prior under which the components share the signal's energy equally.

    It stops a close pair from running off to huge amplitudes that cancel, and vanishes with the noise.
    """
    return settings.weight * max(max(work.count, 1) * 2 * noise(settings, work)[0] / work.energy, LEAST_RIDGE)


@inner
def load_column(s: State, column: int, location: float) -> None:
    """Put the wave at `location` in `column`, with the data's projections on it."""
    fill_wave(s.waves[column], s.table[POSITION], s.table[ROOT_WEIGHT], location)
    s.work.loaded[column] = location
    for row in range(s.settings.rows):
        s.solved[0, row, column] = product(s.waves[column], s.waves[row - 2 * s.settings.rows])


@inner
def factorise(work: Any, size: int) -> None:
    """Cholesky's `L`, in place in the lower triangle of `work.factor`."""
    factor, pivot = work.factor, work.pivot
    for i in range(size):
        diagonal = factor[i, i].real
        rest = diagonal
        for j in range(i):
            value = factor[i, j]
            for k in range(j):
                value -= factor[i, k] * factor[j, k].conjugate()
            value = complex(value.real * pivot[j], value.imag * pivot[j])
            factor[i, j] = value
            rest -= squared(value)
        pivot[i] = 1 / math.sqrt(max(rest, LEAST_RIDGE * diagonal))


@inner
def forward(work: Any, vector: NDArray, size: int) -> float:
    """Solve `L x = vector` in place; return `|x|^2`."""
    factor, pivot = work.factor, work.pivot
    energy = 0.0
    for i in range(size):
        value = vector[i]
        for k in range(i):
            value -= factor[i, k] * vector[k]
        value = complex(value.real * pivot[i], value.imag * pivot[i])
        vector[i] = value
        energy += squared(value)
    return energy


@inner
def evaluate(s: State) -> None:
    """Fit the amplitudes at `work.u` and form the residual. Only columns that have moved are recomputed."""
    settings, work, waves = s.settings, s.work, s.waves
    size, rows = column_count(settings, work.count), settings.rows
    for i in range(size):
        k, sign = owner(settings, i)
        location = sign * work.u[k] if k >= 0 else 0.0
        work.stale[i] = location != work.loaded[i]
        if work.stale[i]:
            load_column(s, i, location)
        for j in range(i + 1):
            if work.stale[i] or work.stale[j]:
                work.gram[i, j], first, work.gram2[i, j] = moments(waves[i], waves[j], s.table[POSITION])
                work.gram1[i, j], work.gram1[j, i] = first, first.conjugate()
            work.factor[i, j] = work.gram[i, j]
        work.factor[i, i] += work.ridge
    for i in range(size, size + 2):  # their products with columns that have moved since are out of date
        work.loaded[i] = math.nan
    factorise(work, size)

    work.rss = work.coefficient_energy = 0.0
    for row in range(rows):
        coefficients, residual = s.solved[1, row], waves[row - rows]
        for i in range(size):
            coefficients[i] = s.solved[0, row, i]
        forward(work, coefficients, size)
        copy_wave(residual, waves[row - 2 * rows])
        for i in range(size - 1, -1, -1):
            value = coefficients[i]
            for k in range(i + 1, size):
                value -= work.factor[k, i].conjugate() * coefficients[k]
            value = complex(value.real * work.pivot[i], value.imag * work.pivot[i])
            coefficients[i] = value
            work.coefficient_energy += squared(value)
            add_scaled(residual, waves[i], -value)
        work.rss += product(residual, residual).real


@inner
def component_energy(s: State, k: int) -> float:
    """The energy that component `k` would have on its own."""
    settings, total = s.settings, 0.0
    for row in range(settings.rows):
        total += squared(s.solved[1, row, column_count(settings, k)])
    return total * settings.weight * settings.columns_each


@inner
def measure_gains(s: State) -> None:
    """`work.gain`: how much the residual would grow without each component, if the others stayed put."""
    work = s.work
    size = column_count(s.settings, work.count)
    for k in range(work.count):
        for i in range(size):
            work.column[i] = 1.0 if i == column_count(s.settings, k) else 0.0
        work.gain[k] = component_energy(s, k) / (s.settings.weight * forward(work, work.column, size))
