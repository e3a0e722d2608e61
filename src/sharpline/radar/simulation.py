"""Simulate a radar's raw frames from the true delay of every sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.errors import InputError
from sharpline.radar.config import SPEED_OF_LIGHT, RadarConfig
from sharpline.simulate import Seed, complex_noise


@dataclass(frozen=True)
class Reflector:
    """A point in the far field. Its range holds at the middle of the frame; speed is positive away."""

    range_m: float
    speed_mps: float = 0.0
    angle_deg: float = 0.0
    amplitude: complex = 1.0
    elevation_deg: float = 0.0


def simulate_cube(
    config: RadarConfig,
    reflectors: Sequence[Reflector],
    *,
    snr_db: float = 0.0,
    gains: ArrayLike = 1.0,
    seed: Seed = None,
) -> NDArray[np.complex64]:
    """One frame (loops, virtual elements, samples) of `gains * sum(A exp(2j pi f(t) delay(t))) + noise`.

    `f` is the carrier as it sweeps. `snr_db` is per sample, for amplitude 1. `gains` are per virtual element.
    """
    if config.samples is None or config.loops is None:
        raise InputError("simulating a radar needs samples and loops in its configuration")
    transmitters, receivers = len(config.tx), len(config.rx)
    fast = np.arange(config.samples) / (1e6 * config.sample_rate_msps)
    chirp = np.arange(config.loops * transmitters).repeat(receivers).reshape(config.loops, -1, 1)
    time = 1e-6 * config.chirp_period_us * chirp + fast
    carrier = 1e9 * config.start_frequency_ghz + 1e12 * config.slope_mhz_per_us * fast
    wavelength = config.wavelength(config.samples)
    along = config.sign * wavelength * config.positions(config.samples)[:, None]
    across = wavelength / 2 * config.heights[:, None]

    cube = np.zeros(time.shape, np.complex128)
    for point in reflectors:
        path = 2 * (point.range_m + point.speed_mps * (time - time.mean()))
        path += along * np.sin(np.radians(point.angle_deg)) + across * np.sin(np.radians(point.elevation_deg))
        cube += point.amplitude * np.exp(2j * np.pi * carrier * path / SPEED_OF_LIGHT)
    noise = 10 ** (-snr_db / 20) * complex_noise(cube.shape, seed)
    return (cube * np.reshape(gains, (-1, 1)) + noise).astype(np.complex64)
