"""SigMF recordings: a .sigmf-meta file beside its .sigmf-data, or both in an archive."""

import hashlib
import json
import math
import tarfile
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Array, Capture
from sharpline.io.channels import as_frames, capture_from_channels, mapped_bytes
from sharpline.io.options import ReadOptions, check_choice, option
from sharpline.io.timing import LEAST_FILL, with_gaps

_LARGEST_CHECKED = 64 * 2**20  # bytes; hashing more would hold up the first result


def read_sigmf(path: Path, options: ReadOptions) -> Capture:
    meta, stored = _open_pair(path) if path.suffix.lower().startswith(".sigmf-") else _open_archive(path)
    settings, segments = meta["global"], meta.get("captures") or [{}]
    channels, rate = settings.get("core:num_channels", 1), settings.get("core:sample_rate")
    if not isinstance(channels, int) or channels < 1:
        raise InputError(f"core:num_channels must be a positive whole number, got {channels!r}")
    if rate is not None and not (isinstance(rate, int | float) and 0 < rate < math.inf):
        raise InputError(f"core:sample_rate must be a positive number, got {rate!r}")
    if any(segment.get("core:header_bytes") for segment in segments[1:]):
        raise InputError("headers between its capture segments are not supported")
    checksum = settings.get("core:sha512")
    if checksum and stored.size <= _LARGEST_CHECKED and hashlib.sha512(stored.data).hexdigest() != checksum.lower():
        raise InputError("its data are truncated or changed: they do not match core:sha512")
    stored = stored[segments[0].get("core:header_bytes", 0) : stored.size - settings.get("core:trailing_bytes", 0)]
    frames = as_frames(stored, settings["core:datatype"], channels)
    starts = np.array([segment.get("core:sample_start", 0) for segment in segments])
    edges = np.r_[0, starts[1:] - min(settings.get("core:offset", 0), starts[0]), len(frames)].clip(0, len(frames))
    if options.variable is not None:
        check_choice("the capture segment", str(options.variable), [str(k + 1) for k in range(len(segments))])
        k = int(options.variable) - 1
        frames, segments, starts = frames[edges[k] : edges[k + 1]], segments[k : k + 1], starts[k : k + 1]
    capture = capture_from_channels(frames, rate and float(rate), options)
    lost = _lost_before(segments, starts, rate)
    retuned = len({segment["core:frequency"] for segment in segments if "core:frequency" in segment}) > 1
    if retuned or not (np.diff(lost) >= 0).all() or len(frames) < LEAST_FILL * (len(frames) + lost[-1]):
        jump = f"its {'tuning' if retuned else 'time'} jumps between {len(segments)} capture segments"
        raise InputError(f"{jump}; choose one, by number from 1, with {option('variable')}")
    if lost.any():
        slots = np.arange(len(frames)) + np.repeat(lost.astype(int), np.diff(edges))
        capture = replace(capture, source=with_gaps(capture.samples, slots))
    centre = segments[0].get("core:frequency")
    return capture.noting(f"frequencies are offsets from the centre frequency, {centre} Hz") if centre else capture


def _lost_before(segments: list[dict[str, Any]], starts: Array, rate: float | None) -> Array:
    """How many samples were lost up to each segment; NaN where its time is too coarse to count them."""
    stamps = [segment.get("core:datetime", "") for segment in segments]
    if len(segments) == 1 or not rate or not all(stamps) or any("core:global_index" in part for part in segments):
        lost = np.array([part.get("core:global_index", np.nan) for part in segments], float) - starts
        lost[0] = np.nan_to_num(lost[0])
        return np.where(np.isnan(lost), np.fmax.accumulate(lost), lost) - lost[0]
    first, *_ = moments = [datetime.fromisoformat(stamp) for stamp in stamps]
    lost = np.array([(moment - first).total_seconds() for moment in moments]) * rate - (starts - starts[0])
    tick = rate / 10 ** min(6, max(len(stamp.partition(".")[2].rstrip("Z")) for stamp in stamps))  # in samples
    return np.rint(lost) if tick <= 1 else np.where(np.abs(lost) < tick, 0, np.nan)


def _open_pair(path: Path) -> tuple[Any, Array]:
    meta = json.loads(path.with_suffix(".sigmf-meta").read_bytes())
    named = meta["global"].get("core:dataset")
    return meta, mapped_bytes(path.with_name(Path(named).name) if named else path.with_suffix(".sigmf-data"))


def _open_archive(path: Path) -> tuple[Any, Array]:
    archive: Any = zipfile.ZipFile(path) if path.suffix.lower() == ".zip" else tarfile.open(path)  # noqa: SIM115
    with archive:
        names = archive.namelist() if path.suffix.lower() == ".zip" else archive.getnames()
        if len(metas := [name for name in names if name.endswith(".sigmf-meta")]) != 1:
            raise InputError(f"the archive holds {len(metas)} recordings; unpack it and name one .sigmf-meta file")
        if path.suffix.lower() not in (".gz", ".xz", ".zip"):
            data = archive.getmember(metas[0].removesuffix("meta") + "data")
            return json.load(archive.extractfile(metas[0])), mapped_bytes(path)[data.offset_data :][: data.size]
    from sigmf import SigMFArchiveReader

    recording = SigMFArchiveReader(path, skip_checksum=True).sigmffile
    return recording.ordered_metadata(), np.frombuffer(recording.data_buffer.getvalue(), np.uint8)
