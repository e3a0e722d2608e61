"""Directions in space, and the part of them that an array can tell apart.

x runs to the right, y along boresight and z up. Angles are in radians.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.beam import GRATING_LEVEL

#: An array this thin, in wavelengths RMS, is flat.
FLAT = 1e-4
#: Along an axis this thin, no two directions differ by a cycle.
THIN = 0.1
#: Half a wavelength's pitch confuses only opposite ends of the rim, also where it is a nominal half.
LONGEST_GRATING = 1.996


def unit_vectors(azimuth: ArrayLike, elevation: ArrayLike) -> NDArray[np.float64]:
    """`(sin az cos el, cos az cos el, sin el)` along a new last axis."""
    azimuth, elevation = np.broadcast_arrays(azimuth, elevation)
    return np.stack([np.sin(azimuth) * np.cos(elevation), np.cos(azimuth) * np.cos(elevation), np.sin(elevation)], -1)


def bearings(u: NDArray, middle: float = 0.0) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The reverse, with the azimuth within half a turn of `middle`."""
    x, y, z = np.moveaxis(u, -1, 0)
    return middle + np.pi - (middle + np.pi - np.arctan2(x, y)) % (2 * np.pi), np.arctan2(z, np.hypot(x, y))


@dataclass(frozen=True, eq=False)
class View:
    """A direction is `lift + frame^T n + normal sqrt(1 - |n|^2)`, where the array's phases depend on `n` alone.

    Without a `normal`, `n` lies on a circle or a sphere. With one it fills a line or a disc, on one side.
    """

    frame: NDArray[np.float64]  #: (axes, 3), along the array's principal axes
    normal: NDArray[np.float64]
    lift: NDArray[np.float64]

    @staticmethod
    def of(places: NDArray, span: NDArray, lift: NDArray, towards: NDArray) -> "View":
        """For directions `lift + span^T v` with unit `v`. A flat array looks to the side that is nearer `towards`."""
        seen = (places - places.mean(axis=0)) @ span.T
        variance, axes = np.linalg.eigh(seen.T @ seen / len(seen))
        if np.ptp(seen.T @ seen - np.diag(np.sum(seen**2, axis=0))) < 1e-9 * len(seen):  # keep axes that will do
            variance, axes = np.var(seen, axis=0), np.eye(len(span))
        frame, unseen = ((axes.T @ span)[chosen] for chosen in (variance > FLAT**2, variance <= FLAT**2))
        normal = unseen.T @ (unseen @ towards)
        if len(unseen):
            normal = normal * np.linalg.norm(unseen[0]) / np.linalg.norm(normal) if normal.any() else unseen[0]
        return View(frame, normal, lift)

    @property
    def is_curved(self) -> bool:
        return not self.normal.any()

    def inward(self, u: NDArray) -> NDArray[np.float64]:
        """`n` (..., axes) of directions (..., 3)."""
        return u @ self.frame.T / np.sum(self.frame**2, axis=1)

    def outward(self, n: NDArray) -> NDArray[np.float64]:
        """The direction nearest to `n`."""
        size = np.linalg.norm(n, axis=-1, keepdims=True)
        n = n / (size + 1e-300 if self.is_curved else np.maximum(size, 1))
        return self.lift + n @ self.frame + np.sqrt(np.maximum(1 - size**2, 0)) * self.normal


def gratings(positions: NDArray) -> NDArray[np.float64]:
    """The differences of `n` (any, axes) at which the main lobe of `positions` (elements, axes) comes back.

    Each puts a whole number of cycles on the shortest baselines, which leaves few to try.
    """
    is_wide = positions.std(axis=0) > THIN
    seen = (positions - positions.mean(axis=0))[:, is_wide]
    baselines = []
    left = whole = seen - seen[np.linalg.norm(seen, axis=1).argmin()]
    for _ in range(seen.shape[1]):  # the shortest that is at a fair angle to those before it
        own, length = np.linalg.norm(left, axis=1), np.linalg.norm(whole, axis=1) + 1e-300
        angle = own / length * (own > THIN / 2)
        best = np.where(angle > 0.6 * angle.max(), length, np.inf).argmin()
        baselines.append(whole[best])
        left = left - np.outer(left @ left[best], left[best]) / own[best] ** 2
    cycles = [range(-(most := min(int(2.3 * np.linalg.norm(b)), 20)), most + 1) for b in baselines]
    if not (counts := [k for k in itertools.product(*cycles) if any(k)]):
        return np.zeros((0, len(is_wide)))
    tried = np.array(counts) @ np.linalg.inv(baselines).T
    for _ in range(4):  # Gauss-Newton on the phases' errors about their mean
        phasors = np.exp(2j * np.pi * tried @ seen.T)
        mean = phasors.mean(axis=1)
        tried = tried - np.angle(phasors * mean.conj()[:, None]) @ np.linalg.pinv(seen).T / (2 * np.pi)
    kept = (np.abs(mean) ** 2 > GRATING_LEVEL) & (np.ptp(tried @ seen.T, axis=1) > 0.9)
    kept &= np.linalg.norm(tried, axis=1) < LONGEST_GRATING
    return tried[kept] @ np.eye(len(is_wide))[is_wide]
