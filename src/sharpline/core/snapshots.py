"""Many snapshots, or their covariance, as a few orthogonal rows that carry the same information."""

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError

#: Eigenvalues under this share of the largest are rounding error.
RANK_TOLERANCE = 1e-14


def compress(data: NDArray) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """Factor snapshots (batch, S, M) as `mixing @ rows`, with min(S, M) orthogonal rows, strongest first."""
    if data.shape[1] < data.shape[2]:
        mixing = np.linalg.eigh(data @ data.conj().swapaxes(1, 2))[1][..., ::-1]
        return mixing.conj().swapaxes(1, 2) @ data, mixing
    power, directions = _principal(data.swapaxes(1, 2) @ data.conj())
    norm = np.sqrt(power)[:, None, :]
    mixing = data @ (directions.conj() / np.where(norm > 0, norm, np.inf))
    return np.ascontiguousarray((directions * norm).swapaxes(1, 2)), mixing


def covariance_rows(covariance: NDArray, snapshots: int) -> NDArray[np.complex128]:
    """Rows for covariances (batch, M, M) that are the mean of `y y^H` over `snapshots`."""
    size = np.abs(covariance).max(axis=(1, 2), keepdims=True)
    if (np.abs(covariance - covariance.conj().swapaxes(1, 2)) > 1e-4 * size).any():
        raise InputError("a covariance matrix must be Hermitian, and this one is not")
    power, directions = _principal(covariance)
    if (power.sum(axis=1) > 1.001 * np.trace(covariance, axis1=1, axis2=2).real).any():
        raise InputError("a covariance matrix has no negative eigenvalues, and this one has")
    rows = (directions * np.sqrt(snapshots * power)[:, None, :]).swapaxes(1, 2)
    return np.ascontiguousarray(rows[:, :snapshots])


def _principal(hermitian: NDArray) -> tuple[NDArray, NDArray]:
    power, directions = np.linalg.eigh(hermitian)
    power = np.where(power > RANK_TOLERANCE * np.abs(power[:, -1:]), power, 0)
    return power[:, ::-1], directions[..., ::-1]
