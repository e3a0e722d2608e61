"""Sample covariances, smoothed over subarrays where the spacing is even, and their eigenvectors."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel
from sharpline.core.problem import Problem

#: Eigenvalues are raised to this share of the largest: what lies under it is rounding error.
EIGENVALUE_FLOOR = 1e-12
LARGEST_DEFAULT = 256


def default_subarray(problem: Problem, coherent: bool = True) -> int:
    """The rows of the Hankel matrix, or the elements of a subarray; all elements if the spacing is uneven.

    Several snapshots give up a quarter of the aperture, if their sources may be `coherent`.
    """
    samples, snapshots = len(problem.sampling), problem.snapshots
    if not problem.sampling.uniform:
        return samples
    if snapshots == 1:
        size = max(round(samples * 20 / 64), min(20, samples // 2 + 1))
    else:
        size = min(samples - coherent * (samples // 4), snapshots * (samples + 1) // (snapshots + 1))
    exponentials = (problem.count or 1) * (2 if problem.sampling.real else 1)
    roomy = min(2 * exponentials, 2 * (samples + 1) // 3)
    return min(max(min(size, LARGEST_DEFAULT), roomy, exponentials + 1), samples)


@dataclass(frozen=True)
class Covariance:
    """The mean of `y y^H` over snapshots and over every run `y` of `size` consecutive samples."""

    problem: Problem
    size: int
    mirrored: bool  #: also averaged with the reversed conjugate (forward-backward)

    @property
    def looks(self) -> int:
        return self.problem.snapshots * (len(self.problem.sampling) - self.size + 1)

    @property
    def rank(self) -> int:
        return min(self.size, self.looks * (2 if self.mirrored else 1))

    @property
    def positions(self) -> NDArray[np.float64]:
        return self.problem.sampling.positions[: self.size]

    def eigenvalues(self, data: NDArray) -> NDArray[np.float64]:
        """(batch, size), descending."""
        return _floored(np.linalg.eigvalsh(self._matrix(data)))

    def eigen(self, data: NDArray) -> tuple[NDArray[np.float64], NDArray[np.complex128]]:
        """The eigenvalues, and the eigenvectors as the rows of (batch, size, size)."""
        values, vectors = np.linalg.eigh(self._matrix(data))
        rows = np.ascontiguousarray(vectors.mT[:, ::-1], dtype=complex)
        return _floored(values), rows @ _real_basis(self.size).T if self.mirrored else rows

    def _matrix(self, data: NDArray) -> NDArray:
        matrix = np.empty((len(data), self.size, self.size), complex)
        _smooth(np.ascontiguousarray(data, dtype=complex), matrix)
        matrix /= self.looks
        if not self.mirrored:
            return matrix
        basis = _real_basis(self.size)
        return (basis.conj().T @ matrix @ basis).real


@lru_cache(maxsize=4)
def _real_basis(size: int) -> NDArray[np.complex128]:
    """A unitary basis in which forward-backward averaging is taking the real part, which halves the work."""
    identity = np.eye(size)
    return np.asarray((1 + 1j) * identity + (1 - 1j) * identity[::-1], dtype=complex) / 2


def _floored(ascending: NDArray) -> NDArray[np.float64]:
    return np.maximum(ascending[:, ::-1], np.maximum(EIGENVALUE_FLOOR * ascending[:, -1:], 1e-100))


@kernel
def _smooth(data: NDArray, matrix: NDArray) -> None:
    """Sum the outer products. Along a diagonal, each entry gains one term and loses one."""
    size = matrix.shape[1]
    runs = data.shape[2] - size + 1
    for signal in range(len(data)):
        y = data[signal]
        for lag in range(size):
            total = 0j
            for i in range(size - lag):
                if runs == 1:
                    total = 0j
                for row in range(len(y)):
                    if i and runs > 1:
                        total += y[row, i + runs - 1 + lag] * y[row, i + runs - 1].conjugate()
                        total -= y[row, i - 1 + lag] * y[row, i - 1].conjugate()
                    else:
                        for m in range(i, i + runs):
                            total += y[row, m + lag] * y[row, m].conjugate()
                matrix[signal, i + lag, i], matrix[signal, i, i + lag] = total, total.conjugate()
