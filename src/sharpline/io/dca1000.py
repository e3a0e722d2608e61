"""Raw ADC captures of TI's DCA1000 card: little-endian int16, chirp after chirp.

Two lanes (xWR16xx, xWR18xx, xWR68xx): receiver after receiver, as I0 I1 Q0 Q1 I2 I3 Q2 Q3 ...
Four lanes (xWR12xx, xWR14xx): sample after sample, each as the four lanes' I and then their Q.
The command-line recorder reorders either into pairs, I0 Q0 I1 Q1, unless it is told not to.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Array, Capture
from sharpline.io.dca1000_files import Recording, open_recording
from sharpline.io.dca1000_order import settle_order
from sharpline.io.options import ReadOptions, check_choice, option

# The identifier that opens the SDK's HSI header, as the lanes carry it and as it is once reordered.
_HEADER_IDS = np.array([[0x0ADC, 0x0ADC, 0x0CDA, 0x0CDA], [0x0ADC, 0x0CDA, 0x0ADC, 0x0CDA]], "<i2")
_HEADER_BYTES = range(52, 257)
_FORMATS_WITH_MORE_THAN_SAMPLES = (2, 3, 4, 7)


@dataclass(frozen=True, eq=False)
class CardSamples:
    """Complex samples shaped (chirps, receivers, samples), decoded only when sliced."""

    recording: Recording
    receivers: int
    samples: int
    lanes: int
    iq_order: str
    reordered: bool = False
    header_bytes: int = 0

    ndim = 3
    dtype = np.dtype(np.complex64)

    @property
    def chirp_bytes(self) -> int:
        # Four lanes are always written; those without a receiver hold zeros.
        return self.header_bytes + 4 * self.samples * (4 if self.lanes == 4 else self.receivers)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.recording.size // self.chirp_bytes, self.receivers, self.samples

    def __getitem__(self, key: Any) -> Array:
        first, *rest = key if isinstance(key, tuple) else (key,)
        if isinstance(first, slice) and first.step in (None, 1):
            chirps = range(self.shape[0])[first]
            return self._decode(chirps.start, len(chirps))[:, *rest]
        if isinstance(first, int | np.integer):
            return self._decode(range(self.shape[0])[first], 1)[0, *rest]
        return self._decode(0, self.shape[0])[key]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def _decode(self, start: int, count: int) -> NDArray[np.complex64]:
        stored = self.recording.read(start * self.chirp_bytes, count * self.chirp_bytes)
        words = stored.view("<i2").reshape(count, self.chirp_bytes // 2)
        # The recorder writes zeros for a lost packet, so those pass.
        if self.header_bytes and not np.isin(words[:, :4], [0, *_HEADER_IDS[1]]).all():
            raise InputError(
                f"a header is missing among chirps {start} to {start + count - 1}: bytes were lost, or other "
                "data lie between the chirps (record with dataLoggingMode multi, and read the _hdr_0ADC file)"
            )
        body = words[:, self.header_bytes // 2 :]
        paired = body if self.reordered else body.reshape(-1, 2, self.lanes).swapaxes(1, 2)
        pairs = paired.reshape(-1, 2)[:, :: 1 if self.iq_order == "iq" else -1]
        values = np.ascontiguousarray(pairs, np.float32).view(np.complex64)
        if self.lanes == 2:
            return values.reshape(count, self.receivers, self.samples)
        return values.reshape(count, self.samples, 4).swapaxes(1, 2)[:, : self.receivers]


def read_dca1000(path: Path, options: ReadOptions) -> Capture:
    samples, receivers, lanes = options.samples_per_chirp, options.receivers, options.lanes
    if samples is None:
        raise InputError(f"a DCA1000 capture does not record its shape; give {option('samples_per_chirp')}")
    check_choice("lanes", lanes, (2, 4))
    check_choice("receivers", receivers, (1, 2, 3, 4))
    if samples < 2 or (lanes == 2 and samples * receivers % 2):
        raise InputError(
            f"samples per chirp must be at least 2, and on two lanes even over all receivers; got {samples}"
        )
    recording = open_recording(path)
    source = CardSamples(recording, receivers, samples, lanes, options.iq_order, bool(options.reordered))
    source = replace(source, header_bytes=_header_bytes(recording, source.chirp_bytes))
    chirps, rest = divmod(recording.size, source.chirp_bytes)
    if not chirps or (rest and not options.unfinished):
        raise InputError(
            f"it is truncated, or the configuration is wrong: {recording.size:,} bytes are not a whole "
            f"number of chirps of {samples} samples from {receivers} receivers ({source.chirp_bytes:,} bytes each)"
            + (f"; if the recorder was stopped early, give {option('unfinished')}" if chirps else "")
        )
    notes = [f"the recording is joined from {len(recording.parts)} files"] if len(recording.parts) > 1 else []
    if source.header_bytes:
        notes.append(f"a header of {source.header_bytes} bytes before each chirp is left out")
    if options.reordered is None:
        reordered, found = settle_order(source, replace(source, reordered=True))
        source, notes = replace(source, reordered=reordered), [*notes, *found]
    return Capture(source, notes=tuple(notes))


def _header_bytes(recording: Recording, sample_bytes: int) -> int:
    """The length of the header before each chirp, which is padded to suit the chirp; 0 if there is none."""
    head = recording.read(0, min(recording.size, 2 * sample_bytes + 2**16)).tobytes()
    identifier = next((words.tobytes() for words in _HEADER_IDS if words.tobytes() in head), None)
    if identifier is None:
        return 0
    if not head.startswith(identifier):
        raise InputError("it starts in the middle of a chirp, so the start of each frame is not known")
    words = np.frombuffer(head.ljust(26, b"\0"), "<u2", 13)
    if words[12] >> 8 in _FORMATS_WITH_MORE_THAN_SAMPLES:
        raise InputError("its chirps carry parameters or quality data; record with dataFmt 1 in lvdsStreamCfg")
    stride = head.find(identifier, len(identifier))
    found = (stride if stride > 0 else recording.size) - sample_bytes
    stated = 2 * int(words[9 if identifier == _HEADER_IDS[1].tobytes() else 10])
    if found not in _HEADER_BYTES or (stated in _HEADER_BYTES and stated != found):
        raise InputError(
            f"its chirp headers are {found + sample_bytes:,} bytes apart, which does not fit the "
            f"{sample_bytes:,} bytes of samples that the configuration gives a chirp"
        )
    return found
