"""Raw ADC captures of TI's DCA1000 card: little-endian int16, chirp after chirp.

Two lanes (xWR16xx, xWR18xx, xWR68xx): receiver after receiver, each as I0 I1 Q0 Q1 I2 I3 Q2 Q3 ...
Four lanes (xWR12xx, xWR14xx): sample after sample, each as the four lanes' I and then their Q.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Capture, PairedSamples
from sharpline.io.options import ReadOptions, check_choice, option


class _TwoLaneSamples(PairedSamples):
    """Parts shaped (..., samples / 2, 2), which no view can flatten. Slice the leading axes only."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.real.shape[:-2], 2 * self.real.shape[-2])

    def __getitem__(self, key: Any) -> NDArray[Any]:
        values = super().__getitem__(key)
        return values.reshape(*values.shape[:-2], self.shape[-1])


def read_dca1000(path: Path, options: ReadOptions) -> Capture:
    """Complex samples shaped (chirps, receivers, samples)."""
    samples, receivers, lanes = options.samples_per_chirp, options.receivers, options.lanes
    if samples is None:
        raise InputError(f"a DCA1000 capture does not record its shape; give {option('samples_per_chirp')}")
    check_choice("lanes", lanes, (2, 4))
    check_choice("receivers", receivers, (1, 2, 3, 4))
    if samples < 2 or (lanes == 2 and samples % 2):
        raise InputError(f"samples per chirp must be at least 2, and even on two lanes; got {samples}")
    # Four lanes are always written; those without a receiver hold zeros.
    chirp_bytes = 4 * samples * (4 if lanes == 4 else receivers)
    chirps, rest = divmod(path.stat().st_size, chirp_bytes)
    if rest or not chirps:
        raise InputError(
            f"it is truncated, or the configuration is wrong: {path.stat().st_size:,} bytes are not a whole "
            f"number of chirps of {samples} samples from {receivers} receivers ({chirp_bytes:,} bytes each)"
        )
    words = np.memmap(path, "<i2", "r")
    real, imag = (0, 1) if options.iq_order == "iq" else (1, 0)
    if lanes == 2:
        pairs = words.reshape(chirps, receivers, samples // 2, 2, 2)
        return Capture(_TwoLaneSamples(pairs[..., real, :], pairs[..., imag, :]))
    parts = words.reshape(chirps, samples, 2, 4).transpose(2, 0, 3, 1)[:, :, :receivers]
    return Capture(PairedSamples(parts[real], parts[imag]))
