"""The products of steady lines at even spacing in white noise, in closed form. They then cost nothing per sample.

With `x` counted from the record's middle, `sum_m exp(j 2 pi d x_m) = sin(pi d) / sin(pi d / N)`, and the sums
with a factor `x` or `x^2` are its derivatives.
"""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.model.vectors import phasor
from sharpline.engine.state import LOCATION, State

#: Closer than this many bins, the derivatives would lose too many digits.
CLOSEST_BINS = 0.05
#: Columns of `work.phasors`: `exp(j pi u)`, `exp(j pi u / N)`, and the line's value at the record's middle.
HALF_TURN, SAMPLE_TURN, MIDDLE = range(3)


@inner
def remember_line(s: State, slot: int, location: float) -> None:
    phasors = s.work.phasors[slot]
    phasors[HALF_TURN] = complex(*phasor(0.5 * location))
    phasors[SAMPLE_TURN] = complex(*phasor(0.5 * location / s.settings.samples))
    phasors[MIDDLE] = complex(*phasor(location * s.settings.centre[LOCATION]))


@inner
def _sums(half_turn: complex, sample_turn: complex, middle: complex, samples: int) -> tuple[complex, complex, complex]:
    inverse, share = 1 / sample_turn.imag, 1 / samples
    plain = half_turn.imag * inverse
    slope = 0.5 * (half_turn.real - plain * sample_turn.real * share) * inverse
    bend = 0.25 * plain * (1 - share * share) + share * sample_turn.real * inverse * slope
    return middle * plain, complex(middle.imag, -middle.real) * slope, middle * bend


@inner
def _store(block: NDArray, conjugated: complex, unconjugated: complex, is_real: bool) -> None:
    """As `linear.column_products` would, from the sums of `conj(a) b` and of `a b`."""
    h, g = (0.5 * conjugated, 0.5 * unconjugated) if is_real else (conjugated, 0j)
    block[0], block[1], block[2], block[3] = h.real + g.real, -h.imag - g.imag, h.imag - g.imag, h.real - g.real


@inner
def multiply_lines(s: State, i: int, j: int) -> bool:
    """Store the products of the lines and slopes in slots `i >= j`, unless they are too close; say whether it did."""
    settings, gram, a, b = s.settings, s.work.gram, s.work.phasors[i], s.work.phasors[j]
    least, is_real = math.pi * CLOSEST_BINS / settings.samples, settings.is_real
    apart, together = a[SAMPLE_TURN].conjugate() * b[SAMPLE_TURN], a[SAMPLE_TURN] * b[SAMPLE_TURN]
    if (i != j and abs(apart.imag) < least) or (is_real and abs(together.imag) < least):
        return False
    if i == j:
        h = complex(settings.samples), 0j, complex(settings.samples * settings.spread**2)
    else:
        h = _sums(a[HALF_TURN].conjugate() * b[HALF_TURN], apart, a[MIDDLE].conjugate() * b[MIDDLE], settings.samples)
    g = _sums(a[HALF_TURN] * b[HALF_TURN], together, a[MIDDLE] * b[MIDDLE], settings.samples) if is_real else h
    _store(gram[i, j], h[0], g[0], is_real)
    _store(gram[i, settings.slots + j], h[1], g[1], is_real)
    _store(gram[j, settings.slots + i], h[1].conjugate(), g[1], is_real)
    _store(gram[settings.slots + i, settings.slots + j], h[2], g[2], is_real)
    return True
