"""The plan for a patch of a radar's range-Doppler spectrum, and the filters that whiten its bins."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.problem import Problem
from sharpline.engine import state
from sharpline.engine.plans import arrays
from sharpline.engine.plans.plan import Plan, common_values, finished

#: Echoes are sought and fitted up to so many bins past a patch's last, as they leak into it.
SCANNED_MARGIN, FITTED_MARGIN = 1.0, 2.5
CELLS_PER_BIN = 2
#: Fewer points leave no room for a window's main lobe.
FEWEST_WINDOWED = 4


def window(size: int) -> NDArray[np.float64]:
    """Hann's, with a sum of 1."""
    return (
        (1 - np.cos(2 * np.pi * np.arange(size) / size)) / size if size >= FEWEST_WINDOWED else np.full(size, 1 / size)
    )


class Timing(NamedTuple):
    """As in `model.patch` and `state.PATCH`."""

    turns: tuple[float, ...]  #: of each channel, in frames
    sweep: float
    dwell: float
    loops: int
    wraps: int


class Axis(NamedTuple):
    """Range or speed, over some bins about a patch's centre."""

    offsets: NDArray[np.intp]  #: of those bins
    whitener: NDArray  #: (outputs, bins); an echo at the centre comes out with about unit power
    noise_gain: float  #: the outputs' noise power, over the bins'
    nodes: NDArray[np.float64]
    filter: NDArray  #: (outputs, nodes): the same outputs from an echo's values at the nodes
    cells: NDArray[np.float64]
    scan: NDArray  #: (cells, outputs), of unit norm
    reach: float


@lru_cache(maxsize=256)
def make_axis(size: int, half: int, notch: int | None) -> Axis:
    """For `half` bins to each side, of a windowed FFT of `size` points. Whatever lies exactly at `notch` is ignored."""
    offsets = np.arange(-half, half + 1) if 2 * half < size else np.arange(size) - size // 2
    index, time = np.arange(size), (np.arange(size) - (size - 1) / 2) / size
    bins = window(size) * np.exp(-2j * np.pi * np.outer(offsets, index) / size)
    power, vectors = np.linalg.eigh(bins @ bins.conj().T)
    whitener = (vectors / np.sqrt(np.abs(power) + 1e-300)).conj().T[power > 1e-9 * power[-1]]
    if notch is not None:
        ignored = whitener @ bins @ np.exp(2j * np.pi * notch * time)
        whitener = np.linalg.svd(ignored[:, None])[0][:, 1:].conj().T @ whitener
    whitener *= math.sqrt(len(whitener) / size)
    reach = min(half + FITTED_MARGIN, size / 2 + 1)

    def responses(at: NDArray) -> NDArray:
        return whitener @ bins @ np.exp(2j * np.pi * np.outer(time, at))

    count = 2 * math.ceil(reach + 3)
    nodes, filter_ = time, whitener @ bins
    if size > count:
        nodes, at = (np.arange(count) - (count - 1) / 2) / count, np.linspace(-reach - 0.5, reach + 0.5, 4 * count)
        filter_ = responses(at) @ np.linalg.pinv(np.exp(2j * np.pi * np.outer(nodes, at)), 1e-7)
    most = int(CELLS_PER_BIN * min(half + SCANNED_MARGIN, (size - 0.5) / 2))
    cells = np.arange(-most, most + 1) / CELLS_PER_BIN
    cells = cells[cells != notch]
    scan = responses(cells).conj().T
    scan /= np.linalg.norm(scan, axis=1, keepdims=True)
    return Axis(offsets, whitener, len(whitener) / size / np.sum(window(size) ** 2), nodes, filter_, cells, scan, reach)


def patch_plan(problem: Problem, speed: Axis, range_: Axis, timing: Timing, capacity: int) -> Plan:
    aperture, (turns, sweep, dwell, loops, wraps) = problem.sampling, timing
    assert isinstance(aperture, Aperture)
    run, moves = len(speed.whitener) * len(range_.whitener), len(speed.nodes) > 1
    values, elements, cells, beams, errors = _of_the_array(problem)
    table = arrays.blank_table(run * len(aperture))
    table[: state.DIMENSIONS, : run * len(aperture)] = elements[: state.DIMENSIONS, : len(aperture)].repeat(run, axis=1)
    table[state.SPEED, : run * len(aperture)] = np.repeat(turns, run)
    values = values | {
        "is_patch": True,
        "samples": run * len(aperture),
        "numbers": run * len(aperture),
        "run": run,
        "channels": len(errors),
        "capacity": capacity,
        "places": values["places"] + 1 + moves,
        "fixed_shape": values["fixed_shape"] | 1 << state.RANGE | moves << state.SPEED,
        "centre": 0.0,
        "reach": (range_.reach, speed.reach),
        "sheets": len(speed.cells) * len(range_.cells) * wraps,
        "search_bins": values["search_bins"] * run,
    }
    patch = np.zeros(1, state.PATCH)[0]
    patch.sweep, patch.dwell, patch.slow_nodes = sweep, dwell, len(speed.nodes)
    patch.fast_nodes = len(range_.nodes)
    patch.loops, patch.wraps = loops, wraps
    patch.range_bins, patch.range_cells = range_.scan.shape[::-1]
    patch.speed_bins, patch.speed_cells = speed.scan.shape[::-1]
    filled = {"fast": range_.nodes, "fast_filter": range_.filter.T, "ranges": range_.cells, "range_scan": range_.scan}
    filled |= {"slow": speed.nodes, "slow_filter": speed.filter.T, "speeds": speed.cells, "speed_scan": speed.scan}
    for name, entries in filled.items():
        patch[name][tuple(map(slice, entries.shape))] = entries
    return finished(values, table, cells, beams, errors)._replace(patch=np.array([patch], state.PATCH))


@lru_cache(maxsize=8)
def _of_the_array(problem: Problem) -> tuple[dict, NDArray, NDArray, NDArray, NDArray]:
    aperture = problem.sampling
    assert isinstance(aperture, Aperture)
    table = arrays.element_table(aperture)
    values = common_values(problem, table) | arrays.space_values(aperture)
    cells, beams = arrays.beam_tables(aperture, values)
    return values, table, cells, beams, arrays.channel_errors(aperture, values)
