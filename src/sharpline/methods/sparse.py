"""Sparse recovery on a grid: the lasso by ISTA or by ADMM, and sparse Bayesian learning."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from sharpline.core import checks
from sharpline.core.forms import CANDIDATES
from sharpline.core.grids import Grid, regrid, search_grid
from sharpline.core.peaks import highest_peaks
from sharpline.core.problem import Problem
from sharpline.core.sampling import Sampling
from sharpline.core.steering import steering
from sharpline.errors import InputError
from sharpline.methods.classical import Classical
from sharpline.methods.scene import Scene

LARGEST_DICTIONARY = 2**22
#: A narrow band still gets this many cells: the LDnADMM-Net paper's grid.
LEAST_CELLS = 121


@dataclass(frozen=True, kw_only=True)
class Sparse(Classical):
    """Explains the data by few columns of a dictionary `A` across the band, `points_per_bin` per FFT bin."""

    iterations: int = 200
    points_per_bin: int = 8

    kind = "pseudo"
    MAX_SAMPLES = 512

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole_number("iterations", self.iterations, 1)
        checks.whole_number("points_per_bin", self.points_per_bin, 1)

    @abstractmethod
    def weights(self, data: NDArray, problem: Problem, points: NDArray) -> NDArray[np.float64]:
        """How much of each column the data hold, (batch, cells)."""

    def refusal(self, problem: Problem) -> str | None:
        if reason := super().refusal(problem):
            return reason
        sampling = problem.sampling
        cells = self.points_per_bin * sampling.extent * (sampling.band[1] - sampling.band[0])
        if self._dictionary_rows(sampling) * cells > LARGEST_DICTIONARY:
            return f"cannot hold a dictionary of {cells:,.0f} columns for these data; narrow the search"
        return None

    def find(self, scene: Scene) -> NDArray[np.float64]:
        grid = self._grid(scene.problem.sampling)
        weights = self.weights(scene.data, scene.problem, grid.points)
        # A component between two cells is shared by both: smoothing joins the shares, to place and rank it.
        weights = convolve1d(weights, [1.0, 2.0, 1.0], mode="wrap" if grid.period else "constant")
        return scene.choose(highest_peaks(weights, grid.points, CANDIDATES, grid.period).location)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        own = self._grid(problem.sampling)
        if problem.sampling.banded:
            data = self.scene(data, problem).data
        return regrid(self.weights(data, problem, own.points), own, grid)

    def _dictionary_rows(self, sampling: Sampling) -> int:
        return len(sampling)

    def _grid(self, sampling: Sampling) -> Grid:
        return search_grid(sampling, sampling.band, self.points_per_bin * sampling.extent, LEAST_CELLS)


@dataclass(frozen=True, kw_only=True)
class Lasso(Sparse):
    """Minimises `|Y - A X|^2 / 2 + lambda sum_g |X[g]|`; for real data, with the real part of `A X`.

    `sparsity` is `lambda` over the least value that gives `X = 0`. Components weaker than about that share
    of the strongest, in amplitude, are lost. In a narrow band, whose edges would soak up noise, `lambda` is
    raised to the level of that noise.
    """

    sparsity: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < checks.real_number("sparsity", self.sparsity) < 1:
            raise InputError(f"sparsity must lie between 0 and 1, not {self.sparsity}")

    @abstractmethod
    def _solve(self, data: NDArray, dictionary: "_Dictionary", weight: NDArray) -> NDArray[np.complex128]:
        """`X` (batch, rows, cells) for `lambda = weight` (batch, 1, 1)."""

    def weights(self, data: NDArray, problem: Problem, points: NDArray) -> NDArray[np.float64]:
        dictionary = _Dictionary(problem.sampling, points)
        emptying = _norms(data @ dictionary.adjoint).max(axis=-1, keepdims=True)
        weight = np.maximum(np.minimum(dictionary.noise_match(data), 0.9 * emptying), self.sparsity * emptying)
        return _norms(self._solve(data, dictionary, weight))[:, 0] / problem.snapshots**0.5


@dataclass(frozen=True, kw_only=True)
class Ista(Lasso):
    """The lasso by iterative shrinkage and thresholding, with Nesterov's momentum (FISTA)."""

    iterations: int = 300

    name = "ista"

    def _solve(self, data: NDArray, dictionary: "_Dictionary", weight: NDArray) -> NDArray[np.complex128]:
        rate = 1 / np.linalg.eigvalsh(dictionary.gram)[-1]
        x = ahead = np.zeros((*data.shape[:2], dictionary.cells), complex)
        for k in range(self.iterations):
            descent = (rate * (data - dictionary.apply(ahead))) @ dictionary.adjoint
            x, previous = _shrink(ahead + descent, rate * weight), x
            ahead = x + k / (k + 3) * (x - previous)
        return x


