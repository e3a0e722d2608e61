"""The noise, as the filter that whitens it: a weight per sample, errors of channels, sections, an autoregression.

A new kind of noise is a stage in `design` and `whiten`, and its price in `noise_price`.
"""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked
from sharpline.engine.model.autoregression import apply_predictors, design_predictors
from sharpline.engine.model.channels import apply_channels, design_channels
from sharpline.engine.model.sections import apply_section, design_section, section_value
from sharpline.engine.model.vectors import copy_wave, scale_by
from sharpline.engine.state import CHANNEL_ERROR, LOG_WIDTH, PRESENT, VARIANCE, WEIGHT_FLOOR, State


@inner
def is_coloured(noise: Any) -> bool:
    return noise.sections > 0 or noise.order > 0


@inner
def is_filtered(s: State) -> bool:
    return s.settings.weighted or s.fit.noise[0].miscalibrated or is_coloured(s.fit.noise[0])


@inner
def touch(s: State) -> None:
    """Say that the noise has changed, so that whatever was whitened is out of date."""
    s.work.stamps += 1
    s.fit.noise[0].stamp = s.work.stamps


@inner
def _design_weights(s: State) -> None:
    """The stated variances, plus a floor for whatever they leave out."""
    work, weights = s.work, s.waves[s.settings.weight_at, 0]
    work.loaded_floor, work.floor_log_det = s.fit.noise[0].value[WEIGHT_FLOOR], 0.0
    floor = math.exp(work.loaded_floor)
    for m in range(len(weights)):
        weights[m] = s.table[PRESENT, m] * math.sqrt((1 + floor) / (s.table[VARIANCE, m] + floor))
    for m in range(s.settings.samples):
        work.floor_log_det -= 2 * math.log(weights[m])


@linked
def design(s: State) -> None:
    """Bring the filter, and `work.log_det` of the covariance of all the data, up to date with `fit.noise[0]`."""
    settings, work, noise = s.settings, s.work, s.fit.noise[0]
    if settings.weighted and work.loaded_floor != noise.value[WEIGHT_FLOOR]:
        _design_weights(s)
    per_row = design_predictors(s) + (work.floor_log_det if settings.weighted else 0.0)
    per_row += design_channels(s) if noise.miscalibrated else 0.0
    for section in range(noise.sections):
        changed = False
        for which in range(3):
            changed |= section_value(noise, section, which) != work.loaded_section[section, which]
            work.loaded_section[section, which] = section_value(noise, section, which)
        if changed:
            work.section_log_det[section] = design_section(s, section)
        per_row += work.section_log_det[section]
    work.log_det = per_row * settings.numbers / settings.samples
    # Errors of the channels' gains are noise that grows with the signal, and is the same in every snapshot.
    for row in range(settings.strong_rows):
        excess = 1 + math.exp(noise.value[CHANNEL_ERROR]) * work.row_energy[row] / work.row_energy[0]
        work.row_scale[row] = 1 / math.sqrt(excess)
        work.log_det += math.log(excess) * settings.numbers / settings.snapshots


@inner
def row_scale(s: State, row: int) -> float:
    return s.work.row_scale[row] if row < s.settings.strong_rows else 1.0


@linked
def whiten(s: State, wave: NDArray) -> None:
    s.work.effort += s.settings.samples * (2 + 20 * s.fit.noise[0].sections + 2 * s.fit.noise[0].order)
    if s.settings.weighted:
        scale_by(wave, s.waves[s.settings.weight_at, 0])
    if s.fit.noise[0].miscalibrated:
        apply_channels(s, wave)
    for section in range(s.fit.noise[0].sections):
        apply_section(s, section, wave)
    if s.fit.noise[0].order:
        apply_predictors(s, wave)


@inner
def whiten_rows(s: State, target_at: int, source_at: int) -> None:
    for row in range(s.settings.rows):
        copy_wave(s.waves[target_at + row], s.waves[source_at + row], row_scale(s, row))
        whiten(s, s.waves[target_at + row])


@inner
def regression_price(s: State, order: int) -> float:
    """Each real coefficient costs half the logarithm of how many numbers it rests on."""
    each = math.log(2 * s.settings.numbers) * (0.5 if s.settings.is_real else 1.0)
    falls = not math.isnan(s.settings.origin) and s.settings.is_real and s.fit.noise[0].reflection[0].real < -0.5
    return (s.prior.low_pass if falls else s.prior.autoregression) + order * each if order else 0.0


@inner
def section_odds(s: State, is_red: bool) -> float:
    """The price of there being such a section at all."""
    if is_red:
        return s.prior.red_real if s.settings.is_real else s.prior.red_complex
    return s.prior.hump_real if s.settings.is_real else s.prior.hump_complex


@inner
def section_price(s: State, section: int) -> float:
    """A section's values rest on the bins that it covers. A hump could also have lain elsewhere."""
    settings = s.settings
    width = math.exp(section_value(s.fit.noise[0], section, LOG_WIDTH))
    precision = 0.5 * math.log(1 + width * settings.snapshots)
    if s.fit.noise[0].is_red[section]:
        return precision + section_odds(s, True)
    return section_odds(s, False) + 2 * precision + math.log(1 + settings.search_bins / (1 + width))


@inner
def noise_price(s: State) -> float:
    price = regression_price(s, s.fit.noise[0].order) + s.prior.miscalibration * s.fit.noise[0].miscalibrated
    for section in range(s.fit.noise[0].sections):
        price += section_price(s, section)
    return price
