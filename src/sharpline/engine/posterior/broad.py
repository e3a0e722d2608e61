"""Broad components: the prominent humps of the fitted noise's spectrum."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.core.peaks import prominences
from sharpline.core.problem import COMPONENT, Components
from sharpline.core.sampling import Sampling
from sharpline.engine.state import FIRST_SECTION

#: A hump is a component if it stands this many times over the noise on both sides, and leaves room for that noise.
PROMINENCE, WIDEST_SHARE = 4.0, 0.4
#: A periodogram shows a step clearly if that makes it likelier by so many nats.
CLEAR_NATS = 2.0
CELLS_PER_BIN = 3


def noise_spectrum(noise: Any, sampling: Sampling, grid: NDArray) -> NDArray[np.float64]:
    """Of a `NOISE` record, at the locations `grid`, in units of the white noise that drives it."""
    extent, spectrum = sampling.extent, np.ones(len(grid))
    gaps = np.diff(sampling.positions)
    step = sampling.step or float(np.median(gaps))
    for centre, log_width, log_drive in noise["value"][FIRST_SECTION:].reshape(-1, 3)[: noise["sections"]]:
        width, sides = np.exp(log_width), [centre, -centre] if sampling.real else [centre]
        apart = grid * extent - np.array(sides)[:, None]
        if sampling.step:  # on a lattice the spectrum repeats
            apart = np.sin(np.pi * apart * step / extent) * extent / (np.pi * step)
        lorentzian = len(sampling) / (2 * np.pi) * np.exp(log_drive) / (apart**2 + width**2 / 4)
        spectrum *= 1 + lorentzian.mean(axis=0)
    delay = np.exp(-2j * np.pi * grid * float(np.median(gaps)))
    ahead = behind = np.ones(len(grid), complex)
    for k in noise["reflection"][: noise["order"]]:
        ahead, behind = ahead + k * delay * behind, delay * behind + k.conjugate() * ahead
    return spectrum / np.abs(ahead) ** 2


def broad_components(
    noise: Any, residual: NDArray, sampling: Sampling, snapshots: int, is_subband: bool = False
) -> NDArray:
    """The `COMPONENT`s in a signal's fitted `noise`, with their power in its `residual` (rows, samples).

    A subband's two ends are different frequencies that leak into each other, and would make any step a hump.
    """
    low, high = sampling.domain
    cells = CELLS_PER_BIN * len(sampling) if sampling.uniform else int(CELLS_PER_BIN * (high - low) * sampling.extent)
    grid = low + np.arange(cells) * ((1 / sampling.step if sampling.uniform and sampling.step else high - low) / cells)
    grid = grid[grid <= high]
    spectrum, total = (
        noise_spectrum(noise, sampling, grid),
        np.vdot(residual, residual).real / (len(sampling) * snapshots),
    )
    if sampling.uniform:
        shifted = residual * np.exp(-2j * np.pi * low * sampling.positions)
        power = np.sum(np.abs(np.fft.fft(shifted, cells)[:, : len(grid)]) ** 2, axis=0)
        power *= total / (power.sum() + 1e-300)
    else:  # no periodogram shares out the power of such samples, so the model does
        share = (grid[1] - grid[0]) * sampling.extent / len(sampling) * (2 if sampling.real else 1)
        power = spectrum * share * total / (1 + np.sum(np.maximum(spectrum - 1, 0)) * share)
    if is_subband:
        inner = slice(len(grid) // 10 * (not sampling.real), len(grid) - len(grid) // 10)
        grid, spectrum, power = grid[inner], spectrum[inner], power[inner]
    if sampling.uniform:
        spectrum = _with_measured_valleys(spectrum, power, snapshots / CELLS_PER_BIN)
    return humps(grid, spectrum, power, sampling, snapshots, bool(sampling.period) and not is_subband)


def _with_measured_valleys(spectrum: NDArray, power: NDArray, looks: float) -> NDArray[np.float64]:
    """A model of few terms blunts a resonance, and rings at a filter's edge. So the periodogram checks its valleys.

    Each cell of `power` is worth so many `looks`.
    """
    heights, checked = prominences(np.log(spectrum)), spectrum.copy()
    for peak in (peaks := np.flatnonzero(heights > 0)):
        bar = spectrum[peak] * np.exp(-min(heights[peak], np.log(PROMINENCE)) / 2)
        stretches = np.split(np.arange(len(spectrum)), np.flatnonzero(np.diff(spectrum > bar)) + 1)
        own = next(n for n, cells in enumerate(stretches) if peak <= cells[-1])
        top, high = stretches[own], power[stretches[own]].mean() + 1e-300
        for side in stretches[own - 1], stretches[own + 1]:
            if spectrum[side].min() * PROMINENCE < spectrum[peak]:
                ratio = high / (power[side[spectrum[side] <= np.median(spectrum[side])]].mean() + 1e-300)
                if ratio < PROMINENCE**0.5:
                    checked[side] = np.maximum(checked[side], spectrum[peak] / max(ratio, 1))
                continue
            width = min(len(top), len(side) // 2 + 1)
            means = np.convolve(power[side], np.ones(width) / width, "valid") + 1e-300
            low, both = means.min(), (len(top) * high + width * means.min()) / (len(top) + width)
            nats = looks * (len(top) * np.log(both / high) + width * np.log(both / low)) - np.log(len(side) / width)
            if high > max(PROMINENCE * low, PROMINENCE**0.5 * power[side].mean()) and nats > CLEAR_NATS + np.log(
                len(peaks)
            ):
                checked[side[means.argmin() :][:width]] = spectrum[peak] * low / high
    return checked


def humps(
    grid: NDArray, spectrum: NDArray, power: NDArray, sampling: Sampling, snapshots: int, is_circle: bool
) -> NDArray:
    """The prominent peaks of a smooth `spectrum` on an even `grid`, each with its part of the `power` per cell."""
    cell = grid[1] - grid[0]
    turn = int(spectrum.argmin()) if is_circle else 0  # a circle is cut where it is lowest
    spectrum, power = np.roll(spectrum, -turn), np.roll(power, -turn)
    level = np.log(np.append(spectrum, spectrum[0] if is_circle else spectrum[-1]))
    peaks: list[int] = np.flatnonzero(prominences(level) >= np.log(PROMINENCE)).tolist()
    valleys = [a + int(spectrum[a:b].argmin()) for a, b in pairwise(peaks)]
    table = np.zeros(len(peaks), COMPONENT)
    for hump, peak, first, past in zip(table, peaks, [0, *valleys], [*valleys, len(spectrum)], strict=False):
        # The floor runs straight, in decibels, between the lowest points on the two sides.
        ends = [first + int(spectrum[first:peak].argmin()), peak + int(spectrum[peak:past].argmin())]
        own = np.arange(ends[0], ends[1] + 1)
        floor = np.minimum(np.exp(np.interp(own, ends, level[ends])), spectrum[peak] / PROMINENCE)
        excess = np.maximum(spectrum[own] - floor, 0)
        upper = np.clip(4 * excess / excess.max() - 1.5, 0, 1)  # a soft count of the cells above half power
        bins = max(upper.sum() * cell * sampling.extent, 0.5)
        hump["location"] = grid[0] + (turn + upper @ own / upper.sum()) * cell
        hump["bandwidth"], hump["power"] = bins / sampling.extent, power[own] @ (excess / spectrum[own])
        looks = bins * snapshots
        hump["std"] = hump["bandwidth"] / np.sqrt(2 * np.pi * looks) * (1 + 2 * floor.mean() / excess.max())
        hump["amplitude_std"] = np.sqrt(hump["power"] * (1 + sampling.real) / (4 * np.pi * looks))
        ratio = spectrum[peak] / floor[peak - own[0]]
        evidence = looks * (ratio / 2 - np.log(ratio)) - np.log(len(grid) * cell * sampling.extent / bins)
        hump["probability"] = 1 / (1 + np.exp(-np.clip(evidence, 0, 50)))
    table["rival"] = table["phase_std"] = np.nan
    return table[table["bandwidth"] < WIDEST_SHARE * len(grid) * cell]


def with_broad(found: Components, broad: NDArray, real: bool, snapshots: int, floor: float) -> Components:
    """One signal's components, and `broad` ones that come out of its residual, down to the noise power `floor`."""
    summary, total = found.summary.copy(), broad["power"].sum()
    residual_power = summary["residual_power"][0] + 1e-300
    share = min(total / residual_power, max(1 - floor / residual_power, 0.5))
    broad["power"] *= share * residual_power / (total + 1e-300)
    coefficients = np.zeros((1, len(broad), found.coefficients.shape[2]), complex)
    coefficients[0, :, 0] = np.sqrt(broad["power"] * snapshots * (2 if real else 1))
    summary["residual_power"] *= 1 - share
    summary["noise_power"] *= 1 - share
    present = ~np.isnan(found.location[0])
    table = np.concatenate([found.table[:, present], broad[None]], axis=1)
    return Components(
        table, np.concatenate([found.coefficients[:, present], coefficients], axis=1), found.trend, summary
    )
