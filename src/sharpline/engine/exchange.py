"""Taking one signal into the engine's memory, and its explanation out again in the caller's units."""

import cmath
import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import loudest_time
from sharpline.engine.model.channels import load_channels
from sharpline.engine.model.linear import COEFFICIENT, coefficient, form_raw_residual
from sharpline.engine.model.noise import is_coloured, row_scale
from sharpline.engine.model.score import freedom_used
from sharpline.engine.model.space import angles, on_line, place_of, read_place, turned_to
from sharpline.engine.model.vectors import energy, squared
from sharpline.engine.model.wander import straighten, wanders
from sharpline.engine.posterior.bearings import angle_error
from sharpline.engine.posterior.errors import log_amplitude_error, snapshot_widening
from sharpline.engine.search.edits import append, clear, is_spent
from sharpline.engine.state import CHIRP, DECAY, LOCATION, RANGE, SECTIONS, SEEN, SPEED, State

#: Noise is taken to be at least this share of the energy, as the rounding of single-precision input is.
ROUNDING = 1e-14
#: A search that runs out of work with so many components in hand was not done finding them.
MANY = 12
#: Nor was one that leaves this many times a known noise.
CLUTTER = 1.1


@inner
def load(s: State, data: NDArray, levels: NDArray, start: NDArray, trend: NDArray) -> None:
    """Take in one signal (rows, samples), its `levels` as in `whole.search`, and components to start from.

    Where there is a trend, each row's mean goes into `trend` at once. A patch has a second row, for
    `model.channels`.
    """
    settings, work, removed = s.settings, s.work, 0.0
    work.energy = 0.0
    for row in range(settings.rows):
        wave, mean = s.waves[settings.data_at + row], 0.0
        for m in range(settings.samples if settings.trend_slots else 0):
            mean += data[row, m].real / settings.samples
        for m in range(wave.shape[1]):
            value = data[row, m] - mean if m < settings.samples else 0j
            wave[0, m], wave[1, m] = value.real, value.imag
        if settings.trend_slots:
            trend[0, row], removed = mean, removed + mean * mean * settings.samples
        work.energy += energy(wave)
        if row < settings.strong_rows:
            work.row_energy[row] = energy(wave) + 1e-300
    per_number = 2.0 if settings.is_real else 1.0
    work.least_variance = max(ROUNDING * work.energy + 1e-27 * removed + 1e-200, per_number * levels[1])
    work.known_variance = max(per_number * levels[0], work.least_variance) if levels[0] else 0.0
    work.energy, work.centre_speed = work.energy + 1e-250, levels[2]
    if settings.channels:
        signal, last = s.waves[settings.signal_at], data[len(data) - 1]
        for m in range(settings.samples):
            signal[0, m], signal[1, m] = last[m].real, last[m].imag
        load_channels(s)
    work.effort, work.most_seen, work.born_free = 0.0, 0, settings.fixed_shape
    work.allowance, work.simplest[0], work.simplest[1] = settings.budget, math.inf, math.inf
    work.rival_count, work.best_belief, work.loaded_floor = 0, math.inf, math.nan
    work.evaluated_belief = work.scanned_belief = math.nan
    work.saved[SEEN].score = math.inf
    for section in range(SECTIONS):
        work.loaded_section[section, 0] = math.nan
    clear(s)
    extent = settings.extent
    for given in start:
        if not math.isnan(given["location"]) and s.fit.count < settings.capacity:
            place = on_line(given["location"] * extent)
            if settings.is_spatial:
                place = turned_to(settings, on_line(0.0), given["location"], given["elevation"])
            append(s, place, given["decay"] * extent, given["chirp"] * extent**2, False)
            s.fit.parts[s.fit.count - 1].theta[LOCATION] = place[0]


