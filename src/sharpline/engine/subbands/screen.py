"""Which subbands may hold something. This only saves time, so it errs on the side of looking."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainccinv

#: Noise is let through this many times as often as the search would take it for a line.
LENIENCE = 30.0
#: Cells to a core, at every scale.
CELLS = 128


def power_cells(spectrum: NDArray, first: int, last: int, size: int) -> NDArray[np.float64]:
    """The power from bin `first` to `last`, averaged over `size` bins at a time.

    Single bins also get the power halfway to the next, where a line would otherwise lose 4 dB.
    """
    values = spectrum[:, first : last + 1]
    if first < 0 or last >= spectrum.shape[1]:
        start = first % spectrum.shape[1]
        values = np.hstack([spectrum[:, start:], spectrum[:, : max(start + last + 1 - first - spectrum.shape[1], 0)]])
    power = _power(values[:, : last - first])
    if size == 1:
        return np.maximum(power, 0.5 * _power(np.diff(values[:, : last - first + 1], axis=1)), out=power)
    return pooled(power, size)


def pooled(cells: NDArray, size: int) -> NDArray[np.float64]:
    """The mean of each whole run of `size` cells."""
    return cells[: len(cells) // size * size].reshape(-1, size) @ np.full(size, 1 / size)


def _power(values: NDArray) -> NDArray[np.float64]:
    return sum(np.abs(row).astype(float, copy=False) ** 2 for row in values)  # type: ignore[return-value]


def _blocks(cells: NDArray, size: int) -> NDArray[np.float64]:
    return np.pad(cells, (0, -len(cells) % size), mode="reflect").reshape(-1, size)


def _medians(blocks: NDArray) -> NDArray[np.float64]:
    """Of short rows of an even length, which sort several times as fast as they partition."""
    ordered, half = np.sort(blocks, axis=1), blocks.shape[1] // 2
    return (ordered[:, half - 1] + ordered[:, half]) / 2


def _without_spikes(cells: NDArray) -> NDArray[np.float64]:
    """The median of each cell and its neighbours, which takes out narrow lines."""
    left, right = np.append(cells[1], cells[:-1]), np.append(cells[1:], cells[-2])
    return np.clip(cells, np.minimum(left, right), np.maximum(left, right))


def peaks(cells: NDArray, looks: float, chance: float, narrow: bool) -> NDArray[np.float64]:
    """The power of each cell that stands over the noise around it, alone or with its neighbours; otherwise 0.

    A cell of noise is the mean of `looks` exponential numbers. A `narrow` peak need stand over one side only.
    """
    cells = cells if narrow else _without_spikes(cells)
    padded = _blocks(cells, CELLS // 2).ravel()
    level = _medians(padded.reshape(-1, CELLS // 2)) * looks / gammainccinv(looks, 0.5)
    level = np.pad(level, 1 if narrow else 2, mode="reflect")
    floor = np.minimum.reduce([level[:-2], level[1:-1], level[2:]]) if narrow else np.maximum(level[:-4], level[4:])
    # The narrow cells are each the larger of two, which raises their median by about a third.
    floor, hot = floor / (1 + 0.35 * narrow / looks**0.5), np.zeros(len(padded), bool)
    for size in (1, 4, 16):
        limit = gammainccinv(size * looks, min(LENIENCE * chance / len(cells), 0.01)) / (size * looks)
        limit *= (1 + 0.35 * (size > 1) / looks**0.5) if narrow else 1.5
        means = pooled(padded, size).reshape(len(floor), -1) if size > 1 else padded.reshape(len(floor), -1)
        hot.reshape(-1, size)[(means > limit * floor[:, None]).ravel()] = True
    return cells * hot[: len(cells)]


def changes(early: NDArray, late: NDArray, looks: float) -> NDArray[np.float64]:
    """The power of each cell in a wide stretch that differs between the record's halves, as decays and chirps do."""
    contrast = np.abs(np.log(_without_spikes(early) + 1e-300) - np.log(_without_spikes(late) + 1e-300))
    wide = _medians(_blocks(contrast, CELLS // 8)) > 0.1 + 2.5 / looks**0.5
    return np.where(np.repeat(wide, CELLS // 8)[: len(early)], early + late, 0.0)


def starts_loud(rows: NDArray) -> bool:
    """Whether the first samples stand over the rest, as those of a brief transient do. Differences leave out drift."""
    power = _power(np.diff(rows, axis=1))
    sizes = len(power) // np.array([16, 128])
    return any(power[:size].mean() > (1.2 + 8 / size**0.5) * power.mean() for size in sizes[sizes > 0])
