"""The "lines" spectrum: a unit bump per line, blurred by how uncertain the line is."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel
from sharpline.core.sampling import BUMP_WIDTH_BINS
from sharpline.core.view import unit_vectors


def draw(
    location: NDArray, std: NDArray, weight: NDArray, bin_width: float, grid: NDArray, period: float
) -> NDArray[np.float64]:
    """`sum_k weight_k (w / W_k) exp(-((u - location_k) / W_k)^2)`, `W_k^2 = w^2 + 2 std_k^2`, on the ascending `grid`.

    That is a bump of width `w` = 0.12 bins averaged over a Gaussian error. Components are (batch, K), NaN
    where absent. On a grid too coarse for that width, `w` is widened so that no line falls between points.
    Locations repeat with `period`, unless that is 0.
    """
    width = max(BUMP_WIDTH_BINS * bin_width, 0.9 * (grid[-1] - grid[0]) / (len(grid) - 1))
    values = np.zeros((len(location), len(grid)))
    fields = (np.array(field, dtype=float, order="C") for field in (location, std, weight, grid))
    _add_bumps(*fields, width, period, values)
    return values


@kernel
def _add_bumps(
    location: NDArray, std: NDArray, weight: NDArray, grid: NDArray, width: float, period: float, values: NDArray
) -> None:
    for row in range(location.shape[0]):
        for k in range(location.shape[1]):
            blurred = math.sqrt(width**2 + 2 * std[row, k] ** 2)
            height = weight[row, k] * width / blurred
            if not height > 1e-4 or math.isnan(location[row, k]):
                continue
            turns = math.floor((location[row, k] - grid[0]) / period) if period else 0
            for image in range(-1, 2) if period else range(1):
                centre = location[row, k] + (image - turns) * period
                cell, past = 0, len(grid)
                while cell < past:
                    middle = (cell + past) // 2
                    cell, past = (middle + 1, past) if grid[middle] < centre - 4 * blurred else (cell, middle)
                while cell < len(grid) and grid[cell] < centre + 4 * blurred:
                    values[row, cell] += height * math.exp(-(((grid[cell] - centre) / blurred) ** 2))
                    cell += 1


def draw_in_space(table: NDArray, height: NDArray, bin_width: float, grid: NDArray) -> NDArray[np.float64]:
    """The same over directions `grid` (points, 2), for a `table` (batch, K) of components in space, in radians."""
    values, points = np.zeros((len(table), len(grid))), unit_vectors(*grid.T)
    for (n, k), own in np.ndenumerate(np.where(np.isnan(table["location"]), 0, height)):
        if own > 0:
            one = table[n, k]
            azimuth, elevation = one["location"], one["elevation"]
            east, north = unit_vectors([azimuth + np.pi / 2, azimuth], [0, elevation + np.pi / 2])
            errors = np.array([one["std"] * np.cos(elevation), one["elevation_std"]])
            widths = (BUMP_WIDTH_BINS * bin_width) ** 2 + 2 * errors**2 + 0.36 * one["bandwidth"] ** 2
            facing = points @ unit_vectors(azimuth, elevation) > 0
            values[n] += own * facing * np.exp(-((points @ east) ** 2) / widths[0] - (points @ north) ** 2 / widths[1])
    return values
