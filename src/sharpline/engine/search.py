"""Where the next component might be: the peaks of the residual's periodogram."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.state import EQUALISER, FFT_INDEX, LATTICE, PEAKS, SHIFT_IMAG, SHIFT_REAL, State

ANYWHERE, INSIDE, OUTSIDE = 0, 1, -1
#: Beside a fitted component most of a missing one is already absorbed, so its peak counts this much more.
NEAR_BINS, NEAR_BONUS = 1.5, 2.0
#: Peaks under this share of the highest are not worth a look.
RIVAL_SHARE = 0.45


@inner
def _butterflies(out: NDArray, values: NDArray, twiddles: NDArray) -> None:
    """One stage of Pease's FFT, whose every stage is the same long loop."""
    half = twiddles.shape[1]
    real, imag, far_real, far_imag = values[0], values[1], values[0, half:], values[1, half:]
    # One loop for both parts would touch too many arrays to be vectorised.
    for j in range(half):
        out[0, 2 * j] = real[j] + far_real[j]
        out[0, 2 * j + 1] = (real[j] - far_real[j]) * twiddles[0, j] - (imag[j] - far_imag[j]) * twiddles[1, j]
    for j in range(half):
        out[1, 2 * j] = imag[j] + far_imag[j]
        out[1, 2 * j + 1] = (real[j] - far_real[j]) * twiddles[1, j] + (imag[j] - far_imag[j]) * twiddles[0, j]


@inner
def periodogram(s: State) -> None:
    """`power[0, 1 + cell]`: about what one more component in that cell would take from the residual."""
    settings, table, power = s.settings, s.table, s.power[0]
    rows, cells, stages = settings.rows, settings.cells, len(s.twiddles)
    level = 1 / math.sqrt(s.work.rss + 1e-300)  # single precision has little range
    scale = settings.columns_each * s.work.rss / settings.weight
    for cell in range(cells + 2):
        power[cell] = 0.0
    for row in range(rows):
        residual, start = s.waves[row - rows], s.fft[0]
        for j in range(start.shape[1]):
            start[0, j] = start[1, j] = 0.0
        for m in range(settings.samples):
            real = level * (residual[0, m] * table[SHIFT_REAL, m] - residual[1, m] * table[SHIFT_IMAG, m])
            imag = level * (residual[0, m] * table[SHIFT_IMAG, m] + residual[1, m] * table[SHIFT_REAL, m])
            j = int(table[LATTICE, m])
            share = table[LATTICE, m] - j
            start[0, j] += (1 - share) * real
            start[1, j] += (1 - share) * imag
            if share > 0:
                start[0, j + 1] += share * real
                start[1, j + 1] += share * imag
        for stage in range(stages):
            _butterflies(s.fft[1 - (stage & 1)], s.fft[stage & 1], s.twiddles[stage])
        spectrum = s.fft[stages & 1]
        for cell in range(cells):
            index = np.uint32(s.cells[FFT_INDEX, cell])
            power[cell + 1] += scale * s.cells[EQUALISER, cell] * (spectrum[0, index] ** 2 + spectrum[1, index] ** 2)
    if settings.period:
        power[0], power[cells + 1] = power[cells], power[1]


@inner
def distance(settings: Any, a: float, b: float) -> float:
    gap = a - b
    if settings.period:
        gap -= settings.period * np.floor(gap / settings.period + 0.5)
    return abs(gap)


@inner
def nearest(settings: Any, work: Any, location: float, skip: int) -> float:
    """The distance from `location` to the closest component other than `skip`."""
    least = math.inf
    for k in range(work.count):
        if k != skip:
            least = min(least, distance(settings, location, work.u[k]))
    return least


@inner
def find_peaks(s: State, region: int) -> None:
    """The most promising maxima of the periodogram within `region`, best first, in `work.peak`."""
    settings, work, power = s.settings, s.work, s.power[0]
    width = settings.cell_width
    first = math.ceil((settings.band_low - settings.domain_low) / width)
    last = int((settings.band_high - settings.domain_low) / width)
    for n in range(PEAKS):
        work.peak_power[n] = -1.0
    start, stop = (max(first, 0), min(last + 1, settings.cells)) if region == INSIDE else (0, settings.cells)
    skipped = last + 1 - first if region == OUTSIDE else 0
    least = 0.0
    for n in range(start, stop - skipped):
        least = max(least, power[np.uint32(1 + n + skipped * (n >= first))])
    least *= RIVAL_SHARE
    for n in range(start, stop - skipped):
        cell = n + skipped * (n >= first)
        here = power[np.uint32(cell + 1)]
        if here * NEAR_BONUS <= least:
            continue
        left, right = power[cell], power[cell + 2]
        # At the band's edge a slope counts too: the component may be just inside.
        if (here < left and not (region == INSIDE and cell == first)) or (
            here <= right and not (region == INSIDE and cell == last)
        ):
            continue
        offset = 0.0
        if 0 < left < here and 0 < right < here:
            offset = 0.5 * (right - left) / (2 * here - left - right)
            here += 0.25 * (right - left) * offset
        location = settings.domain_low + (cell + offset) * width
        if nearest(settings, work, location, -1) < NEAR_BINS:
            here *= NEAR_BONUS
        if region == ANYWHERE and not first - 1 <= cell <= last + 1:
            here *= 0.8  # between a peak in the band and its alias outside, trust the band
        n = PEAKS - 1
        if here > work.peak_power[n]:
            while n > 0 and here > work.peak_power[n - 1]:
                work.peak[n], work.peak_power[n] = work.peak[n - 1], work.peak_power[n - 1]
                n -= 1
            work.peak[n], work.peak_power[n] = location, here
            least = max(least, work.peak_power[PEAKS - 1])
    if region == INSIDE and work.peak_power[0] < 0:  # a band narrower than a cell
        work.peak[0], work.peak_power[0] = 0.5 * (settings.band_low + settings.band_high), 0.0
