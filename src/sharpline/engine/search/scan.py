"""What one more component would gain at each location: the residual's periodogram, by FFT."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked, simd
from sharpline.engine.model.atoms import fill_atom
from sharpline.engine.model.space import offset
from sharpline.engine.model.vectors import energy, scale_by
from sharpline.engine.search.beams import scan_beams
from sharpline.engine.state import (
    DIRECT,
    EQUALISER,
    FFT_INDEX,
    GAIN,
    LATTICE,
    LOCATION,
    MIRROR_IMAG,
    MIRROR_REAL,
    RUNNING_SUM,
    State,
)

#: The neighbourhood, in bins to each side, that `scan_contrast` takes as the background.
BACKGROUND_BINS = 12.0
#: The logarithm of noise's periodogram lies this far under that of its mean, on average.
EULER = 0.5772


@simd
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


@simd
def _demodulate(out: NDArray, wave: NDArray, shift: NDArray, scale: float, samples: int) -> None:
    for m in range(samples):
        out[0, m] = scale * (wave[0, m] * shift[0, m] + wave[1, m] * shift[1, m])
        out[1, m] = scale * (wave[1, m] * shift[0, m] - wave[0, m] * shift[1, m])


@inner
def _transform(s: State, wave: NDArray, shift: NDArray, scale: float) -> int:
    """Transform `scale * wave * conj(shift)`, and return the row of `s.fft` that holds the result.

    A position off the lattice is shared between its two nearest points.
    """
    start, stages, last = s.fft[0], len(s.twiddles), s.fft.shape[2] - 1
    for j in range(last + 1):
        start[0, j] = start[1, j] = 0.0
    if s.settings.fills_lattice:
        _demodulate(start, wave, shift, scale, s.settings.samples)
    for m in range(0 if s.settings.fills_lattice else s.settings.samples):
        real = scale * (wave[0, m] * shift[0, m] + wave[1, m] * shift[1, m])
        imag = scale * (wave[1, m] * shift[0, m] - wave[0, m] * shift[1, m])
        below = int(s.table[LATTICE, m])
        share = s.table[LATTICE, m] - below
        start[0, below] += (1 - share) * real
        start[1, below] += (1 - share) * imag
        if share > 0:
            start[0, (below + 1) & last] += share * real
            start[1, (below + 1) & last] += share * imag
    s.work.effort += 2 * stages * last
    for stage in range(stages):
        _butterflies(s.fft[1 - (stage & 1)], s.fft[stage & 1], s.twiddles[stage])
    return stages & 1


@linked
def scan(s: State, source_at: int, decay: float, chirp: float) -> None:
    """`power[GAIN, 1 + cell]`: the level of a component of this shape, in the rows of waves from `source_at`."""
    settings, cells, power, shift = s.settings, s.cells, s.power[GAIN], s.waves[s.settings.shift_at]
    if settings.is_spatial:
        scan_beams(s, source_at)
        return
    exact = cells.shape[0] > DIRECT and not (decay or chirp)
    for n in range(settings.cells + 2):
        power[n] = 0.0
    for first in range(0, settings.cells, settings.cells_per_fft):
        # Spreading is truest at the centre of the FFT's range, so the middle cell is shifted there.
        middle = settings.domain_low + (first + settings.cells_per_fft // 2) * settings.cell_width
        fill_atom(s, shift, middle, decay, chirp)
        if settings.weighted:
            scale_by(shift, s.waves[settings.weight_at, 0])
        scale = math.sqrt((2 if settings.is_real else 1) / (energy(shift) * s.fit.variance))
        for row in range(settings.rows):
            spectrum = s.fft[_transform(s, s.waves[source_at + row], shift, scale)]
            for n in range(min(settings.cells_per_fft, settings.cells - first)):
                cell, index = first + n, int(cells[FFT_INDEX, n])
                real, imag = float(spectrum[0, index]), float(spectrum[1, index])
                value = real * real + imag * imag
                if exact:  # few real samples: the cosine, the sine and the offset are far from orthogonal
                    value = cells[DIRECT, cell] * value + cells[MIRROR_REAL, cell] * (real * real - imag * imag)
                    value += 2 * cells[MIRROR_IMAG, cell] * real * imag
                power[cell + 1] += cells[EQUALISER, n] * value
    if settings.period:
        power[0], power[settings.cells + 1] = power[settings.cells], power[1]


@linked
def scan_contrast(s: State) -> None:
    """The raw residual's periodogram over its own neighbourhood. It shows lines that the noise has taken in."""
    settings, power, sums = s.settings, s.power[GAIN], s.power[RUNNING_SUM]
    scan(s, settings.raw_at, 0.0, 0.0)
    sums[0], reach = 0.0, int(BACKGROUND_BINS / settings.cell_width)
    for cell in range(settings.cells):
        sums[cell + 1] = sums[cell] + math.log(abs(power[cell + 1]) + 1e-30)
    # The geometric mean of noise's periodogram lies this far under its level.
    level = settings.snapshots * math.exp(-EULER / settings.snapshots)
    for cell in range(settings.cells):
        low, high = max(cell - reach, 0), min(cell + reach + 1, settings.cells)
        power[cell + 1] *= level * math.exp((sums[low] - sums[high]) / (high - low))
    if settings.period:
        power[0], power[settings.cells + 1] = power[settings.cells], power[1]


