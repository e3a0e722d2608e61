"""Inverses of Hermitian matrices that are positive definite, in place, for kernels."""

from numpy.typing import NDArray

from sharpline.core.jit import inner


@inner
def invert(matrix: NDArray) -> None:
    """By Gauss and Jordan, who need no pivoting here."""
    for k in range(len(matrix)):
        pivot, row = 1 / matrix[k, k].real, matrix[k]
        row[k] = 1
        for j in range(len(row)):
            row[j] = complex(pivot * row[j].real, pivot * row[j].imag)
        for i in range(len(row)):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0
                for j in range(len(row)):
                    matrix[i, j] -= factor * row[j]


@inner
def invert_toeplitz(matrix: NDArray, a: NDArray) -> None:
    """From the first column alone, by Levinson's recursion for the predictor `a` and Trench's for the rest."""
    size, error, a[0] = len(matrix), matrix[0, 0].real, 1
    for order in range(1, size):
        total, a[order] = 0j, 0
        for j in range(order):
            total += matrix[order - j, 0] * a[j]
        reflection = total * (-1 / error)
        for j in range(order // 2 + 1):
            low, high = a[j], a[order - j]
            a[j], a[order - j] = low + reflection * high.conjugate(), high + reflection * low.conjugate()
        error *= max(1 - reflection.real**2 - reflection.imag**2, 1e-15)
    for i in range(size):
        own, mirrored = a[i] * (1 / error), a[(size - i) % size].conjugate() * (1 / error)
        matrix[i, 0], matrix[0, i] = own, own.conjugate()
        for j in range(1, i + 1):
            value = matrix[i - 1, j - 1] + own * a[j].conjugate() - mirrored * a[size - j]
            matrix[i, j], matrix[j, i] = value, value.conjugate()
