"""`ml` and `bayes`: the engine's two depths."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline.core import bumps
from sharpline.core.problem import Components, Problem
from sharpline.engine import routing, solver
from sharpline.engine.plan import MAX_FFT, search_lattice
from sharpline.limits import JOINT_COMPONENTS
from sharpline.methods.base import Kind, Method

#: Candidates much less likely than the likeliest are mostly the sampler's own noise, and are not drawn.
FAINTEST_SHOWN = 0.12


@dataclass(frozen=True)
class MaximumLikelihood(Method):
    """The locations that fit best, with as many components as noise cannot explain."""

    name = "ml"
    kind: ClassVar[Kind] = "lines"
    _depth: ClassVar[int] = solver.LIKELIHOOD
    _spectrum_depth: ClassVar[int] = solver.LIKELIHOOD

    def refusal(self, problem: Problem) -> str | None:
        if problem.sampling.is_array and (problem.count or 0) > JOINT_COMPONENTS:
            return f"finds at most {JOINT_COMPONENTS} sources"
        if problem.sampling.is_array and search_lattice(problem.sampling)[2] > MAX_FFT:
            return f"cannot search an aperture of {problem.sampling.extent:,.0f} wavelengths"
        return None

    def estimate(self, data: NDArray, problem: Problem) -> Components:
        return routing.solve(data, problem, self._depth)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        found = routing.solve(data, problem, self._spectrum_depth)
        likeliest = np.fmax.reduce(found.probability, axis=1, keepdims=True, initial=0)
        weight = np.where(found.probability > FAINTEST_SHOWN * likeliest, found.probability, 0)
        return bumps.draw(found.location, found.std, weight, problem.sampling, grid)


@dataclass(frozen=True)
class Bayes(MaximumLikelihood):
    """The posterior over count and locations: each component's probability, mean and standard deviation."""

    name = "bayes"
    _depth: ClassVar[int] = solver.POSTERIOR
    _spectrum_depth: ClassVar[int] = solver.CANDIDATES
