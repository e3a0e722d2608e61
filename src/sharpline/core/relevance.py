"""Sparse Bayesian learning: the powers `g` and noise `s` that make `C = A diag(g) A^H + s I` most likely.

Each iteration multiplies a power by `a^H C^-1 R C^-1 a / a^H C^-1 a` (MacKay's fixed point). `C` depends on the
differences of positions alone, and even spacing has few.
"""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.inverses import invert, invert_toeplitz
from sharpline.core.jit import inner, kernel
from sharpline.core.planar import add_product, planar, set_zero
from sharpline.core.sampling import Sampling
from sharpline.core.steering import steering

#: The grid cannot explain a component between its points to better than this share of the power.
LEAST_NOISE = 1e-5


def lags_of(sampling: Sampling) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The distinct distances between positions, and which of them each pair (samples, samples) has."""
    distances = np.abs(np.subtract.outer(sampling.positions, sampling.positions))
    return np.unique(
        np.rint(distances / sampling.step) * sampling.step if sampling.step else distances, return_inverse=True
    )


class Learner:
    def __init__(self, sampling: Sampling, points: NDArray) -> None:
        self.sampling, (lags, self.lag_of) = sampling, lags_of(sampling)
        self.adjoint, waves = steering(sampling.positions, -points), steering(lags, points)
        self.tables = tuple(planar(each, float) for each in (self.adjoint, waves.T, waves.conj()))

    def powers(self, data: NDArray, iterations: int) -> NDArray[np.float64]:
        """(batch, cells), for `data` (batch, rows, samples) whose outer products add up to `R`."""
        samples, cells = self.adjoint.shape
        level = np.sum(np.abs(data) ** 2, axis=(1, 2)) / samples
        power = planar(np.sum(np.abs(data @ self.adjoint) ** 2, axis=1) / (samples * cells), float)
        sizes = power.shape[2], power.shape[2], self.tables[1].shape[2], samples
        scratch = *(np.empty((2, size)) for size in sizes), np.empty((samples + 1, samples), complex)
        kind, data = (self.sampling.real, self.sampling.uniform), np.ascontiguousarray(data, complex)
        _learn(data, level + (level == 0), kind, self.lag_of, self.tables, iterations, scratch, power)
        return power[:, 0, :cells]


@inner
def _invert_model(model: NDArray, noise: float, kind: tuple, lag_of: NDArray, matrix: NDArray, spare: NDArray) -> None:
    is_real, is_even = kind
    for i in range(len(matrix)):
        for j in range(1 if is_even else i + 1):
            value = complex(model[0, lag_of[i, j]] + noise * (i == j), 0.0 if is_real else model[1, lag_of[i, j]])
            matrix[j, i], matrix[i, j] = value.conjugate(), value
    if is_even:
        invert_toeplitz(matrix, spare)
    else:
        invert(matrix)


@kernel
def _learn(
    data: NDArray,
    level: NDArray,
    kind: tuple,
    lag_of: NDArray,
    tables: tuple,
    iterations: int,
    scratch: tuple,
    powers: NDArray,
) -> None:
    (adjoint, to_lags, from_lags), (beam, gain, lags, white, square) = tables, scratch
    samples = data.shape[2]
    inverse = square[:samples]
    for signal in range(len(data)):
        power, noise = powers[signal], 0.1 * level[signal]
        for _ in range(iterations):
            set_zero(lags)
            add_product(lags, power, to_lags)
            _invert_model(lags, noise, kind, lag_of, inverse, square[samples])
            set_zero(gain)
            left = trace = 0.0
            for row in range(data.shape[1]):
                for i in range(samples):
                    total = 0j
                    for j in range(samples):
                        total += inverse[i, j] * data[signal, row, j]
                    white[0, i], white[1, i], left = total.real, total.imag, left + total.real**2 + total.imag**2
                set_zero(beam)
                add_product(beam, white, adjoint)
                for cell in range(len(to_lags)):
                    gain[0, cell] += beam[0, cell] ** 2 + beam[1, cell] ** 2
            set_zero(lags)
            for i in range(samples):
                trace += inverse[i, i].real
                for j in range(i + 1):
                    lags[0, lag_of[i, j]] += (1 + (i > j)) * inverse[i, j].real
                    lags[1, lag_of[i, j]] += (1 + (i > j)) * inverse[i, j].imag
            set_zero(beam)
            add_product(beam, lags, from_lags)
            for cell in range(len(to_lags)):
                value = power[0, cell] * gain[0, cell] / beam[0, cell]
                power[0, cell] = value if value > 1e-30 * level[signal] else 0.0
            noise = max(noise * left / trace, LEAST_NOISE * level[signal])
