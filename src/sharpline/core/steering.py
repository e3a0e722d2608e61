"""The signal model shared by every estimator, bound and simulator."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SPEED_OF_LIGHT = 299_792_458.0  #: metres per second


def steering(positions: ArrayLike, locations: ArrayLike) -> NDArray[np.complex128]:
    """Return `exp(+j 2 pi p[m] u[k])`, shaped (..., samples, K).

    `positions` (samples,) are times or wavelengths; `locations` (..., K) are frequencies or sines of
    angles. A NaN location, which pads a result, gives a column of zeros.
    """
    u = np.asarray(locations, dtype=float)[..., None, :]
    present = ~np.isnan(u)
    return np.exp(2j * np.pi * np.asarray(positions, dtype=float)[:, None] * np.where(present, u, 0)) * present


def wrap(u: ArrayLike, period: float = 1.0) -> NDArray[np.float64]:
    """Fold `u` into [-period / 2, period / 2)."""
    return (np.asarray(u, dtype=float) + period / 2) % period - period / 2
