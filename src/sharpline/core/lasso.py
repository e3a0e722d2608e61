"""The iteration that FISTA and ADMM share, in single precision. For `min |Y - A X|^2 / 2 + lambda sum_g |X[g]|`:

    X' = shrink(X + momentum (X - X_before) + R update)
    R' = Y - A X' - extrapolation (A X' - A X) + R feedback

ADMM's dual variable enters only through its image in `R`, so `A` is applied to nothing but the sparse `X`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel, simd
from sharpline.core.planar import add_product, planar, set_zero


class Scheme(NamedTuple):
    update: NDArray  #: (samples, cells)
    feedback: NDArray  #: (samples or 0, samples)
    momentum: NDArray  #: (iterations,)
    extrapolation: NDArray  #: (iterations,)
    shrinkage: float  #: the threshold over `lambda`


def solve(data: NDArray, atoms: NDArray, scheme: Scheme, weight: NDArray) -> NDArray[np.float64]:
    """`|X[g]|` (batch, cells) for `data` (batch, rows, samples), `atoms` (cells, samples) and `lambda = weight`."""
    y, forward, update, feedback = (planar(each, np.float32) for each in (data, atoms, *scheme[:2]))
    sizes = np.empty((len(y), update.shape[2]), np.float32)
    cells, samples = (np.empty((3, y.shape[1], 2, size), np.float32) for size in (update.shape[2], y.shape[3]))
    steps, thresholds = np.array(scheme[2:4], np.float32), np.array(scheme.shrinkage * weight, np.float32)
    _iterate(y, np.isrealobj(data), forward, update, feedback, steps, thresholds, cells, samples, sizes)
    return sizes[:, : len(atoms)].astype(float)


@simd
def _extrapolate(out: NDArray, now: NDArray, before: NDArray, share: float) -> None:
    for part in range(2):
        for n in range(out.shape[1]):
            out[part, n] = now[part, n] + share * (now[part, n] - before[part, n])


@simd
def _shrink(x: NDArray, size: NDArray, threshold: float) -> None:
    """Shorten each cell's values over the rows of `x` by `threshold`, and leave their old length in `size`."""
    for n in range(len(size)):
        size[n] = 1e-30
    for row in range(len(x)):
        for n in range(len(size)):
            size[n] += x[row, 0, n] * x[row, 0, n] + x[row, 1, n] * x[row, 1, n]
    for n in range(len(size)):
        size[n] = math.sqrt(size[n])
    for row in range(len(x)):
        for part in range(2):
            for n in range(len(size)):
                x[row, part, n] *= max(size[n] - threshold, np.float32(0)) / size[n]


@kernel
def _iterate(
    data: NDArray,
    is_real: bool,
    forward: NDArray,
    update: NDArray,
    feedback: NDArray,
    steps: NDArray,
    thresholds: NDArray,
    cells: NDArray,
    samples: NDArray,
    sizes: NDArray,
) -> None:
    """`cells` holds the last three `X` in turn; `samples` holds the last two `A X`, and `R`."""
    for signal in range(len(data)):
        y, residual, size = data[signal], samples[2], sizes[signal]
        for row in range(len(y)):
            for turn in range(2):
                set_zero(cells[1 + turn, row])
                set_zero(samples[turn, row])
            _extrapolate(residual[row], y[row], y[row], np.float32(0))
        for k in range(steps.shape[1]):
            x, last, before = cells[k % 3], cells[(k + 2) % 3], cells[(k + 1) % 3]
            for row in range(len(y)):
                _extrapolate(x[row], last[row], before[row], steps[0, k])
                add_product(x[row], residual[row], update)
            _shrink(x, size, thresholds[signal])
            for row in range(len(y)):
                image, old, own = samples[k & 1, row], samples[1 - (k & 1), row], residual[row]
                set_zero(image)
                add_product(image, x[row], forward)
                # The old image has served after this, so the new residual is formed in it.
                for m in range(old.shape[1]):
                    old[0, m] = y[row, 0, m] - image[0, m] - steps[1, k] * (image[0, m] - old[0, m])
                    old[1, m] = 0 if is_real else y[row, 1, m] - image[1, m] - steps[1, k] * (image[1, m] - old[1, m])
                add_product(old, own, feedback)
                _extrapolate(own, old, old, np.float32(0))
        for n in range(len(size)):
            size[n] = max(size[n] - thresholds[signal] - np.float32(1e-15), np.float32(0))
