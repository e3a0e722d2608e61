"""The classical methods on an array that is no line: a form `|V^H a(u)|^2`, searched over azimuth and elevation."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sharpline.core import bumps
from sharpline.core.aperture import Aperture
from sharpline.core.counting import RULES
from sharpline.core.problem import Components, Problem
from sharpline.core.view import bearings, unit_vectors
from sharpline.engine.whole import fit_at
from sharpline.errors import InputError
from sharpline.methods.base import Kind, Method
from sharpline.methods.classical import Classical
from sharpline.methods.likelihood import MaximumLikelihood
from sharpline.methods.scene import steady_fit

NAMES = ("bartlett", "periodogram", "capon", "music", "omp")
#: Nulls may lie much closer than the peaks of a beam.
CELLS_PER_BIN, CELLS_PER_BIN_OF_NULLS = 4, 12
#: Each peak is then sought on so many stencils, each half as wide as the last.
ZOOMS = 12
#: Steering values held at once.
BLOCK = 2**18


def in_space(method: Method) -> Method:
    """The counterpart of a method that searches a line."""
    if isinstance(method, MaximumLikelihood):
        return method
    if not isinstance(method, Classical) or method.name not in NAMES:
        raise InputError(
            f"method {method.name!r} needs elements on a line; take auto, ml, bartlett, capon, music or omp"
        )
    if method.subarray or getattr(method, "window", None):
        raise InputError(f"method {method.name!r} takes a window or a subarray only for elements on a line")
    return InSpace(method)


@dataclass(frozen=True)
class InSpace(Method):
    """The highest peaks of a method's spectrum, as many as its `counting` gives."""

    on_line: Classical

    @property
    def name(self) -> str:
        return self.on_line.name

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return self.on_line.kind

    def refusal(self, problem: Problem) -> str | None:
        if self.on_line.USES_COVARIANCE and min(problem.snapshots, len(problem.sampling) - 1) < max(
            problem.count or 0, 2
        ):
            return "needs more snapshots than sources on this array; method 'auto' takes one"
        return None

    def estimate(self, data: NDArray, problem: Problem) -> Components:
        aperture, count = _aperture(problem), self._count(data, problem)
        n = np.full((len(data), max(count.max(), 1), len(aperture.radius)), np.nan)
        for scene, own in enumerate(count.tolist()):
            if self.name == "omp":
                n[scene, :own] = _pursue(data[scene], aperture, own, problem.count is not None)
            else:
                found = _peaks(
                    self._vectors(data[scene], problem, own), self._sign, aperture, own, problem.count is not None
                )
                n[scene, : len(found)] = found
        return fit_at(data, problem, *bearings(aperture.view.outward(n), sum(aperture.domain) / 2))

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        aperture = _aperture(problem)
        if self.name == "omp":
            table = self.estimate(data, problem).table
            table["std"] = table["elevation_std"] = 0
            return bumps.draw_in_space(table, table["power"], 1 / aperture.extent, grid)
        n = aperture.view.inward(unit_vectors(*grid.T))
        count = self._count(data, problem) if self.name == "music" else np.zeros(len(data), int)
        forms = [_form(self._vectors(rows, problem, own), aperture, n) for rows, own in zip(data, count, strict=True)]
        return np.maximum(forms, 1e-300 if self._sign > 0 else 1e-14) ** self._sign

    @property
    def _sign(self) -> int:
        return -1 if self.on_line.USES_COVARIANCE else 1

    def _count(self, data: NDArray, problem: Problem) -> NDArray[np.intp]:
        """With the count not given, it takes in the sources outside the field of view."""
        if problem.count is not None:
            return np.where(data.any(axis=(1, 2)), problem.count, 0)
        fitted = np.sum(~np.isnan(steady_fit(data, replace(problem, max_count=None)).location), axis=1)
        if self.on_line.counting == "fit" or problem.snapshots == 1:
            return fitted
        energy = np.vecdot(data, data).real
        energy = np.maximum(energy, 1e-12 * energy[:, :1] + 1e-100)
        return RULES[self.on_line.counting](energy, max(problem.snapshots, data.shape[2])) * (fitted > 0)

    def _vectors(self, rows: NDArray, problem: Problem, count: int) -> NDArray:
        if self._sign > 0:
            return rows / (rows.shape[1] * problem.snapshots**0.5)
        _, size, vectors = np.linalg.svd(rows)
        if self.name == "music":
            return vectors[count:]
        power = np.pad(size, (0, len(vectors) - len(size)), mode="edge") ** 2 / problem.snapshots
        return vectors / np.sqrt(power + getattr(self.on_line, "loading", 0) * power.mean() + 1e-300)[:, None]


