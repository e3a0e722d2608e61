"""The published LDnADMM-Net, unchanged, under a recipe that trains it on one core.

The ten stages share one denoiser, whose hidden layers start as the identity. W1 and W2 change along slow cosines
and are written out in full. And most of each label is the answer of our own `ldnadmm-zero-phase`.
"""

from dataclasses import asdict
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from sharpline.networks.card import Card
from sharpline.networks.intensity import grid_sines
from sharpline.networks.model import SHIPPED, open_model
from sharpline.nn.admm import PRESETS, AdmmNet, Denoiser, cosines
from sharpline.nn.direction_task import DirectionTask, sector_geometry
from sharpline.nn.task import Batch, Recipe
from sharpline.simulate import PAPER_POSITIONS

TEACHER, TEACHER_SHARE = "ldnadmm-zero-phase", 0.8
SMOOTH_TERMS = PRESETS["ldnadmm"]["default"].smooth_terms


class Smooth(nn.Module):
    """Coefficients (2, inputs, terms) to a matrix whose rows, and its columns too if `square`, are slow cosines."""

    basis: Tensor

    def __init__(self, cells: int, square: bool) -> None:
        super().__init__()
        self.square = square
        self.register_buffer("basis", torch.tensor(cosines(SMOOTH_TERMS, cells), dtype=torch.float32), persistent=False)

    def forward(self, coefficients: Tensor) -> Tensor:
        return (self.basis.T @ coefficients if self.square else coefficients) @ self.basis

    def right_inverse(self, matrix: Tensor) -> Tensor:
        return (self.basis @ matrix if self.square else matrix) @ self.basis.T


class Departure(nn.Module):
    """A matrix (outputs, inputs * length) to the kernels that lie `GAIN` times as far from `start`."""

    #: A change of the denoiser acts ten times over, so it learns more slowly than W1 and W2.
    GAIN = 0.25
    start: Tensor

    def __init__(self, start: Tensor) -> None:
        super().__init__()
        self.register_buffer("start", start, persistent=False)

    def forward(self, change: Tensor) -> Tensor:
        return self.start + self.GAIN * change.view_as(self.start)

    def right_inverse(self, kernels: Tensor) -> Tensor:
        return (kernels - self.start).flatten(1) / self.GAIN


class SharedDenoiser(Denoiser):
    def __init__(self, depth: int, channels: int) -> None:
        super().__init__(depth, channels)
        _, *hidden, last = (layer for layer in self.layers if isinstance(layer, nn.Conv1d))
        for layer in hidden:
            nn.init.dirac_(layer.weight)
        for layer in (*hidden, last):
            parametrize.register_parametrization(layer, "weight", Departure(layer.weight.detach().clone()))

    def train(self, mode: bool = True) -> Self:
        """Batch norm keeps its first statistics: each stage's batch has others, and the file holds only one set."""
        return super().train(False)


class PublishedAdmmTask(DirectionTask):
    def __init__(self, name: str) -> None:
        config = PRESETS["ldnadmm"]["paper"]
        architecture = asdict(config) | {"shared_denoiser": True, "draws_masses": True}
        self._describe(Card(name, "paper", architecture, sector_geometry(PAPER_POSITIONS, True, 1.0)))
        self.scenes += f"; labels {TEACHER_SHARE:.0%} from {TEACHER} and the rest from the truth"
        self.recipe = Recipe(batch=32, adam_rate=2e-3, muon_rate=8e-3)
        self.teacher = open_model(SHIPPED / f"{TEACHER}.onnx")
        self.network = AdmmNet(config, self.dictionary, SharedDenoiser(config.denoiser_depth, config.denoiser_channels))
        for stage in self.network.stages:
            parametrize.register_parametrization(stage, "w1_change", Smooth(len(self.grid), square=False))
            parametrize.register_parametrization(stage, "w2_change", Smooth(len(self.grid), square=True))

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        noisy, clean, truth = super().draw(size, rng)
        assert self.teacher.card.geometry is not None
        taught = np.linalg.norm(self.teacher.run(noisy.cpu().numpy(), "cpu", size)[0], axis=1)
        # The teacher's grid is wider, so what lies past our ends is shared out.
        wider = grid_sines(self.teacher.card.geometry)
        label = np.array([np.interp(self.grid, wider, row) for row in taught]) + 1e-9
        label *= (taught.sum(axis=1) / label.sum(axis=1))[:, None]
        return noisy, clean, truth.lerp(self.tensors(label)[0], TEACHER_SHARE)

    def loss(self, batch: Batch) -> Tensor:
        with parametrize.cached():
            return super().loss(batch)
