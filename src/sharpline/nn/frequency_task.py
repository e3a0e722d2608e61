"""What a frequency network learns from: scenes, labels and loss."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sharpline import metrics, simulate
from sharpline.core.sampling import BUMP_WIDTH_BINS
from sharpline.networks.card import Card
from sharpline.networks.inputs import CELLS_PER_BIN, as_parts, centred_spectrum, unit_power
from sharpline.nn.frequency import PRESETS, FrequencyNet
from sharpline.nn.task import Batch, Recipe, Task, choose_preset

#: The loss is taken on this many points per cell of a tapered network: four per width of a bump.
POINTS_PER_CELL = 8
#: Errors below this mean square, a PSNR of 43 dB, stop gaining weight in the logarithmic loss.
ERROR_FLOOR = 5e-5
#: Lines within a bin of each other are rare in the paper's scenes, so an eighth of a batch is made of them.
TIGHT_SCENES = {"max_count": 3, "spread": 0.004}


class FrequencyTask(Task):
    def __init__(self, name: str, preset: str = "default") -> None:
        self.config = choose_preset(PRESETS[name], name, preset)
        self.network = FrequencyNet(self.config)
        self.card = Card(name, preset, asdict(self.config))
        if self.config.tapered:
            self.recipe = Recipe(batch=24, adam_rate=4e-3, muon_rate=4e-3)
            self.snr_db = (-9.0, 44.0)
        else:
            self.recipe = Recipe(batch=256, adam_rate=3e-3)
            self.snr_db = (-10.0, 40.0)
        self.scenes = f"1 to 10 lines in {self.config.length} samples, SNR {self.snr_db[0]:g} to {self.snr_db[1]:g} dB"
        self.scenes += "; an eighth of them 1 to 3 lines within a bin of each other" * self.config.tapered

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        tight = size // 8 if self.config.tapered else 0
        batch = self._draw(size - tight, rng.uniform(*self.snr_db, size - tight), rng)
        if not tight:
            return batch
        extra = self._draw(tight, rng.uniform(*self.snr_db, tight), rng, **TIGHT_SCENES)
        return tuple(map(torch.cat, zip(batch, extra, strict=True)))

    def loss(self, batch: Batch) -> Tensor:
        error = self._squared_error(batch)
        # The logarithm is the PSNR itself: without it the noisiest scenes would set the whole gradient.
        return torch.log(error + ERROR_FLOOR).mean() if self.config.tapered else error.mean()

    def score(self, rng: np.random.Generator) -> dict[str, float]:
        scores = {}
        for label in range(-10, 41, 10):
            batches = [self._draw(50, label + simulate.LABEL_OFFSET_DB, rng) for _ in range(self.trials // 50)]
            error = torch.cat([self._squared_error(batch) for batch in batches])
            scores[f"PSNR at label {label} dB"] = float(-10 * error.log10().mean())
        return scores

    def _draw(self, size: int, snr_db: np.ndarray | float, rng: np.random.Generator, **options: Any) -> Batch:
        config = self.config
        scenes = simulate.frequency_scenes(size, snr_db, length=config.length, seed=rng, **options)
        if config.tapered:
            inputs, centroid = centred_spectrum(scenes.samples)
            cells = CELLS_PER_BIN * config.length
            # The label's axis starts at -0.5, the network's half a cell under the centroid.
            frequency, points = (scenes.location - centroid[:, None] + 0.5 / cells - 0.5, POINTS_PER_CELL * cells)
        else:
            inputs = as_parts(unit_power(scenes.samples))
            frequency, points = scenes.location, config.positions * config.stride
        return self.tensors(inputs, metrics.target_spectrum(frequency, config.length, points))

    def _squared_error(self, batch: Batch) -> Tensor:
        inputs, target = batch
        output = self.network(inputs)
        return ((draw_bumps(output) if self.config.tapered else output) - target).square().mean(-1)


def draw_bumps(bumps: Tensor) -> Tensor:
    """The differentiable twin of `core.bumps`: (batch, cells, 3) to (batch, cells * POINTS_PER_CELL)."""
    weight, offset, blur = bumps[..., None].unbind(-2)
    width = BUMP_WIDTH_BINS * CELLS_PER_BIN
    square = width**2 + 2 * blur**2
    points = torch.arange(-2 * POINTS_PER_CELL, 3 * POINTS_PER_CELL, device=bumps.device) / POINTS_PER_CELL - 0.5
    values = weight * width * torch.rsqrt(square) * torch.exp(-((points - offset) ** 2 / square).clamp(max=30))
    parts = values.unflatten(-1, (5, POINTS_PER_CELL)).unbind(-2)
    return torch.stack([part.roll(k - 2, 1) for k, part in enumerate(parts)]).sum(0).flatten(1)
