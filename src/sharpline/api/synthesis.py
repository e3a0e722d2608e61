"""Test captures in the user's units: given lines and humps, or given sources on an array, in white noise."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.arrays import AnyArray, check_direction
from sharpline.core import checks
from sharpline.core.waves import add_lines
from sharpline.errors import InputError
from sharpline.simulate import Seed, complex_noise, random_phases


def simulate_tones(
    frequency: ArrayLike,
    samples: int,
    fs: float | None = None,
    *,
    amplitude: ArrayLike = 1.0,
    decay: ArrayLike = 0.0,
    chirp: ArrayLike = 0.0,
    bandwidth: ArrayLike = 0.0,
    snr_db: float = 20.0,
    real: bool = False,
    rows: int | None = None,
    seed: Seed = None,
) -> NDArray[Any]:
    """Complex exponentials, or cosines if `real`, of random phase: (samples,) or (rows, samples).

    `frequency` is in Hz with `fs`, otherwise in cycles per sample. `snr_db` is that of amplitude 1. The other
    arguments are as the fields of `Lines`; a `bandwidth` above 0 makes a Lorentzian hump of that mean power.
    """
    rate = 1.0 if fs is None else checks.real_number("fs", fs)
    tones = checks.real_vector("frequency", np.atleast_1d(frequency))
    if rate <= 0 or np.abs(tones).max() > rate / 2:
        raise InputError(f"frequencies must lie within half the sample rate, {rate / 2:g}; is fs given?")
    limits.require("samples", checks.whole_number("samples", samples, 2), limits.SAMPLES)
    named = {"decay": decay, "chirp": chirp, "bandwidth": bandwidth}
    decay, chirp, bandwidth = (_each(name, values, len(tones)) / rate for name, values in named.items())
    if bandwidth.min() < 0 or decay.min() * samples < -100:
        raise InputError("a bandwidth cannot be negative, nor a line grow by more than 100 nepers")
    time, rng = np.arange(samples, dtype=float), np.random.default_rng(seed)
    coefficients = _coefficients(amplitude, len(tones), rows, samples, rng)
    signals = _noise((len(coefficients), samples), snr_db, rng)
    for k, line in enumerate(zip(tones / rate, decay, chirp / rate, strict=True)):
        wave = np.zeros((1, 1, samples), complex)
        add_lines(wave, time, samples, tuple(np.reshape(line, (3, 1, 1))), np.ones((1, 1, 1)))
        signals += coefficients[:, k, None] * wave[0] * _envelope(bandwidth[k], signals.shape, rng)
    signals = signals[0] if rows is None else signals
    return signals.real.copy() if real else signals


def simulate_snapshots(
    angle_deg: ArrayLike,
    array: AnyArray,
    *,
    elevation_deg: ArrayLike = 0.0,
    amplitude: ArrayLike = 1.0,
    snr_db: float = 20.0,
    rows: int | None = None,
    seed: Seed = None,
) -> NDArray[np.complex128]:
    """Sources of random phase: (elements,) or (rows, elements). `snr_db` is per element, at amplitude 1."""
    angles = checks.real_vector("angle_deg", np.atleast_1d(angle_deg))
    elevations = _each("elevation", elevation_deg, len(angles))
    check_direction(array, angles, elevations)
    rng = np.random.default_rng(seed)
    coefficients = _coefficients(amplitude, len(angles), rows, len(array), rng)
    snapshots = coefficients @ array.steering(angles, elevations).T + _noise(
        (len(coefficients), len(array)), snr_db, rng
    )
    return snapshots[0] if rows is None else snapshots


def _each(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    """One value for all components, or one for each."""
    values = checks.real_vector(name, np.atleast_1d(values))
    if values.size not in (1, count):
        raise InputError(f"there are {values.size} {name}s for {count} components")
    return np.broadcast_to(values, count)


def _coefficients(
    amplitude: ArrayLike, count: int, rows: int | None, samples: int, rng: np.random.Generator
) -> NDArray:
    shape = (1 if rows is None else checks.whole_number("rows", rows, 1), count)
    limits.require("simulated values", shape[0] * count * samples, 4 * limits.SAMPLES)
    return _each("amplitude", amplitude, count) * random_phases(shape, rng)


def _noise(shape: tuple[int, ...], snr_db: float, rng: np.random.Generator) -> NDArray[np.complex128]:
    return 10 ** (-checks.real_number("snr_db", snr_db) / 20) * complex_noise(shape, rng)


def _envelope(bandwidth: float, shape: tuple[int, ...], rng: np.random.Generator) -> NDArray | float:
    """A stationary process of unit power with this half-power width, in cycles per sample; 1 for a line."""
    if not bandwidth:
        return 1.0
    from scipy.signal import lfilter  # slow to import

    kept = np.exp(-np.pi * bandwidth)
    start = kept * complex_noise((shape[0], 1), rng)
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], complex_noise(shape, rng), zi=start)[0]
