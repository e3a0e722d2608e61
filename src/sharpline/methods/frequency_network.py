"""SwinFreq, CVSwinFreq and their convolutional relatives as methods."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core import bumps
from sharpline.core.peaks import highest_peaks
from sharpline.core.problem import Problem
from sharpline.methods.assisted import Assisted
from sharpline.methods.base import Kind
from sharpline.methods.scene import Scene, Survey, without_offset
from sharpline.networks.inputs import as_parts, centred_spectrum, unit_power
from sharpline.networks.model import Model

SHORTEST, LONGEST = 16, 512
#: Cells per run: the activations of so many fit the second-level cache.
CELLS_PER_RUN = 1024
#: Peaks are sought on this many points per bin, and count as lines above this share of a unit bump.
POINTS_PER_BIN, LINE_HEIGHT = 64, 0.25


@dataclass(frozen=True)
class FrequencyNetwork(Assisted):
    """The peaks of a network's "lines" spectrum. The survey says whether there is more than noise."""

    model: Model
    kind: ClassVar[Kind] = "lines"
    runs_on_gpu: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return self.model.card.name

    @property
    def _tapered(self) -> bool:
        return self.model.card.architecture["filter"] == "tapered"

    def refusal(self, problem: Problem) -> str | None:
        sampling, trained = problem.sampling, self.model.card.architecture["length"]
        if sampling.is_array:
            return "estimates frequencies only"
        if not sampling.uniform or sampling.step != 1:
            return "needs evenly spaced samples without gaps; method 'auto' takes any spacing"
        if not (SHORTEST <= len(sampling) <= LONGEST if self._tapered else len(sampling) == trained):
            lengths = f"{SHORTEST} to {LONGEST}" if self._tapered else f"exactly {trained}"
            return f"takes {lengths} samples, not {len(sampling)}; method 'auto' takes any length"
        return super().refusal(problem)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        x = without_offset(data, problem)[:, 0]
        audible = np.abs(x).max(axis=1, keepdims=True) > 1e-13
        if not self._tapered:
            x = unit_power(x) * np.exp(-1j * np.angle(x[:, :1]))  # these layers do not commute with a change of phase
            (output,) = self.model.run(as_parts(x), problem.device, 4)
            own = np.arange(output.shape[1]) / output.shape[1] - 0.5
            # The published head does not wrap, so its outermost points lack their neighbour's share. They are bridged.
            architecture = self.model.card.architecture
            edge = (architecture["head_length"] - architecture["stride"] + 1) // 2
            whole = slice(edge, len(own) - edge)
            return audible * np.array([np.interp(grid, own[whole], row[whole], period=1) for row in output])

        inputs, centroid = centred_spectrum(x)
        cells, window = inputs.shape[1], self.model.card.architecture["window"]
        # Windows must tile the axis. Otherwise it is continued around the circle, and the seam cut off.
        margin = 2 * window if cells % window else 0
        if margin:
            inputs = inputs.take(np.arange(-margin, cells + margin + -cells % window), axis=1, mode="wrap")
        (output,) = self.model.run(inputs, problem.device, max(1, CELLS_PER_RUN // inputs.shape[1]))
        weight, offset, blur = np.moveaxis(output[:, margin : margin + cells], -1, 0)
        location = centroid[:, None] + (np.arange(cells) + offset) / cells
        return bumps.draw(location, blur / cells, weight * audible, 1 / problem.sampling.extent, grid, period=1.0)

    def search(self, data: NDArray, problem: Problem, seen: Survey) -> NDArray[np.float64]:
        sampling, cleaned = problem.sampling, seen.cleaned
        points = round(POINTS_PER_BIN * len(sampling) * (sampling.domain[1] - sampling.domain[0]))
        grid = np.linspace(*sampling.domain, points, endpoint=not sampling.period)
        values = self.spectrum(cleaned, problem, grid)
        location, height = highest_peaks(values, grid, limits.LOCATED, sampling.period)
        if problem.count is None:
            count = np.where(seen.occupied, np.maximum(np.sum(height > LINE_HEIGHT, axis=1), 1), 0)
        else:
            count = np.full(len(data), problem.count)
        count = np.minimum(count, sampling.identifiable())
        return Scene(cleaned, problem, count, np.zeros_like(count), None).choose(location)
