"""Orthogonal matching pursuit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sharpline.core.forms import Form
from sharpline.core.problem import Problem
from sharpline.core.steering import steering
from sharpline.methods.classical import Classical
from sharpline.methods.periodogram import beam_grid, beam_grid_refusal
from sharpline.methods.scene import Scene
from sharpline.methods.sticks import draw_sticks


@dataclass(frozen=True, kw_only=True)
class Omp(Classical):
    """Take the highest peak of the residual's periodogram, project all components so far out, and repeat.

    A location, once taken, stays. With several snapshots this is simultaneous OMP.
    """

    kind = "power"
    name = "omp"
    MAX_SAMPLES = 2**18

    def refusal(self, problem: Problem) -> str | None:
        return super().refusal(problem) or beam_grid_refusal(problem.sampling)

    def find(self, scene: Scene) -> NDArray[np.float64]:
        sampling = scene.problem.sampling
        grid, positions = beam_grid(sampling), sampling.positions
        residual, steps = scene.data.copy(), scene.count.max()
        location = np.full((len(residual), steps), np.nan)
        basis = np.zeros((len(residual), 1 + 2 * steps if sampling.real else steps, len(positions)), residual.dtype)
        used = 0

        def project_out(atom: NDArray) -> None:
            nonlocal residual, used
            atom = atom - (atom @ basis[:, :used].mT.conj()) @ basis[:, :used]
            norm = np.linalg.norm(atom, axis=-1, keepdims=True)
            basis[:, used, None] = unit = atom / np.where(norm > 1e-6, norm, np.inf)
            residual -= (residual @ unit.mT.conj()) * unit
            used += 1

        if sampling.real:
            project_out(np.ones_like(residual))
        for step in range(steps):
            active = scene.count > step
            form = Form(residual[active], positions, sampling.step)
            location[active, step] = form.extrema(grid, 1, lambda ranked: ranked, candidates=1)[:, 0]
            atom = steering(positions, location[:, step, None]).mT
            for part in (atom.real, atom.imag) if sampling.real else (atom,):
                project_out(part)
        return scene.choose(location)

    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        return draw_sticks(self.estimate(data, problem), problem, grid)
