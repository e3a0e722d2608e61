"""Cut a capture into frames shaped (loops, virtual elements, samples)."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Capture, PairedSamples
from sharpline.io.loading import load
from sharpline.radar.config import RadarConfig

RadarData = ArrayLike | Capture | str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames that are read from `source` one at a time; each is `rows` entries of its first axis."""

    source: NDArray[Any] | PairedSamples
    rows: int
    shape: tuple[int, int, int]

    def __len__(self) -> int:
        return self.source.shape[0] // self.rows

    def __getitem__(self, index: int) -> NDArray[Any]:
        frame = np.asarray(self.source[index * self.rows : (index + 1) * self.rows]).reshape(self.shape)
        if not np.isfinite(frame).all():
            raise InputError(f"frame {index} holds NaN or infinite samples")
        return frame


def open_frames(data: RadarData, config: RadarConfig) -> Frames:
    """The frames of a file or an array.

    The shape is ([frames,] loops, tx * rx, samples) or ([frames,] chirps, rx, samples).
    """
    if isinstance(data, str | os.PathLike):
        data = load_radar(data, config)
    source = data.source if isinstance(data, Capture) else np.asanyarray(data)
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
    if rows % (loops * rows_per_loop) or (source.ndim == 4 and rows != loops * rows_per_loop):
        raise InputError(
            f"the data are truncated, or the configuration is wrong: {rows * channels // receivers} "
            f"chirps are not a whole number of frames of {loops} loops x {transmitters} transmitters"
        )
    return Frames(source, 1 if source.ndim == 4 else loops * rows_per_loop, (loops, elements, samples))


def load_radar(path: str | os.PathLike[str], config: RadarConfig, **choices: Any) -> Capture:
    """`load`, except that a .bin file is a DCA1000 capture laid out as `config` says."""
    if (choices.get("format") or ("dca1000" if Path(path).suffix.lower() == ".bin" else None)) != "dca1000":
        return load(path, **choices)
    if config.samples is None or config.loops is None:
        raise InputError("a DCA1000 capture does not record its shape; set samples and loops in the configuration")
    layout: dict[str, Any] = {"samples_per_chirp": config.samples, "receivers": len(config.rx), "lanes": config.lanes}
    return load(path, **(layout | {"iq_order": config.iq_order} | choices | {"format": "dca1000"}))
