"""A sharper periodogram for dense scenes: the iterative adaptive approach (IAA)."""

import numpy as np
from numpy.typing import NDArray

ITERATIONS, POINTS_PER_BIN = 8, 8


def adaptive_power(x: NDArray) -> NDArray[np.float64]:
    """`|a^H inv(R) x / a^H inv(R) a|^2` at `arange(G) / G` cycles per sample, for each row of `x` (batch, N).

    `R = sum_g power_g a_g a_g^H` is built from the last estimate, starting from the periodogram; `G = 8 N`.
    """
    samples, points = x.shape[1], POINTS_PER_BIN * x.shape[1]
    lag = np.subtract.outer(np.arange(samples), np.arange(samples))
    order = np.argsort(lag, axis=None, kind="stable")
    starts = np.searchsorted(lag.ravel()[order], np.arange(samples))
    power = np.abs(np.fft.fft(x, points) / samples) ** 2
    for _ in range(ITERATIONS):
        loaded = power + 1e-6 * power.mean(axis=1, keepdims=True) + 1e-300  # keeps a noiseless R regular
        inverse = np.linalg.inv(np.fft.ifft(loaded / loaded.max(axis=1, keepdims=True))[:, lag])
        diagonals = np.add.reduceat(inverse.reshape(len(x), -1)[:, order], starts, axis=1)
        gain = 2 * np.fft.fft(diagonals, points).real - diagonals[:, :1].real
        power = np.abs(np.fft.fft((inverse @ x[..., None])[..., 0], points) / gain) ** 2
    return power