@inner
def drop_wander(s: State) -> None:
    """From the evaluated fit, whose amplitudes follow. Its waves are then out of date."""
    for k in range(s.fit.count):
        part, column = s.fit.parts[k], 2 * (s.settings.trend_slots + k)
        if wanders(s.settings, part):
            before = part.theta[DECAY] * loudest_time(s, part.theta[DECAY])
            change = straighten(s, part)
            factor = cmath.exp(change + before - part.theta[DECAY] * loudest_time(s, part.theta[DECAY]))
            for row in range(s.settings.rows):
                c = factor * coefficient(s, row, column // 2)
                s.amplitudes[COEFFICIENT, row, column], s.amplitudes[COEFFICIENT, row, column + 1] = c.real, c.imag
            s.work.loaded_stamp = -1


@inner
def _write_place(s: State, k: int, out: Any, widening: float) -> None:
    settings, part, extent = s.settings, s.fit.parts[k], s.settings.extent
    if settings.is_spatial:
        out["location"], out["elevation"] = angles(settings, place_of(settings, part))
        out["std"], out["elevation_std"] = widening * angle_error(s, k, 0), widening * angle_error(s, k, 1)
        out["rival"], out["rival_elevation"] = angles(settings, read_place(part.rival))
    else:
        out["location"] = part.theta[LOCATION] / extent
        out["std"] = (part.blur or widening * part.error[LOCATION]) / extent
        out["rival"], out["elevation"], out["elevation_std"], out["rival_elevation"] = part.rival[0] / extent, 0, 0, 0
    # An echo has neither a decay nor a chirp, so their fields hold its range and speed, in bins.
    first, second, scale = (RANGE, SPEED, 1.0) if settings.is_patch else (DECAY, CHIRP, extent)
    out["decay"], out["decay_std"] = part.theta[first] / scale, widening * part.error[first] / scale
    out["chirp"], out["chirp_std"] = part.theta[second] / scale**2, widening * part.error[second] / scale**2


@inner
def write_component(s: State, k: int, out: Any, coefficients: NDArray) -> None:
    """Of the evaluated fit, whose errors have been measured, into a `COMPONENT`."""
    settings, part, slot = s.settings, s.fit.parts[k], s.settings.trend_slots + k
    out["bandwidth"], out["probability"] = 0.0, part.probability
    at_zero, square = math.exp(min(part.theta[DECAY] * loudest_time(s, part.theta[DECAY]), 100.0)), 1e-300
    for row in range(settings.rows):
        c = coefficient(s, row, slot) / row_scale(s, row)
        coefficients[row], square = c * at_zero, square + squared(c) / settings.snapshots
    out["power"], size = square * s.work.raw_energy[slot] / settings.samples, math.sqrt(square)
    direct, relative = log_amplitude_error(s, k, 1 + 0j)
    out["amplitude_std"] = at_zero * math.hypot(direct / math.sqrt(settings.snapshots), size * relative)
    direct, relative = log_amplitude_error(s, k, 1j)
    out["phase_std"], out["coefficient_std"] = relative, at_zero * direct
    _write_place(s, k, out, snapshot_widening(settings.snapshots, 2 * direct**2 / square))


@inner
def write_summary(s: State, out: Any, trend: NDArray) -> None:
    """Into a `SUMMARY`. Leaves the raw residual in its waves."""
    settings, fit, values = s.settings, s.fit, s.settings.samples * s.settings.snapshots
    left = form_raw_residual(s)
    for row in range(settings.rows if fit.trend else 0):  # under weights or colour, the residual has a mean
        residual, mean = s.waves[settings.raw_at + row, 0], 0.0
        for m in range(settings.samples):
            mean += residual[m] / settings.samples
        for m in range(settings.samples):
            residual[m] -= mean
        trend[0, row], left = trend[0, row] + mean, max(left - mean * mean * settings.samples, 0.0)
    out["power"], out["residual_power"], out["outside_power"] = s.work.energy / values, left / values, 0.0
    if s.work.energy < s.work.least_variance and not fit.count:  # a constant
        out["power"] = out["residual_power"] = 0.0
    out["noise_power"] = left / values * settings.numbers / max(settings.numbers - freedom_used(s), 0.5)
    is_full = fit.count >= (MANY if is_spent(s) else settings.capacity)
    if settings.is_patch:  # its noise is known, so the residual tells
        is_full = fit.count == settings.capacity or (
            is_spent(s) and fit.rss > CLUTTER * settings.numbers * s.work.known_variance
        )
    out["crowded"], out["coloured"] = settings.count < 0 and is_full, is_coloured(fit.noise[0])
    out["belief"] = fit.belief
    for n in range(len(out["dead"])):
        out["dead"][n] = -1
    for term in range(fit.trend):
        for row in range(settings.rows):
            trend[term, row] += s.amplitudes[COEFFICIENT, row, term] / row_scale(s, row)
