"""Errors of the channels' gains, as noise: `y = signal + noise + diag(y) e`, with `e` of a known covariance `C`.

On a MIMO array the errors belong mostly to its transmitters and receivers, and on a radar each is shared by all the
samples of a channel. So they lie in the few directions `y_c`, the data of one channel each, and only those are
whitened. An error that all channels share is no error, and is projected out. Where a channel has many samples, `y_c`
must come without its noise, which would otherwise pass for an error of the gain.
"""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked, simd
from sharpline.engine.model.triangular import factorise, forward
from sharpline.engine.state import GAIN_ERROR, State

#: Matrices of `State.channels`. The last holds rows: each channel's norm, and the two parts of a projection.
PRIOR, SCALED, FACTOR, ROWS = range(4)


@simd
def _run_product(a: NDArray, b: NDArray, first: int, run: int) -> tuple[float, float]:
    real = imag = 0.0
    ar, ai, br, bi = a[0, first:], a[1, first:], b[0, first:], b[1, first:]
    for m in range(run):
        real += ar[m] * br[m] + ai[m] * bi[m]
        imag += ar[m] * bi[m] - ai[m] * br[m]
    return real, imag


@linked
def load_channels(s: State) -> None:
    """The errors' covariance along the `y_c`, for a signal of unit mean energy per channel."""
    size, run, data = s.settings.channels, s.settings.run, s.waves[s.settings.signal_at]
    prior, scaled, norm, pull = s.channels[PRIOR], s.channels[SCALED], s.channels[ROWS, 0], s.channels[ROWS, 1]
    total = both = 0.0
    for c in range(size):
        norm[c] = math.sqrt(_run_product(data, data, c * run, run)[0]) + 1e-150
        total += norm[c] ** 2
    for c in range(size):
        pull[c] = 0.0
        for other in range(size):
            pull[c] += prior[c, other] * norm[other] ** 2 / total
        both += pull[c] * norm[c] ** 2 / total
    for c in range(size):
        for other in range(c + 1):
            scaled[c, other] = (prior[c, other] - pull[c] - pull[other] + both) * norm[c] * norm[other] * size / total


@inner
def design_channels(s: State) -> float:
    """Returns the log determinant of the covariance."""
    size, factor, log_det = s.settings.channels, s.channels[FACTOR], 0.0
    level = math.exp(s.fit.noise[0].value[GAIN_ERROR])
    for c in range(size):
        for other in range(c + 1):
            factor[c, other] = level * s.channels[SCALED, c, other] + (c == other)
    factorise(factor, size, False)
    for c in range(size):
        log_det -= 2 * math.log(factor[c, c])
    return log_det


@inner
def apply_channels(s: State, wave: NDArray) -> None:
    size, run, data, rows = s.settings.channels, s.settings.run, s.waves[s.settings.signal_at], s.channels[ROWS]
    for c in range(size):
        real, imag = _run_product(data, wave, c * run, run)
        rows[1, c] = rows[3, c] = real / rows[0, c]
        rows[2, c] = rows[4, c] = imag / rows[0, c]
    forward(s.channels[FACTOR], rows[1], size)
    forward(s.channels[FACTOR], rows[2], size)
    for c in range(size):
        real, imag = (rows[1, c] - rows[3, c]) / rows[0, c], (rows[2, c] - rows[4, c]) / rows[0, c]
        out_real, out_imag, own_real, own_imag = (
            wave[0, c * run :],
            wave[1, c * run :],
            data[0, c * run :],
            data[1, c * run :],
        )
        for m in range(run):
            out_real[m] += real * own_real[m] - imag * own_imag[m]
        for m in range(run):
            out_imag[m] += real * own_imag[m] + imag * own_real[m]
