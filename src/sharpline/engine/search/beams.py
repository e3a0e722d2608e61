"""The scan in space: a beamformer over a list of directions, and for a radar over ranges and speeds too.

Each pair of a range and a speed is a sheet of `power[GAIN]`. `power[RUNNING_SUM]` holds each sheet's highest value.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, simd
from sharpline.engine.model.space import Place, apart, nearest, read_place, write_place
from sharpline.engine.model.vectors import copy_wave, phasor, scale_by
from sharpline.engine.state import (
    ANYWHERE,
    GAIN,
    INSIDE,
    NEAR_BINS,
    NEAR_BONUS,
    OUTSIDE_DISCOUNT,
    RUNNING_SUM,
    SPEED,
    WANTED,
    State,
)

#: A cell this many bins from a peak is a shoulder of it.
SHOULDER_BINS = 0.7
#: No beam has more than its sheet's whole energy. A sheet with under this share of the highest beam is skipped.
FAINT_SHEET = 0.2


@simd
def _add_beams(power: NDArray, sums: NDArray, beams: NDArray, snapshot: NDArray, scale: float, first: bool) -> float:
    """`power += |scale beams^H snapshot|^2`, from zero for the `first` snapshot; returns its highest value."""
    real, imag = sums[0], sums[1]
    for cell in range(len(real)):
        real[cell] = imag[cell] = 0.0
    for c in range(len(beams)):
        a, b, own = np.float32(scale * snapshot[0, c]), np.float32(scale * snapshot[1, c]), beams[c]
        for cell in range(len(real)):
            real[cell] += a * own[0, cell] + b * own[1, cell]
        for cell in range(len(real)):
            imag[cell] += b * own[0, cell] - a * own[1, cell]
    for cell in range(len(power)):
        power[cell] = (0.0 if first else power[cell]) + real[cell] * real[cell] + imag[cell] * imag[cell]
    highest = 0.0
    for cell in range(len(power)):
        highest = max(highest, power[cell])
    return highest


@inner
def _scan_patch(s: State, wave: NDArray) -> None:
    patch, channels, cells, highest = s.patch, len(s.twiddles), s.settings.cells, 0.0
    ranges, snapshot = s.waves[s.settings.spare_at], s.waves[s.settings.shift_at]
    scale = 1 / (channels * s.fit.variance)
    for v in range(patch.speed_cells):
        for c in range(channels):
            first = c * s.settings.run
            turn = complex(*phasor(-(s.work.centre_speed + patch.speeds[v]) * s.table[SPEED, first]))
            for p in range(patch.range_bins):
                total = 0j
                for q in range(patch.speed_bins):
                    m = np.uint32(first + q * patch.range_bins + p)
                    total += patch.speed_scan[v, q] * complex(wave[0, m], wave[1, m])
                total *= turn
                ranges[0, p * channels + c], ranges[1, p * channels + c] = total.real, total.imag
        for r in range(patch.range_cells):
            whole = 0.0
            for c in range(channels):
                total = 0j
                for p in range(patch.range_bins):
                    m = np.uint32(p * channels + c)
                    total += patch.range_scan[r, p] * complex(ranges[0, m], ranges[1, m])
                snapshot[0, c], snapshot[1, c] = total.real, total.imag
                whole += total.real**2 + total.imag**2
            sheet, top = v * patch.range_cells + r, 0.0
            if whole * channels * scale > FAINT_SHEET * highest:
                power = s.power[GAIN, sheet * cells : (sheet + 1) * cells]
                top = _add_beams(power, s.fft[0], s.twiddles, snapshot, math.sqrt(scale), True)
            s.power[RUNNING_SUM, sheet], highest = top, max(highest, top)
    s.work.effort += patch.speed_cells * patch.range_cells * channels * (2 * patch.range_bins + s.settings.cells // 4)


@inner
def scan_beams(s: State, source_at: int) -> None:
    settings, snapshot = s.settings, s.waves[s.settings.shift_at]
    if settings.is_patch:
        _scan_patch(s, s.waves[source_at])
        return
    power, norm = s.power[GAIN, : settings.cells], float(settings.samples)
    if settings.weighted:
        norm = 0.0
        for m in range(settings.samples):
            norm += s.waves[settings.weight_at, 0, m] ** 2
    for row in range(settings.rows):
        copy_wave(snapshot, s.waves[source_at + row], 1.0)
        if settings.weighted:
            scale_by(snapshot, s.waves[settings.weight_at, 0])
        scale = 1 / math.sqrt(norm * s.fit.variance)
        s.power[RUNNING_SUM, 0] = _add_beams(power, s.fft[0], s.twiddles, snapshot, scale, row == 0)
    s.work.effort += settings.rows * settings.samples * settings.cells // 4


@inner
def _place(s: State, sheet: int, cell: int) -> Place:
    if s.settings.is_patch:
        v, r = divmod(sheet, s.patch.range_cells)
        return s.cells[0, cell], s.cells[1, cell], s.patch.ranges[r], s.patch.speeds[v]
    return s.cells[0, cell], s.cells[1, cell], s.cells[2, cell], 0.0


@inner
def find_beams(s: State, region: int, most: int, share: float) -> None:
    """As `seeds.find_peaks`. Each peak is the highest cell that is no shoulder of an earlier one."""
    settings, work, tops, floor = s.settings, s.work, s.power[RUNNING_SUM], s.settings.snapshots - 1
    work.peaks, highest = 0, 0.0
    for sheet in range(settings.sheets):
        highest = max(highest, tops[sheet])
    while work.peaks < most:
        best, found = share * work.peak_gain[0] if work.peaks else -math.inf, False
        if region == ANYWHERE and not work.peaks:
            best = (highest - floor) * (0.99 * OUTSIDE_DISCOUNT if highest > floor else 2 * NEAR_BONUS)
        for sheet in range(settings.sheets):
            power = s.power[GAIN, sheet * settings.cells :]
            for cell in range(settings.cells if tops[sheet] and (tops[sheet] - floor) * NEAR_BONUS > best else 0):
                gain = power[cell] - floor
                if gain * NEAR_BONUS <= best or (region != ANYWHERE and s.cells[WANTED, cell] != (region == INSIDE)):
                    continue
                place = _place(s, sheet, cell)
                gain *= 1.0 if s.cells[WANTED, cell] else OUTSIDE_DISCOUNT
                gain *= NEAR_BONUS if nearest(settings, s.fit, place, -1)[1] < NEAR_BINS else 1.0
                is_peak = gain > best
                for n in range(work.peaks if is_peak else 0):
                    is_peak &= apart(settings, place, read_place(work.peak[n])) > SHOULDER_BINS
                if is_peak:
                    best, found = gain, True
                    write_place(work.peak[work.peaks], place)
        if not found:
            return
        work.peak_gain[work.peaks], work.peaks = best, work.peaks + 1
