"""WAV files. Samples keep their stored scale."""

import warnings
from pathlib import Path

from scipy.io import wavfile

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.channels import capture_from_channels
from sharpline.io.options import ReadOptions

_SIZE_IS_ELSEWHERE = 0xFFFFFFFF  # RF64


def read_wav(path: Path, options: ReadOptions) -> Capture:
    with path.open("rb") as file:
        head = file.read(28)
    claimed = int.from_bytes(head[4:8], "big" if head[:4] == b"RIFX" else "little")
    if head[:4] == b"RF64" and claimed == _SIZE_IS_ELSEWHERE:
        claimed = int.from_bytes(head[20:28], "little")
    if head[8:12] == b"WAVE" and claimed > path.stat().st_size:
        raise InputError(
            f"it is truncated: its header gives {claimed + 8:,} bytes and it holds {path.stat().st_size:,}"
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)  # about chunks of metadata
        try:
            rate, frames = wavfile.read(path, mmap=True)
        except ValueError as error:
            if "container size" not in str(error):
                raise
            rate, frames = wavfile.read(path)  # 24-bit samples cannot be mapped
    return capture_from_channels(frames[:, None] if frames.ndim == 1 else frames, float(rate) or None, options)
