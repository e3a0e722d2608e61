"""The one step in which a classical method or a network leans on `ml`."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Problem
from sharpline.methods.base import Locator
from sharpline.methods.scene import Survey, survey, with_outside, without_offset


@dataclass(frozen=True, kw_only=True)
class Assisted(Locator):
    """A method that searches what a likelihood fit has surveyed, and learns of that fit in no other way.

    Attributes:
        assisted: False leaves the survey out, so that the count and the locations are the method's alone.
    """

    assisted: bool = True

    @abstractmethod
    def search(self, data: NDArray, problem: Problem, seen: Survey) -> NDArray[np.float64]:
        """The method's own locations (batch, K) in the band, NaN where there are fewer."""

    def locate(self, data: NDArray, problem: Problem) -> NDArray[np.float64]:
        seen = self.survey(data, problem)
        return with_outside(self.search(data, problem, seen), seen.outside, problem.sampling)

    def survey(self, data: NDArray, problem: Problem) -> Survey:
        return self._survey(data, problem) if self.assisted else Survey.blank(without_offset(data, problem))

    def _survey(self, data: NDArray, problem: Problem) -> Survey:
        return survey(data, problem)
