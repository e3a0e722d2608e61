"""Fitting the noise to a residual: its values one at a time by the exact likelihood, then Burg's method."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked, simd
from sharpline.engine.model.autoregression import broaden
from sharpline.engine.model.linear import form_raw_residual
from sharpline.engine.model.noise import design, is_coloured, noise_price, regression_price, touch, whiten_rows
from sharpline.engine.model.score import misfit
from sharpline.engine.model.vectors import copy_wave, energy, squared
from sharpline.engine.state import (
    CENTRE,
    CHANNEL_ERROR,
    FIRST_SECTION,
    GAIN_ERROR,
    LOG_WIDTH,
    RUN,
    SECTIONS,
    WEIGHT_FLOOR,
    State,
)

#: In bins. Anything narrower than the narrowest hump lasts the whole record, and is a line.
NARROWEST_HUMP, NARROWEST_RED = 0.7, 0.1
#: A sweep over the values that gains less than this many nats is the last.
SETTLED, MAX_SWEEPS = 0.5, 8
#: A smaller gain from the channels' errors is not worth whitening every wave again.
WORTH_RELOADING = 1.5
#: Burg's method stops after so many orders that do not pay.
IDLE_ORDERS = 6


@inner
def _cost(s: State) -> float:
    """The score of the raw residual under the present noise, without the components' prices."""
    design(s)
    whiten_rows(s, s.settings.forward_at, s.settings.raw_at)
    rss = 0.0
    for row in range(s.settings.rows):
        rss += energy(s.waves[s.settings.forward_at + row])
    return misfit(s, rss, 0.0)[0] + s.work.log_det + noise_price(s)


@inner
def worst_error(s: State, energy_per_channel: float) -> float:
    """The log of the most that errors of the channels may scatter, over the noise."""
    return math.log(s.prior.worst_channels * energy_per_channel / s.fit.variance + 1e-2)


@inner
def _range(s: State, index: int) -> tuple[float, float]:
    """Of one of the noise's values; empty if it is not in use."""
    settings = s.settings
    if index == WEIGHT_FLOOR:
        return -20.0, 8.0 if settings.weighted else -20.0
    if index == CHANNEL_ERROR:
        return -6.0, worst_error(s, s.work.row_energy[0] / settings.samples) if settings.strong_rows else -6.0
    if index == GAIN_ERROR:
        return -6.0, worst_error(s, s.work.energy / settings.channels) if s.fit.noise[0].miscalibrated else -6.0
    section, which = divmod(index - FIRST_SECTION, 3)
    is_red = s.fit.noise[0].is_red[section] != 0
    if which == CENTRE:
        if is_red or settings.period:
            return (0.0, 0.0) if is_red else (-math.inf, math.inf)
        return settings.domain_low, settings.domain_high
    if which == LOG_WIDTH:
        return math.log(NARROWEST_RED if is_red else NARROWEST_HUMP), math.log(settings.samples)
    return -12.0, 30.0


@inner
def _move_value(s: State, index: int, cost: float) -> float:
    """Stride downhill for as long as that pays, and then to the bottom of a parabola; return the new cost."""
    noise = s.fit.noise[0]
    low, high = _range(s, index)
    if low >= high:
        return cost
    here, step, behind, behind_cost = noise.value[index], noise.stride[index], math.nan, math.nan
    for _ in range(12):
        ahead = noise.value[index] = min(max(here + step, low), high)
        ahead_cost = _cost(s) if ahead != here else math.inf
        if ahead_cost < cost - 0.01:
            behind, behind_cost, here, cost, step = here, cost, ahead, ahead_cost, 2 * step
        elif math.isnan(behind):
            behind, behind_cost, step = ahead, ahead_cost, -step
        else:
            rise, fall = (ahead_cost - cost) / (ahead - here), (cost - behind_cost) / (here - behind)
            bend = (rise - fall) / (ahead - behind)
            if 0 < bend < math.inf:
                noise.stride[index] = min(
                    max(math.sqrt(0.5 / bend), 0.3 * noise.stride[index]), 2 * noise.stride[index]
                )
                bottom = noise.value[index] = min(max(0.5 * (here + ahead - rise / bend), low), high)
                bottom_cost = _cost(s) if bend * (bottom - here) ** 2 > 0.05 else math.inf
                if bottom_cost < cost:
                    here, cost = bottom, bottom_cost
            break
    noise.value[index] = here
    return cost


@inner
def swap_sections(s: State, a: int, b: int) -> None:
    noise = s.fit.noise[0]
    noise.is_red[a], noise.is_red[b] = noise.is_red[b], noise.is_red[a]
    for i in range(FIRST_SECTION, FIRST_SECTION + 3):
        noise.value[3 * a + i], noise.value[3 * b + i] = noise.value[3 * b + i], noise.value[3 * a + i]
        noise.stride[3 * a + i], noise.stride[3 * b + i] = noise.stride[3 * b + i], noise.stride[3 * a + i]


@inner
def drop_section(s: State, section: int) -> None:
    s.fit.noise[0].sections -= 1
    swap_sections(s, section, s.fit.noise[0].sections)
    touch(s)


