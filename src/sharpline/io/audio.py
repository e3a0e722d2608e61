"""WAV, FLAC and the other formats of libsndfile. Samples keep their stored scale."""

from pathlib import Path
from typing import Literal

import numpy as np
import soundfile

from sharpline.errors import InputError
from sharpline.io.capture import Array, Capture
from sharpline.io.channels import capture_from_channels
from sharpline.io.options import ReadOptions

_UNKNOWN_LENGTH = 0x7FFF0000  # a program that writes to a pipe claims about 2 or 4 GiB, or else nothing
_MAPPED = {"PCM_16": "i2", "PCM_32": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
_DECODED = dict.fromkeys(("PCM_U8", "PCM_S8", "PCM_16", "ULAW", "ALAW"), "int16") | {"DOUBLE": "float64"}
_DECODED |= dict.fromkeys(("PCM_24", "PCM_32"), "int32")


def read_audio(path: Path, options: ReadOptions) -> Capture:
    with path.open("rb") as file:
        head, size = file.read(36), path.stat().st_size
    order: Literal["big", "little"] = "big" if head[:4] == b"RIFX" else "little"
    claimed = 8 + int.from_bytes(head[20:28] if head[:4] == b"RF64" else head[4:8], order)
    if head[8:12] == b"WAVE" and size < claimed and (claimed < _UNKNOWN_LENGTH or head[:4] == b"RF64"):
        raise InputError(f"it is truncated: its header gives {claimed:,} bytes and it holds {size:,}")
    try:
        rate, frames = _frames(path, order, size)
    except soundfile.LibsndfileError:
        if head[8:12] != b"WAVE":
            raise
        from scipy.io import wavfile  # which writes 64-bit integers that only it can read

        rate, frames = wavfile.read(path)
    return capture_from_channels(frames[:, None] if frames.ndim == 1 else frames, float(rate) or None, options)


def _frames(path: Path, order: Literal["big", "little"], size: int) -> tuple[int, Array]:
    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        if sound.format not in ("WAV", "WAVEX", "RF64") or sound.subtype not in _MAPPED:
            sound.seekable = lambda: False  # or each read ends in a seek, which fails in a FLAC of unknown length
            blocks = [np.empty((0, sound.channels), decoded := _DECODED.get(sound.subtype, "float32"))]
            while len(block := sound.read(2**20 // sound.channels, decoded, always_2d=True)):
                blocks.append(block)
            frames = np.concatenate(blocks)
            if sound.format == "FLAC" and len(frames) < sound.frames < 2**36:  # the most that FLAC can state
                raise InputError(f"it is truncated: it holds {len(frames):,} of {sound.frames:,} samples")
            return sound.samplerate, (frames // 256 + 128).astype("u1") if sound.subtype.endswith("8") else frames
        sound.seek(0)  # leaves `file` at the first sample
        dtype = np.dtype(_MAPPED[sound.subtype]).newbyteorder(order)
        length = sound.frames or (size - file.tell()) // (dtype.itemsize * sound.channels)
        return sound.samplerate, np.memmap(path, dtype, "r", file.tell(), (length, sound.channels))
