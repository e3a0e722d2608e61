"""The Fourier transform between any positions and any grid, by the quickest exact route."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.steering import steering

#: Phasors held at once, outside an FFT.
BLOCK = 2**18


def fourier(x: NDArray, offsets: NDArray, step: float | None, grid: NDArray) -> NDArray[np.complex128]:
    """`sum_m x[m] exp(-j 2 pi offsets[m] u)` for each `u` in `grid`, along the last axis.

    `x` is (batch, rows, samples). `offsets` ascend from 0, in whole multiples of `step` unless that is None.
    """
    spacing = (grid[-1] - grid[0]) / (len(grid) - 1)
    even = np.maximum.reduce(np.abs(grid[1:] - grid[:-1] - spacing)) <= 1e-7 * spacing
    work = len(offsets) * len(grid)
    if even and step:
        size = 1 / (spacing * step)
        if abs(size - round(size)) < 1e-6 and 1 <= round(size) < min(work / 4, 2**25):
            shifted = x * np.exp(-2j * np.pi * offsets * grid[0])
            return _folded_fft(shifted, np.rint(offsets / step).astype(int), round(size), len(grid))
    # On an even grid each phasor is a coarse one times a fine one, so few need computing.
    width = math.isqrt(len(grid)) if even and work > BLOCK else len(grid)
    coarse, fine = grid[::width] - grid[0], grid[:width]
    total = np.zeros((len(x), x.shape[1] * len(coarse), width), complex)
    samples = max(1, BLOCK // width)
    for start in range(0, len(offsets), samples):
        part = slice(start, start + samples)
        turned = x[:, :, None, part] * steering(offsets[part], -coarse).T
        total += turned.reshape(*total.shape[:2], -1) @ steering(offsets[part], -fine)
    return total.reshape(*x.shape[:2], -1)[..., : len(grid)]


def _folded_fft(x: NDArray, index: NDArray, size: int, cells: int) -> NDArray[np.complex128]:
    padded = np.zeros((*x.shape[:2], size), complex)
    if index[-1] < size and np.count_nonzero(index[1:] - index[:-1]) == len(index) - 1:
        padded[..., index] = x
    else:
        np.add.at(padded.T, index % size, x.T)
    values = np.fft.fft(padded, out=padded)
    return values[..., :cells] if cells <= size else values.take(np.arange(cells), axis=-1, mode="wrap")
