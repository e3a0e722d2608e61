"""What a method is asked, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.sampling import Sampling


@dataclass(frozen=True)
class Problem:
    """Everything about an estimation but the data, which are shaped (batch, rows, samples).

    Several snapshots reach a method as at most `samples` orthogonal rows, strongest first, with the same
    sum of outer products as the snapshots: the sample covariance is `rows^T conj(rows) / snapshots`.
    """

    sampling: Sampling
    snapshots: int = 1
    count: int | None = None  #: components inside the band; None to find it
    max_count: int | None = None
    false_alarm: float = 0.01
    device: str = "cpu"


class Components(NamedTuple):
    """The components in the band, (batch, width) and NaN-padded in any order, and figures per signal."""

    location: NDArray[np.float64]
    std: NDArray[np.float64]
    probability: NDArray[np.float64]
    coefficients: NDArray[np.complex128]  #: (batch, width, rows) at position 0; a real line's is its full amplitude
    noise_power: NDArray[np.float64]  #: (batch,), per sample
    residual_fraction: NDArray[np.float64]
    offset: NDArray[np.float64]

    def take(self, order: NDArray[np.intp]) -> "Components":
        """Pick the components `order` (batch, new width) of each signal."""
        index = np.arange(len(order))[:, None], order
        return Components._make([*(field[index] for field in self[:4]), *self[4:]])

    def signals(self, index: slice | NDArray) -> "Components":
        return Components._make(field[index] for field in self)

    def widened(self, width: int) -> "Components":
        """Pad with NaN up to `width` components."""
        missing = width - self.location.shape[1]
        if not missing:
            return self
        padded = (
            np.concatenate([field, np.full((len(field), missing, *field.shape[2:]), np.nan, field.dtype)], axis=1)
            for field in self[:4]
        )
        return Components._make([*padded, *self[4:]])

    @staticmethod
    def concatenate(parts: "list[Components]") -> "Components":
        if len(parts) == 1:
            return parts[0]
        width = max(part.location.shape[1] for part in parts)
        return Components(*map(np.concatenate, zip(*(part.widened(width) for part in parts), strict=True)))
