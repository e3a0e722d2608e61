"""Fitted components and trends, evaluated at any positions."""

import math

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

#: Values held at once.
BLOCK = 2**18


def add_lines(
    total: NDArray, positions: NDArray, length: float, lines: tuple[NDArray, NDArray, NDArray], coefficients: NDArray
) -> None:
    """Add `sum_k c_k exp(-decay_k p + j 2 pi (f_k p + chirp_k p (p - length) / 2))`, or its real part, to `total`.

    `total` is (batch, rows, positions), `lines` are `f`, `decay` and `chirp`, each (batch, K), and `coefficients`
    are (batch, K, rows). A NaN leaves a line out.
    """
    present = ~np.isnan(lines[0]) & ~np.isnan(coefficients[..., 0])
    frequency, decay, chirp = (np.where(present, values, 0.0) for values in lines)
    coefficients = np.where(present[..., None], coefficients, 0).swapaxes(1, 2)
    pole = 2j * np.pi * frequency - decay
    if len(positions) * pole.shape[1] > BLOCK // 16 and (index := _whole_numbers(positions)) is not None:
        for n, sweeps in enumerate(chirp != 0):
            _add_on_lattice(total[n], index, pole[n, ~sweeps], coefficients[n][:, ~sweeps])
        chirping = chirp.any(axis=0)
        pole, coefficients, chirp = (
            pole[:, chirping],
            (coefficients * (chirp != 0)[:, None])[..., chirping],
            chirp[:, chirping],
        )
    step = max(BLOCK // max(pole.size, 1), 16)
    for start in range(0, len(positions) if pole.size else 0, step):
        p = positions[start : start + step]
        values = coefficients @ np.exp(pole[..., None] * p + 1j * np.pi * chirp[..., None] * (p * (p - length)))
        total[..., start : start + step] += values if np.iscomplexobj(total) else values.real


def add_trend(total: NDArray, positions: NDArray, span: float, trend: NDArray) -> None:
    """Add the Legendre series `trend` (batch, terms, rows), which runs over positions 0 to `span`."""
    terms = np.flatnonzero(trend.any(axis=(0, 2))).max(initial=-1) + 1
    for start in range(0, len(positions) if terms else 0, BLOCK):
        basis = legendre.legvander(2 * positions[start : start + BLOCK] / span - 1, terms - 1)
        total[..., start : start + BLOCK] += trend[:, :terms].swapaxes(1, 2) @ basis.T


def _whole_numbers(positions: NDArray) -> NDArray[np.intp] | slice | None:
    """As an index, if the positions are a fair share of the whole numbers from 0."""
    if not 0 <= positions.min() <= positions.max() < 32 * len(positions):
        return None
    index = positions.astype(np.intp)
    if (index != positions).any():
        return None
    return slice(len(index)) if index[-1] == len(index) - 1 and (np.diff(index) == 1).all() else index


def _add_on_lattice(total: NDArray, index: NDArray | slice, pole: NDArray, coefficients: NDArray) -> None:
    """Each value is a coarse one times a fine one, which makes the sum over lines a matrix product."""
    size = index.stop if isinstance(index, slice) else index.max() + 1
    width = math.isqrt(size) + 1
    fine, coarse = np.exp(np.outer(pole, np.arange(width))), np.exp(np.outer(np.arange(0, size, width), pole))
    for row, own in zip(total, coefficients, strict=True):
        weighted = coarse * own
        if np.iscomplexobj(total):
            row += (weighted @ fine).ravel()[index]
        else:
            row += (np.hstack([weighted.real, -weighted.imag]) @ np.vstack([fine.real, fine.imag])).ravel()[index]
