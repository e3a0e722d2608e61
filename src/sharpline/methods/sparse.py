"""Sparse recovery on a grid: the lasso by ISTA or by ADMM, and sparse Bayesian learning."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from sharpline.core import checks, lasso, relevance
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
    def weights(self, data: NDArray, problem: Problem) -> NDArray[np.float64]:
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
        weights = self.weights(scene.data, scene.problem)
        # A component between two cells is shared by both: smoothing joins the shares, to place and rank it.
        weights = convolve1d(weights, [1.0, 2.0, 1.0], mode="wrap" if grid.period else "constant")
        return scene.choose(highest_peaks(weights, grid.points, CANDIDATES, grid.period).location)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        own = self._grid(problem.sampling)
        if problem.sampling.banded:
            data = self.scene(data, problem).data
        return regrid(self.weights(data, problem), own, grid)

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
    def _scheme(self, dictionary: "_Dictionary") -> lasso.Scheme: ...

    def weights(self, data: NDArray, problem: Problem) -> NDArray[np.float64]:
        dictionary, scheme = _prepared(self, problem.sampling)
        emptying = np.linalg.norm(data @ dictionary.adjoint, axis=1).max(axis=1)
        weight = np.maximum(np.minimum(dictionary.noise_match(data), 0.9 * emptying), self.sparsity * emptying)
        return lasso.solve(data, dictionary.atoms, scheme, weight) / problem.snapshots**0.5


@dataclass(frozen=True, kw_only=True)
class Ista(Lasso):
    """The lasso by iterative shrinkage and thresholding, with Nesterov's momentum (FISTA)."""

    iterations: int = 300

    name = "ista"

    def _scheme(self, dictionary: "_Dictionary") -> lasso.Scheme:
        rate, k = 1 / dictionary.largest, np.arange(self.iterations)
        momentum = k / (k + 3)
        return lasso.Scheme(rate * dictionary.adjoint, dictionary.gram[:0], np.append(0, momentum[:-1]), momentum, rate)


@dataclass(frozen=True, kw_only=True)
class Admm(Lasso):
    """The lasso by the alternating direction method of multipliers. `penalty` is rho per sample."""

    penalty: float = 0.4

    name = "admm"

    def __post_init__(self) -> None:
        super().__post_init__()
        if checks.real_number("penalty", self.penalty) <= 0:
            raise InputError(f"penalty must be positive, not {self.penalty}")

    def _scheme(self, dictionary: "_Dictionary") -> lasso.Scheme:
        samples, ones = len(dictionary.gram), np.ones(self.iterations)
        rho = self.penalty * samples
        # (A^H A + rho I)^-1 A^H, through the smaller of the two Gram matrices.
        inverse = np.linalg.inv(dictionary.gram + rho * np.eye(samples))
        return lasso.Scheme(inverse @ dictionary.adjoint, inverse @ dictionary.gram, 0 * ones, ones, 1 / rho)


@dataclass(frozen=True, kw_only=True)
class Sbl(Sparse):
    """Sparse Bayesian learning, by MacKay's fixed point."""

    iterations: int = 60

    name = "sbl"
    MAX_SAMPLES = 256

    def weights(self, data: NDArray, problem: Problem) -> NDArray[np.float64]:
        return _learner(self, problem.sampling).powers(data / problem.snapshots**0.5, self.iterations)

    def _dictionary_rows(self, sampling: Sampling) -> int:
        return 2 * len(sampling if sampling.uniform else relevance.lags_of(sampling)[0]) - 1


class _Dictionary:
    """`A`, acting on rows: `@ atoms` takes (..., cells) to (..., samples), and `@ adjoint` back."""

    def __init__(self, sampling: Sampling, points: NDArray) -> None:
        self.adjoint = steering(sampling.positions, -points)
        self.atoms = self.adjoint.conj().T
        self.gram = (self.adjoint @ self.atoms).real if sampling.real else self.adjoint @ self.atoms
        reach, directions = np.linalg.eigh(self.gram)
        self.largest, self._unreached = reach[-1], directions[:, reach < 0.01 * reach[-1]].conj()

    def noise_match(self, data: NDArray) -> NDArray[np.float64]:
        """The RMS of `|a^H noise|` (batch,), from what no column reaches in the data; else 0."""
        energy = np.sum(np.abs(data @ self._unreached) ** 2, axis=(1, 2))
        return np.sqrt(energy * len(self.gram) / max(self._unreached.shape[1], 1))


@lru_cache(maxsize=1)
def _prepared(method: Lasso, sampling: Sampling) -> tuple[_Dictionary, lasso.Scheme]:
    dictionary = _Dictionary(sampling, method._grid(sampling).points)
    return dictionary, method._scheme(dictionary)


@lru_cache(maxsize=1)
def _learner(method: Sbl, sampling: Sampling) -> relevance.Learner:
    return relevance.Learner(sampling, method._grid(sampling).points)
