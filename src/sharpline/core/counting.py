"""How many exponentials a covariance holds. Eigenvalues are (batch, p), positive and descending."""

import numpy as np
from numpy.typing import NDArray


def aic(eigenvalues: NDArray, looks: int) -> NDArray[np.intp]:
    """Akaike's criterion, which tends to count too many."""
    return _penalised(eigenvalues, looks, 1.0)


def mdl(eigenvalues: NDArray, looks: int) -> NDArray[np.intp]:
    """Minimum description length."""
    return _penalised(eigenvalues, looks, np.log(looks) / 2)


def sorte(eigenvalues: NDArray, looks: int) -> NDArray[np.intp]:
    """The k in 1..p-3 with the least `var(gaps after the k-th) / var(gaps from the k-th on)`."""
    gaps = -np.diff(eigenvalues, axis=1)
    variance = (_tail_mean(gaps**2) - _tail_mean(gaps) ** 2)[:, :-1]
    ratio = np.full((len(gaps), gaps.shape[1] - 2), np.inf)
    np.divide(variance[:, 1:], variance[:, :-1], out=ratio, where=variance[:, :-1] > 0)
    return 1 + ratio.argmin(axis=1)


RULES = {"aic": aic, "mdl": mdl, "sorte": sorte}


def _penalised(eigenvalues: NDArray, looks: int, weight: float) -> NDArray[np.intp]:
    """The k with the least `looks (p - k) log(a / g) + weight k (2p - k)`.

    `a` and `g` are the arithmetic and geometric means of the last `p - k` eigenvalues.
    """
    size = eigenvalues.shape[1]
    k = np.arange(size)
    spread = np.log(_tail_mean(eigenvalues)) - _tail_mean(np.log(eigenvalues))
    return np.argmin(looks * (size - k) * spread + weight * k * (2 * size - k), axis=1)


def _tail_mean(values: NDArray) -> NDArray[np.float64]:
    return (np.cumsum(values[:, ::-1], axis=1) / np.arange(1, values.shape[1] + 1))[:, ::-1]