def _aperture(problem: Problem) -> Aperture:
    assert isinstance(problem.sampling, Aperture)
    return problem.sampling


def _form(vectors: NDArray, aperture: Aperture, n: NDArray) -> NDArray[np.float64]:
    parts = np.array_split(n, 1 + len(n) * len(aperture) // BLOCK)
    beams = (vectors @ np.exp(-2j * np.pi * aperture.positions @ part.T) for part in parts)
    return np.concatenate([np.sum(beam.real**2 + beam.imag**2, axis=0) for beam in beams])


@lru_cache(maxsize=4)
def _cells(aperture: Aperture, per_bin: int, wanted_only: bool) -> tuple[NDArray, NDArray[np.intp]]:
    """Directions, and each one's neighbours."""
    n = aperture.cells(per_bin)
    if wanted_only:
        n = np.vstack([n[aperture.wants(aperture.view.outward(n))], aperture.view.inward(aperture.centre)])
    around = min(3 ** (n.shape[1] - aperture.view.is_curved) + 2 * aperture.view.is_curved, len(n))
    return n, KDTree(n * aperture.radius).query(n * aperture.radius, list(range(1, around + 1)))[1]


def _peaks(vectors: NDArray, sign: int, aperture: Aperture, count: int, wanted_only: bool) -> NDArray[np.float64]:
    """`n` of at most `count` maxima of `sign` times the form."""
    per_bin = CELLS_PER_BIN if sign > 0 else CELLS_PER_BIN_OF_NULLS
    (n, neighbours), view, axes = (
        _cells(aperture, per_bin, wanted_only and aperture.banded),
        aperture.view,
        len(aperture.radius),
    )
    height = sign * _form(vectors, aperture, n)
    peaks = np.flatnonzero(height >= height[neighbours].max(axis=1))
    best = n[peaks[np.argsort(-height[peaks])[: count + 2]]]
    stencil = (np.indices([3] * axes).reshape(axes, -1).T + 1) % 3 - 1
    for zoom in range(ZOOMS):
        u = view.outward(best[:, None] + stencil / (aperture.radius * per_bin * 1.7**zoom))
        height = sign * _form(vectors, aperture, view.inward(u).reshape(-1, axes)).reshape(len(best), -1)
        height[~aperture.wants(u) & wanted_only] = -np.inf
        best = view.inward(u)[np.arange(len(best)), height.argmax(axis=1)]
    best = best[np.argsort(-height.max(axis=1))]
    repeated = np.tril(np.linalg.norm((best[:, None] - best) * aperture.radius, axis=-1) < 0.5 / per_bin, -1).any(
        axis=1
    )
    return best[~repeated][:count]


def _pursue(rows: NDArray, aperture: Aperture, count: int, wanted_only: bool) -> NDArray[np.float64]:
    n, left = np.zeros((0, len(aperture.radius))), rows
    for _ in range(count):
        n = np.vstack([n, _peaks(left, 1, aperture, 1, wanted_only)])
        waves = np.exp(2j * np.pi * n @ aperture.positions.T)
        left = rows - rows @ np.linalg.pinv(waves) @ waves
    return n
