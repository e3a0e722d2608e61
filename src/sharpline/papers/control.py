"""A control that resolves nothing, to show what a score of resolution is worth."""

import numpy as np
from numpy.typing import NDArray

CONTROL = "control: two points about the peak"


def about_the_peak(y: NDArray, beams: NDArray, grid: NDArray, separation: float) -> NDArray[np.float64]:
    """Two locations (..., 2), `separation` apart, about the strongest beam of `y` (..., snapshots, samples).

    `beams` (samples, cells) are the steering vectors at the locations `grid`.
    """
    peak = grid[np.sum(np.abs(y @ beams.conj()) ** 2, axis=-2).argmax(axis=-1)]
    return peak[..., None] + np.array([-0.5, 0.5]) * separation
