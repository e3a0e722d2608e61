"""SigMF recordings: a .sigmf-meta file beside its .sigmf-data, or both in a .sigmf archive."""

import hashlib
import json
import math
import tarfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.channels import capture_from_channels
from sharpline.io.options import ReadOptions
from sharpline.io.raw import map_frames

_LARGEST_CHECKED = 64 * 2**20  # bytes; hashing more would hold up the first result


def read_sigmf(path: Path, options: ReadOptions) -> Capture:
    meta, data_path, offset, size = _open_archive(path) if path.suffix.lower() == ".sigmf" else _open_pair(path)
    settings, segments = meta["global"], meta.get("captures") or [{}]
    channels, rate = settings.get("core:num_channels", 1), settings.get("core:sample_rate")
    if not isinstance(channels, int) or channels < 1:
        raise InputError(f"core:num_channels must be a positive whole number, got {channels!r}")
    if rate is not None and not (isinstance(rate, int | float) and 0 < rate < math.inf):
        raise InputError(f"core:sample_rate must be a positive number, got {rate!r}")
    if any(segment.get("core:header_bytes") for segment in segments[1:]):
        raise InputError("headers between its capture segments are not supported")
    checksum = settings.get("core:sha512")
    if checksum and 0 < size <= _LARGEST_CHECKED:
        stored = np.memmap(data_path, np.uint8, "r", offset, size)
        if hashlib.sha512(stored.data).hexdigest() != checksum.lower():
            raise InputError("its data are truncated or changed: they do not match core:sha512")
    header = segments[0].get("core:header_bytes", 0)
    size -= header + settings.get("core:trailing_bytes", 0)
    frames = map_frames(data_path, settings["core:datatype"], channels, offset + header, size)
    capture = capture_from_channels(frames, rate and float(rate), options)
    notes = list(capture.notes)
    if centre := segments[0].get("core:frequency"):
        notes.append(f"frequencies are offsets from the centre frequency, {centre} Hz")
    if len(segments) > 1:
        notes.append(f"its {len(segments)} capture segments were joined, though tuning or time may jump between them")
    return replace(capture, notes=tuple(notes))


def _open_pair(path: Path) -> tuple[Any, Path, int, int]:
    meta = json.loads(path.with_suffix(".sigmf-meta").read_bytes())
    named = meta["global"].get("core:dataset")
    data_path = path.with_name(Path(named).name) if named else path.with_suffix(".sigmf-data")
    return meta, data_path, 0, data_path.stat().st_size


def _open_archive(path: Path) -> tuple[Any, Path, int, int]:
    with tarfile.open(path, "r:") as archive:
        metas = [name for name in archive.getnames() if name.endswith(".sigmf-meta")]
        file = archive.extractfile(metas[0]) if len(metas) == 1 else None
        if file is None:
            raise InputError(f"the archive holds {len(metas)} recordings; unpack it and name one .sigmf-meta file")
        data = archive.getmember(metas[0].removesuffix("meta") + "data")
        return json.load(file), path, data.offset_data, data.size
