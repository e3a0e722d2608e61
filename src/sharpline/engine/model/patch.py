"""The atoms of a radar: what one echo leaves in a patch of the windowed range-Doppler spectrum, on every channel.

With fast time `t` and slow time `tau` from -1/2 to 1/2, the carrier `1 + sweep t`, and a channel's place `x` and
its transmitter's `turn`, the true delays give the phase, in cycles,

    range t + (1 + sweep t) (x . n + speed (tau + turn)) + speed sweep dwell t^2

The terms in `sweep t` couple the three axes. They are expanded in powers of `t`, as far as the noise can tell, so
that an atom is a short sum of products. Each factor comes from a few nodes of `t` or `tau`, through a filter that
gives the patch's bins, whitened. A sample's index runs over the channels, then Doppler, then range.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, simd
from sharpline.engine.model.vectors import multiply, phasor
from sharpline.engine.state import FURTHER, LOCATION, PATCH_TERMS, RANGE, SPEED, State


@inner
def whole_wraps(patch: Any, speed: float) -> float:
    """The part of a speed, in bins, that only the transmitters' turns and the sweep can show."""
    return patch.loops * np.floor(speed / patch.loops + 0.5)


@inner
def wrap_price(s: State, speed: float) -> float:
    """Most echoes are slow, and a fast one seldom looks still."""
    speed += s.work.centre_speed
    wraps = whole_wraps(s.patch, speed)
    return s.prior.wrapped + s.prior.looks_still * (abs(speed - wraps) < 1) if wraps else 0.0


@inner
def _terms(s: State, radians: float) -> int:
    """Of the series of `exp(j x)`, for an `x` of this RMS."""
    terms, next_term = 1, abs(radians)
    while terms < PATCH_TERMS - 2 and next_term**2 * s.work.energy > 0.1 * s.work.known_variance:
        terms += 1
        next_term *= 1.6 * abs(radians) / terms
    return terms


@inner
def _moments(out: NDArray, filter_: NDArray, nodes: NDArray, values: NDArray, shape: tuple[int, int, int]) -> None:
    """`out[k] = filter^T (values nodes^k)`, for a `shape` of so many powers, nodes and bins."""
    for k in range(shape[0]):
        for b in range(shape[2]):
            out[k, b] = 0j
        for i in range(shape[1]):
            value = values[i]
            for b in range(shape[2]):
                out[k, b] += value * filter_[i, b]
            values[i] = complex(value.real * nodes[i], value.imag * nodes[i])


@inner
def _products(s: State, powers: int, slow_power: int) -> None:
    """`patch_kernels[k]`: the patch of the echo times `t^k tau^slow_power`, on a channel at the array's centre."""
    patch, work = s.patch, s.work
    for k in range(powers):
        real, imag, weight = work.patch_kernels[k, 0], work.patch_kernels[k, 1], 1 + 0j
        for m in range(s.settings.run):
            real[m] = imag[m] = 0.0
        for j in range(work.migration_terms):
            fast = work.fast_moments[j + k]
            for q in range(patch.speed_bins):
                slow = weight * work.slow_moments[j + slow_power, q]
                for p in range(patch.range_bins):
                    value, m = slow * fast[p], q * patch.range_bins + p
                    real[m] += value.real
                    imag[m] += value.imag
            weight *= 1j * (work.migration / (j + 1))


@simd
def _combine(out: NDArray, kernels: NDArray, weights: NDArray, channels: int, run: int, terms: int) -> None:
    """On each channel, `sum_k weights[channel, k] kernels[k]`."""
    for part in range(2):
        for m in range(out.shape[1]):
            out[part, m] = 0.0
    for c in range(channels):
        real, imag = out[0, c * run :], out[1, c * run :]
        for k in range(terms):
            a, b, own = weights[c, k].real, weights[c, k].imag, kernels[k]
            for m in range(run):
                real[m] += a * own[0, m] - b * own[1, m]
            for m in range(run):
                imag[m] += a * own[1, m] + b * own[0, m]


@inner
def _delay(s: State, theta: NDArray, channel: int) -> float:
    first, table = channel * s.settings.run, s.table
    turning = (s.work.centre_speed + theta[SPEED]) * table[SPEED, first]
    return theta[LOCATION] * table[LOCATION, first] + theta[FURTHER] * table[FURTHER, first] + turning


@inner
def fill_echo(s: State, wave: NDArray, theta: NDArray) -> None:
    patch, work, channels, largest = s.patch, s.work, len(s.twiddles), 0.0
    speed, weights, values = work.centre_speed + theta[SPEED], work.channel_weights, work.node_values
    for c in range(channels):
        largest = max(largest, abs(_delay(s, theta, c)))
    work.migration = math.tau * speed * patch.sweep
    work.migration_terms, work.squint_terms = _terms(s, work.migration / 12), _terms(s, 1.2 * patch.sweep * largest)
    for c in range(channels):
        delay = _delay(s, theta, c)
        weights[c, 0] = complex(*phasor(delay))
        for k in range(1, work.squint_terms):
            weights[c, k] = weights[c, k - 1] * (1j * (math.tau * patch.sweep * delay / k))
    for i in range(patch.fast_nodes):
        values[i] = complex(*phasor(patch.fast[i] * (theta[RANGE] + speed * patch.sweep * patch.dwell * patch.fast[i])))
    powers = work.migration_terms + work.squint_terms
    _moments(work.fast_moments, patch.fast_filter, patch.fast, values, (powers, patch.fast_nodes, patch.range_bins))
    for i in range(patch.slow_nodes):
        values[i] = complex(*phasor(patch.slow[i] * (theta[SPEED] - whole_wraps(patch, theta[SPEED]))))
    powers = work.migration_terms + 1
    _moments(work.slow_moments, patch.slow_filter, patch.slow, values, (powers, patch.slow_nodes, patch.speed_bins))
    _products(s, work.squint_terms + 1, 0)
    _combine(wave, work.patch_kernels, weights, channels, s.settings.run, work.squint_terms)


@inner
def fill_echo_slope(s: State, slope: NDArray, atom: NDArray, dimension: int) -> None:
    """Of the `atom` that was filled last, in the order of the dimensions. Steps may be rough, so terms are left out."""
    work, terms = s.work, max(s.work.squint_terms - 2, 1)
    if dimension < RANGE:
        multiply(slope, atom, s.table[dimension], 0.0)
    elif dimension == RANGE:
        _combine(slope, work.patch_kernels[1:], work.channel_weights, len(s.twiddles), s.settings.run, terms)
    else:
        _products(s, terms, 1)
        _combine(slope, work.patch_kernels, work.channel_weights, len(s.twiddles), s.settings.run, terms)
        for part in range(2):
            for m in range(slope.shape[1]):
                slope[part, m] += s.table[SPEED, m] * atom[part, m]
