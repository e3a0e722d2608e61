"""Simulate a radar's raw frames from the true delay of every sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.view import unit_vectors
from sharpline.errors import InputError
from sharpline.radar.config import SPEED_OF_LIGHT, RadarConfig
from sharpline.simulate import Seed, complex_noise


@dataclass(frozen=True)
class Reflector:
    """A point in the far field. Its range is from the array's centre, in mid-frame; speed is positive away."""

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

    `f` is the carrier as it sweeps. `snr_db` is per sample, for amplitude 1. `gains` are per virtual element,
    on top of the configuration's.
    """
    if config.samples is None or config.loops is None:
        raise InputError("simulating a radar needs samples and loops in its configuration")
    transmitters, receivers = len(config.tx), len(config.rx)
    fast = np.arange(config.samples) / (1e6 * config.sample_rate_msps)
    chirp = np.arange(config.loops * transmitters).repeat(receivers).reshape(config.loops, -1, 1)
    time = 1e-6 * config.chirp_period_us * chirp + fast
    carrier = 1e9 * config.start_frequency_ghz + 1e12 * config.slope_mhz_per_us * fast
    wavelength = config.wavelength(config.samples)
    places = wavelength * config.places(config.samples)

    cube = np.zeros(time.shape, np.complex128)
    for point in reflectors:
        path = 2 * (point.range_m + config.range_bias_m + point.speed_mps * (time - time.mean()))
        towards = unit_vectors(*np.radians([point.angle_deg, point.elevation_deg]))[::2]
        path += ((places - places.mean(axis=0)) @ towards)[:, None]
        cube += point.amplitude * np.exp(2j * np.pi * carrier * path / SPEED_OF_LIGHT)
    noise = 10 ** (-snr_db / 20) * complex_noise(cube.shape, seed)
    return (cube * (np.ravel(gains) * config.channel_gains)[:, None] + noise).astype(np.complex64)
