"""Noise of any colour on a lattice: an autoregression, with its exact likelihood.

The first samples, and those after a gap, are predicted from the fewer that they have before them. The
conditional likelihood, which leaves them out, could not see a ring-down.
"""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner
from sharpline.engine.model.vectors import copy_wave, squared
from sharpline.engine.state import RUN, State


@inner
def design_predictors(s: State) -> float:
    """Levinson's recursion from the reflection coefficients; return the log determinant of the covariance."""
    noise, predictor, gain = s.fit.noise[0], s.work.predictor, s.work.predictor_gain
    for order in range(1, noise.order + 1):
        reflection = noise.reflection[order - 1]
        for i in range(order - 1):
            predictor[order, i] = predictor[order - 1, i] + reflection * predictor[order - 1, order - 2 - i].conjugate()
        predictor[order, order - 1] = reflection
    gain[noise.order] = 1.0
    for order in range(noise.order - 1, -1, -1):
        gain[order] = gain[order + 1] * math.sqrt(1 - squared(noise.reflection[order]))
    log_det = 0.0
    for m in range(s.settings.samples if noise.order else 0):
        if s.table[RUN, m] < noise.order:
            log_det -= 2 * math.log(gain[int(s.table[RUN, m])])
    return log_det


@inner
def broaden(s: State, bins: float) -> None:
    """Widen every resonance by so many bins, so that none can pass for a line. Levinson's recursion runs backwards."""
    noise, predictor, shrink = s.fit.noise[0], s.work.predictor, math.exp(-math.pi * bins / s.settings.samples)
    design_predictors(s)
    for i in range(noise.order):
        predictor[noise.order, i] *= shrink ** (i + 1)
    for order in range(noise.order, 0, -1):
        reflection = predictor[order, order - 1]
        reflection = noise.reflection[order - 1] = reflection * min(1.0, (1 - 1e-9) / (abs(reflection) + 1e-300))
        for i in range(order - 1):
            mirrored = reflection * predictor[order, order - 2 - i].conjugate()
            predictor[order - 1, i] = (predictor[order, i] - mirrored) * (1 / (1 - squared(reflection)))


@inner
def apply_predictors(s: State, wave: NDArray) -> None:
    """Replace `wave` by its prediction errors."""
    order, samples, predictor = s.fit.noise[0].order, s.settings.samples, s.work.predictor
    past = s.waves[s.settings.spare_at]
    copy_wave(past, wave, 1.0)
    real, imag = wave[0, order:samples], wave[1, order:samples]
    for i in range(order):
        weight, past_real, past_imag = predictor[order, i], past[0, order - 1 - i :], past[1, order - 1 - i :]
        for m in range(len(real)):
            real[m] += weight.real * past_real[m] - weight.imag * past_imag[m]
        for m in range(len(real)):
            imag[m] += weight.real * past_imag[m] + weight.imag * past_real[m]
    for m in range(samples):
        if s.table[RUN, m] < order:
            run, error = int(s.table[RUN, m]), complex(past[0, m], past[1, m])
            for i in range(run):
                error += predictor[run, i] * complex(past[0, m - 1 - i], past[1, m - 1 - i])
            wave[0, m], wave[1, m] = error.real * s.work.predictor_gain[run], error.imag * s.work.predictor_gain[run]
