"""The periodogram, which for an array is Bartlett's beamformer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sharpline.core.forms import Form
from sharpline.core.grids import Grid, regrid, search_grid
from sharpline.core.problem import Problem
from sharpline.core.sampling import Sampling
from sharpline.errors import InputError
from sharpline.methods.classical import Classical
from sharpline.methods.scene import Scene, without_offset

POINTS_PER_BIN = 8
LARGEST_GRID = 2**23 + 2**20
#: Samples times grid points, where no FFT applies.
LARGEST_DIRECT_SUM = 2**33


def beam_grid(sampling: Sampling) -> Grid:
    return search_grid(sampling, sampling.band, POINTS_PER_BIN * sampling.extent)


def beam_grid_refusal(sampling: Sampling) -> str | None:
    width = 1 / sampling.step if sampling.step else sampling.band[1] - sampling.band[0]
    cells = POINTS_PER_BIN * sampling.extent * width
    if cells > LARGEST_GRID or (not sampling.step and cells * len(sampling) > LARGEST_DIRECT_SUM):
        return f"cannot search {cells:,.0f} grid points for {len(sampling):,} samples; use method 'auto'"
    return None


@dataclass(frozen=True, kw_only=True)
class Periodogram(Classical):
    """`|sum_m w[m] y[m] exp(-j 2 pi p[m] u)|^2 / (sum_m w[m])^2`, averaged over snapshots.

    `window` is a name or tuple for `scipy.signal.get_window`, such as "hann" or ("kaiser", 8), or None.
    """

    window: str | tuple | None = None

    kind = "power"
    name = "periodogram"

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            self._taper(8)
        except (ValueError, TypeError) as error:
            raise InputError(f"window {self.window!r} is not one of scipy.signal.get_window's") from error

    def refusal(self, problem: Problem) -> str | None:
        if reason := super().refusal(problem) or beam_grid_refusal(problem.sampling):
            return reason
        if self.window and np.count_nonzero(self._weights(problem.sampling) > 1e-9) < 2:
            return f"has too few samples under the window {self.window!r}"
        return None

    def find(self, scene: Scene) -> NDArray[np.float64]:
        return self._form(scene.data, scene.problem).extrema(beam_grid(scene.problem.sampling), 1, scene.choose)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        form = self._form(without_offset(data, problem), problem)
        if np.diff(grid).max() * problem.sampling.extent < 1.001:
            return np.maximum(form.values(grid), 0)
        fine = beam_grid(problem.sampling)  # lines would fall between the points asked for
        return regrid(np.maximum(form.values(fine.points), 0), fine, grid)

    def _form(self, data: NDArray, problem: Problem) -> Form:
        sampling, weights = problem.sampling, self._weights(problem.sampling)
        return Form(data * (weights / (weights.sum() * problem.snapshots**0.5)), sampling.positions, sampling.step)

    def _weights(self, sampling: Sampling) -> NDArray[np.float64]:
        if sampling.uniform:
            return self._taper(len(sampling))
        positions = sampling.positions
        return np.interp(positions, np.linspace(positions[0], positions[-1], 1025), self._taper(1025))

    def _taper(self, length: int) -> NDArray[np.float64]:
        if self.window is None:
            return np.ones(length)
        from scipy.signal import get_window  # slow to import

        return get_window(self.window, length, fftbins=False)


@dataclass(frozen=True, kw_only=True)
class Bartlett(Periodogram):
    """The periodogram under the name that it has for arrays."""

    name = "bartlett"
