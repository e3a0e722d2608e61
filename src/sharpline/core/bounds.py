"""The Cramer-Rao bound: the least standard error of any unbiased estimator."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.steering import steering
from sharpline.core.view import unit_vectors


def cramer_rao(
    positions: ArrayLike, location: ArrayLike, coefficients: ArrayLike, noise_power: ArrayLike, snapshots: int = 1
) -> NDArray[np.float64]:
    """The bound on each `location` (..., K), in its units, with amplitudes and phases unknown.

    `var = diag(inv(2 S Re[(D^H P D) * (c c^H)^T] / noise_power))`, with `D` the derivative of the steering
    matrix, `P` the projector off that matrix and `S` snapshots of the complex `coefficients` (..., K).
    """
    p = np.asarray(positions, dtype=float)
    atoms = steering(p, location)
    return _bound(atoms, p[:, None] * atoms * np.asarray(coefficients)[..., None, :], noise_power, snapshots)


def cramer_rao_in_space(
    positions: ArrayLike,
    azimuth_deg: ArrayLike,
    elevation_deg: ArrayLike,
    coefficients: ArrayLike,
    noise_power: ArrayLike,
    snapshots: int = 1,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The bounds on azimuth and elevation (..., K) in degrees, for `positions` (elements, 3) in wavelengths.

    Both are unknown. One that does not change the phases there has an infinite bound.
    """
    azimuth, elevation = np.radians(np.broadcast_arrays(azimuth_deg, elevation_deg))
    east = unit_vectors(azimuth + np.pi / 2, 0.0) * np.cos(elevation)[..., None]
    u, north = unit_vectors(azimuth, elevation), unit_vectors(azimuth, elevation + np.pi / 2)
    atoms = np.exp(2j * np.pi * np.asarray(positions) @ u.mT)
    sources = atoms * np.asarray(coefficients)[..., None, :]
    slopes = np.concatenate([np.asarray(positions) @ side.mT * sources for side in (east, north)], axis=-1)
    bounds = np.degrees(_bound(atoms, slopes, noise_power, snapshots))
    return bounds[..., : u.shape[-2]], bounds[..., u.shape[-2] :]


def _bound(atoms: NDArray, slopes: NDArray, noise_power: ArrayLike, snapshots: int) -> NDArray[np.float64]:
    """`slopes` are the signal's derivatives over `j 2 pi`."""
    slopes = 2 * np.pi * (slopes - atoms @ (np.linalg.pinv(atoms) @ slopes))
    information = 2 * snapshots * (slopes.conj().mT @ slopes).real
    own = np.diagonal(information, axis1=-2, axis2=-1)
    is_blind = own <= 1e-20 * own.max(axis=-1, keepdims=True)
    information = information + np.eye(own.shape[-1]) * (is_blind * own.max(axis=-1, keepdims=True))[..., None]
    variance = np.where(is_blind, np.inf, np.diagonal(np.linalg.inv(information), axis1=-2, axis2=-1))
    return np.sqrt(variance * np.asarray(noise_power)[..., None])


def cramer_rao_deg(
    positions: ArrayLike, angle_deg: ArrayLike, coefficients: ArrayLike, noise_power: ArrayLike, snapshots: int = 1
) -> NDArray[np.float64]:
    """The same bound in degrees, for `positions` in wavelengths."""
    angle = np.radians(angle_deg)
    return np.degrees(cramer_rao(positions, np.sin(angle), coefficients, noise_power, snapshots) / np.cos(angle))
