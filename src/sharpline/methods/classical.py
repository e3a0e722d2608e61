"""What the classical methods share: counting, the band, and the checks of their settings."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core import checks
from sharpline.core.counting import RULES
from sharpline.core.covariance import Covariance, default_subarray
from sharpline.core.problem import Problem
from sharpline.core.ragged import count_of
from sharpline.errors import InputError
from sharpline.methods.assisted import Assisted
from sharpline.methods.scene import Scene, Survey

Counting = Literal["fit", "aic", "mdl", "sorte"]
LARGEST_COVARIANCE = 512


@dataclass(frozen=True, kw_only=True)
class Classical(Assisted):
    """A method that ranks candidate locations.

    Attributes:
        counting: how to count when the caller does not. "fit" keeps the candidates that a likelihood fit
            confirms; "aic", "mdl" and "sorte" read the eigenvalues of the covariance.
        subarray: the size of that covariance, if the spacing is even: the rows of the Hankel matrix, or
            the elements of each subarray in spatial smoothing. By default it follows from the data's size.
        forward_backward: average the covariance with its reversed conjugate, if the spacing is even.
    """

    counting: Counting = "fit"
    subarray: int | None = None
    forward_backward: bool = True

    USES_COVARIANCE: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.counting not in ("fit", *RULES):
            raise InputError(f"counting must be one of fit, {', '.join(RULES)}, not {self.counting!r}")
        if self.subarray is not None:
            checks.whole_number("subarray", self.subarray, 2)

    @abstractmethod
    def find(self, scene: Scene) -> NDArray[np.float64]:
        """The method's own locations, as thinned by `scene.choose`."""

    def refusal(self, problem: Problem) -> str | None:
        if reason := super().refusal(problem):
            return reason
        if not self.assisted and problem.count is None and self.counting == "fit":
            return f"needs a count when it is not assisted, or counting by one of {', '.join(RULES)}"
        return self._covariance_refusal(problem) if self.USES_COVARIANCE or self._by_rule(problem) else None

    def search(self, data: NDArray, problem: Problem, seen: Survey) -> NDArray[np.float64]:
        return self.find(self.scene(data, problem, seen))

    def scene(self, data: NDArray, problem: Problem, seen: Survey | None = None) -> Scene:
        """What to search, and for how many components."""
        cleaned, inside, outside, occupied = seen or self.survey(data, problem)
        interferers = np.zeros(len(data), int)
        if self.USES_COVARIANCE and problem.snapshots > 1:
            # Subtracting a source from every snapshot would cut a hole in the noise. These methods null it.
            cleaned, interferers = data, count_of(outside)
        if problem.count is not None:
            wanted = np.where(occupied, problem.count, 0)
        elif self.counting == "fit":
            wanted = count_of(inside)
        else:
            counted = (
                self._rule_count(data, problem) - count_of(outside)
                if problem.snapshots > 1
                else self._rule_count(cleaned, problem)
            )
            wanted = np.where(occupied, counted, 0)
        count = np.minimum(np.maximum(wanted, 0), limits.LOCATED) + interferers
        confirmed = inside if problem.count is None and self.counting == "fit" else None
        return Scene(cleaned, problem, count, interferers, confirmed)

    def covariance(self, problem: Problem) -> Covariance:
        size = self.subarray or default_subarray(problem)
        return Covariance(problem, size, self.forward_backward and problem.sampling.uniform)

    def _by_rule(self, problem: Problem) -> bool:
        return problem.count is None and self.counting != "fit"

    def _rule_count(self, data: NDArray, problem: Problem) -> NDArray[np.intp]:
        covariance = self.covariance(problem)
        # With fewer looks than elements the two swap roles, and the other eigenvalues are zero.
        eigenvalues = covariance.eigenvalues(data)[:, : covariance.rank]
        order = RULES[self.counting](eigenvalues, max(covariance.looks, covariance.size))
        count = (order + 1) // 2 if problem.sampling.real else order
        return np.minimum(count, problem.sampling.identifiable(problem.snapshots))

    def _covariance_refusal(self, problem: Problem) -> str | None:
        sampling, covariance = problem.sampling, self.covariance(problem)
        unit = "elements" if sampling.is_array else "samples"
        if not sampling.uniform and problem.snapshots == 1:
            remedy = ", or several snapshots" if sampling.is_array else " without gaps"
            return f"needs evenly spaced {unit}{remedy}; method 'auto' takes any spacing"
        if not sampling.uniform and covariance.size != len(sampling):
            return f"needs evenly spaced {unit} to smooth over subarrays"
        if covariance.size > (most := min(len(sampling), LARGEST_COVARIANCE)):
            return f"takes a covariance of at most {most} {unit} here, not {covariance.size}"
        exponentials = (problem.count or 1) * (2 if sampling.real else 1)
        rank = (4 if self.counting == "sorte" else 2) if self._by_rule(problem) else exponentials
        if covariance.size <= exponentials or covariance.rank < rank:
            return (
                f"needs more {unit} or snapshots: its covariance has size {covariance.size} and rank "
                f"{covariance.rank}, where this request takes {max(exponentials + 1, rank)} and {rank}"
            )
        return None