@dataclass(frozen=True, kw_only=True)
class Admm(Lasso):
    """The lasso by the alternating direction method of multipliers. `penalty` is rho per sample."""

    penalty: float = 0.4

    name = "admm"

    def __post_init__(self) -> None:
        super().__post_init__()
        if checks.real_number("penalty", self.penalty) <= 0:
            raise InputError(f"penalty must be positive, not {self.penalty}")

    def _solve(self, data: NDArray, dictionary: "_Dictionary", weight: NDArray) -> NDArray[np.complex128]:
        samples = data.shape[-1]
        rho = self.penalty * samples
        # (A^H A + rho I)^-1 A^H, through the smaller of the two Gram matrices.
        inverse = np.linalg.solve(dictionary.gram + rho * np.eye(samples), dictionary.adjoint)
        z = u = np.zeros((*data.shape[:2], dictionary.cells), complex)
        for _ in range(self.iterations):
            x_plus_u = z + (data - dictionary.apply(z - u)) @ inverse
            z = _shrink(x_plus_u, weight / rho)
            u = x_plus_u - z
        return z


@dataclass(frozen=True, kw_only=True)
class Sbl(Sparse):
    """Sparse Bayesian learning: the powers `g` and noise `s` that make `C = A diag(g) A^H + s I` most likely.

    Each iteration multiplies a power by `a^H C^-1 R C^-1 a / a^H C^-1 a` (MacKay's fixed point).
    """

    iterations: int = 60

    name = "sbl"
    MAX_SAMPLES = 256

    def weights(self, data: NDArray, problem: Problem, points: NDArray) -> NDArray[np.float64]:
        sampling, samples = problem.sampling, data.shape[-1]
        # C depends on the differences of positions alone, and even spacing has few.
        lags, lag_of = _lags(sampling)
        by_lag = np.argsort(lag_of, axis=None, kind="stable")
        starts = np.searchsorted(lag_of.ravel()[by_lag], np.arange(len(lags)))
        waves, adjoint = steering(lags, points), steering(sampling.positions, -points)

        data = data / problem.snapshots**0.5
        level = np.sum(np.abs(data) ** 2, axis=(1, 2), keepdims=True) / samples
        level[level == 0] = 1
        power, noise = (_norms(data @ adjoint) / samples) ** 2 * samples / len(points), 0.1 * level
        for _ in range(self.iterations):
            model = (power @ waves.T)[:, 0]
            inverse = np.linalg.inv((model.real if sampling.real else model)[:, lag_of] + noise * np.eye(samples))
            whitened = data @ inverse.mT
            sums = np.add.reduceat(inverse.reshape(len(data), -1)[:, by_lag], starts, axis=1)
            power = power * _norms(whitened @ adjoint) ** 2 / (sums[:, None].conj() @ waves).real
            noise = noise * np.sum(np.abs(whitened) ** 2, axis=(1, 2), keepdims=True)
            # The grid cannot explain a component between its points any better than this floor.
            noise = np.maximum(noise / np.linalg.trace(inverse).real[:, None, None], 1e-5 * level)
        return power[:, 0]

    def _dictionary_rows(self, sampling: Sampling) -> int:
        return len(_lags(sampling)[0])


class _Dictionary:
    """`A`, acting on rows: `apply` takes (..., cells) to (..., samples), and `@ adjoint` back."""

    def __init__(self, sampling: Sampling, points: NDArray) -> None:
        self.adjoint = steering(sampling.positions, -points)
        self.cells, self._real = len(points), sampling.real
        self._forward = np.ascontiguousarray(self.adjoint.conj().T)
        self.gram = self.apply(self.adjoint)

    def apply(self, x: NDArray) -> NDArray:
        y = x @ self._forward
        return y.real if self._real else y

    def noise_match(self, data: NDArray) -> NDArray[np.float64]:
        """The RMS of `|a^H noise|` (batch, 1, 1), from what no column reaches in the data; else 0."""
        reach, directions = np.linalg.eigh(self.gram)
        unreached = directions[:, reach < 0.01 * reach[-1]]
        energy = np.sum(np.abs(data @ unreached.conj()) ** 2, axis=(1, 2), keepdims=True)
        return np.sqrt(energy * len(reach) / max(unreached.shape[1], 1))


def _lags(sampling: Sampling) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The distinct differences of positions, and which of them each pair (samples, samples) has."""
    differences = np.subtract.outer(sampling.positions, sampling.positions)
    if sampling.step:
        differences = np.rint(differences / sampling.step) * sampling.step
    return np.unique(differences, return_inverse=True)


def _norms(x: NDArray) -> NDArray[np.float64]:
    """The length of each cell's values over the snapshots, (batch, 1, cells)."""
    return np.sqrt(np.sum(x.real**2 + x.imag**2, axis=1, keepdims=True))


def _shrink(x: NDArray, threshold: NDArray) -> NDArray[np.complex128]:
    return x * (1 - threshold / np.maximum(_norms(x), threshold + 1e-300))
