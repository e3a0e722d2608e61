"""The highest local maxima of sampled spectra."""

import math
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
    found = Peaks(np.empty((len(values), count)), np.empty((len(values), count)))
    if count:
        _find(np.ascontiguousarray(values, dtype=float), np.array(grid, dtype=float), float(period), *found)
    return found


def prominences(values: NDArray) -> NDArray[np.float64]:
    """How far each value stands over the valleys that part it from higher ones; 0 unless it is a peak.

    SciPy has this too, in a module that takes a second to import.
    """
    sides, valleys = np.array([values, values[::-1]], float), np.empty((2, len(values)))
    for side in range(2):
        _lowest_since_higher(sides[side], side == 0, np.empty(len(values), np.intp), valleys[side])
    return values - np.maximum(valleys[0], valleys[1, ::-1])


@kernel
def _lowest_since_higher(values: NDArray, stops_at_equal: bool, stack: NDArray, lowest: NDArray) -> None:
    depth = 0
    for i in range(len(values)):
        lowest[i] = values[i]
        while depth and (
            values[stack[depth - 1]] < values[i] or (values[stack[depth - 1]] == values[i] and not stops_at_equal)
        ):
            depth -= 1
            lowest[i] = min(lowest[i], lowest[stack[depth]])
        stack[depth], depth = i, depth + 1


@inner
def parabola(left: float, here: float, right: float) -> tuple[float, float]:
    """The top of the parabola through three points a cell apart: its distance from the middle one, and its height."""
    shift = 0.5 * (right - left) / ((here - left) + (here - right))
    return shift, here + 0.25 * (right - left) * shift


@kernel
def _find(values: NDArray, grid: NDArray, period: float, location: NDArray, height: NDArray) -> None:
    last, count, circular = values.shape[1] - 1, location.shape[1], period != 0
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
                location[row, slot], height[row, slot] = location[row, slot - 1], height[row, slot - 1]
                slot -= 1
            below = i if shift >= 0 else i - 1 if i else last
            above = grid[below + 1] if below < last else grid[0] + period
            location[row, slot], height[row, slot] = grid[below] + shift % 1 * (above - grid[below]), top
        for slot in range(found, count):
            location[row, slot] = height[row, slot] = math.nan
