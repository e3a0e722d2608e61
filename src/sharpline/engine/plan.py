"""Tables that depend on the sampling and the request but not on the data."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core.problem import Problem
from sharpline.core.sampling import Sampling
from sharpline.engine import state

#: At least; the FFT's length is then rounded up to a power of two.
CELLS_PER_BIN = 3
#: Positions off any lattice are spread linearly onto one this much finer than the domain needs.
SPREAD_MARGIN = 4
MAX_FFT = 2**18
#: A real component keeps this many bins from 0 and from the Nyquist frequency, where it meets its mirror image.
MIRROR_GAP = 0.02


class Plan(NamedTuple):
    settings: NDArray
    table: NDArray
    cells: NDArray
    twiddles: NDArray
    counts: bool  #: the count is to be found


def search_lattice(sampling: Sampling, cells_per_bin: float = CELLS_PER_BIN) -> tuple[float, bool, int]:
    """For a search by FFT: the range of locations it spans, whether positions fall on its lattice, its length."""
    width = sampling.domain[1] - sampling.domain[0]
    exact = sampling.step is not None and 1 / sampling.step <= SPREAD_MARGIN * width
    span = 1 / sampling.step if exact and sampling.step else SPREAD_MARGIN * width
    return span, exact, max(16, math.ceil(cells_per_bin * span * sampling.extent - 1e-6))


def make_plan(problem: Problem, weights: NDArray | None = None, searches: bool = True) -> Plan:
    """`weights` (samples,) are the samples' relative inverse noise variances. Without `searches`, no FFT is set up."""
    sampling, snapshots = problem.sampling, problem.snapshots
    samples, extent, real = len(sampling), sampling.extent, sampling.real
    weights = np.ones(samples) if weights is None else weights
    centre = float(sampling.positions @ weights / weights.sum())
    x = (sampling.positions - centre) / extent
    low, high = (edge * extent for edge in sampling.domain)

    span, exact, length = search_lattice(sampling)
    length = 1 << (length - 1).bit_length() if searches else 16
    span *= extent
    cell_width = span / length
    cells = length if sampling.period and exact else int((high - low) / cell_width + 1e-9) + 1
    # Spreading is truest at the centre of the FFT's range, so the middle cell is shifted there.
    cell = np.arange(cells) - cells // 2
    shift = np.sqrt(weights) * np.exp(-2j * np.pi * x * (low + cells // 2 * cell_width))
    lattice = (x - x[0]) * span
    table = np.zeros((5, -(-samples // 16) * 16))
    table[:, :samples] = x, np.sqrt(weights), shift.real, shift.imag, np.rint(lattice) if exact else lattice
    twiddles, reversed_bits = _fft_tables(length)
    equaliser = np.ones(cells) if exact else np.sinc(cell / length) ** -4

    rows = min(snapshots, samples)
    capacity = sampling.identifiable(snapshots)
    if rows == 1:  # more than half as many components as samples can fit anything in several ways
        capacity = min(capacity, max(samples // 2, problem.count or 0))
    gap = MIRROR_GAP if real else 0.0
    values = {
        "samples": samples,
        "rows": rows,
        "snapshots": snapshots,
        "capacity": min(capacity, limits.JOINT_COMPONENTS),
        "cells": cells,
        "count": -1 if problem.count is None else problem.count,
        "first_column": real,
        "columns_each": 1 + real,
        "real": real,
        "banded": sampling.banded,
        "is_array": sampling.is_array,
        "hides_drift": real and sampling.banded,
        "domain_low": low,
        "domain_high": high,
        "band_low": max(sampling.band[0] * extent, low + gap),
        "band_high": min(sampling.band[1] * extent, high - gap),
        "period": sampling.period * extent,
        "search_bins": high - low,
        "log_false_alarm": math.log(-math.log1p(-problem.false_alarm)),
        "weight": weights.sum(),
        "spread": math.sqrt(x**2 @ weights / weights.sum()),
        "freedom": samples - 1 if real else 2 * samples * snapshots,
        "cell_width": cell_width,
        "known_variance": 0.0,
        "known_freedom": 0.0,
        "centre": centre,
        "extent": extent,
    }
    settings = np.array([tuple(values[name] for name in state.SETTINGS.names or ())], state.SETTINGS)
    return Plan(settings, table, np.stack([reversed_bits[cell], equaliser]), twiddles, problem.count is None)


_remembered = lru_cache(maxsize=32)(make_plan)


def cached_plan(problem: Problem, searches: bool = True) -> Plan:
    """Plans for long records are made anew, as keeping them would hold on to much memory."""
    return (_remembered if len(problem.sampling) <= 2**14 else make_plan)(problem, None, searches)


@lru_cache(maxsize=8)
def _fft_tables(length: int) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Twiddle factors of the constant-geometry FFT, and where each of its outputs lands."""
    stages = np.arange(length.bit_length() - 1)[:, None]
    angle = -2 * np.pi * (np.arange(length // 2) >> stages << stages) / length
    reversed_bits = np.sum((np.arange(length) >> stages & 1) << stages[::-1], axis=0)
    return np.stack([np.cos(angle), np.sin(angle)], axis=1).astype(np.float32), reversed_bits
