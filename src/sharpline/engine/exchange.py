"""Taking one signal into the engine's memory, and its components out again in the caller's units."""

import math
from typing import NamedTuple

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.core.sampling import DRIFT_CYCLES
from sharpline.engine.edits import append, folded, in_band
from sharpline.engine.linear import column_count, noise, wanted_ridge
from sharpline.engine.state import COLUMNS, ROOT_WEIGHT, State
from sharpline.engine.vectors import phasor, product

#: Rows of `Output.components`, and of `Output.figures`.
LOCATION, STD, PROBABILITY, FITTED = range(4)
NOISE_POWER, RESIDUAL_FRACTION, OFFSET, COLOURED, DOUBT, RIDGE = range(6)
#: A component with less than this share of the energy could be the rounding of single-precision input.
ROUNDING = 1e-13


class Output(NamedTuple):
    """`FITTED`, `DOUBT` and `RIDGE` hand the whole fit, in and out of the band, on to the posterior."""

    components: NDArray  #: (4, batch, width)
    coefficients: NDArray  #: (batch, width, rows)
    figures: NDArray  #: (6, batch)


@inner
def load(s: State, data: NDArray, start: NDArray, most: int) -> None:
    """Take in one signal (rows, samples), less its mean if it is real, and up to `most` starting locations."""
    settings, work, root_weight = s.settings, s.work, s.table[ROOT_WEIGHT]
    work.mean = work.energy = 0.0
    if settings.real:
        for m in range(settings.samples):
            work.mean += data[0, m].real * root_weight[m] ** 2 / settings.weight
    for row in range(settings.rows):
        wave = s.waves[row - 2 * settings.rows]
        for m in range(settings.samples):
            wave[0, m] = (data[row, m].real - work.mean) * root_weight[m]
            wave[1, m] = data[row, m].imag * root_weight[m]
        for m in range(settings.samples, wave.shape[1]):
            wave[0, m] = wave[1, m] = 0.0
        work.energy += product(wave, wave).real
    work.floor = ROUNDING * work.energy + 1e-26 * work.mean**2 * settings.weight + 1e-200
    work.count, work.rss, work.energy = 0, work.energy, work.energy + 1e-250
    work.ridge = wanted_ridge(settings, work)
    for i in range(COLUMNS):
        work.loaded[i] = math.nan
    for location in start:
        if not math.isnan(location) and work.count < most:
            append(settings, work, location * settings.extent, False)
            work.u[work.count - 1] = location * settings.extent


@inner
def _clear(out: Output, n: int) -> None:
    for k in range(out.components.shape[2]):
        for field in range(FITTED):
            out.components[field, n, k] = math.nan
        for row in range(out.coefficients.shape[2]):
            out.coefficients[n, k, row] = math.nan


@inner
def _is_drift(s: State, location: float, std: float) -> bool:
    return s.settings.hides_drift and location < min(DRIFT_CYCLES + 3 * std, 1.5)


@inner
def report(s: State, out: Output, n: int, strict: bool) -> bool:
    """Write out signal `n`'s components in the band, in the caller's units. Unless `strict`, its edges give a little.

    Returns whether there was drift, whose mean goes into the offset.
    """
    settings, work = s.settings, s.work
    components, coefficients, figures = out.components[:, n], out.coefficients[n], out.figures[:, n]
    _clear(out, n)
    drifts = False
    offset = work.mean + (s.solved[1, 0, 0].real if settings.real else 0.0)
    for k in range(work.count):
        column, location = column_count(settings, k), work.u[k]
        slack = 1e-9 if strict else min(2 * work.std[k], 0.25) + 1e-9
        if _is_drift(s, location, 0.0 if strict else work.std[k]) and not (
            strict and in_band(settings, location, slack)
        ):
            drifts = True
            offset += 2 * (s.solved[1, 0, column] * work.gram[column, 0].conjugate()).real / settings.weight
        elif in_band(settings, location, slack):
            # Where a circle's ends meet, a frequency is -0.5 and a direction is +90 degrees.
            turn = folded(settings, location, settings.domain_low + (1e-9 if settings.is_array else -1e-9))
            components[LOCATION, k] = min(max(turn, settings.band_low), settings.band_high) / settings.extent
            components[STD, k], components[PROBABILITY, k] = (work.std[k] / settings.extent, work.probability[k])
            shift = settings.columns_each * complex(*phasor(-location * settings.centre / settings.extent))
            for row in range(settings.rows):
                coefficients[k, row] = s.solved[1, row, column] * shift
    figures[NOISE_POWER] = noise(settings, work)[0] * 2 / settings.columns_each
    figures[RESIDUAL_FRACTION] = min(work.rss / work.energy, 1.0) if work.energy > work.floor else 0.0
    figures[OFFSET] = offset
    return drifts


@inner
def report_candidates(s: State, out: Output, n: int) -> None:
    """Write out every candidate of the posterior, however unlikely, without amplitudes."""
    work, components = s.work, out.components[:, n]
    _clear(out, n)
    for j in range(work.candidates):
        if not _is_drift(s, work.place[j], work.blur[j]):
            components[LOCATION, j] = work.place[j] / s.settings.extent
            components[STD, j] = work.blur[j] / s.settings.extent
            components[PROBABILITY, j] = work.share[j]