@inner
def _own_level(s: State, total: float, width: int) -> tuple[float, float]:
    """What `width` cells that sum to `total` gain from a level of their own, and that level over the rest's."""
    cells = s.settings.cells
    inside = max(total / width * cells / (s.power[RUNNING_SUM, cells] + 1e-300), 1e-9)
    outside = max((cells - inside * width) / (cells - width), 1e-9)
    log_det = width * math.log(inside) + (cells - width) * math.log(outside)
    return -log_det * s.settings.snapshots * s.settings.cell_width, inside / outside


@inner
def _is_rugged(s: State, mean: float) -> bool:
    """Whether the scan's geometric mean lies further under its mean than noise and the fitted lines' holes explain."""
    settings, total, running, scale = s.settings, 0.0, 1.0, 1 / (mean + 1e-300)
    for cell in range(settings.cells):
        running *= s.power[GAIN, cell + 1] * scale + 1e-3
        if not cell & 31:
            total, running = total + math.log(running), 1.0
    bins = min(settings.cells * settings.cell_width, settings.numbers / settings.snapshots)
    allowed = (EULER + 3 * s.fit.count / bins) / settings.snapshots + 4.5 / math.sqrt(bins * settings.snapshots)
    return (total + math.log(running)) / settings.cells < -allowed


@linked
def measure_colour(s: State) -> None:
    """From a scan, the stretches of spectrum that would gain most from a noise level of their own.

    `work.colour_hope` is that of any stretch, `work.hump_*` of a high one, and `work.red_*` of one about zero.
    """
    settings, work, sums, cells = s.settings, s.work, s.power[RUNNING_SUM], s.settings.cells
    if settings.is_spatial:
        return
    middle = 0.5 * (settings.domain_low + settings.domain_high)
    running = sums[0] = 0.0
    for cell in range(cells):
        running = sums[cell + 1] = running + s.power[GAIN, cell + 1]
    work.is_rugged = _is_rugged(s, running / cells)
    # A fitted line has taken the noise around it too, which is no sign of colour.
    hole = 1.5 * running / (cells * settings.cell_width)
    for k in range(s.fit.count):
        where = offset(settings, s.fit.parts[k].theta[LOCATION], middle) + middle - settings.domain_low
        for cell in range(max(int(where / settings.cell_width), 0) + 1, cells + 1):
            sums[cell] += hole
    work.colour_hope = work.hump_hope = work.red_hope = 0.0
    independent = min(settings.numbers / (settings.snapshots * cells * settings.cell_width), 1.0)  # share of the bins
    width = max(int(2 / settings.cell_width), 2)
    while 2 * width <= cells:
        highest, lowest, place = 0.0, math.inf, 0
        for first in range(0, cells - width + 1, width // 2):
            total = sums[first + width] - sums[first]
            lowest = min(lowest, total)
            if total > highest:
                highest, place = total, first
        hope, height = _own_level(s, highest, width)
        hope *= independent
        work.colour_hope = max(work.colour_hope, hope, independent * _own_level(s, lowest, width)[0])
        if hope > work.hump_hope:
            work.hump_hope, work.hump_height, work.hump_width = hope, height, width * settings.cell_width
            work.hump_centre = settings.domain_low + (place + 0.5 * (width - 1)) * settings.cell_width
        if not math.isnan(settings.origin):
            first = int((settings.origin - settings.domain_low) / settings.cell_width) - width // 2
            first = min(max(first, 0), cells - width)
            hope, height = _own_level(s, sums[first + width] - sums[first], width)
            if height > 1 and hope > work.red_hope:
                work.red_hope, work.red_height, work.red_width = hope, 2 * height, width * settings.cell_width
        width *= 2
