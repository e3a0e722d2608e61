"""What `load` returns."""

import mmap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class LazySamples(Protocol):
    """Samples that stay in their file until they are sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __getitem__(self, key: Any, /) -> Array: ...
    def __array__(self) -> Array: ...


def release_pages(array: object) -> None:
    """Hand back what has been read of a mapped file, which otherwise counts as the process's memory."""
    while isinstance(array, np.ndarray):
        array = array.base
    # A writable map may hold changes that the file does not.
    if isinstance(array, mmap.mmap) and memoryview(array).readonly and hasattr(mmap, "MADV_DONTNEED"):
        array.madvise(mmap.MADV_DONTNEED)


@dataclass(frozen=True, eq=False)
class PairedSamples:
    """Complex samples `(real - zero) + j (imag - zero)`, converted only when sliced.

    This lets an integer I/Q recording larger than memory stay in its file.
    """

    real: Array
    imag: Array
    zero: float = 0.0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.real.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(self.real.dtype, self.imag.dtype, np.complex64)

    def __getitem__(self, key: Any) -> Array:
        values = np.empty(self.real[key].shape, self.dtype)
        values.real, values.imag = self.real[key], self.imag[key]
        if self.zero:
            values -= complex(self.zero, self.zero)
        return values

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self[...], dtype)


@dataclass(frozen=True, eq=False)
class Capture:
    """Samples from a file, with their timing. At most one of `fs` and `times` is set.

    Attributes:
        source: the samples as stored; slice it to read part of a long recording.
        fs: sample rate in Hz, when it is known and sampling is even.
        times: seconds, shape (samples,), when sampling is uneven.
        channels: names along the first axis, when several columns or channels were read.
        notes: what the reader assumed, in plain words.
        unit: of `fs` and of the frequencies found. For a sweep over frequency it is "s", and `times` are in Hz.
    """

    source: Array | LazySamples
    fs: float | None = None
    times: NDArray[np.float64] | None = None
    channels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    unit: str = "Hz"

    def noting(self, *notes: str) -> "Capture":
        return replace(self, notes=self.notes + notes)

    @cached_property
    def samples(self) -> Array:
        """All samples: (samples,), (channels, samples) or a stored array's own shape. Gaps are masked."""
        return np.asanyarray(self.source)
