"""One signal's way through the engine, and the kernel that takes a batch along it."""

import math
from functools import partial

from numpy.typing import NDArray

from sharpline.core.jit import inlined, inner, kernel
from sharpline.core.sampling import DRIFT_CYCLES
from sharpline.engine.artefacts import drop_artefacts
from sharpline.engine.colour import is_coloured
from sharpline.engine.edits import append, folded, in_band
from sharpline.engine.greedy import fit
from sharpline.engine.linear import LEAST_RIDGE, column_count, evaluate, measure_gains, noise, wanted_ridge
from sharpline.engine.posterior import adopt_candidates, explore
from sharpline.engine.refine import measure_errors
from sharpline.engine.search import nearest
from sharpline.engine.significance import log_chance
from sharpline.engine.state import COLUMNS, ROOT_WEIGHT, State
from sharpline.engine.vectors import phasor, product

#: How far to go: amplitudes at given locations, the likelihood fit, the posterior's choice, or all its candidates.
AMPLITUDES, LIKELIHOOD, POSTERIOR, CANDIDATES = range(4)
#: Rows of the per-component output, and columns of the per-signal output.
LOCATION, STD, PROBABILITY = range(3)
NOISE_POWER, RESIDUAL_FRACTION, OFFSET, COLOURED = range(4)
#: A component with less than this share of the energy could be the rounding of single-precision input.
ROUNDING = 1e-13


@inner
def _load(s: State, data: NDArray) -> None:
    """Take in one signal (rows, samples), less its mean if it is real."""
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


@inlined
def _assess(s: State) -> None:
    """Standard errors, and as a probability the chance that noise alone would give nothing as strong."""
    settings, work = s.settings, s.work
    measure_errors(s)
    measure_gains(s)
    for k in range(work.count):
        chance = log_chance(settings, work, work.gain[k], nearest(settings, work, work.u[k], k))
        work.probability[k] = math.exp(-math.exp(chance))


@inner
def _is_drift(s: State, location: float, std: float) -> bool:
    return s.settings.hides_drift and location < min(DRIFT_CYCLES + 3 * std, 1.5)


@inner
def _report(s: State, strict: bool, components: NDArray, coefficients: NDArray, figures: NDArray) -> None:
    """Write out the components in the band, in the caller's units. Unless `strict`, its edges give a little."""
    settings, work = s.settings, s.work
    offset = work.mean + (s.solved[1, 0, 0].real if settings.real else 0.0)
    for k in range(work.count):
        column, location = column_count(settings, k), work.u[k]
        slack = 1e-9 if strict else min(2 * work.std[k], 0.25) + 1e-9
        if _is_drift(s, location, 0.0 if strict else work.std[k]) and not (
            strict and in_band(settings, location, slack)
        ):
            offset += 2 * (s.solved[1, 0, column] * work.gram[column, 0].conjugate()).real / settings.weight
        elif in_band(settings, location, slack):
            # Where a circle's ends meet, a frequency is -0.5 and a direction is +90 degrees.
            turn = folded(settings, location, settings.domain_low + (1e-9 if settings.is_array else -1e-9))
            components[LOCATION, k] = min(max(turn, settings.band_low), settings.band_high) / settings.extent
            components[STD, k], components[PROBABILITY, k] = (
                work.std[k] / settings.extent,
                work.probability[k],
            )
            shift = settings.columns_each * complex(*phasor(-location * settings.centre / settings.extent))
            for row in range(settings.rows):
                coefficients[k, row] = s.solved[1, row, column] * shift
    figures[NOISE_POWER] = noise(settings, work)[0] * 2 / settings.columns_each
    figures[RESIDUAL_FRACTION] = min(work.rss / work.energy, 1.0) if work.energy > work.floor else 0.0
    figures[OFFSET] = offset


@inlined
def _solve(
    s: State, depth: int, start: NDArray, components: NDArray, coefficients: NDArray, figures: NDArray
) -> None:
    settings, work = s.settings, s.work
    for location in start:
        if not math.isnan(location) and work.count < (
            len(coefficients) if depth == AMPLITUDES else settings.capacity
        ):
            append(settings, work, location * settings.extent, False)
            work.u[work.count - 1] = location * settings.extent
    if depth != AMPLITUDES and (work.energy > work.floor or settings.count > 0):
        fit(s)
    imperfect = depth != AMPLITUDES and settings.count < 0 and drop_artefacts(s)
    # The ridge has done its work on the locations; it should not shrink the amplitudes.
    work.ridge = max(LEAST_RIDGE * settings.weight, 0.0 if depth == AMPLITUDES else work.ridge / 16)
    evaluate(s)
    _assess(s)
    if depth != AMPLITUDES and not (imperfect and work.count < 10) and is_coloured(s):
        figures[COLOURED] = 1.0
        depth = LIKELIHOOD
    # The sampler may add to what the fit has found, but only the fit decides that there is more than noise.
    if depth >= POSTERIOR and (work.count or depth == CANDIDATES) and not imperfect and explore(s):
        if depth == CANDIDATES:
            for j in range(work.candidates):
                if not _is_drift(s, work.place[j], work.blur[j]):
                    components[LOCATION, j] = work.place[j] / settings.extent
                    components[STD, j], components[PROBABILITY, j] = (
                        work.blur[j] / settings.extent,
                        work.share[j],
                    )
            return
        adopt_candidates(s)
    _report(s, depth == AMPLITUDES or settings.count >= 0, components, coefficients, figures)


@partial(kernel, allocates=False)
def solve_batch(
    data: NDArray,
    start: NDArray,
    depth: int,
    settings: NDArray,
    table: NDArray,
    cells: NDArray,
    twiddles: NDArray,
    work: NDArray,
    waves: NDArray,
    solved: NDArray,
    fft: NDArray,
    power: NDArray,
    components: NDArray,
    coefficients: NDArray,
    figures: NDArray,
) -> None:
    """Solve each of `data` (batch, rows, samples) from the locations `start` (batch, K); see `short.solve`."""
    s = State(settings[0], work[0], table, cells, twiddles, waves, solved, fft, power)
    for n in range(len(data)):
        _load(s, data[n])
        _solve(s, depth, start[n], components[n], coefficients[n], figures[n])