@inner
def add_section(s: State, centre: float, width: float, height: float, is_red: bool) -> None:
    """A hump whose peak is `height` times the floor. The autoregression starts anew, as it may have stood in for it."""
    noise, settings = s.fit.noise[0], s.settings
    if noise.sections == SECTIONS:
        return
    width, at = max(width, NARROWEST_HUMP), FIRST_SECTION + 3 * noise.sections
    drive = (
        max(height, 0.5) * math.pi * width**2 / (2 * settings.samples) * (2 if settings.is_real and not is_red else 1)
    )
    noise.is_red[noise.sections] = is_red
    noise.value[at], noise.stride[at] = settings.origin if is_red else centre, 0.3 * width
    noise.value[at + 1], noise.value[at + 2] = math.log(width), math.log(drive)
    noise.stride[at + 1] = noise.stride[at + 2] = 0.6
    noise.sections, noise.order = noise.sections + 1, 0
    touch(s)


@simd
def _lag_sums(ahead: NDArray, behind: NDArray, run: NDArray, order: int) -> tuple[complex, float, float, float]:
    """Over the samples with `order` before them: `sum f conj(b)`, `sum |f|^2`, `sum |b|^2` and their number."""
    real = imag = forward = backward = number = 0.0
    f_real, f_imag, usable = ahead[0, order:], ahead[1, order:], run[order:]
    for m in range(len(usable)):
        used = 1.0 if usable[m] >= order else 0.0
        real += used * (f_real[m] * behind[0, m] + f_imag[m] * behind[1, m])
        imag += used * (f_imag[m] * behind[0, m] - f_real[m] * behind[1, m])
        forward += used * (f_real[m] ** 2 + f_imag[m] ** 2)
        backward += used * (behind[0, m] ** 2 + behind[1, m] ** 2)
        number += used
    return complex(real, imag), forward, backward, number


@inner
def _reflect(ahead: NDArray, behind: NDArray, order: int, k: complex) -> None:
    """One stage of the lattice filter. The backward errors stay at the index of their oldest sample."""
    f_real, f_imag, b_real, b_imag = ahead[0, order:], ahead[1, order:], behind[0], behind[1]
    for m in range(len(f_real)):
        fr, fi, br, bi = f_real[m], f_imag[m], b_real[m], b_imag[m]
        f_real[m], f_imag[m] = fr + k.real * br - k.imag * bi, fi + k.real * bi + k.imag * br
        b_real[m], b_imag[m] = br + k.real * fr + k.imag * fi, bi + k.real * fi - k.imag * fr


@inner
def _burg(s: State) -> None:
    """Fit the autoregression to what the other stages leave, at the order with the best exact likelihood."""
    settings, noise = s.settings, s.fit.noise[0]
    noise.order = 0
    design(s)
    whiten_rows(s, settings.forward_at, settings.raw_at)
    body = head = log_det = 0.0
    for row in range(settings.rows):
        copy_wave(s.waves[settings.backward_at + row], s.waves[settings.forward_at + row], 1.0)
        body += energy(s.waves[settings.forward_at + row])
    best = lowest = misfit(s, body, 0.0)[0]
    lowest, lowest_order = lowest + s.prior.autoregression, 0
    for order in range(1, settings.highest_order + 1):
        cross, forward, backward, number = 0j, 0.0, 1e-300, 0.0
        for row in range(settings.rows):
            sums = _lag_sums(
                s.waves[settings.forward_at + row], s.waves[settings.backward_at + row], s.table[RUN], order
            )
            cross, forward, backward, number = cross + sums[0], forward + sums[1], backward + sums[2], sums[3]
        if number < 2 * order or order > lowest_order + IDLE_ORDERS:
            break
        k = noise.reflection[order - 1] = cross * (-2 * (1 - 1e-9) / (forward + backward))
        for row in range(settings.rows):
            _reflect(s.waves[settings.forward_at + row], s.waves[settings.backward_at + row], order, k)
        head = (head + max(body - forward, 0.0)) * (1 - squared(k))
        body = max(forward + squared(k) * backward + 2 * (k.conjugate() * cross).real, 1e-12 * forward)
        log_det -= (settings.samples - number) * math.log(1 - squared(k)) * settings.numbers / settings.samples
        cost = misfit(s, head + body, 0.0)[0] + log_det + regression_price(s, order)
        if cost < lowest:
            lowest, lowest_order = cost, order
        if cost < best:
            best, noise.order = cost, order
    broaden(s, NARROWEST_HUMP)


@inner
def adapts(s: State) -> bool:
    """Whether the noise has anything to fit but its level."""
    noise = s.fit.noise[0]
    return (
        noise.sections > 0
        or noise.regressive
        or noise.miscalibrated
        or s.settings.weighted
        or s.settings.strong_rows > 0
    )


@linked
def fit_noise(s: State) -> float:
    """Fit the noise to the residual of the evaluated fit; return the nats gained."""
    noise = s.fit.noise[0]
    had_colour = is_coloured(noise)
    form_raw_residual(s)
    start = cost = _cost(s)
    gain_error = noise.value[GAIN_ERROR]
    for _ in range(MAX_SWEEPS):
        before = cost
        for index in range(FIRST_SECTION + 3 * noise.sections - 1, -1, -1):
            cost = _move_value(s, index, cost)
        if before - cost < SETTLED:
            break
    if noise.regressive:
        _burg(s)
        cost, noise.regressive = _cost(s), noise.order > 0
    for section in range(noise.sections - 1, -1, -1):
        drop_section(s, section)
        without = _cost(s)
        if without < cost:
            cost = without
        else:
            swap_sections(s, section, noise.sections)
            noise.sections += 1
    if noise.miscalibrated and start - cost < WORTH_RELOADING:
        noise.value[GAIN_ERROR], cost = gain_error, start
    if cost == start and not (had_colour or is_coloured(noise)):
        design(s)  # as it was, so the whitened waves still hold
    else:
        touch(s)
    return start - cost
