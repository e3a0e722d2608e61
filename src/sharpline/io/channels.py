"""Choose among the interleaved channels of a recording (WAV, SigMF)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Capture, PairedSamples
from sharpline.io.columns import Column, pick
from sharpline.io.options import ReadOptions, option


def capture_from_channels(frames: NDArray[Any], rate: float | None, options: ReadOptions) -> Capture:
    """A capture of `frames`: (samples, channels), or (samples, channels, 2) for I and Q.

    Unsigned samples are offset binary, and are centred on 0. Unless that takes a copy, they stay in the file.
    """
    if frames.shape[0] == 0:
        raise InputError("it holds no samples")
    channels = np.moveaxis(frames, 0, 1)
    numbers = list(range(1, len(channels) + 1))
    if options.column not in (None, "all"):
        columns = [Column(number, channels[number - 1], f"CH{number}") for number in numbers]
        numbers = [column.number for column in pick(columns, options.column)]
        channels = channels[numbers[0] - 1][None] if len(numbers) == 1 else channels[np.array(numbers) - 1]
    names = [f"CH{number}" for number in numbers]
    notes: tuple[str, ...] = ()
    if options.iq and frames.ndim == 2:
        if len(channels) % 2:
            raise InputError(f"I/Q needs channels in pairs, but there are {len(channels)}")
        channels = np.moveaxis(channels.reshape(-1, 2, frames.shape[0]), 1, 2)
        names = [f"{real},{imag}" for real, imag in zip(names[::2], names[1::2], strict=True)]
    elif frames.ndim == 2 and len(channels) == 2 and options.column is None:
        notes = (
            f"the two channels are kept apart; {option('iq')} joins them as I and Q, {option('column')} picks one",
        )
    is_complex = channels.ndim == 3
    if len(channels) == 1:
        channels, names = channels[0], []
    return Capture(_decoded(channels, is_complex, options.iq_order), rate, channels=tuple(names), notes=notes)


def _decoded(stored: NDArray[Any], is_complex: bool, iq_order: str) -> NDArray[Any] | PairedSamples:
    middle = 2 ** (8 * stored.dtype.itemsize - 1) if stored.dtype.kind == "u" else 0
    if not is_complex:
        return (stored ^ middle).view(f"i{stored.dtype.itemsize}") if middle else stored
    if stored.dtype.kind == "f" and iq_order == "iq" and stored.strides[-1] == stored.itemsize:
        return stored.view(f"{stored.dtype.byteorder}c{2 * stored.itemsize}")[..., 0]
    real, imag = (0, 1) if iq_order == "iq" else (1, 0)
    # An SDR's unsigned codes lie evenly about the half step below the middle: 127.5 for 8 bits.
    return PairedSamples(stored[..., real], stored[..., imag], middle - 0.5 if middle else 0.0)
