"""Detections that lie close enough in range and speed to be fitted together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.steering import wrap

#: In bins: how near a peak must be to join a cluster, the longest side of one, and the patch's least margin around it.
JOINS, LONGEST, MARGIN = 3, 4, 2


class Cluster(NamedTuple):
    peaks: list[int]  #: the strongest first
    centre: tuple[int, int]  #: of its patch, as a signed Doppler bin and a range bin
    half: tuple[int, int]  #: the patch's bins to each side


def cluster_peaks(bins: NDArray, loops: int) -> list[Cluster]:
    """`bins` are (peaks, 2), Doppler and range, strongest first."""
    apart = bins[None] - bins[:, None]
    apart[..., 0] = wrap(apart[..., 0], loops)
    near = np.abs(apart).max(axis=-1) <= JOINS
    is_free, clusters = np.ones(len(bins), bool), []
    for first in range(len(bins)):
        if is_free[first]:
            members, is_free[first] = [first], False
            low = high = np.zeros(2, int)
            for member in members:
                for other in np.flatnonzero(near[member] & is_free).tolist():
                    lower, higher = np.minimum(low, apart[first, other]), np.maximum(high, apart[first, other])
                    if (higher - lower).max() <= LONGEST:
                        members.append(other)
                        low, high, is_free[other] = lower, higher, False
            centre, half = bins[first] + (low + high) // 2, MARGIN + (high - low + 1) // 2
            centre[0] = wrap(centre[0], loops)
            clusters.append(Cluster(members, tuple(centre.tolist()), tuple(half.tolist())))
    return clusters
