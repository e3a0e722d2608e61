"""The atoms of a radar: what one echo leaves in a patch of the windowed range-Doppler spectrum, on every channel.

With fast time `t` and slow time `tau` from -1/2 to 1/2, the carrier `1 + sweep t`, and a channel's place `x` and
its transmitter's `turn`, the true delays give the phase, in cycles,

    range t + (1 + sweep t) (x . n + speed (tau + turn)) + speed sweep dwell t^2

That is evaluated at a few nodes of `t` and `tau`. Two small filters then give the patch's bins, whitened. A sample's
index runs over the channels, then Doppler, then range.
"""

from numpy.typing import NDArray

from sharpline.core.jit import inner, simd
from sharpline.engine.model.vectors import multiply, phasor
from sharpline.engine.state import FURTHER, LOCATION, RANGE, SPEED, State


@inner
def _slow_responses(s: State, speed: float) -> None:
    """At each fast node, the Doppler bins of the echo and of its slope along speed."""
    patch, responses, waves = s.patch, s.work.slow_responses, s.work.node_waves
    migration = (s.work.centre_speed + speed) * patch.sweep
    for q in range(patch.speed_bins):
        for i in range(patch.fast_nodes):
            responses[0, q, 0, i] = responses[0, q, 1, i] = responses[1, q, 0, i] = responses[1, q, 1, i] = 0.0
    for j in range(patch.slow_nodes):
        tau = patch.slow[j]
        for i in range(patch.fast_nodes):
            waves[0, i], waves[1, i] = phasor(tau * (speed + migration * patch.fast[i]))
        for q in range(patch.speed_bins):
            _add_product(responses[0, q], waves, patch.slow_filter[q, j], patch.fast_nodes)
            _add_product(responses[1, q], waves, patch.slow_filter[q, j] * tau, patch.fast_nodes)


@inner
def _add_product(out: NDArray, wave: NDArray, factor: complex, size: int) -> None:
    for i in range(size):
        real, imag = wave[0, i], wave[1, i]
        out[0, i] += factor.real * real - factor.imag * imag
        out[1, i] += factor.real * imag + factor.imag * real


@simd
def _combine(real: NDArray, imag: NDArray, kernels: NDArray, weights: NDArray, nodes: int) -> None:
    """`sum_i weights[i] kernels[i]`, two nodes at a time."""
    for m in range(len(real)):
        real[m] = imag[m] = 0.0
    for pair in range(nodes >> 1):
        i = 2 * pair
        ar, ai, br, bi = weights[0, i], weights[1, i], weights[0, i + 1], weights[1, i + 1]
        a, b = kernels[i], kernels[i + 1]
        for m in range(len(real)):
            real[m] += ar * a[0, m] - ai * a[1, m] + br * b[0, m] - bi * b[1, m]
        for m in range(len(real)):
            imag[m] += ar * a[1, m] + ai * a[0, m] + br * b[1, m] + bi * b[0, m]


@inner
def _respond(s: State, wave: NDArray, theta: NDArray, along: int) -> None:
    """The atom, or with `along` its slope along the range or, but for the transmitters' turns, the speed."""
    patch, kernels, weights, run = s.patch, s.work.patch_kernels, s.work.node_waves, s.settings.run
    for i in range(patch.fast_nodes):
        t = patch.fast[i]
        scale = t if along == RANGE else 1 + patch.sweep * t if along == SPEED else 1.0
        for q in range(patch.speed_bins):
            slow = s.work.slow_responses[int(along == SPEED), q]
            factor = complex(scale * slow[0, i], scale * slow[1, i])
            for p in range(patch.range_bins):
                value, m = factor * patch.fast_filter[i, p], q * patch.range_bins + p
                kernels[i, 0, m], kernels[i, 1, m] = value.real, value.imag
    speed = s.work.centre_speed + theta[SPEED]
    bend = speed * patch.sweep * patch.dwell
    for first in range(0, s.settings.samples, run):
        delay = theta[LOCATION] * s.table[LOCATION, first] + theta[FURTHER] * s.table[FURTHER, first]
        delay += speed * s.table[SPEED, first]
        beat = theta[RANGE] + patch.sweep * delay
        for i in range(patch.fast_nodes):
            weights[0, i], weights[1, i] = phasor(delay + patch.fast[i] * (beat + bend * patch.fast[i]))
        _combine(wave[0, first : first + run], wave[1, first : first + run], kernels, weights, patch.fast_nodes)
    for m in range(s.settings.samples, wave.shape[1]):
        wave[0, m] = wave[1, m] = 0.0


@inner
def fill_echo(s: State, wave: NDArray, theta: NDArray) -> None:
    _slow_responses(s, theta[SPEED])
    _respond(s, wave, theta, LOCATION)


@inner
def fill_echo_slope(s: State, slope: NDArray, atom: NDArray, theta: NDArray, dimension: int) -> None:
    """Of the `atom` that was filled last. Along the channels the carrier's sweep is left out, as steps may be rough."""
    if dimension < RANGE:
        multiply(slope, atom, s.table[dimension], 0.0)
        return
    _respond(s, slope, theta, dimension)
    for part in range(2 if dimension == SPEED else 0):
        for m in range(slope.shape[1]):
            slope[part, m] += s.table[SPEED, m] * atom[part, m]
