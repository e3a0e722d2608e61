"""`ml` and `bayes`: the engine's two depths."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline.core import bumps
from sharpline.core.aperture import Aperture
from sharpline.core.bands import DRIFT_NEPERS
from sharpline.core.problem import Components, Problem
from sharpline.core.sampling import DRIFT_CYCLES
from sharpline.engine import routing, solver
from sharpline.engine.model.prior import Prior
from sharpline.engine.whole import DEFAULT_PRIOR
from sharpline.limits import JOINT_COMPONENTS, SEARCH_BINS
from sharpline.methods.base import Kind, Method

#: Lines much less likely than the likeliest are not drawn.
FAINTEST_SHOWN = 0.2
#: A line is blurred by this share of its standard error, which leaves out that the prior keeps close lines apart.
BLUR_SHARE = 0.85


@dataclass(frozen=True)
class MaximumLikelihood(Method):
    """The explanation with the best score."""

    prior: Prior = DEFAULT_PRIOR

    name = "ml"
    kind: ClassVar[Kind] = "lines"
    _depth: ClassVar[int] = solver.LIKELIHOOD
    _spectrum_depth: ClassVar[int] = solver.LIKELIHOOD

    def refusal(self, problem: Problem) -> str | None:
        sampling = problem.sampling
        if sampling.is_array and (problem.count or 0) > JOINT_COMPONENTS:
            return f"finds at most {JOINT_COMPONENTS} sources"
        if (
            sampling.is_array
            and not isinstance(sampling, Aperture)
            and (sampling.domain[1] - sampling.domain[0]) * sampling.extent > SEARCH_BINS
        ):
            return f"cannot search an aperture of {sampling.extent:,.0f} wavelengths"
        return None

    def estimate(self, data: NDArray, problem: Problem) -> Components:
        return routing.solve(data, problem, self._depth, self.prior)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        sampling, table = problem.sampling, routing.solve(data, problem, self._spectrum_depth, self.prior).table
        with np.errstate(all="ignore"):  # the padding holds any numbers
            shown = sampling.beyond_band(table["location"]) < 3 * table["std"]
            if sampling.has_trend:
                shown &= (table["location"] * sampling.extent >= DRIFT_CYCLES) | (
                    np.abs(table["decay"]) * sampling.extent >= DRIFT_NEPERS
                )
            probability = np.where(shown, table["probability"], 0)
            weight = probability * (probability > FAINTEST_SHOWN * probability.max(axis=1, keepdims=True, initial=0))
            blur = np.hypot(BLUR_SHARE * table["std"], table["bandwidth"] / 2.355)
        if isinstance(sampling, Aperture):
            return bumps.draw_in_space(table, weight, 1 / sampling.extent, grid)
        return bumps.draw(table["location"], blur, weight, 1 / sampling.extent, grid, sampling.period)


@dataclass(frozen=True)
class Bayes(MaximumLikelihood):
    """The same, with close pairs at their posterior means, and with doubtful lines in its spectrum."""

    name = "bayes"
    _depth: ClassVar[int] = solver.POSTERIOR
    _spectrum_depth: ClassVar[int] = solver.CANDIDATES
