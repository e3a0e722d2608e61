"""The scan in space: a beamformer over a list of directions, and for a radar over ranges and speeds too.

Each range, speed and wrap of it is a sheet of `power[GAIN]`. `power[RUNNING_SUM]` holds each sheet's highest value.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, simd
from sharpline.engine.model.patch import whole_wraps, wrap_price
from sharpline.engine.model.space import Place, apart, place_of, read_place, write_place
from sharpline.engine.model.vectors import copy_wave, phasor, scale_by
from sharpline.engine.state import (
    ANYWHERE,
    GAIN,
    INSIDE,
    NEAR_BINS,
    NEAR_BONUS,
    OUTSIDE_DISCOUNT,
    RANGE,
    RUNNING_SUM,
    SPEED,
    WANTED,
    State,
)

#: A cell this many bins from a peak is a shoulder of it.
SHOULDER_BINS = 0.7
#: No beam has more than its sheet's whole energy. A sheet with under this share of the highest beam is skipped,
#: and so is one with under this share of what a lone echo needs.
FAINT_SHEET, FAINT_BEAM = 0.4, 0.8
#: A beam at a wrapped speed counts so much less. Any mix of echoes fits one in part, so it must also hold this share
#: of its sheet; or the second, where it looks still or shares its cell with an echo of another wrap.
WRAP_DISCOUNT, PURE, VERY_PURE = 0.9, 0.45, 0.88


@simd
def _add_beams(power: NDArray, sums: NDArray, beams: NDArray, snapshot: NDArray, scale: float, first: bool) -> float:
    """`power += |scale beams^H snapshot|^2`, from zero for the `first` snapshot; returns its highest value."""
    real, imag = sums[0, : beams.shape[2]], sums[1, : beams.shape[2]]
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
def _speed(s: State, cell: int, wrap: int) -> float:
    """The slowest speed at a cell whose transmitters' turns are those of this wrap; at wrap 0, the slowest of all.

    A patch whose centre lies whole rounds of wraps out has that many added.
    """
    patch, speed = s.patch, s.work.centre_speed + s.patch.speeds[cell]
    speed += wrap * patch.loops - whole_wraps(patch, speed)
    span, centre = patch.loops * patch.wraps, s.work.centre_speed
    return speed - span * (np.floor(speed / span + 0.5) - np.floor(centre / span + 0.5)) - centre


@inner
def _least_purity(s: State, range_: float, speed: float) -> float:
    is_suspect = wrap_price(s, speed) > s.prior.wrapped
    if s.settings.mixes_wraps and not is_suspect:
        return 0.0
    for k in range(s.fit.count):
        gap = s.fit.parts[k].theta[SPEED] - speed
        wraps = whole_wraps(s.patch, gap)
        is_suspect |= wraps != 0 and (gap - wraps) ** 2 + (s.fit.parts[k].theta[RANGE] - range_) ** 2 < NEAR_BINS**2
    return VERY_PURE if is_suspect else PURE


@simd
def _contract(out: NDArray, source: NDArray, weights: NDArray, terms: int, size: int) -> float:
    """`out[m] = sum_k weights[k] source[k size + m]`; returns its energy."""
    real, imag, total = out[0], out[1], 0.0
    for m in range(size):
        real[m] = imag[m] = 0.0
    for k in range(terms):
        a, b, own_real, own_imag = weights[k].real, weights[k].imag, source[0, k * size :], source[1, k * size :]
        for m in range(size):
            real[m] += a * own_real[m] - b * own_imag[m]
        for m in range(size):
            imag[m] += a * own_imag[m] + b * own_real[m]
    for m in range(size):
        total += real[m] ** 2 + imag[m] ** 2
    return total


@inner
def _scan_patch(s: State, wave: NDArray) -> None:
    """The speeds are taken in the order of their energy, so that most sheets can be skipped."""
    settings, patch, channels, cells, tops = (
        s.settings,
        s.patch,
        len(s.twiddles),
        s.settings.cells,
        s.power[RUNNING_SUM],
    )
    turned, ranges, snapshot = s.waves[settings.forward_at], s.waves[settings.spare_at], s.waves[settings.shift_at]
    beam, energies, row = s.waves[settings.backward_at], s.work.speed_energy, patch.range_bins * channels
    for c in range(channels):  # to Doppler, then range, then channels
        for m in range(settings.run):
            target, source = m * channels + c, c * settings.run + m
            turned[0, target], turned[1, target] = wave[0, source], wave[1, source]
    for sheet in range(settings.sheets):
        tops[sheet] = 0.0
    for v in range(patch.speed_cells):
        energies[v] = _contract(ranges, turned, patch.speed_scan[v], patch.speed_bins, row)
    least = FAINT_BEAM * s.work.detectable * s.fit.variance
    for _ in range(patch.speed_cells):
        v = 0
        for other in range(patch.speed_cells):
            v = other if energies[other] > energies[v] else v
        if energies[v] < least:
            break
        energies[v] = 0.0
        _contract(ranges, turned, patch.speed_scan[v], patch.speed_bins, row)
        for r in range(patch.range_cells):
            whole = _contract(snapshot, ranges, patch.range_scan[r], patch.range_bins, channels)
            for wrap in range(patch.wraps):
                speed, share = _speed(s, v, wrap), WRAP_DISCOUNT if wrap else 1.0
                if share * whole > least:
                    for c in range(channels):
                        turn = complex(*phasor(-(s.work.centre_speed + speed) * s.table[SPEED, c * settings.run]))
                        turn *= complex(snapshot[0, c], snapshot[1, c])
                        beam[0, c], beam[1, c] = turn.real, turn.imag
                    sheet = (wrap * patch.speed_cells + v) * patch.range_cells + r
                    power, scale = (
                        s.power[GAIN, sheet * cells : (sheet + 1) * cells],
                        share / (channels * s.fit.variance),
                    )
                    top = _add_beams(power, s.fft[0], s.twiddles, beam, math.sqrt(scale), True) * s.fit.variance
                    if not wrap or top > share * whole * _least_purity(s, patch.ranges[r], speed):
                        tops[sheet], least = top / s.fit.variance, max(least, FAINT_SHEET * top)
                    s.work.effort += channels * (cells // 2 + 40)
    s.work.effort += 4 * patch.speed_cells * settings.samples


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
        rest, r = divmod(sheet, s.patch.range_cells)
        wrap, v = divmod(rest, s.patch.speed_cells)
        return s.cells[0, cell], s.cells[1, cell], s.patch.ranges[r], _speed(s, v, wrap)
    return s.cells[0, cell], s.cells[1, cell], s.cells[2, cell], 0.0


@inner
def _is_beside_a_part(s: State, place: Place) -> bool:
    """An echo is beside another at any wrap of its speed, or a wrong wrap would be favoured over the right one."""
    found = False
    for k in range(s.fit.count):
        a, b, c, speed = place_of(s.settings, s.fit.parts[k])
        speed -= whole_wraps(s.patch, speed - place[3]) if s.settings.is_patch else 0.0
        found |= apart(s.settings, place, (a, b, c, speed)) < NEAR_BINS
    return found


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
                gain *= NEAR_BONUS if _is_beside_a_part(s, place) else 1.0
                is_peak = gain > best
                for n in range(work.peaks if is_peak else 0):
                    is_peak &= apart(settings, place, read_place(work.peak[n])) > SHOULDER_BINS
                if is_peak:
                    best, found = gain, True
                    write_place(work.peak[work.peaks], place)
        if not found:
            return
        work.peak_gain[work.peaks], work.peaks = best, work.peaks + 1
