"""A section of the noise: white noise plus a Lorentzian hump, at any sampling.

The hump is an Ornstein-Uhlenbeck process, with the covariance `q exp(-pi w |dt| + j 2 pi u dt)` for a centre `u`,
a half-power width `w` and a variance `q = drive / w` over the white noise's; in real data, the real part of that.
A Kalman filter whitens it exactly, in linear time (compare Foreman-Mackey et al. 2017). Sections in cascade
multiply their spectra, so several at frequency zero make any slope.
"""

import math
from typing import Any

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.model.vectors import phasor, scale_by
from sharpline.engine.state import CENTRE, FIRST_SECTION, GAP, LOG_DRIVE, LOG_WIDTH, State

#: A section's three waves: how its state turns between samples, its Kalman gain, and the innovation's scale.
TURN, KALMAN_GAIN, SCALE = range(3)


@inner
def section_value(noise: Any, section: int, which: int) -> float:
    return noise.value[FIRST_SECTION + 3 * section + which]


@inner
def design_section(s: State, section: int) -> float:
    """Fill a section's waves; return the sum of the logarithms of its innovations' variances."""
    noise, at = s.fit.noise[0], s.settings.filters_at + 3 * section
    turn, gain, scale, gaps = s.waves[at + TURN], s.waves[at + KALMAN_GAIN], s.waves[at + SCALE, 0], s.table[GAP]
    width = math.exp(section_value(noise, section, LOG_WIDTH))
    variance = math.exp(section_value(noise, section, LOG_DRIVE)) / width
    # The state's covariance; in complex data it is a multiple of the identity.
    seen, cross, hidden = variance, 0.0, variance
    gap, cosine, sine, fresh = 0.0, 1.0, 0.0, 0.0
    log_det, running, innovation, settled = 0.0, 1.0, 0.0, 0
    for m in range(s.settings.samples):
        if abs(gaps[m] - gap) > 1e-9 * gap:
            gap, settled = gaps[m], 0
            cosine, sine = phasor(section_value(noise, section, CENTRE) * gap)
            lost = -math.expm1(-math.pi * width * gap)
            cosine, sine, fresh = cosine * (1 - lost), sine * (1 - lost), variance * lost * (2 - lost)
        turn[0, m], turn[1, m] = cosine, sine
        if settled > 3:  # at even spacing the filter soon stops changing
            gain[0, m], gain[1, m], scale[m] = gain[0, m - 1], gain[1, m - 1], scale[m - 1]
        else:
            cc, cs, ss = cosine * cosine, cosine * sine, sine * sine
            seen, cross, hidden = (
                cc * seen - 2 * cs * cross + ss * hidden + fresh,
                cs * (seen - hidden) + (cc - ss) * cross,
                ss * seen + 2 * cs * cross + cc * hidden + fresh,
            )
            settled = settled + 1 if abs(1 + seen - innovation) < 1e-9 * innovation else 0
            innovation = 1 + seen
            inverse = 1 / innovation
            hidden = max(hidden - cross * cross * inverse, 0.0) if s.settings.is_real else seen * inverse
            seen, cross = seen * inverse, cross * inverse
            gain[0, m], gain[1, m], scale[m] = seen, cross, math.sqrt(inverse)
        running *= innovation
        if running > 1e200:
            log_det, running = log_det + math.log(running), 1.0
    for m in range(s.settings.samples, len(scale)):
        scale[m] = 0.0
    return log_det + math.log(running)


@inner
def apply_section(s: State, section: int, wave: NDArray) -> None:
    """Replace `wave` by its innovations, at unit variance."""
    at = s.settings.filters_at + 3 * section
    turn, gain = s.waves[at + TURN], s.waves[at + KALMAN_GAIN]
    first = second = 0j
    if s.settings.is_real:  # the two parts are two real signals
        for m in range(s.settings.samples):
            step, weight = complex(turn[0, m], turn[1, m]), complex(gain[0, m], gain[1, m])
            first, second = step * first, step * second
            real, imag = wave[0, m] - first.real, wave[1, m] - second.real
            wave[0, m], wave[1, m] = real, imag
            first = complex(first.real + weight.real * real, first.imag + weight.imag * real)
            second = complex(second.real + weight.real * imag, second.imag + weight.imag * imag)
    else:
        for m in range(s.settings.samples):
            first *= complex(turn[0, m], turn[1, m])
            real, imag = wave[0, m] - first.real, wave[1, m] - first.imag
            wave[0, m], wave[1, m] = real, imag
            first = complex(first.real + gain[0, m] * real, first.imag + gain[0, m] * imag)
    scale_by(wave, s.waves[at + SCALE, 0])
