"""Test captures in the user's units: given tones, or given sources on an array, in white noise."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.arrays import LinearArray
from sharpline.core import checks
from sharpline.errors import InputError
from sharpline.simulate import Seed, observe, random_phases


def simulate_tones(
    frequency: ArrayLike,
    samples: int,
    fs: float | None = None,
    *,
    amplitude: ArrayLike = 1.0,
    snr_db: float = 20.0,
    real: bool = False,
    rows: int | None = None,
    seed: Seed = None,
) -> NDArray[Any]:
    """Complex exponentials, or cosines if `real`, of random phase: (samples,) or (rows, samples).

    `frequency` is in Hz with `fs`, otherwise in cycles per sample. `snr_db` is that of amplitude 1.
    """
    rate = 1.0 if fs is None else checks.real_number("fs", fs)
    tones = checks.real_vector("frequency", np.atleast_1d(frequency))
    if rate <= 0 or np.abs(tones).max() > rate / 2:
        raise InputError(f"frequencies must lie within half the sample rate, {rate / 2:g}; is fs given?")
    limits.require("samples", checks.whole_number("samples", samples, 2), limits.SAMPLES)
    signals = _noisy(np.arange(samples, dtype=float), tones / rate, amplitude, snr_db, rows, seed)
    return signals.real.copy() if real else signals


def simulate_snapshots(
    angle_deg: ArrayLike,
    array: LinearArray,
    *,
    amplitude: ArrayLike = 1.0,
    snr_db: float = 20.0,
    rows: int | None = None,
    seed: Seed = None,
) -> NDArray[np.complex128]:
    """Sources of random phase: (elements,) or (rows, elements). `snr_db` is per element, at amplitude 1."""
    angles = checks.real_vector("angle_deg", np.atleast_1d(angle_deg))
    if np.abs(angles).max() > 90:
        raise InputError("angles must lie within -90 and 90 degrees")
    return _noisy(array.sign * array.positions_wavelengths, np.sin(np.radians(angles)), amplitude, snr_db, rows, seed)


def _noisy(
    positions: NDArray, location: NDArray, amplitude: ArrayLike, snr_db: float, rows: int | None, seed: Seed
) -> NDArray[np.complex128]:
    sizes = checks.real_vector("amplitude", np.atleast_1d(amplitude))
    if sizes.size not in (1, location.size):
        raise InputError(f"there are {sizes.size} amplitudes for {location.size} components")
    shape = (1 if rows is None else checks.whole_number("rows", rows, 1), location.size)
    limits.require("simulated values", shape[0] * shape[1] * positions.size, 4 * limits.SAMPLES)
    rng = np.random.default_rng(seed)
    coefficients, snr_db = sizes * random_phases(shape, rng), checks.real_number("snr_db", snr_db)
    samples = observe(
        positions, np.broadcast_to(location, shape), coefficients, snr_db, signal_power=1, seed=rng
    ).samples
    return samples[0] if rows is None else samples
