"""The highest local maxima of sampled spectra."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, kernel


class Peaks(NamedTuple):
    """Both are (batch, count), highest first and NaN-padded."""

    location: NDArray[np.float64]
    height: NDArray[np.float64]


def highest_peaks(values: NDArray, grid: NDArray, count: int, period: float = 0.0) -> Peaks:
    """The `count` highest local maxima of each row of `values` (batch, cells) on the ascending `grid`.

    Each is the top of the parabola through its cell and the two neighbours. With a `period` the grid is a
    circle that leaves out its end point, and locations lie within one period of `grid[0]`. Without one, an
    end that is above its neighbour is a peak. A constant row has none.
    """
    cell, height = np.full((2, len(values), count), np.nan)
    if count:
        _find(np.array(values, dtype=float, order="C", copy=None), bool(period), cell, height)
    if period:
        cell, grid = np.where(cell < 0, cell + len(grid), cell), np.append(grid, grid[0] + period)
    return Peaks(np.interp(cell, np.arange(len(grid)), grid), height)


@inner
def parabola(left: float, here: float, right: float) -> tuple[float, float]:
    """The top of the parabola through three points a cell apart: its distance from the middle one, and its height."""
    shift = 0.5 * (right - left) / ((here - left) + (here - right))
    return shift, here + 0.25 * (right - left) * shift


@kernel
def _find(values: NDArray, circular: bool, cell: NDArray, height: NDArray) -> None:
    last, count = values.shape[1] - 1, cell.shape[1]
    for row in range(len(values)):
        v, found = values[row], 0
        for i in range(last + 1):
            # An open end is mirrored, which puts the top of its parabola on the end itself.
            left = v[i - 1] if i else v[last if circular else 1]
            right = v[i + 1] if i < last else v[0 if circular else last - 1]
            if not (v[i] > left and v[i] >= right):
                continue
            shift, top = parabola(left, v[i], right)
            if found == count and top <= height[row, count - 1]:
                continue
            found = min(found + 1, count)
            slot = found - 1
            while slot and height[row, slot - 1] < top:
                cell[row, slot], height[row, slot] = cell[row, slot - 1], height[row, slot - 1]
                slot -= 1
            cell[row, slot], height[row, slot] = i + shift, top
