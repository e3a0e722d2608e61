"""The power spectrum of a method that gives only components."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core import bumps
from sharpline.core.problem import Components, Problem

#: `bumps.draw` skips faint bumps. Drawn this much higher, a component 200 dB down still shows.
HEADROOM = 1e16


def draw_sticks(found: Components, problem: Problem, grid: NDArray) -> NDArray[np.float64]:
    """A narrow bump of height `|c|^2` at each component; `c` is half the amplitude of a real cosine."""
    power = np.sum(np.abs(found.coefficients) ** 2, axis=-1) / (4 if problem.sampling.real else problem.snapshots)
    location = np.where(problem.sampling.in_band(found.location), found.location, np.nan)
    return (
        bumps.draw(
            location, np.zeros_like(power), HEADROOM * power, 1 / problem.sampling.extent, grid, problem.sampling.period
        )
        / HEADROOM
    )
