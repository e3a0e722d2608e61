"""What the training loop needs to know about a network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from sharpline.errors import InputError
from sharpline.networks.card import Card

Batch = tuple[Tensor, ...]  #: the network's input comes first
Config = TypeVar("Config")


@dataclass(frozen=True)
class Recipe:
    batch: int
    adam_rate: float
    muon_rate: float | None = None  #: None trains every weight with AdamW, as the papers do


class Task(ABC):
    network: torch.nn.Module
    card: Card
    recipe: Recipe
    scenes: str  #: the training scenes in words, for the card
    trials: int = 500  #: per score

    @abstractmethod
    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        """Simulate `size` fresh examples."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """The number to minimise."""

    @abstractmethod
    def score(self, rng: np.random.Generator) -> dict[str, float]:
        """Figures for the model card."""

    def tensors(self, *arrays: np.ndarray) -> Batch:
        device = next(self.network.parameters()).device
        return tuple(torch.as_tensor(array, dtype=torch.float32, device=device) for array in arrays)


def choose_preset(presets: dict[str, Config], name: str, preset: str) -> Config:
    if preset not in presets:
        raise InputError(f"{name} has no preset {preset!r}; it has {', '.join(presets)}")
    return presets[preset]
