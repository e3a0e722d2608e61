"""The published SwinFreq and CVSwinFreq, unchanged, under a recipe that trains them on one core.

Three things make that possible. The dense filter is trained as a DFT under four tapers, and the head as
polynomials; both are written out as the plain weights of the paper. And most of each label is the answer of our
own `swinfreq`, which averages over the noise where the truth is one draw of it.
"""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization

from sharpline import metrics, simulate
from sharpline.api.frequencies import spectrum
from sharpline.networks.card import Card
from sharpline.networks.inputs import as_parts, unit_power
from sharpline.nn.frequency import PRESETS, DenseFilter, FrequencyConfig, FrequencyNet, TransposedHead
from sharpline.nn.frequency_task import ERROR_FLOOR, TIGHT_SCENES, FrequencyTask
from sharpline.nn.task import Batch, Recipe

TEACHER, TEACHER_SHARE = "swinfreq", 0.8
#: A layer norm keeps the level of its input only near its own epsilon, so the filter's output starts out there.
FILTER_GAIN = {"swin": 0.0025, "complex-swin": 0.02}


class TaperedDft(nn.Module):
    """Tapers (2, samples, rows) to the dense filter's weights (2, samples, rows * positions)."""

    waves: Tensor

    def __init__(self, config: FrequencyConfig) -> None:
        super().__init__()
        time = torch.arange(config.length) - config.length // 2
        # Each position lies at the middle of the output points that the head draws from it.
        frequency = (torch.arange(config.positions) + 0.5 - 0.5 / config.stride) / config.positions - 0.5
        gain = FILTER_GAIN[config.body] / config.length**0.5
        self.register_buffer("waves", gain * torch.exp(-2j * torch.pi * time[:, None] * frequency), persistent=False)

    def forward(self, tapers: Tensor) -> Tensor:
        weights = torch.complex(*tapers)[:, :, None] * self.waves[:, None]
        return torch.view_as_real(weights).flatten(1, 2).movedim(-1, 0)

    def right_inverse(self, weights: Tensor) -> Tensor:
        rows = torch.complex(*weights).unflatten(1, (-1, self.waves.shape[1]))
        return torch.view_as_real((rows / self.waves[:, None]).mean(-1)).movedim(-1, 0).contiguous()


class PolynomialKernels(nn.Module):
    """Coefficients (channels, 1, TERMS) to the head's kernels (channels, 1, length), which fade where they overlap."""

    TERMS, GAIN = 7, 0.05
    basis: Tensor

    def __init__(self, config: FrequencyConfig) -> None:
        super().__init__()
        point = np.arange(config.head_length)
        fade = np.minimum((np.minimum(point, point[::-1]) + 1) / (config.head_length - config.stride + 1), 1)
        basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(point)), self.TERMS - 1).T * fade
        basis *= self.GAIN / (1 + np.arange(self.TERMS)[:, None] ** 2 / 4)
        self.register_buffer("basis", torch.tensor(basis, dtype=torch.float32), persistent=False)

    def forward(self, coefficients: Tensor) -> Tensor:
        return coefficients @ self.basis

    def right_inverse(self, kernels: Tensor) -> Tensor:
        return kernels @ torch.linalg.pinv(self.basis)


class PublishedSwinTask(FrequencyTask):
    def __init__(self, name: str) -> None:
        self.config = config = PRESETS[name.removesuffix("-paper")]["paper"]
        self.network = FrequencyNet(config)
        self.card = Card(name, "paper", asdict(config))
        self.recipe = Recipe(batch=16, adam_rate=3e-3, muon_rate=7e-3)
        self.snr_db = (-9.0, 44.0)
        self.scenes = (
            f"1 to 10 lines in {config.length} samples, SNR -9 to 44 dB; an eighth of them 1 to 3 lines within a bin "
            f"of each other; labels {TEACHER_SHARE:.0%} from {TEACHER} and the rest from the truth"
        )
        matched, head = self.network[0], self.network[-1]
        assert isinstance(matched, DenseFilter) and isinstance(head, TransposedHead)
        register_parametrization(matched.linear, "weight", TaperedDft(config))
        register_parametrization(head.conv, "weight", PolynomialKernels(config))
        (tapers,), (coefficients,) = matched.linear.parameters(), head.parameters()
        tapers.data = _smooth_tapers(config.length, matched.rows)
        coefficients.data = 0.1 * torch.randn_like(coefficients)

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        parts = [self._scenes(size - size // 8, rng), self._scenes(size // 8, rng, **TIGHT_SCENES)]
        samples = np.concatenate([part.samples for part in parts])
        truth = np.concatenate([metrics.target_spectrum(part.location) for part in parts])
        label = truth + TEACHER_SHARE * (spectrum(samples, method=TEACHER, workers=1).values - truth)
        return self.tensors(as_parts(unit_power(samples)), label, np.mean((label - truth) ** 2, axis=-1))

    def loss(self, batch: Batch) -> Tensor:
        """The logarithm of the error against the truth, of which the label's own error is a part."""
        inputs, label, label_error = batch
        return torch.log(self._squared_error((inputs, label)) + label_error + ERROR_FLOOR).mean()

    def _scenes(self, size: int, rng: np.random.Generator, **options: Any) -> simulate.Scenes:
        return simulate.frequency_scenes(size, rng.uniform(*self.snr_db, size), seed=rng, **options)


def _smooth_tapers(length: int, rows: int) -> Tensor:
    """(2, length, rows): a flat taper, a cosine, and then cosines that look to either side of their position."""
    time = torch.linspace(-0.5, 0.5, length)[:, None]
    row = torch.arange(rows)
    side = row // 2 * (-1) ** row
    tapers = (1.5 * torch.cos(torch.pi * time)) ** (row > 0) * torch.exp(2j * torch.pi * 0.9 * side * time)
    return torch.view_as_real(tapers).movedim(-1, 0).contiguous()
