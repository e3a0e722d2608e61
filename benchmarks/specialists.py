"""Decaying lines and irregular times, beside the tools that are made for them. Nothing here is timed."""

import shutil

import hlsvdpropy
import numpy as np
from astropy.timeseries import LombScargle

import sharpline as sl
from benchmarks import peers
from benchmarks.measure import RNG, table
from sharpline import metrics, simulate

TRIALS, STARS, SAMPLES = 300, 100, 256


def _hlsvd(x, count):
    return hlsvdpropy.hlsvd(x, count, 1.0)[2]


def _padded(rows, count):
    return np.array([np.pad(row, (0, count - len(row)), constant_values=np.nan) for row in rows])


def decaying_lines():
    """Three lines that fall by 1 to 5 nepers, two of them 1.5 to 3 bins apart."""
    t = np.arange(SAMPLES) / SAMPLES
    bins = RNG.uniform(-70, 0, (TRIALS, 1)) + np.cumsum(RNG.uniform([0, 1.5, 8], [0, 3, 30], (TRIALS, 3)), axis=1)
    weights = RNG.uniform(0.3, 1, bins.shape) * simulate.random_phases(bins.shape, RNG)
    poles = 2j * np.pi * bins - RNG.uniform(1, 5, bins.shape)
    clean = np.sum(weights[..., None] * np.exp(poles[..., None] * t), axis=1)
    clean /= np.sqrt(np.mean(np.abs(clean) ** 2, axis=1, keepdims=True))
    noisy = [clean + 10 ** (-snr_db / 20) * simulate.complex_noise(clean.shape, RNG) for snr_db in (0, 10, 20)]
    methods = {
        "`auto`, told the count and the shape": lambda x: (
            sl.estimate_frequencies(x, count=3, shape="decaying").frequency
        ),
        "`auto`, told nothing": lambda x: sl.estimate_frequencies(x).frequency,
        "hlsvdpropy, told the count": lambda x: _padded([_hlsvd(row, 3) for row in x], 3),
        "`periodogram`, told the count": lambda x: sl.estimate_frequencies(x, count=3, method="periodogram").frequency,
    }
    if shutil.which("harminv"):
        methods["harminv, told the count"] = lambda x: _padded([peers.harminv(row, 3) for row in x], 3)
    for label, method in methods.items():
        missed = [metrics.missed_lines(method(x), bins / SAMPLES, 0.25 / SAMPLES).mean() for x in noisy]
        yield [label, *(1 - np.array(missed) / 3)]


def irregular_times():
    """A sinusoid of 0.1 to 4 cycles a day, seen on 40 nights out of two seasons, within three hours of midnight."""
    for snr_db in (-3, 3, 10):
        right = np.zeros(2)
        for frequency in RNG.uniform(0.1, 4, STARS):
            nights = RNG.choice(np.r_[0:150, 365:515], 40, replace=False)
            days = np.sort(nights + RNG.uniform(-0.125, 0.125, 40))
            y = 2**0.5 * np.cos(2 * np.pi * (frequency * days + RNG.random()))
            y += 10 ** (-snr_db / 20) * RNG.normal(size=40)
            grid, power = LombScargle(days, y).autopower(
                minimum_frequency=0.05, maximum_frequency=5, samples_per_peak=10
            )
            ours = sl.estimate_frequencies(y, times=days, band=(0.05, 5), count=1).frequency[0]
            right += np.abs(np.array([ours, grid[power.argmax()]]) - frequency) < 0.5 / np.ptp(days)
        yield [f"{snr_db}", *right / STARS]


def run(folder):
    header = ["Method", "0 dB", "10 dB", "20 dB"]
    yield table("Three decaying lines in 256 samples: found within a quarter bin", header, decaying_lines())
    header = ["SNR, dB", "`auto`, told the count", "astropy's Lomb-Scargle"]
    yield table("One period at irregular times: found within half a bin", header, irregular_times())
