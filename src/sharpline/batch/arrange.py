"""A method's components in the order and scale in which the caller gets them."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel
from sharpline.core.problem import Components


def arrange(found: Components, scale: NDArray, most: int | None) -> Components:
    """Keep each signal's `most` strongest, sort them by location, drop all-padding columns and undo `scale`."""
    location, std, probability, coefficients, noise_power, residual_fraction, offset = found
    figures = np.array([location, std, probability])
    coefficients = coefficients * scale[:, None, None]
    width = _sort(figures, coefficients, location.shape[1] if most is None else most)
    location, std, probability = figures[:, :, :width].copy()  # a view would keep the padding alive
    return Components(
        location,
        std,
        probability,
        coefficients[:, :width].copy(),
        noise_power * scale * scale,
        residual_fraction.copy(),
        offset * scale,
    )


@partial(kernel, allocates=False)
def _sort(figures: NDArray, coefficients: NDArray, most: int) -> int:
    """In place, on (3, batch, K) and (batch, K, rows); returns the largest number kept."""
    width, columns = 0, figures.shape[2]
    for n in range(figures.shape[1]):
        location, count = figures[0, n], 0
        for k in range(columns):
            count += not math.isnan(location[k])
        for _ in range(count - most):
            weakest, least = -1, math.inf
            for k in range(columns):
                size = 0.0
                for c in coefficients[n, k]:
                    size = math.hypot(size, abs(c))
                if not math.isnan(location[k]) and not size > least:
                    weakest, least = k, size
            location[weakest] = math.nan
        count = min(count, most)
        for place in range(columns):
            lowest = place
            for k in range(place + 1, columns if place < count else 0):
                if location[k] < location[lowest] or math.isnan(location[lowest]):
                    lowest = k
            for field in range(3):
                moved = figures[field, n, lowest] if place < count else math.nan
                figures[field, n, lowest], figures[field, n, place] = figures[field, n, place], moved
            for row in range(coefficients.shape[2]):
                c = coefficients[n, lowest, row] if place < count else complex(math.nan)
                coefficients[n, lowest, row], coefficients[n, place, row] = coefficients[n, place, row], c
        width = max(width, count)
    return width
