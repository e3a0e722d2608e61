"""Seeded, vectorised scenes: sums of complex exponentials in white noise, and both papers' protocols."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.core.steering import steering, wrap

Seed = int | np.random.Generator | None

#: The LDnADMM-Net paper's 12 elements, in wavelengths.
PAPER_POSITIONS = np.array([0, 3, 5, 6, 9, 10, 11, 13, 14, 15, 17, 19]) / 2
#: True SNR minus the SwinFreq paper's label: its test noise has half the stated power.
LABEL_OFFSET_DB = 10 * np.log10(2)


@dataclass(frozen=True)
class Scenes:
    """A batch of signals with their truth. Per-component fields are (batch, K), NaN-padded at the end."""

    samples: NDArray[np.complex128]  #: (batch, samples)
    clean: NDArray[np.complex128]  #: the same without noise
    location: NDArray[np.float64]  #: cycles per sample, or the sine of the angle; ascending
    coefficients: NDArray[np.complex128]
    noise_power: NDArray[np.float64]  #: (batch,), per complex sample

    @property
    def angle_deg(self) -> NDArray[np.float64]:
        return np.degrees(np.arcsin(self.location))

    @property
    def count(self) -> NDArray[np.int64]:
        return np.sum(~np.isnan(self.location), axis=-1)


def complex_noise(shape: tuple[int, ...], seed: Seed = None) -> NDArray[np.complex128]:
    """White circular Gaussian noise of unit power."""
    return np.random.default_rng(seed).normal(scale=0.5**0.5, size=(*shape, 2)).view(complex)[..., 0]


def observe(
    positions: ArrayLike,
    location: ArrayLike,
    coefficients: ArrayLike,
    snr_db: ArrayLike,
    *,
    signal_power: float | None = None,
    seed: Seed = None,
) -> Scenes:
    """Sample `y[m] = sum_k c_k exp(+j 2 pi p[m] u_k) + noise` for `location` (batch, K), NaN where absent.

    The SNR is `signal_power` over the noise power per sample; by default, each signal's own mean power.
    """
    location = np.asarray(location, dtype=float)
    order = np.argsort(location, axis=-1)
    coefficients = np.take_along_axis(np.broadcast_to(coefficients, location.shape), order, -1).astype(complex)
    location = np.take_along_axis(location, order, -1)
    clean = (steering(positions, location) @ coefficients[..., None])[..., 0]
    power = np.mean(np.abs(clean) ** 2, -1) if signal_power is None else np.full(len(clean), signal_power)
    noise_power = power / 10 ** (np.asarray(snr_db) / 10)
    samples = clean + np.sqrt(noise_power)[:, None] * complex_noise(clean.shape, seed)
    return Scenes(samples, clean, location, np.where(np.isnan(location), np.nan, coefficients), noise_power)


def random_phases(shape: tuple[int, ...], seed: Seed = None) -> NDArray[np.complex128]:
    """Unit phasors with uniform phase."""
    return np.exp(2j * np.pi * np.random.default_rng(seed).random(shape))


def frequency_scenes(
    batch: int, snr_db: ArrayLike, *, length: int = 64, max_count: int = 10, spread: float = 0.05, seed: Seed = None
) -> Scenes:
    """The SwinFreq protocol: 1 to `max_count` clustered lines, at least half a bin apart.

    Each line follows the last by `d + sign(d) / (2 length)`, `d ~ Normal(0, spread)`. Amplitudes are uniform
    in [0.1, 1]. `snr_db` is the true SNR of the whole signal: add `LABEL_OFFSET_DB` to a published label.
    """
    rng = np.random.default_rng(seed)
    spacing = 0.5 / length
    frequency = np.empty((batch, max_count))
    frequency[:, 0] = rng.uniform(-0.5, 0.5, batch)
    for k in range(1, max_count):
        redraw = np.arange(batch)
        for attempt in range(1000):
            # In a short record a line can be boxed in by its neighbours.
            step = rng.normal(0, spread if attempt <= 100 else 0.5, redraw.size)
            frequency[redraw, k] = wrap(frequency[redraw, k - 1] + step + np.sign(step) * spacing)
            distance = np.abs(wrap(frequency[redraw, :k] - frequency[redraw, k, None]))
            redraw = redraw[distance.min(axis=1) < spacing]
            if not redraw.size:
                break
    frequency[np.arange(max_count) >= rng.integers(1, max_count + 1, (batch, 1))] = np.nan
    coefficients = rng.uniform(0.1, 1, frequency.shape) * random_phases(frequency.shape, rng)
    return observe(np.arange(length), frequency, coefficients, snr_db, seed=rng)


def line_pairs(
    batch: int, separation_bins: NDArray | float, snr_db: ArrayLike, *, length: int = 64, seed: Seed = None
) -> Scenes:
    """Two equal lines of random phase, `separation_bins / length` apart, away from the +-0.5 wrap."""
    rng = np.random.default_rng(seed)
    frequency = rng.uniform(-0.4, 0.4, (batch, 1)) + np.array([-0.5, 0.5]) * separation_bins / length
    return observe(np.arange(length), frequency, random_phases(frequency.shape, rng), snr_db, seed=rng)


def direction_scenes(
    angle_deg: ArrayLike,
    snr_db: ArrayLike,
    *,
    positions: ArrayLike = PAPER_POSITIONS,
    zero_phase: bool = False,
    seed: Seed = None,
) -> Scenes:
    """One snapshot of unit targets at `angle_deg` (batch, K). `snr_db` is that of each target, per element.

    `positions` are in wavelengths. Phases at position 0 are uniform, or zero if `zero_phase`.
    """
    rng = np.random.default_rng(seed)
    sine = np.sin(np.radians(angle_deg))
    coefficients = 1.0 if zero_phase else random_phases(sine.shape, rng)
    return observe(positions, sine, coefficients, snr_db, signal_power=1.0, seed=rng)


def paper_angles(batch: int, separation_deg: float | None = None, *, seed: Seed = None) -> NDArray[np.float64]:
    """The LDnADMM-Net test angles: one target in [-6, 6] degrees, or a pair whose first is in [-6, 0]."""
    rng = np.random.default_rng(seed)
    if separation_deg is None:
        return rng.uniform(-6, 6, (batch, 1))
    return rng.uniform(-6, 0, (batch, 1)) + np.array([0, separation_deg])
