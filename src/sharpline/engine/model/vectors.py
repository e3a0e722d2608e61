"""Loops along the samples, written so that they compile to SIMD."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, simd

#: Sums of up to so many terms are quicker without vector code.
SHORT = 24
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(13, -1, -1))


@inner
def phasor(cycles: float) -> tuple[float, float]:
    """`cos` and `sin` of `2 pi cycles` to rounding error: a series at a quarter of the angle, doubled twice.

    Unlike the library's functions, this can be vectorised.
    """
    angle = (cycles - np.floor(cycles + 0.5)) * (0.5 * math.pi)
    square = angle * angle
    sine = cosine = 0.0
    for k in range(9):
        sine = sine * square + _SINE[k]
        cosine = cosine * square + _COSINE[k]
    sine *= angle
    cosine, sine = cosine * cosine - sine * sine, 2 * sine * cosine
    return cosine * cosine - sine * sine, 2 * sine * cosine


@inner
def fading(nepers: float) -> float:
    """`exp(-nepers)` for `nepers >= 0`, likewise. It stops at 1e-17, clear of slow denormal numbers."""
    x, value = min(nepers, 40.0) / -64, 0.0
    for k in range(14):
        value = value * x + _EXPONENTIAL[k]
    for _ in range(6):
        value *= value
    return value


@simd
def products(a: NDArray, b: NDArray) -> tuple[float, float, float, float]:
    """The sums of real times real, real times imaginary, imaginary times real, and imaginary times imaginary."""
    rr = ri = ir = ii = 0.0
    for m in range(a.shape[1]):
        rr += a[0, m] * b[0, m]
        ri += a[0, m] * b[1, m]
        ir += a[1, m] * b[0, m]
        ii += a[1, m] * b[1, m]
    return rr, ri, ir, ii


@inner
def product(a: NDArray, b: NDArray) -> complex:
    """`sum_m conj(a) b`."""
    rr, ri, ir, ii = products(a, b)
    return complex(rr + ii, ri - ir)


@inner
def energy(wave: NDArray) -> float:
    return product(wave, wave).real


@simd
def _long_dot(a: NDArray, b: NDArray, size: int) -> float:
    total = 0.0
    for k in range(size):
        total += a[k] * b[k]
    return total


@inner
def dot(a: NDArray, b: NDArray, size: int) -> float:
    if size > SHORT:
        return _long_dot(a, b, size)
    even = odd = 0.0
    for pair in range(size >> 1):
        even += a[2 * pair] * b[2 * pair]
        odd += a[2 * pair + 1] * b[2 * pair + 1]
    return even + odd + (a[size - 1] * b[size - 1] if size & 1 else 0.0)


@inner
def add_scaled(out: NDArray, wave: NDArray, factor: complex, is_real: bool) -> None:
    """`out += factor * wave`, or only its real part."""
    kept = 0j if is_real else factor
    for m in range(out.shape[1]):
        real, imag = wave[0, m], wave[1, m]
        out[0, m] += factor.real * real - factor.imag * imag
        out[1, m] += kept.real * imag + kept.imag * real


@inner
def copy_wave(out: NDArray, wave: NDArray, factor: float) -> None:
    for part in range(2):
        for m in range(out.shape[1]):
            out[part, m] = factor * wave[part, m]


@inner
def multiply(out: NDArray, wave: NDArray, profile: NDArray, shift: float) -> None:
    """`out = wave * (profile - shift)`, for a real `profile`."""
    for part in range(2):
        for m in range(out.shape[1]):
            out[part, m] = wave[part, m] * (profile[m] - shift)


@inner
def scale_by(wave: NDArray, profile: NDArray) -> None:
    for part in range(2):
        for m in range(wave.shape[1]):
            wave[part, m] *= profile[m]


@inner
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag
