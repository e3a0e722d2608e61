"""The paper's denoiser trained alone, on the paper's scenes. Needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sharpline.networks.inputs import as_parts
from sharpline.nn.admm import Denoiser
from sharpline.nn.direction_task import DirectionTask
from sharpline.nn.task import Batch, Recipe
from sharpline.nn.training import fit

#: The paper's rate of 1e-4 and batch of 256 would hardly move the weights in a minute.
RECIPE = Recipe(batch=64, adam_rate=3e-3)


class DenoiserTask(DirectionTask):
    def __init__(self, depth: int, channels: int) -> None:
        super().__init__("admmnet-zero-phase", "paper")
        self.network, self.recipe = Denoiser(depth, channels), RECIPE

    def loss(self, batch: Batch) -> Tensor:
        noisy, clean = batch[:2]
        return (noisy - self.network(noisy) - clean).square().sum(-1).mean()


def trained_denoiser(depth: int, channels: int, steps: int, seed: int) -> Callable[[NDArray], NDArray]:
    """A function from snapshots (batch, elements) to denoised ones."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        task = DenoiserTask(depth, channels)
    fit(task, np.inf, seed, steps=steps)

    @torch.no_grad()
    def denoise(y: NDArray) -> NDArray[np.complex128]:
        return y - torch.view_as_complex(task.network(*task.tensors(as_parts(y))).contiguous()).numpy()

    return denoise
