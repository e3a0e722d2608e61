"""Lines over time: the frequencies in each frame of a long recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from sharpline.api.frequencies import estimate_frequencies
from sharpline.api.objects import unwrap
from sharpline.api.results import Lines, Tabled
from sharpline.batch.fields import PER_SIGNAL
from sharpline.core import checks
from sharpline.core.progress import blocks
from sharpline.errors import InputError

_BLOCK_SAMPLES = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class Track(Tabled):
    """`lines[i]` holds the lines of the frame centred on `time[i]`: seconds, or samples without a rate."""

    REPORT: ClassVar[str] = "track"

    time: NDArray[np.float64]
    lines: Lines

    @property
    def time_label(self) -> str:
        return "time (samples)" if self.lines.unit == "cycles/sample" else "time (s)"

    @staticmethod
    def join(parts: "Sequence[Track]") -> "Track":
        """One track from consecutive parts."""
        width = max(part.lines.frequency.shape[1] for part in parts)

        def joined(name: str) -> NDArray[Any]:
            arrays = [getattr(part.lines, name) for part in parts]
            if name not in PER_SIGNAL:
                arrays = [np.pad(a, [(0, 0), (0, width - a.shape[1])], constant_values=np.nan) for a in arrays]
            return np.concatenate(arrays)

        first = parts[0].lines
        names = [field.name for field in fields(first) if isinstance(getattr(first, field.name), np.ndarray)]
        merged: dict[str, Any] = {name: joined(name) for name in names}
        return Track(np.concatenate([part.time for part in parts]), replace(first, **merged))


def track_frequencies(
    x: ArrayLike, fs: float | None = None, *, frame: int, hop: int | None = None, progress: bool = False, **options: Any
) -> Track:
    """Estimate the lines in frames of `frame` samples that start `hop` apart (by default, end to end).

    `x` is one signal and is read a block at a time, so it may be memory-mapped or a `Capture.source`.
    Frames that are more than half gaps are left out. `options` are those of `estimate_frequencies`.
    """
    x, fs, times, _ = unwrap(x, fs, None, -1)
    if times is not None:
        raise InputError("tracking needs evenly spaced samples; resample x, with NaN in its gaps")
    pieces = frame_blocks(x, fs, frame=frame, hop=hop, progress=progress)
    return Track.join([Track(time, estimate_frequencies(frames, fs, **options)) for time, frames in pieces])


def frame_blocks(
    x: Any, fs: float | None, *, frame: int, hop: int | None, progress: bool = False
) -> Iterator[tuple[NDArray[np.float64], NDArray[Any]]]:
    """The centre times (frames,) and samples (frames, `frame`) of a recording, a block at a time."""
    x = checks.numbers("x", x)
    if len(x.shape) != 1:
        raise InputError(f"tracking takes one signal, not shape {x.shape}; choose a channel with --column")
    frame = checks.whole_number("frame", frame, 2)
    hop = frame if hop is None else checks.whole_number("hop", hop, 1)
    if frame > x.shape[0]:
        raise InputError(f"a frame of {frame} samples is longer than the recording's {x.shape[0]}")
    total, any_usable = (x.shape[0] - frame) // hop + 1, False
    for block in blocks(total, "frames", largest=_BLOCK_SAMPLES // max(frame, hop), show=progress):
        stretch = np.asanyarray(x[block.start * hop : (block.stop - 1) * hop + frame])
        frames = sliding_window_view(np.ma.getdata(stretch), frame)[::hop]
        time = (np.arange(block.start, block.stop) * float(hop) + (frame - 1) / 2) / (fs or 1)
        if np.ma.is_masked(stretch):
            gaps = sliding_window_view(np.ma.getmaskarray(stretch), frame)[::hop]
            usable = gaps.mean(axis=1) <= 0.5
            time, frames = time[usable], np.ma.masked_array(frames[usable], gaps[usable])
        if len(time):
            any_usable = True
            yield time, frames
    if not any_usable:
        raise InputError("every frame is more than half gaps")
