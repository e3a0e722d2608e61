"""Loops along the samples, written so that they compile to SIMD. A wave is (2, samples): its two parts."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import inner, simd

_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))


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
def fill_wave(wave: NDArray, position: NDArray, amplitude: NDArray, location: float) -> None:
    for m in range(len(position)):
        cosine, sine = phasor(position[m] * location)
        wave[0, m] = amplitude[m] * cosine
        wave[1, m] = amplitude[m] * sine


@simd
def product(a: NDArray, b: NDArray) -> complex:
    """`sum_m conj(a) b`."""
    real = imag = 0.0
    for m in range(a.shape[1]):
        real += a[0, m] * b[0, m] + a[1, m] * b[1, m]
        imag += a[0, m] * b[1, m] - a[1, m] * b[0, m]
    return complex(real, imag)


@simd
def moments(a: NDArray, b: NDArray, x: NDArray) -> tuple[complex, complex, complex]:
    """`sum_m x^n conj(a) b` for n = 0, 1, 2."""
    real0 = imag0 = real1 = imag1 = real2 = imag2 = 0.0
    for m in range(len(x)):
        real = a[0, m] * b[0, m] + a[1, m] * b[1, m]
        imag = a[0, m] * b[1, m] - a[1, m] * b[0, m]
        real0 += real
        imag0 += imag
        real1 += real * x[m]
        imag1 += imag * x[m]
        real2 += real * (x[m] * x[m])
        imag2 += imag * (x[m] * x[m])
    return complex(real0, imag0), complex(real1, imag1), complex(real2, imag2)


@inner
def add_scaled(out: NDArray, wave: NDArray, factor: complex) -> None:
    """`out += factor * wave`."""
    for m in range(out.shape[1]):
        real, imag = wave[0, m], wave[1, m]
        out[0, m] += factor.real * real - factor.imag * imag
        out[1, m] += factor.real * imag + factor.imag * real


@inner
def copy_wave(out: NDArray, wave: NDArray) -> None:
    for m in range(out.shape[1]):
        out[0, m] = wave[0, m]
        out[1, m] = wave[1, m]


@inner
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag
