"""`ml` and `bayes`: the engine's two depths."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline.core import bumps
from sharpline.core.problem import Components, Problem
from sharpline.engine import short, solver
from sharpline.engine.plan import cached_plan
from sharpline.methods.base import Kind, Method


@dataclass(frozen=True)
class MaximumLikelihood(Method):
    """The locations that fit best, with as many components as noise cannot explain."""

    name = "ml"
    kind: ClassVar[Kind] = "lines"
    _depth: ClassVar[int] = solver.LIKELIHOOD
    _spectrum_depth: ClassVar[int] = solver.LIKELIHOOD

    def estimate(self, data: NDArray, problem: Problem) -> Components:
        return short.solve(data, cached_plan(problem), self._depth)[0]

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        found = short.solve(data, cached_plan(problem), self._spectrum_depth)[0]
        return bumps.draw(found.location, found.std, found.probability, problem.sampling, grid)


@dataclass(frozen=True)
class Bayes(MaximumLikelihood):
    """The posterior over count and locations: each component's probability, mean and standard deviation."""

    name = "bayes"
    _depth: ClassVar[int] = solver.POSTERIOR
    _spectrum_depth: ClassVar[int] = solver.CANDIDATES
