"""A long record's explanation so far, and the exact residual that it leaves."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import COMPONENT, TREND_LENGTH, Problem
from sharpline.core.sampling import Sampling
from sharpline.core.waves import add_lines, add_trend

#: A decay needs a core of this many bins per neper, or too much of it would lie in the faded start.
BINS_PER_NEPER = 8.0


class Record:
    """Changes are queued, and reach the residual together in `settle`."""

    def __init__(self, rows: NDArray, problem: Problem) -> None:
        self.sampling = problem.sampling
        self.table, self.coefficients = np.empty(0, COMPONENT), np.empty((0, len(rows)), complex)
        self.trend = np.zeros((TREND_LENGTH * self.sampling.real, len(rows)))
        self.residual = rows.copy()
        self.centre()
        self.energy = self.residual_energy()
        self.version = 0  #: of the residual
        self._queued: list[tuple[NDArray, NDArray]] = []
        self._trend_change = np.zeros_like(self.trend)

    def centre(self) -> None:
        """Move the mean of a real residual into the offset."""
        if self.sampling.real:
            mean = self.residual.mean(axis=1)
            self.trend[0] += mean
            self.residual -= mean[:, None]

    def residual_energy(self) -> float:
        return float(np.vdot(self.residual, self.residual).real)

    def exchange(self, old: NDArray[np.bool_], table: NDArray, coefficients: NDArray, trend: NDArray | None) -> None:
        """Put new components in place of the `old`, and likewise the trend."""
        self._queued += [(self.table[old], self.coefficients[old]), (table, -coefficients)]
        self.table = np.concatenate([self.table[~old], table])
        self.coefficients = np.concatenate([self.coefficients[~old], coefficients])
        if trend is not None:
            self._trend_change += self.trend - trend
            self.trend = trend

    def settle(self) -> None:
        if not self._queued:
            return
        sampling, (table, coefficients) = self.sampling, map(np.concatenate, zip(*self._queued, strict=True))
        if len(table) or self._trend_change.any():
            add_lines(self.residual[None], sampling.positions, sampling.length, as_lines(table), coefficients[None])
            add_trend(self.residual[None], sampling.positions, sampling.span, self._trend_change[None])
            self.version += 1
        self._queued, self._trend_change = [], np.zeros_like(self.trend)


def breadth_bins(table: NDArray, sampling: Sampling) -> NDArray[np.float64]:
    """How wide a core each component needs."""
    return (
        np.maximum(np.abs(table["chirp"]) * sampling.extent, BINS_PER_NEPER * np.abs(table["decay"])) * sampling.extent
    )


def as_lines(table: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """One signal's components, as `add_lines` takes them."""
    return table["location"][None], table["decay"][None], table["chirp"][None]
