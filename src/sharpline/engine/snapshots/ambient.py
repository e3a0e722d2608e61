"""The noise of an array, from the eigenvalues of many snapshots: white, of unequal levels, or mildly correlated."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.snapshots import compress
from sharpline.engine.state import STRONG_ROWS

#: An eigenvalue is signal if it passes the edge of noise's by so many Tracy-Widom scales, which noise does at 1e-4.
EDGE_SCALES = 2.0
#: The next is searched too if it passes so many, as its direction may show a source that its size does not.
DOUBTFUL_SCALES = -2.0
#: So many rows must be left to tell the noise's level, unless there are twice as many snapshots as elements.
FEWEST_NOISE_ROWS = 8
#: Mild correlation raises that edge by up to this factor.
MILD = 1.6
#: An element with this much of itself in the signal subspace may only be noisier than the rest.
LEVERAGE = 0.8
FACTOR_STEPS = 8


class Ambient(NamedTuple):
    """Each field is (batch,)."""

    rank: NDArray[np.intp]  #: how many rows are signal; 0 also where the rows cannot tell
    searched: NDArray[np.intp]  #: those, and a doubtful one
    noise_power: NDArray[np.float64]
    roughness: NDArray[np.float64]  #: the variance of the noise's eigenvalues over white noise's; 1 if it is white
    kurtosis: NDArray[np.float64]  #: by this factor, an unsteady level makes the snapshots count for fewer

    def scenes(self, index: NDArray | slice) -> "Ambient":
        return Ambient._make(field[index] for field in self)


def assess(rows: NDArray, snapshots: int, kurtosis: NDArray) -> Ambient:
    """Of orthogonal `rows` (batch, R, elements), strongest first.

    Eigenvalues just over white noise's are faint sources if they are fewer than those that are white, and
    otherwise correlated noise.
    """
    energy, elements, rank = np.vecdot(rows, rows).real, rows.shape[2], np.arange(rows.shape[1])
    noise = np.cumsum(energy[:, ::-1], axis=1)[:, ::-1] / ((snapshots - rank) * (elements - rank))
    a, b = np.sqrt(snapshots - rank), np.sqrt((elements - rank) * kurtosis[:, None])
    scale = noise * (a + b) * (1 / a + 1 / b) ** (1 / 3)
    edge = noise * (a + b) ** 2 + EDGE_SCALES * scale
    found = np.argmax(energy <= edge, axis=1)
    # Each eigenvalue against the mean of those under it, so that equal ones do not hide each other.
    clear = np.max((rank[:-1] + 1) * (energy[:, :-1] > MILD * edge[:, 1:]) * (rank[:-1] < found[:, None]), axis=1)
    is_rough = found - clear >= len(rank) - found
    found = np.where(is_rough, clear, found)
    power = np.maximum(noise[np.arange(len(rows)), found], 1e-14 * energy[:, 0] / (snapshots * elements)) + 1e-300
    scatter = np.mean((energy / (snapshots * power[:, None]) - 1) ** 2, axis=1, where=rank >= found[:, None])
    roughness = np.where(is_rough, np.maximum(scatter * snapshots / (elements - found), 1.01), 1.0)
    trusted = (snapshots >= 2 * elements) | (len(rank) - found >= np.maximum(found, FEWEST_NOISE_ROWS))
    trusted &= found <= STRONG_ROWS
    is_doubtful = (energy > edge + (DOUBTFUL_SCALES - EDGE_SCALES) * scale)[np.arange(len(rows)), found]
    searched = found + (is_doubtful & ~is_rough & (found > 0) & (found < min(STRONG_ROWS, len(rank) - 2)))
    return Ambient(found * trusted, searched * trusted, power, np.where(trusted, roughness, 1.0), kurtosis)


def may_be_unequal(rows: NDArray, ambient: Ambient) -> NDArray[np.bool_]:
    """(batch,): whether unequal levels of noise might explain some of the rank, or the roughness."""
    return (_leverage(rows, ambient.rank).max(axis=1) > LEVERAGE) | (ambient.roughness > 1)


def unequal_levels(rows: NDArray, ambient: Ambient, snapshots: int) -> tuple[NDArray, NDArray, Ambient] | None:
    """Factor analysis of one scene (1, R, elements), at the lowest rank that leaves only noise.

    Returns each element's variance at a mean of 1, the rows of the levelled data, and their noise; or None if that
    explains no more than equal levels do.
    """
    elements, is_rough = rows.shape[2], ambient.roughness[0] > 1
    variance = np.sum(np.abs(rows[0]) ** 2, axis=0) + 1e-300
    for rank in range(ambient.rank[0] + is_rough):
        if (elements - rank) ** 2 <= 2 * elements:  # the levels could then stand in for a source
            break
        for _ in range(FACTOR_STEPS if rank else 0):
            levelled = compress(rows / np.sqrt(variance))[0]
            left = np.sum(np.abs(levelled[0, rank:]) ** 2, axis=0)
            variance *= (
                left / np.maximum(1 - _leverage(levelled, np.array([rank]))[0], 1e-3) + 1e-6 * left.mean() + 1e-300
            )
            variance /= variance.mean()
        variance /= variance.mean()
        levelled = compress(rows / np.sqrt(variance))[0]
        own = assess(levelled, snapshots, ambient.kurtosis)
        if own.rank[0] <= rank and (own.rank[0] < ambient.rank[0] or own.roughness[0] < ambient.roughness[0] / 2):
            return variance, levelled, own
    return None


def _leverage(rows: NDArray, rank: NDArray) -> NDArray[np.float64]:
    """(batch, elements): the share of each element that lies in the span of the first `rank` rows."""
    power = np.abs(rows[:, : rank.max()]) ** 2
    return np.sum(
        power / (power.sum(axis=2, keepdims=True) + 1e-300), 1, where=(np.arange(rank.max()) < rank[:, None])[..., None]
    )
