"""What an experiment is given."""

import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sharpline.papers.report import Report

Point = TypeVar("Point")


@dataclass(frozen=True)
class Settings:
    trials: int  #: per test point
    quick: bool
    rng: np.random.Generator
    workers: int | None = None
    scenes: dict[float, tuple[NDArray, NDArray]] | None = None  #: samples and frequencies, by SNR label
    pulses: NDArray | None = None  #: (pulses, samples) to image in place of the simulated target

    def points(self, every: Sequence[Point], printed: Sequence[Point]) -> Sequence[Point]:
        """A quick run leaves out the test points that only the picture shows."""
        return printed if self.quick else every


Experiment = Callable[[Settings], Report]


def needs_pytorch(experiment: Experiment) -> Experiment:
    @wraps(experiment)
    def run(settings: Settings) -> Report:
        if importlib.util.find_spec("torch") is None:
            return Report("Skipped: this needs PyTorch. Install it with `pip install 'sharpline[train]'`.")
        return experiment(settings)

    return run
