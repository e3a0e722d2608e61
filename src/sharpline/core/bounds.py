"""The Cramer-Rao bound: the least standard error of any unbiased estimator."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.steering import steering


def cramer_rao(
    positions: ArrayLike, location: ArrayLike, coefficients: ArrayLike, noise_power: ArrayLike, snapshots: int = 1
) -> NDArray[np.float64]:
    """The bound on each `location` (..., K), in its units, with amplitudes and phases unknown.

    `var = diag(inv(2 S Re[(D^H P D) * (c c^H)^T] / noise_power))`, with `D` the derivative of the steering
    matrix, `P` the projector off that matrix and `S` snapshots of the complex `coefficients` (..., K).
    """
    p = np.asarray(positions, dtype=float)
    atoms = steering(p, location)
    slopes = 2j * np.pi * p[:, None] * atoms * np.asarray(coefficients)[..., None, :]
    slopes -= atoms @ (np.linalg.pinv(atoms) @ slopes)
    information = 2 * snapshots * (slopes.conj().swapaxes(-1, -2) @ slopes).real
    variance = np.diagonal(np.linalg.inv(information), axis1=-2, axis2=-1)
    return np.sqrt(variance * np.asarray(noise_power)[..., None])


def cramer_rao_deg(
    positions: ArrayLike, angle_deg: ArrayLike, coefficients: ArrayLike, noise_power: ArrayLike, snapshots: int = 1
) -> NDArray[np.float64]:
    """The same bound in degrees, for `positions` in wavelengths."""
    angle = np.radians(angle_deg)
    return np.degrees(cramer_rao(positions, np.sin(angle), coefficients, noise_power, snapshots) / np.cos(angle))
