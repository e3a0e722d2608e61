"""Headerless samples, described by a SigMF type name such as `cf32_le` or `cu8`."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.channels import capture_from_channels
from sharpline.io.options import ReadOptions


def read_raw(path: Path, options: ReadOptions, datatype: str) -> Capture:
    return capture_from_channels(map_frames(path, datatype, 1, 0, path.stat().st_size), None, options)


def map_frames(path: Path, datatype: str, channels: int, offset: int, size: int) -> NDArray[Any]:
    """Map `size` bytes as (samples, channels), with a last axis of I and Q if the type is complex."""
    match = re.fullmatch(r"([rc])(f32|f64|[iu](?:8|16|32))(_le|_be)?", datatype)
    if not match:
        raise InputError(f"unknown sample type {datatype!r}")
    dtype = np.dtype(f"{'>' if match[3] == '_be' else '<'}{match[2][0]}{int(match[2][1:]) // 8}")
    frame = (channels, 2) if match[1] == "c" else (channels,)
    frame_bytes = math.prod(frame) * dtype.itemsize
    if size <= 0 or size % frame_bytes:
        raise InputError(
            f"it is truncated or is not {datatype}: {size:,} bytes are not a whole number of {frame_bytes}-byte samples"
        )
    return np.memmap(path, dtype, "r", offset, (size // frame_bytes, *frame))
