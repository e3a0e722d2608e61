"""Tell from its echoes whether TI's recorder reordered a capture: the wrong order gives each echo three ghosts."""

from collections.abc import Iterator

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Array, LazySamples
from sharpline.io.options import option

_BLOCKS, _BLOCK_CHIRPS = 5, 192
_ROUNDING_POWER = 1 / 6
_DECISIVE_NATS = 20.0


def settle_order(as_sent: LazySamples, reordered: LazySamples) -> tuple[bool, tuple[str, ...]]:
    """Whether the second reading is the true one, and what to tell the user."""
    _, channels, samples = as_sent.shape
    echoes = lead = variance = 0.0
    for block in sample_blocks(as_sent.shape[0], _BLOCK_CHIRPS):
        power = np.stack([np.sum(np.abs(range_doppler(part[block])) ** 2, axis=1) for part in (as_sent, reordered)])
        power /= max(np.median(power, axis=(1, 2)).min() / (channels - 1 / 3), _ROUNDING_POWER)
        # Both readings hold the same energy. Under the knee a cell costs what noise would, and over it far
        # less, so the reading that gathers the energy into fewer cells is the cheaper.
        knee = channels + 5 * np.sqrt(channels)
        cost = np.minimum(power, knee) + knee * np.log(np.maximum(power / knee, 1))
        lead += np.sum(cost[0] - cost[1])
        echoes += np.sum(power - cost, axis=(1, 2)).max()
        # The readings put a word under neighbouring points of the window, so noise alone gives a small lead.
        variance += channels * power[0].size * (2 * np.pi / samples) ** 2
    decisive = _DECISIVE_NATS + 5 * np.sqrt(variance)
    if abs(lead) > decisive:
        return bool(lead > 0), ("the echoes show that TI's recorder reordered the samples",) if lead > 0 else ()
    choice = option("reordered", "reordered or --no-reordered")
    if echoes > 10 * decisive:
        raise InputError(f"the echoes do not show whether TI's recorder reordered the samples; give {choice}")
    return False, (f"no echo shows the order of the samples, which is taken as the card sends it; see {choice}",)


def sample_blocks(total: int, length: int) -> Iterator[slice]:
    """A few of the consecutive blocks of `length` in `total`, spread from the first to the last."""
    last = max(total // length - 1, 0)
    for block in np.unique(np.linspace(0, last, _BLOCKS).astype(int)).tolist():
        yield slice(block * length, (block + 1) * length)


def range_doppler(chirps: Array) -> Array:
    """The windowed spectrum of (chirps, channels, samples), scaled to keep the power of white noise."""
    window = np.outer(*(np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 2 for n in chirps.shape[::2]))
    return np.fft.fft2(chirps * (window / np.linalg.norm(window))[:, None], axes=(0, 2))
