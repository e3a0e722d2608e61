"""Cut a capture into frames shaped (loops, virtual elements, samples)."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Array, Capture, LazySamples, release_pages
from sharpline.io.dca1000 import CardSamples
from sharpline.io.dca1000_order import sample_blocks
from sharpline.io.loading import load
from sharpline.radar.config import RadarConfig
from sharpline.radar.settling import has_swapped_iq, repeats_out_of_step, settle_board

RadarData = ArrayLike | Capture | str | os.PathLike[str]
FrameChoice = slice | Sequence[int] | NDArray[np.integer] | int | None


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames that are read from `source` one at a time; each starts `rows` entries of its first axis after the last.

    Attributes:
        numbers: each chosen frame's number in the recording, from 0.
        config: the configuration, with the board that the data settled.
        notes: what was settled from the data or left out.
    """

    source: Array | LazySamples
    rows: int
    shape: tuple[int, int, int]
    numbers: NDArray[np.intp]
    config: RadarConfig
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> Array:
        number = int(self.numbers[index])
        stored = np.asarray(self.source[number * self.rows : (number + 1) * self.rows])
        frame = stored.ravel()[: np.prod(self.shape)].reshape(self.shape)  # without any spare chirps
        release_pages(self.source)
        if not np.isfinite(frame).all():
            raise InputError(f"frame {number} holds NaN or infinite samples")
        return frame

    def sample(self) -> Iterator[Array]:
        """A few frames, spread from the first to the last."""
        return (self[block.start] for block in sample_blocks(len(self), 1))


def open_frames(data: RadarData, config: RadarConfig, frames: FrameChoice = None) -> Frames:
    """The frames of a file or an array: all, or those that `frames` picks as it would from a list.

    The shape is ([frames,] loops, tx * rx, samples) or ([frames,] chirps, rx, samples).
    """
    if isinstance(data, str | os.PathLike):
        data = load_radar(data, config)
    capture = data if isinstance(data, Capture) else Capture(np.asanyarray(data))
    whole = _cut(capture.source, config)
    numbers = _choose(whole.numbers, frames)
    # The board is judged on the whole recording, so that the choice of frames does not change it.
    config, found = settle_board(config, whole.sample())
    return replace(whole, numbers=numbers, config=config, notes=config.notes + capture.notes + whole.notes + found)


def load_radar(path: str | os.PathLike[str], config: RadarConfig, **choices: Any) -> Capture:
    """`load`, except that a .bin file is a DCA1000 capture laid out as `config` says."""
    if (choices.get("format") or ("dca1000" if Path(path).suffix.lower() == ".bin" else None)) != "dca1000":
        return load(path, **choices)
    if config.samples is None or config.loops is None:
        raise InputError("a DCA1000 capture does not record its shape; set samples and loops in the configuration")
    layout: dict[str, Any] = {"samples_per_chirp": config.samples, "receivers": len(config.rx), "unfinished": True}
    layout |= {"lanes": config.lanes, "iq_order": config.iq_order, "reordered": config.reordered}
    capture = load(path, **(layout | choices | {"format": "dca1000"}))
    source = capture.source
    assert isinstance(source, CardSamples)
    whole = _cut(source, config)
    is_unfinished = source.recording.size > len(whole) * whole.rows * source.chirp_bytes
    if is_unfinished and "unfinished" not in choices and repeats_out_of_step(source, len(config.tx)):
        raise InputError(
            f"{path} is not a whole number of frames, and its echoes do not repeat from loop to loop, so the "
            "configuration seems wrong; if it is right, give --unfinished (unfinished=True to load_radar in Python)"
        )
    if "iq_order" in choices or not config.settle_iq or not has_swapped_iq(whole.sample(), config):
        return capture
    return replace(capture, source=replace(source, iq_order=source.iq_order[::-1])).noting(
        f"the echoes show that I and Q are swapped, so they are read as {source.iq_order[::-1]}; "
        f"--iq-order {source.iq_order} (settle_iq=False in the configuration) keeps the stated order"
    )


def _cut(source: Array | LazySamples, config: RadarConfig) -> Frames:
    transmitters, receivers = len(config.tx), len(config.rx)
    elements = transmitters * receivers
    if source.ndim not in (3, 4) or source.shape[-2] not in (elements, receivers) or 0 in source.shape:
        raise InputError(
            f"the data have shape {source.shape}, but {transmitters} transmitters and {receivers} receivers "
            f"give ([frames,] loops, {elements}, samples) or ([frames,] chirps, {receivers}, samples)"
        )
    if source.dtype.kind not in "iufc" or np.ma.is_masked(source):
        raise InputError("radar data must be numbers without gaps")
    rows, channels, samples = source.shape[-3:]
    if samples != (config.samples or samples) or samples < 8:
        raise InputError(f"the data have {samples} samples per chirp; the configuration needs {config.samples or 8}")
    config.check_samples(samples)
    rows_per_loop = elements // channels
    loops = config.loops or max(rows // rows_per_loop, 1)
    from_card = isinstance(source, CardSamples)
    frame_rows = loops * rows_per_loop + (config.spare_chirps if from_card else 0)
    count, rest = divmod(rows, frame_rows)
    notes: tuple[str, ...] = ()
    if isinstance(source, CardSamples) and count:
        if left := source.recording.size - count * frame_rows * source.chirp_bytes:
            notes = (
                f"the last frame is unfinished and its {left:,} bytes are left out; "
                "unless the recorder was stopped early, the configuration is wrong",
            )
    elif rest or (source.ndim == 4 and count != 1):
        raise InputError(
            f"the data are truncated, or the configuration is wrong: {rows * channels // receivers} "
            f"chirps are not a whole number of frames of {loops} loops x {transmitters} transmitters"
        )
    if source.ndim == 4:
        count, frame_rows = source.shape[0], 1
    return Frames(source, frame_rows, (loops, elements, samples), np.arange(count), config, notes)


def _choose(numbers: NDArray[np.intp], frames: FrameChoice) -> NDArray[np.intp]:
    if frames is None:
        return numbers
    try:
        chosen = numbers[frames if isinstance(frames, slice) else np.ravel(frames)]
    except (IndexError, TypeError, ValueError):
        chosen = numbers[:0]
    if not chosen.size:
        raise InputError(f"the recording has frames 0 to {len(numbers) - 1}, which do not include {frames!r}")
    return chosen
