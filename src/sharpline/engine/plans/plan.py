"""The settings and tables of a search."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core.aperture import Aperture
from sharpline.core.problem import Problem
from sharpline.core.sampling import Sampling
from sharpline.engine import state
from sharpline.engine.model.atoms import MIRROR_GAP
from sharpline.engine.plans import arrays
from sharpline.engine.plans.window import is_aliased, least_squares_weights
from sharpline.engine.state import CHIRP, DECAY, FURTHER, LOCATION, STEADY

#: At least; the FFT's length is then rounded up to a power of two.
CELLS_PER_BIN = 3
#: Positions off any lattice are spread linearly onto one this much finer than a scan's range needs.
SPREAD_MARGIN = 4
#: A wider domain is scanned in several parts.
LONGEST_FFT = 2**17
#: Samples times the square of the capacity, which is what one step of refinement costs.
MOST_WORK = 2**25
#: The search stops refining its answer after so much work, which takes about 0.3 ms per sample or 2 s in all.
BUDGET_PER_SAMPLE, LARGEST_BUDGET = 2**20, 2**32
#: With fewer samples, neither a shape nor a colour could pay its price.
FEWEST_FOR_SHAPES, FEWEST_FOR_COLOUR = 8, 12
_FIXED_SHAPES = {"decaying": STEADY | 1 << DECAY, "chirping": STEADY | 1 << CHIRP}


class Plan(NamedTuple):
    settings: NDArray
    table: NDArray
    cells: NDArray
    twiddles: NDArray
    waves: int
    channel_errors: NDArray  #: their covariance, where its structure is known
    patch: NDArray = np.zeros(1, state.PATCH)


def capacity_of(problem: Problem) -> int:
    """How many components are fitted together."""
    samples, wanted = len(problem.sampling), problem.count or 0
    most = min(limits.JOINT_COMPONENTS, max(math.isqrt(MOST_WORK // samples), 12, wanted + 4))
    if problem.snapshots == 1:  # more than half as many components as samples can fit anything in several ways
        most = min(most, max(samples // 2, wanted))
    return min(most, problem.sampling.identifiable(problem.snapshots))


def make_plan(problem: Problem, located: int | None = None, is_subspace: bool = False) -> Plan:
    """With a number of components that are already `located`, no search is set up.

    With `is_subspace`, each snapshot is an eigenvector of an array's covariance.
    """
    sampling = problem.sampling
    table = arrays.element_table(sampling) if isinstance(sampling, Aperture) else _sample_table(sampling)
    values = common_values(problem, table, located, is_subspace)
    cells, twiddles = np.zeros((2, 1)), _fft_tables(16)[0]
    if isinstance(sampling, Aperture):
        values |= arrays.space_values(sampling)
        if located is None:
            cells, twiddles = arrays.beam_tables(sampling, values)
    elif located is None:
        values["aliased"] = is_aliased(sampling)
        cells, twiddles = _scan_tables(sampling, table, values)
    errors = arrays.channel_errors(sampling, values) if located is None else np.zeros((0, 0))
    return finished(values, table, cells, twiddles, errors)


def finished(values: dict, table: NDArray, cells: NDArray, twiddles: NDArray, channel_errors: NDArray) -> Plan:
    values["slots"] = values["trend_slots"] + values["capacity"]
    waves, settings = _lay_out_waves(values), np.zeros(1, state.SETTINGS)
    for name, value in values.items():
        settings[name] = value
    return Plan(settings, table, cells, twiddles, waves, channel_errors)


def with_variance(plan: Plan, variance: NDArray) -> Plan:
    """The same plan for samples of unequal noise."""
    settings, table = plan.settings.copy(), plan.table.copy()
    settings["weighted"], settings["channels"], table[state.VARIANCE, : len(variance)] = True, 0, variance
    return plan._replace(settings=settings, table=table)


def common_values(problem: Problem, table: NDArray, located: int | None = None, is_subspace: bool = False) -> dict:
    sampling, snapshots, extent = problem.sampling, problem.snapshots, problem.sampling.extent
    samples, real, is_series = len(sampling), sampling.real, not sampling.is_array
    low, high = (edge * extent for edge in sampling.domain)
    gap = MIRROR_GAP if real else 0.0
    shapes = is_series and located is None and problem.shape != "steady"
    return {
        "samples": samples,
        "rows": min(snapshots, samples),
        "snapshots": snapshots,
        "capacity": capacity_of(problem) if located is None else located,
        "count": -1 if problem.count is None else problem.count,
        "dimensions": state.DIMENSIONS if shapes else 1,
        "fixed_shape": _FIXED_SHAPES.get(problem.shape, STEADY) if shapes else STEADY,
        "trend_slots": state.TREND_TERMS // 2 if sampling.has_trend else 0,
        "is_real": real,
        "strong_rows": snapshots * is_subspace,
        "is_even": sampling.uniform,
        "finds_shapes": shapes and problem.shape == "auto" and samples >= FEWEST_FOR_SHAPES,
        "finds_colour": is_series and samples >= FEWEST_FOR_COLOUR,
        "weighted": sampling.variance is not None,
        "is_array": sampling.is_array,
        "is_banded": sampling.banded or not sampling.period,
        "places": 1,
        "sheets": 1,
        "highest_order": min(state.ORDER, samples // 4, table[state.RUN].max()),
        "domain_low": low,
        "domain_high": high,
        "band_low": max(sampling.band[0] * extent, low + gap),
        "band_high": min(sampling.band[1] * extent, high - gap),
        "period": (high - low) * bool(sampling.period),
        "search_bins": max(high - low, 1.0),
        "origin": 0.0 if low <= 0 <= high else np.nan,
        "fastest_decay": samples / 2,
        "spread": table[LOCATION, :samples].std(),
        "centre": table[: state.DIMENSIONS, :samples].mean(axis=1),
        "record_end": sampling.span / extent,
        "record_length": sampling.length / extent,
        "numbers": samples * snapshots * (0.5 if real else 1.0),
        "log_gamma_snapshots": math.lgamma(snapshots),
        "false_alarm": problem.false_alarm,
        "budget": min(BUDGET_PER_SAMPLE * max(samples, (high - low) / 4, 256), LARGEST_BUDGET)
        * min(snapshots, samples) ** 0.5,
        "extent": extent,
    }


_remembered = lru_cache(maxsize=32)(make_plan)


def cached_plan(problem: Problem, located: int | None = None, is_subspace: bool = False) -> Plan:
    """Plans for long records are made anew, as keeping them would hold on to much memory."""
    problem = replace(problem, noise_power=None, mixing=None) if problem.mixing is not None else problem
    return (_remembered if len(problem.sampling) <= 2**14 else make_plan)(problem, located, is_subspace)


def _sample_table(sampling: Sampling) -> NDArray[np.float64]:
    samples, time = len(sampling), sampling.positions / sampling.extent
    padded = arrays.blank_table(samples)
    table = padded[:, :samples]
    table[LOCATION] = table[DECAY] = time
    table[FURTHER], table[FURTHER + 1 : FURTHER + 3] = time**2, time**3
    table[CHIRP] = time * (time - sampling.length / sampling.extent) / 2
    table[state.GAP, 1:] = np.diff(sampling.positions) / sampling.extent
    if sampling.variance is not None:
        table[state.VARIANCE] = sampling.variance / sampling.variance.mean()
    # How many samples in a row come before each at the usual spacing, give or take some jitter.
    usual = np.median(table[state.GAP, 1:])
    follows = np.abs(table[state.GAP] - usual) < 0.1 * usual
    if follows.mean() > 0.45:
        table[state.RUN] = np.arange(samples) - np.maximum.accumulate(np.arange(samples) * ~follows)
    return padded


def _scan_tables(sampling: Sampling, table: NDArray, values: dict) -> tuple[NDArray, NDArray]:
    """Fills in the lattice of `table` and the search grid of `values`; returns `State.cells` and the twiddles."""
    samples, width = len(sampling), values["domain_high"] - values["domain_low"]
    time, per_bin = table[LOCATION, :samples], CELLS_PER_BIN * max(values["spread"] / 0.3, 1.0) ** 2
    span = sampling.extent / sampling.step if sampling.step else math.inf
    exact = span <= SPREAD_MARGIN * width and per_bin * span <= LONGEST_FFT
    span = span if exact else min(SPREAD_MARGIN * width, LONGEST_FFT / per_bin)
    length = max(16, 1 << (math.ceil(per_bin * span - 1e-6) - 1).bit_length())
    cell_width = span / length
    cells = length if sampling.period and exact else int(width / cell_width + 1e-9) + 1
    per_fft = cells if exact else min(cells, length // SPREAD_MARGIN + 1)
    lattice = np.rint((time - time[0]) * span) + np.rint(time[0] * span) if exact else time * span
    table[state.LATTICE, :samples] = lattice % length % length  # a tiny negative number first comes out as `length`
    values |= {
        "cells": cells,
        "cells_per_fft": per_fft,
        "cell_width": cell_width,
        "fills_lattice": exact and sampling.uniform,
    }

    twiddles, reversed_bits = _fft_tables(length)
    cell = np.arange(cells) - per_fft // 2
    rows = [
        reversed_bits[cell % length],
        np.ones(cells) if exact else np.sinc(np.minimum(cell, per_fft) / length) ** -4,
    ]
    grid = (values["domain_low"] + np.arange(cells) * cell_width) / sampling.extent
    return np.array([*rows, *least_squares_weights(sampling, grid)]), twiddles


def _lay_out_waves(values: dict) -> int:
    """Sets the offsets into `State.waves`; returns how many waves there are."""
    sizes = dict.fromkeys(("data", "white", "residual", "raw", "forward", "backward"), values["rows"])
    sizes |= {
        "spare": 1,
        "shift": 1,
        "weight": 1,
        "signal": 1,
        "filters": 3 * state.SECTIONS,
        "grid": state.PAIR_POINTS,
    }
    end = values["slots"] * (1 + values["dimensions"])
    for name, size in sizes.items():
        values[f"{name}_at"], end = end, end + size
    return end if "cells" in values else values["filters_at"]


@lru_cache(maxsize=8)
def _fft_tables(length: int) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Twiddle factors of the constant-geometry FFT, and where each of its outputs lands."""
    stages = np.arange(length.bit_length() - 1)[:, None]
    angle = -2 * np.pi * (np.arange(length // 2) >> stages << stages) / length
    reversed_bits = np.sum((np.arange(length) >> stages & 1) << stages[::-1], axis=0)
    return np.stack([np.cos(angle), np.sin(angle)], axis=1).astype(np.float32), reversed_bits
