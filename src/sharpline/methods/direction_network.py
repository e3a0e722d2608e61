"""LDnADMM-Net and ADMM-Net as methods, behind the spatial filter."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.peaks import highest_peaks
from sharpline.core.problem import Problem
from sharpline.core.ragged import packed
from sharpline.core.steering import steering
from sharpline.methods.assisted import Assisted
from sharpline.methods.base import Kind
from sharpline.methods.scene import Survey
from sharpline.methods.sectors import Sectors, is_one_sector, isolate, wide_survey
from sharpline.networks.card import Geometry
from sharpline.networks.inputs import as_parts, snapshot_gain
from sharpline.networks.intensity import equal_mass_medians, grid_sines
from sharpline.networks.model import Model

#: Positions that differ from the trained ones by less than this, in wavelengths, are the same array.
POSITION_TOLERANCE = 0.02
SECTORS_PER_RUN = 64
#: A sector holds one more target when its mass passes a whole number by this much.
MASS_FOR_ONE_MORE = 0.75


class _Output(NamedTuple):
    sectors: Sectors
    intensity: NDArray[np.float64]  #: (sectors, cells), on `grid_sines` about each sector's centre
    denoised: NDArray[np.complex128]  #: (sectors, elements), steered back


@dataclass(frozen=True)
class DirectionNetwork(Assisted):
    """A network's spectrum of each occupied sector, read as one unit of mass per target."""

    model: Model
    kind: ClassVar[Kind] = "pseudo"
    runs_on_gpu: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return self.model.card.name

    @property
    def geometry(self) -> Geometry:
        assert self.model.card.geometry is not None
        return self.model.card.geometry

    @property
    def scale_free(self) -> bool:
        return not self.geometry.zero_phase

    @property
    def has_denoiser(self) -> bool:
        return self.model.card.architecture["denoiser_depth"] > 0

    @property
    def _half_width(self) -> float:
        return math.sin(math.radians(self.geometry.sector_deg))

    def refusal(self, problem: Problem) -> str | None:
        positions = problem.sampling.positions
        if not problem.sampling.is_array:
            return "estimates directions only"
        if problem.snapshots > 1:
            return "takes one snapshot per scene; pass snapshot_axis=None, or use method 'auto' for several"
        if not self._orientation(positions):
            halves = ",".join(f"{2 * p:.6g}" for p in positions - positions[0])
            name = self.name.replace("-paper", "-zero-phase")  # the published network has the published array
            return (
                f"was trained for another array. Train one for this array with `sharpline train {name} "
                f"--array {halves} --output model.onnx`, and pass model.onnx as the method"
            )
        if not self.assisted and not is_one_sector(problem.sampling, self._half_width):
            return f"needs a field of view within {self.geometry.sector_deg:g}° of its centre when it is not assisted"
        return super().refusal(problem)

    def search(self, data: NDArray, problem: Problem, seen: Survey) -> NDArray[np.float64]:
        sectors, intensity, _ = self._run(seen, problem)
        grid, count = grid_sines(self.geometry), self._counts(sectors, intensity.sum(axis=1), problem.count)
        if not self.model.card.draws_masses:
            offsets = highest_peaks(intensity, grid, count.max(initial=0)).location
            offsets[np.arange(offsets.shape[1]) >= count[:, None]] = np.nan
        else:
            offsets = equal_mass_medians(intensity, grid, count, self.geometry.zero_phase)
        rank = np.arange(len(count)) - np.searchsorted(sectors.signal, sectors.signal)
        found = np.full((len(data), rank.max(initial=0) + 1, offsets.shape[1]), np.nan)
        found[sectors.signal, rank] = sectors.centre[:, None] + offsets
        return packed(found.reshape(len(data), -1))

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        sectors, intensity, _ = self._run(self.survey(data, problem), problem)
        own, values = grid_sines(self.geometry), np.zeros((len(data), len(grid)))
        for signal, centre, row in zip(sectors.signal, sectors.centre, intensity, strict=True):
            values[signal] += np.interp(grid, centre + own, row, left=0, right=0)
        return values

    def denoise(self, data: NDArray, problem: Problem) -> NDArray[np.complex128]:
        """The denoiser's estimate (batch, elements) of the sources in the field of view, without the noise."""
        sectors, _, denoised = self._run(self.survey(data, problem), problem)
        total = np.zeros_like(data[:, 0])
        np.add.at(total, sectors.signal, denoised)
        return total

    def _orientation(self, positions: NDArray) -> int:
        """+1 for the trained array, -1 for its mirror image, as the other sign convention gives, else 0."""
        trained = np.array(self.geometry.positions)
        for sign in (1, -1) if len(positions) == len(trained) else ():
            turned = sign * positions[::sign]
            if np.abs(turned - turned[0] - trained).max() < POSITION_TOLERANCE:
                return sign
        return 0

    def _survey(self, data: NDArray, problem: Problem) -> Survey:
        if is_one_sector(problem.sampling, self._half_width):
            return super()._survey(data, problem)
        return wide_survey(data, problem)

    def _run(self, seen: Survey, problem: Problem) -> _Output:
        geometry, positions = self.geometry, problem.sampling.positions
        sectors = isolate(seen, problem, self._half_width)
        if not len(sectors.signal):
            return _Output(sectors, np.zeros((0, geometry.cells)), sectors.snapshot)
        sign = self._orientation(positions)
        turn = steering(positions - positions[::sign][0], -sectors.centre).T[:, ::sign]
        y = sectors.snapshot[:, ::sign] * turn
        if not geometry.zero_phase:
            gain = snapshot_gain(y, steering(geometry.positions, grid_sines(geometry)))
            y, turn = y * gain, turn * gain
        spectrum, denoised = self.model.run(as_parts(y), problem.device, SECTORS_PER_RUN)
        intensity = np.sqrt(np.square(spectrum).sum(axis=1), dtype=float)
        return _Output(sectors, intensity[:, ::sign], (denoised.view(np.complex64)[..., 0] / turn)[:, ::sign])

    def _counts(self, sectors: Sectors, mass: NDArray, total: int | None) -> NDArray[np.intp]:
        """Targets per sector: by mass, and then shared out by mass until each signal has the `total` asked for."""
        count = np.maximum(sectors.sources, 1)
        if self.model.card.draws_masses:
            by_mass = np.clip(mass + 1 - MASS_FOR_ONE_MORE, 1, 4).astype(int)
            count = by_mass if total is None else np.minimum(by_mass, count)
        first = np.flatnonzero(np.diff(sectors.signal, prepend=-1))
        for _ in range((total or 0) if len(first) else 0):
            neediest = np.lexsort((count - mass, sectors.signal))[first]
            count[neediest] += np.add.reduceat(count, first) < total
        return count
