"""What a method is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.sampling import Sampling

Shape = Literal["auto", "steady", "decaying", "chirping"]

#: A component: `c exp(-decay p + j 2 pi (location p + chirp p (p - length) / 2))` at position `p`.
COMPONENT = np.dtype(
    [
        *[(name, "f8") for name in ("location", "std", "decay", "decay_std", "chirp", "chirp_std")],
        ("bandwidth", "f8"),  # above 0 for a broad component, whose coefficients have its size but no phase
        ("power", "f8"),  # its mean over the samples and snapshots
        ("amplitude_std", "f8"),
        ("phase_std", "f8"),  # with several snapshots, `coefficient_std` over each one's amplitude adds to this
        ("coefficient_std", "f8"),
        ("probability", "f8"),
        ("rival", "f8"),  # the likeliest other location for it; NaN if there is none
        # In space the location is an azimuth. All angles are then in radians.
        *[(name, "f8") for name in ("elevation", "elevation_std", "rival_elevation")],
    ]
)
MOST_DEAD = 8
#: Of one signal. Powers are per sample and snapshot, and only `noise_power` is put back into the caller's scale.
SUMMARY = np.dtype(
    [
        ("power", "f8"),  # of the data, without the offset
        ("residual_power", "f8"),  # of what neither a line, the trend nor a broad component explains
        ("outside_power", "f8"),  # of what was fitted and is not reported
        ("noise_power", "f8"),
        ("belief", "f8"),  # minus the log posterior of the explanation
        ("dead", "i2", (MOST_DEAD,)),  # elements that were left out, as the caller counts them; then -1
        ("crowded", "?"),  # there seem to be more components than can be fitted
        ("coloured", "?"),
    ],
    align=True,
)
#: A trend is a Legendre series of so many terms, from the first sample to the last.
TREND_LENGTH = 12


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
    shape: Shape = "auto"
    noise_power: NDArray[np.float64] | None = field(default=None, compare=False)  #: (batch,), where it is known
    #: (batch, snapshots, rows), where the snapshots are known: they are `mixing @ rows`.
    mixing: NDArray[np.complex128] | None = field(default=None, compare=False)


class Components(NamedTuple):
    """All that was fitted to a batch, in the band or not, in any order. A NaN location pads a signal's row."""

    table: NDArray  #: (batch, width) of `COMPONENT`
    coefficients: NDArray[np.complex128]  #: (batch, width, rows) at position 0; a real line's is its full amplitude
    trend: NDArray[np.float64]  #: (batch, TREND_LENGTH, rows) for real data, otherwise (batch, 0, rows)
    summary: NDArray  #: (batch,) of `SUMMARY`

    @property
    def location(self) -> NDArray[np.float64]:
        return self.table["location"]

    @staticmethod
    def empty(batch: int, width: int, rows: int, real: bool) -> "Components":
        """To be filled in. Only the trend starts out as zeros."""
        return Components(
            np.empty((batch, width), COMPONENT),
            np.empty((batch, width, rows), complex),
            np.zeros((batch, TREND_LENGTH * real, rows)),
            np.empty(batch, SUMMARY),
        )

    def take(self, order: NDArray[np.intp]) -> "Components":
        """Pick the components `order` (batch, new width) of each signal."""
        index = np.arange(len(order))[:, None], order
        return self._replace(table=self.table[index], coefficients=self.coefficients[index])

    def signals(self, index: slice | NDArray) -> "Components":
        return Components._make(field[index] for field in self)

    def with_signals(self, index: NDArray | list[int], others: "Components") -> "Components":
        """With `others` in place of the signals at `index`."""
        width = max(self.table.shape[1], others.table.shape[1])
        widened = self.widened(width)
        for field_, values in zip(widened, others.widened(width), strict=True):
            field_[index] = values
        return widened

    def widened(self, width: int) -> "Components":
        """Pad with NaN up to `width` components."""
        if width == self.table.shape[1]:
            return self
        table, coefficients = (np.empty((len(old), width, *old.shape[2:]), old.dtype) for old in self[:2])
        table.view(float)[...] = coefficients[...] = np.nan
        table[:, : self.table.shape[1]], coefficients[:, : self.table.shape[1]] = self[:2]
        return self._replace(table=table, coefficients=coefficients)

    @staticmethod
    def gather(parts: "list[Components]", members: list) -> "Components":
        """One batch from parts that hold the signals `members` of it."""
        return (
            parts[0] if len(parts) == 1 else Components.concatenate(parts).signals(np.argsort(np.concatenate(members)))
        )

    @staticmethod
    def concatenate(parts: "list[Components]") -> "Components":
        if len(parts) == 1:
            return parts[0]
        width = max(part.table.shape[1] for part in parts)
        return Components(*map(np.concatenate, zip(*(part.widened(width) for part in parts), strict=True)))
