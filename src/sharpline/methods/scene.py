"""What the classical methods leave open: whether anything is there, and what lies outside the band.

A likelihood fit over the whole domain answers both. It never supplies a reported location.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core.problem import Components, Problem
from sharpline.core.ragged import count_of, packed
from sharpline.core.sampling import Sampling
from sharpline.core.steering import wrap
from sharpline.core.waves import add_lines, add_trend
from sharpline.engine import routing, solver
from sharpline.engine.whole import DEFAULT_PRIOR

#: In FFT bins: how far a method's location may lie from the fitted component that confirms it.
CONFIRMING_BINS = 0.75
#: In FFT bins: a location this far past the band's edge is an error of estimation, and is put on the edge.
EDGE_BINS = 0.25


class Survey(NamedTuple):
    """Locations are (batch, K), strongest first and NaN-padded."""

    cleaned: NDArray  #: the data without the trend and the components outside the band
    inside: NDArray[np.float64]
    outside: NDArray[np.float64]
    occupied: NDArray[np.bool_]  #: (batch,): whether the band may hold more than noise

    @staticmethod
    def blank(data: NDArray) -> "Survey":
        """What is known without a fit."""
        nowhere = np.empty((len(data), 0))
        return Survey(data, nowhere, nowhere, np.asarray(data.any(axis=(1, 2))))


def steady_fit(data: NDArray, problem: Problem) -> Components:
    """The likelihood fit of steady lines, strongest first. A broad component stands for the peaks in it."""
    found = routing.solve(data, replace(problem, shape="steady"), solver.LIKELIHOOD, DEFAULT_PRIOR)
    absent = np.isnan(found.location)
    order = np.argsort(np.where(absent, np.inf, -found.table["power"]), axis=1, kind="stable")
    return found.take(order[:, : np.sum(~absent, axis=1).max()])


def survey(data: NDArray, problem: Problem) -> Survey:
    sampling = problem.sampling
    if problem.count is not None and not sampling.banded:
        return Survey.blank(data)
    found = steady_fit(data, replace(problem, sampling=_unbanded(sampling), count=None, max_count=None))
    location = sampling.folded(found.location)
    beyond, is_line = sampling.beyond_band(location), found.table["bandwidth"] == 0
    # When the caller counts more than lie inside, one that its standard error lets lie inside is meant.
    short = np.sum(beyond <= 0, axis=1, keepdims=True) < (problem.count or 0)
    is_outside = beyond > np.where(short, np.fmin(3 * found.table["std"], 0.5 / sampling.extent), 0)
    inside, outside = (np.where(kept, location, np.nan) for kept in (~is_outside, is_outside & is_line))

    cleaned = data.copy()
    add_trend(cleaned, sampling.positions, sampling.span, -found.trend)
    if is_outside.any():
        unmoved = np.where(np.isnan(outside), np.nan, found.location), found.table["decay"], found.table["chirp"]
        add_lines(cleaned, sampling.positions, sampling.length, unmoved, -found.coefficients)
    occupied = Survey.blank(data).occupied if problem.count else count_of(inside) > 0
    return Survey(cleaned, packed(inside), packed(outside), occupied)


@dataclass(frozen=True)
class Scene:
    """A batch as a classical method sees it."""

    data: NDArray
    problem: Problem
    count: NDArray[np.intp]  #: (batch,) components in `data`, those outside the band included
    interferers: NDArray[np.intp]  #: (batch,) how many of them lie outside
    confirmed: NDArray[np.float64] | None  #: if given, only locations beside these (batch, K) are kept

    def choose(self, ranked: NDArray) -> NDArray[np.float64]:
        """The locations to report, out of candidates (batch, any) that come best first, NaN where absent."""
        sampling = self.problem.sampling
        if self.problem.count is None and self.confirmed is None:
            ranked = packed(ranked, self.count)
        if sampling.banded or not sampling.period:
            slack = np.where(self.interferers > 0, 0, EDGE_BINS / sampling.extent)
            ranked = np.where(sampling.beyond_band(ranked) <= slack[:, None], ranked, np.nan)
        if self.confirmed is not None:
            ranked = _beside(ranked, self.confirmed, sampling)
        return packed(ranked, self.count - self.interferers)


def with_outside(found: NDArray, outside: NDArray, sampling: Sampling) -> NDArray[np.float64]:
    """What a `Locator` returns: its own locations, put inside the band, and then those outside it."""
    found = np.minimum(np.maximum(sampling.folded(found[:, : limits.LOCATED]), sampling.band[0]), sampling.band[1])
    return packed(np.hstack([found, outside]))[:, : limits.LOCATED] if outside.size else found


def without_offset(data: NDArray, problem: Problem) -> NDArray:
    """For spectra: real data less their mean. In complex data a line at 0 is a line."""
    return data - data.mean(axis=-1, keepdims=True) if problem.sampling.real else data


def _beside(ranked: NDArray, confirmed: NDArray, sampling: Sampling) -> NDArray[np.float64]:
    """Each confirmed component in turn keeps the best candidate beside it that is still free."""
    kept = np.zeros(ranked.shape, bool)
    for component in confirmed.T:
        gap = ranked - component[:, None]
        gap = wrap(gap, sampling.period) if sampling.period else gap
        near = (np.abs(gap) < CONFIRMING_BINS / sampling.extent) & ~kept
        kept |= near & (near.cumsum(axis=1) == 1)
    return np.where(kept, ranked, np.nan)


@lru_cache(maxsize=4)
def _unbanded(sampling: Sampling) -> Sampling:
    """Cached, since the fit keeps its tables per `Sampling` object."""
    return replace(sampling, band=sampling.domain) if sampling.banded else sampling
