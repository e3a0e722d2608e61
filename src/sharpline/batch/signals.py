"""A caller's array seen as a list of signals that can be read a few at a time."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError

#: Powers are squares, which must stay finite.
LARGEST = 1e150


@dataclass
class Signals:
    """`source` may be memory-mapped, or anything else that has a shape and can be sliced.

    Attributes:
        axes: the axis of the samples, after that of the snapshots if there is one.
        order: the permutation that puts the samples in ascending position.
        gains: what each sample is divided by, before that permutation.
        covariance: the two axes hold covariance matrices, not snapshots.
    """

    source: Any
    axes: tuple[int, ...]
    real: bool = False
    order: NDArray[np.intp] | None = None
    gains: NDArray[np.complex128] | None = None
    covariance: bool = False

    def __post_init__(self) -> None:
        shape = self.source.shape
        self.batch_axes = tuple(axis for axis in range(len(shape)) if axis not in self.axes)
        self.batch_shape = tuple(shape[axis] for axis in self.batch_axes)
        self.samples = shape[self.axes[-1]]
        self.rows = shape[self.axes[0]] if len(self.axes) == 2 else 1

    def __len__(self) -> int:
        return math.prod(self.batch_shape)

    def read(self, start: int, stop: int) -> tuple[NDArray, NDArray[np.bool_] | None, NDArray[np.float64]]:
        """A copy of signals `start` to `stop`, (batch, rows, samples), their gaps and their largest parts."""
        block = self._block(start, stop).reshape(stop - start, self.rows, self.samples)
        data = np.array(block, dtype=float if self.real else complex, order="C")
        missing: Any = None
        if hasattr(block, "mask") and block.mask.any():
            mask = np.ma.getmaskarray(block)
            missing = mask.any(axis=1)
            if self.covariance or (mask != missing[:, None]).any():
                raise InputError("a masked element must be masked in every snapshot, and a covariance in none")
            data[mask] = 0
        if self.gains is not None:
            with np.errstate(invalid="ignore"):
                data /= np.outer(self.gains, self.gains.conj()) if self.covariance else self.gains
        scale = np.abs(data.view(float)).max(axis=(1, 2))
        if not scale.max() < LARGEST:
            if np.isfinite(scale).all():
                raise InputError(f"the data reach {scale.max():.3g}, where the limit is {LARGEST:g}")
            signal, _, sample = np.argwhere(~np.isfinite(data))[0]
            where = f"index {sample}" + (f" of signal {start + signal}" if self.batch_shape else "")
            raise InputError(f"the data hold NaN or infinity at {where}; np.ma.masked_invalid marks such gaps")
        if self.order is not None:
            data = (data[:, self.order] if self.covariance else data).take(self.order, axis=2)
            missing = missing if missing is None else missing[:, self.order]
        return data, missing, scale + (scale == 0)

    def _block(self, start: int, stop: int) -> NDArray:
        layout = self.batch_axes + self.axes
        index: list[Any] = [slice(None)] * len(layout)
        if len(self.batch_axes) <= 1:
            if self.batch_axes:
                index[self.batch_axes[0]] = slice(start, stop)
            return np.asanyarray(self.source[tuple(index)]).transpose(layout)
        wanted = np.unravel_index(np.arange(start, stop), self.batch_shape)
        # Slices, which every lazy array understands, of the smallest box around the wanted signals.
        for axis, places in zip(self.batch_axes, wanted, strict=True):
            index[axis] = slice(places.min(), places.max() + 1)
        box = np.asanyarray(self.source[tuple(index)]).transpose(layout)
        return box[tuple(places - places.min() for places in wanted)]
