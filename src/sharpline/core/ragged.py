"""Rows of locations (batch, K) that are padded with NaN."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel


def count_of(location: NDArray) -> NDArray[np.intp]:
    return np.add.reduce(location == location, axis=1)


def packed(location: NDArray, most: NDArray | None = None) -> NDArray[np.float64]:
    """The first `most` (batch,) of each row with its NaN at the end, and no column that holds nothing else."""
    rows = np.array(location, dtype=float, order="C")
    most = np.array([rows.shape[1]] * len(rows) if most is None else most, np.intp)
    return rows[:, : _pack(rows, most)]


@kernel
def _pack(rows: NDArray, most: NDArray) -> int:
    width = 0
    for n in range(len(rows)):
        count = 0
        for k in range(rows.shape[1]):
            value, rows[n, k] = rows[n, k], math.nan
            if count < most[n] and not math.isnan(value):
                rows[n, count], count = value, count + 1
        width = max(width, count)
    return width
