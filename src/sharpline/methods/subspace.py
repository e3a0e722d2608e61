"""Methods on the eigenvectors of the covariance: Capon, MUSIC, root-MUSIC and ESPRIT."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sharpline.core import checks
from sharpline.core.covariance import default_subarray
from sharpline.core.forms import Form
from sharpline.core.grids import Grid, regrid, search_grid
from sharpline.core.problem import Problem
from sharpline.core.ragged import packed
from sharpline.core.roots import inner_roots
from sharpline.core.sampling import Sampling
from sharpline.core.steering import steering, wrap
from sharpline.errors import InputError
from sharpline.methods.classical import Classical, Counting
from sharpline.methods.scene import Scene, without_offset
from sharpline.methods.sticks import draw_sticks

#: Search points per resolution cell of the covariance: two nulls may lie much closer than one cell.
POINTS_PER_CELL = 64
LARGEST_DEGREE = 600


@dataclass(frozen=True, kw_only=True)
class Subspace(Classical):
    counting: Counting = "mdl"

    USES_COVARIANCE = True

    def _eigenvectors(self, scene: Scene) -> tuple[NDArray[np.complex128], NDArray[np.intp]]:
        """The eigenvectors as rows, and how many of each signal's span its components."""
        covariance = self.covariance(scene.problem)
        order = scene.count * (2 if scene.problem.sampling.real else 1)
        return covariance.eigen(scene.data)[1], np.minimum(order, covariance.size - 1)

    def _null_spectrum(self, scene: Scene) -> Form:
        """`|E_noise^H a(u)|^2`."""
        vectors, order = self._eigenvectors(scene)
        vectors[np.arange(vectors.shape[1]) < order[:, None]] = 0
        return Form(vectors, self.covariance(scene.problem).positions, scene.problem.sampling.step)


@dataclass(frozen=True, kw_only=True)
class _Inverse(Subspace):
    """The spectrum is the inverse of a form, whose minima are smooth where the spectrum's peaks are not."""

    @abstractmethod
    def _denominator(self, scene: Scene) -> Form: ...

    def refusal(self, problem: Problem) -> str | None:
        if reason := super().refusal(problem):
            return reason
        sampling = problem.sampling
        cells = self._density(problem) * (sampling.domain[1] - sampling.domain[0])
        if cells * (1 if sampling.uniform else len(sampling) ** 2) > 2**34 or cells > 2**23:
            return f"cannot search {cells:,.0f} grid points on this array; use method 'auto'"
        return None

    def find(self, scene: Scene) -> NDArray[np.float64]:
        return self._denominator(scene).extrema(self._grid(scene.problem), -1, scene.choose)

    def _inverted(self, form: Form, problem: Problem, grid: NDArray) -> NDArray[np.float64]:
        floor = 1e-14 * np.sum(np.abs(form.vectors) ** 2, axis=(1, 2))[:, None]  # the sum's rounding error
        if np.diff(grid).max() * np.ptp(form.positions) < 1:
            return 1 / np.maximum(form.values(grid), floor)
        fine = self._grid(problem)  # peaks would fall between the points asked for
        return regrid(1 / np.maximum(form.values(fine.points), floor), fine, grid)

    def _density(self, problem: Problem) -> float:
        return POINTS_PER_CELL * float(np.ptp(self.covariance(problem).positions))

    def _grid(self, problem: Problem) -> Grid:
        return search_grid(problem.sampling, problem.sampling.domain, self._density(problem))


@dataclass(frozen=True, kw_only=True)
class Capon(_Inverse):
    """`1 / (a^H (R + d I)^-1 a)`, the power passed by the best filter that leaves `a(u)` undistorted.

    `loading` is `d` over the mean eigenvalue of `R`. If `R` has too few looks to be inverted, its missing
    eigenvalues are set to the smallest that it has.
    """

    loading: float = 1e-6

    kind = "power"
    name = "capon"

    def __post_init__(self) -> None:
        super().__post_init__()
        if checks.real_number("loading", self.loading) < 0:
            raise InputError(f"loading must be 0 or more, not {self.loading}")

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._inverted(self._whitened(without_offset(data, problem), problem), problem, grid)

    def _denominator(self, scene: Scene) -> Form:
        return self._whitened(scene.data, scene.problem)

    def _whitened(self, data: NDArray, problem: Problem) -> Form:
        covariance = self.covariance(problem)
        power, vectors = covariance.eigen(data)
        power = np.maximum(power, power[:, covariance.rank - 1, None]) + self.loading * power.mean(1, keepdims=True)
        return Form(vectors / np.sqrt(power)[..., None], covariance.positions, problem.sampling.step)


@dataclass(frozen=True, kw_only=True)
class Music(_Inverse):
    """`1 / |E_noise^H a(u)|^2`, with `E_noise` the eigenvectors that the components leave over."""

    kind = "pseudo"
    name = "music"

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._inverted(self._null_spectrum(self.scene(data, problem)), problem, grid)

    def _denominator(self, scene: Scene) -> Form:
        return self._null_spectrum(scene)


