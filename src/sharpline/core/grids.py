"""Grids of locations to search, and moving a spectrum from one grid to another."""

import math
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sharpline.core.sampling import Interval, Sampling


class Grid(NamedTuple):
    points: NDArray[np.float64]  #: ascending and evenly spaced
    period: float  #: of the circle that the points cover, or 0

    @property
    def spacing(self) -> float:
        return float(self.points[1] - self.points[0])


def search_grid(sampling: Sampling, interval: Interval, density: float, least: int = 33) -> Grid:
    """At least `least` points across `interval`, and `density` per unit of location.

    On a lattice the spacing is that of a fast FFT, so the last point may lie just past the interval.
    """
    low, high = interval
    period = sampling.period if interval == sampling.domain else 0.0
    if period or (sampling.step and density * (high - low) > least):
        assert sampling.step
        size = scipy.fft.next_fast_len(max(math.ceil(density / sampling.step - 1e-6), least))
        spacing = 1 / (size * sampling.step)
        cells = size if period else math.ceil((high - low) / spacing - 1e-6) + 1
        return Grid(low + spacing * np.arange(cells), period)
    return Grid(np.linspace(low, high, max(math.ceil(density * (high - low)) + 1, least)), 0.0)


def regrid(values: NDArray, source: Grid, points: NDArray) -> NDArray[np.float64]:
    """Interpolate `values` (batch, cells) to the ascending `points`, none of which may hide a peak.

    Each point is raised to the highest source cell that is nearest to it. Beyond the source, values are 0.
    """
    known = source.points
    if source.period:
        known, values = np.append(known, known[0] + source.period), np.append(values, values[:, :1], axis=1)
    slack = source.spacing / 2
    result = np.array([np.interp(points, known, row) for row in values])
    result[:, (points < known[0] - slack) | (points > known[-1] + slack)] = 0
    nearest = np.searchsorted((points[1:] + points[:-1]) / 2, known)
    targets, first = np.unique(nearest, return_index=True)
    result[:, targets] = np.maximum(result[:, targets], np.maximum.reduceat(values, first, axis=1))
    return result
