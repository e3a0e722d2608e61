"""Complex vectors as (2, length), real parts and then imaginary ones, which is what vector code needs."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sharpline.core.jit import inner, simd

LANES = 8


def planar(values: NDArray, dtype: DTypeLike) -> NDArray:
    """(..., length) as (..., 2, length), padded with zeros to whole vectors."""
    parts = np.zeros((*values.shape[:-1], 2, -(-values.shape[-1] // LANES) * LANES), dtype)
    parts[..., 0, : values.shape[-1]], parts[..., 1, : values.shape[-1]] = values.real, values.imag
    return parts


@simd
def add_product(out: NDArray, vector: NDArray, matrix: NDArray) -> None:
    """`out += sum_k vector[k] matrix[k]`. A zero in `vector` costs nothing."""
    for k in range(len(matrix)):
        a, b, row = vector[0, k], vector[1, k], matrix[k]
        if a or b:
            for n in range(matrix.shape[2]):
                real, imag = row[0, n], row[1, n]
                out[0, n] += a * real - b * imag
                out[1, n] += a * imag + b * real


@inner
def set_zero(out: NDArray) -> None:
    for part in range(2):
        for n in range(out.shape[1]):
            out[part, n] = 0
