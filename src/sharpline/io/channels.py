"""Recordings of interleaved channels: raw I/Q, audio and SigMF."""

import math
import re
from pathlib import Path

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Array, Capture, PairedSamples
from sharpline.io.columns import Column, pick
from sharpline.io.options import ReadOptions, option


def read_raw(path: Path, options: ReadOptions, datatype: str) -> Capture:
    return capture_from_channels(as_frames(mapped_bytes(path), datatype, 1), None, options)


def mapped_bytes(path: Path) -> Array:
    return np.memmap(path, np.uint8, "r") if path.stat().st_size else np.empty(0, np.uint8)


def as_frames(stored: Array, datatype: str, channels: int) -> Array:
    """View bytes of a SigMF type such as `cf32_le` as (samples, channels), with a last axis of I and Q if complex."""
    if not (match := re.fullmatch(r"([rc])(f32|f64|[iu](?:8|16|32))(_le|_be)?", datatype)):
        raise InputError(f"unknown sample type {datatype!r}")
    dtype = np.dtype(f"{'>' if match[3] == '_be' else '<'}{match[2][0]}{int(match[2][1:]) // 8}")
    frame = (channels, 2) if match[1] == "c" else (channels,)
    if stored.size % (math.prod(frame) * dtype.itemsize):
        raise InputError(f"it is truncated or is not {datatype}: {stored.size:,} bytes are no whole number of samples")
    return stored.view(dtype).reshape(-1, *frame)


def capture_from_channels(frames: Array, rate: float | None, options: ReadOptions) -> Capture:
    """A capture of `frames`. Unsigned samples are centred on 0. Unless that takes a copy, they stay in the file."""
    if frames.shape[0] == 0:
        raise InputError("it holds no samples")
    channels = np.moveaxis(frames, 0, 1)
    columns = [Column(number, values, f"CH{number}") for number, values in enumerate(channels, 1)]
    if options.column not in (None, "all"):
        columns = pick(columns, options.column)
        channels = columns[0].values[None] if len(columns) == 1 else np.stack([column.values for column in columns])
    names, notes = [column.name for column in columns], []
    if options.iq and frames.ndim == 2:
        if len(channels) % 2:
            raise InputError(f"I/Q needs channels in pairs, but there are {len(channels)}")
        channels = np.moveaxis(channels.reshape(-1, 2, frames.shape[0]), 1, 2)
        names = [f"{real},{imag}" for real, imag in zip(names[::2], names[1::2], strict=True)]
    elif frames.ndim == 2 and len(channels) == 2 and options.column is None:
        notes = [f"the two channels are kept apart; {option('iq')} makes them I and Q, {option('column')} picks one"]
    source = _decoded(channels[0] if len(channels) == 1 else channels, channels.ndim == 3, options.iq_order)
    return Capture(source, rate, channels=tuple(names) if len(names) > 1 else (), notes=tuple(notes))


def _decoded(stored: Array, is_complex: bool, iq_order: str) -> Array | PairedSamples:
    middle = 2 ** (8 * stored.dtype.itemsize - 1) if stored.dtype.kind == "u" else 0
    if not is_complex:
        return (stored ^ middle).view(f"i{stored.dtype.itemsize}") if middle else stored
    if stored.dtype.kind == "f" and iq_order == "iq" and stored.strides[-1] == stored.itemsize:
        return stored.view(f"{stored.dtype.byteorder}c{2 * stored.itemsize}")[..., 0]
    real, imag = (0, 1) if iq_order == "iq" else (1, 0)
    # An SDR's unsigned codes lie evenly about the half step below the middle: 127.5 for 8 bits.
    return PairedSamples(stored[..., real], stored[..., imag], middle - 0.5 if middle else 0.0)
