"""Cholesky's `L L^T` of a real matrix, kept in its lower triangle with reciprocals on the diagonal."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.model.vectors import SHORT, dot

#: A pivot never falls under this share of its diagonal, so that any matrix can be factored.
LEAST_PIVOT = 1e-14


@inner
def forward(factor: NDArray, vector: NDArray, size: int) -> float:
    """Solve `L x = vector` in place; return `|x|^2`."""
    total, paired = 0.0, min(size, SHORT) & ~1
    for pair in range(paired >> 1):  # two short rows at once wait half as long for each sum
        i = 2 * pair
        upper, lower, first, second = factor[i], factor[i + 1], vector[i], vector[i + 1]
        for k in range(i):
            first, second = first - upper[k] * vector[k], second - lower[k] * vector[k]
        first *= upper[i]
        second = (second - lower[i] * first) * lower[i + 1]
        vector[i], vector[i + 1], total = first, second, total + first * first + second * second
    for i in range(paired, size):
        value = (vector[i] - dot(factor[i], vector, i)) * factor[i, i]
        vector[i] = value
        total += value * value
    return total


@inner
def backward(factor: NDArray, vector: NDArray, size: int) -> None:
    """Solve `L^T x = vector` in place."""
    for i in range(size - 1, -1, -1):
        value = vector[i] * factor[i, i]
        vector[i] = value
        for k in range(i):
            vector[k] -= value * factor[i, k]


@inner
def factorise(factor: NDArray, size: int, is_complex: bool) -> None:
    """In place. A diagonal of infinity takes its unknown out of the problem.

    A matrix that `is_complex` has a 2 x 2 block for each complex number, so every second row follows from the last.
    """
    for i in range(size):
        row = factor[i]
        if is_complex and i & 1:
            above = factor[i - 1]
            for pair in range(i >> 1):
                row[2 * pair], row[2 * pair + 1] = -above[2 * pair + 1], above[2 * pair]
            row[i - 1], row[i] = 0.0, above[i - 1]
        else:
            diagonal = row[i]
            row[i] = 1 / math.sqrt(max(diagonal - forward(factor, row, i), LEAST_PIVOT * diagonal) + 1e-300)