@dataclass(frozen=True, kw_only=True)
class _Rooting(Subspace):
    """No search: locations are the angles of complex numbers near the unit circle.

    Smoothing parts coherent sources and costs the others aperture. So several snapshots are rooted both with
    it and without, and the answer that explains more of them is kept.
    """

    kind = "power"

    @abstractmethod
    def _ranked(self, scene: Scene) -> NDArray[np.float64]:
        """The locations of all roots, those nearest the unit circle first."""

    def find(self, scene: Scene) -> NDArray[np.float64]:
        sizes = {self.subarray or default_subarray(scene.problem, coherent) for coherent in (True, False)}
        if len(sizes) == 1:
            return scene.choose(self._ranked(scene))
        answers = [packed(replace(self, subarray=size)._ranked(scene)) for size in sorted(sizes)]
        best = np.argmax([_explained(scene, packed(answer, scene.count)) for answer in answers], axis=0)
        ranked = np.full((len(best), max(answer.shape[1] for answer in answers)), np.nan)
        for number, answer in enumerate(answers):
            ranked[best == number, : answer.shape[1]] = answer[best == number]
        return scene.choose(ranked)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        return draw_sticks(self.estimate(data, problem), problem, grid)


@dataclass(frozen=True, kw_only=True)
class RootMusic(_Rooting):
    """The roots of MUSIC's denominator that lie nearest the unit circle.

    On a lattice, gaps or not, the denominator is a polynomial in `exp(j 2 pi step u)`. Elsewhere its Fourier
    series in the angle takes that place (Fourier-domain root-MUSIC).
    """

    name = "root-music"

    def refusal(self, problem: Problem) -> str | None:
        if reason := super().refusal(problem):
            return reason
        if (degree := self._degree(problem)) > LARGEST_DEGREE:
            return f"would root a polynomial of degree {2 * degree:,} for so long an array; use method 'music'"
        return None

    def _ranked(self, scene: Scene) -> NDArray[np.float64]:
        sampling, form = scene.problem.sampling, self._null_spectrum(scene)
        if sampling.step:
            lags = form.lags()
        else:
            degree = self._degree(scene.problem)
            # The denominator at u = cos(angle) is even in the angle, so its series is a cosine transform.
            values = form.values(np.cos(np.linspace(np.pi, 0, 2 * degree + 1)))[:, ::-1]
            lags = scipy.fft.dct(values, type=1)[:, : degree + 1].astype(complex)
        # Without noise each root on the circle is double. This parts it into a mirror pair.
        lags[:, 0] *= 1 + 1e-11
        roots = _by_distance_from_circle(inner_roots(lags))
        if sampling.step:
            return _locations(roots, sampling)
        # An angle and its negative are the same direction; at endfire the two roots meet.
        return np.where(roots.imag > -1e-6, np.cos(np.angle(roots)), np.nan)

    def _degree(self, problem: Problem) -> int:
        aperture, step = np.ptp(self.covariance(problem).positions), problem.sampling.step
        if step:
            return round(aperture / step)
        turn = 2 * math.pi * aperture  # the terms are Bessel functions J_n(turn), which die out past n = turn
        return math.ceil(turn + 8 * turn ** (1 / 3) + 4)


@dataclass(frozen=True, kw_only=True)
class Esprit(_Rooting):
    """The eigenvalues of the least-squares map that shifts the components' eigenvectors by one sample."""

    name = "esprit"

    def refusal(self, problem: Problem) -> str | None:
        if not problem.sampling.uniform:
            unit = "elements" if problem.sampling.is_array else "samples without gaps"
            return f"needs evenly spaced {unit}; method 'auto' takes any spacing"
        return super().refusal(problem)

    def _ranked(self, scene: Scene) -> NDArray[np.float64]:
        vectors, orders = self._eigenvectors(scene)
        roots = np.full((len(orders), orders.max()), np.nan, complex)
        for order in np.unique(orders[orders > 0]):
            rows = orders == order
            basis = vectors[rows, :order]
            shift, last = basis[..., :-1].conj() @ basis[..., 1:].mT, basis[..., -1:]
            # Orthonormal vectors less their last sample have the Gram matrix I - conj(last) last^T.
            rest = np.maximum(1 - np.sum(np.abs(last) ** 2, axis=1, keepdims=True), 1e-12)
            roots[rows, :order] = np.linalg.eigvals(shift + last.conj() * (last.mT @ shift) / rest)
        return _locations(_by_distance_from_circle(roots), scene.problem.sampling)


def _explained(scene: Scene, location: NDArray) -> NDArray[np.float64]:
    """The energy of each signal's least-squares fit at `location` (batch, K), NaN where absent."""
    sampling = scene.problem.sampling
    atoms = steering(sampling.positions, np.hstack([location, -location]) if sampling.real else location)
    beams = (scene.data @ atoms.conj()).mT
    gram = atoms.conj().mT @ atoms + 1e-9 * np.eye(atoms.shape[-1])  # absent atoms are zeros, and two may coincide
    return np.sum(beams.conj() * np.linalg.solve(gram, beams), axis=(1, 2)).real


def _by_distance_from_circle(roots: NDArray) -> NDArray[np.complex128]:
    return np.take_along_axis(roots, np.argsort(np.abs(np.abs(roots) - 1), axis=1, kind="stable"), axis=1)


def _locations(roots: NDArray, sampling: Sampling) -> NDArray[np.float64]:
    """The `u` of each `exp(j 2 pi step u)`; of a real cosine's two roots, only one."""
    assert sampling.step
    turns = np.angle(roots) / (2 * np.pi)
    if sampling.real:
        return np.where((turns > 0) | (turns < 1e-7 - 0.5), np.abs(turns), np.nan) / sampling.step
    centre = sum(sampling.domain) / 2
    return centre + wrap(turns / sampling.step - centre, 1 / sampling.step)
