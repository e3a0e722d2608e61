"""Reading directions from a direction network's output."""

import numpy as np
from numpy.typing import NDArray

from sharpline.networks.card import Geometry

#: A zero-phase network knows its targets' strength, and shows one that it doubts only as a faint tail.
#: This power brings such tails up.
TAIL_EXPONENT = 0.5


def grid_sines(geometry: Geometry) -> NDArray[np.float64]:
    """The sines of the output cells, which are evenly spaced in angle."""
    return np.sin(np.radians(np.linspace(-geometry.grid_deg, geometry.grid_deg, geometry.cells)))


def equal_mass_medians(intensity: NDArray, grid: NDArray, count: NDArray, zero_phase: bool) -> NDArray[np.float64]:
    """Cut each row of `intensity` (batch, cells) into `count` (batch,) parts of equal mass; give their medians.

    The intensity has unit mass per target, so this still parts two targets whose bumps have merged, where
    the two highest peaks would not. Returns (batch, max count), ascending and NaN-padded.
    """
    intensity = (intensity**TAIL_EXPONENT if zero_phase else intensity) + 1e-9
    mass = np.cumsum(intensity, axis=1)
    rank = np.arange(count.max(initial=0))
    wanted = mass[:, -1:] * (rank + 0.5) / np.maximum(count, 1)[:, None]
    cell = np.minimum(np.sum(mass[:, None, :] < wanted[..., None], axis=-1), len(grid) - 1)
    short = (np.take_along_axis(mass, cell, 1) - wanted) / np.take_along_axis(intensity, cell, 1)
    location = np.interp(cell + 0.5 - short, np.arange(len(grid)), grid)
    return np.where(rank < count[:, None], location, np.nan)
