"""What every method provides."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core.problem import Components, Problem

Kind = Literal["power", "pseudo", "lines"]


class Method(ABC):
    """An estimator with its settings. Subclasses are frozen dataclasses and keep nothing between calls.

    `data` is (batch, rows, samples), finite and C-contiguous; complex128, or float64 if `sampling.real`.
    Each signal's largest part is about 1 (or it is all zeros), unless the method is not `scale_free`. A call gets
    one cache-sized piece of the batch, on one of several threads; a signal's answer may not depend on the rest.
    """

    kind: ClassVar[Kind]  #: of the spectrum; "power" is `|c|^2` at a lone complex component
    runs_on_gpu: ClassVar[bool] = False

    @property
    @abstractmethod
    def name(self) -> str:
        """As the user would ask for it."""

    @property
    def scale_free(self) -> bool:
        return True

    def refusal(self, problem: Problem) -> str | None:
        """Why the method does not fit, to follow its name in an error ("needs ..."); None if it fits."""
        return None

    @abstractmethod
    def estimate(self, data: NDArray, problem: Problem) -> Components:
        """All the components that were fitted. Those outside `problem.sampling.band` are then left out."""

    @abstractmethod
    def spectrum(self, data: NDArray, problem: Problem, grid: NDArray[np.float64]) -> NDArray[np.float64]:
        """Values (batch, len(grid)) at the ascending locations `grid`."""


class Locator(Method):
    """A method that finds locations only. Amplitudes and standard errors come from a fit at those locations."""

    MAX_SAMPLES: ClassVar[int] = 2**20

    def refusal(self, problem: Problem) -> str | None:
        if len(problem.sampling) > self.MAX_SAMPLES:
            return f"takes at most {self.MAX_SAMPLES:,} samples; method 'auto' takes longer records"
        if problem.shape in ("decaying", "chirping"):
            return f"knows steady lines only; method 'auto' finds {problem.shape} ones"
        if problem.sampling.variance is not None:
            return "weighs all samples alike; method 'auto' takes sigma"
        if (problem.count or 0) > limits.LOCATED:
            return f"finds at most {limits.LOCATED} components"
        return None

    @abstractmethod
    def locate(self, data: NDArray, problem: Problem) -> NDArray[np.float64]:
        """Locations (batch, at most 32) within `sampling.domain`, in any order, NaN where there are fewer.

        Those outside the band take part in the fit of amplitudes and are not reported. A real cosine is one
        location, not two.
        """

    def estimate(self, data: NDArray, problem: Problem) -> Components:
        from sharpline.engine.whole import fit_at  # Numba is slow to import, and listing methods needs none

        return fit_at(data, problem, self.locate(data, problem))
