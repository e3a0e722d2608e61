"""Decaying lines and irregular times, beside the tools that are made for them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import hlsvdpropy
import nifty_ls
import numpy as np
from astropy.timeseries import LombScargle
from threadpoolctl import threadpool_limits

import sharpline as sl
from benchmarks import peers
from benchmarks.measure import RNG, seconds, table
from sharpline import metrics, simulate

TRIALS, STARS, SAMPLES = 500, 300, 256


def _hlsvd(x, count):
    return hlsvdpropy.hlsvd(x, count, 1.0)[2]


def _harminv(x, count):
    with ThreadPoolExecutor() as pool:  # each signal is a process of its own, and a slow one
        return list(pool.map(partial(peers.harminv, count=count), x))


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
    ours = partial(sl.estimate_frequencies, workers=1)
    methods = {
        "`auto`, told the count and the shape": lambda x: ours(x, count=3, shape="decaying").frequency,
        "`auto`, told nothing": lambda x: ours(x).frequency,
        "hlsvdpropy, told the count": lambda x: _padded([_hlsvd(row, 3) for row in x], 3),
        "`periodogram`, told the count": lambda x: ours(x, count=3, method="periodogram").frequency,
    }
    if shutil.which("harminv"):
        methods["harminv, told the count"] = lambda x: _padded(_harminv(x, 3), 3)
    for label, method in methods.items():
        missed = [metrics.missed_lines(method(x), bins / SAMPLES, 0.25 / SAMPLES).mean() for x in noisy]
        with threadpool_limits(1):
            alone = seconds(lambda method=method: [method(row[None]) for row in noisy[1][:30]], 0.3) / 30
        yield [label, *(1 - np.array(missed) / 3), 1e3 * alone]


def irregular_times():
    """A sinusoid of 0.1 to 4 cycles a day, seen on 40 nights out of two seasons, within three hours of midnight."""
    for snr_db in (-3, 3, 10):
        right = np.zeros(3)
        for frequency in RNG.uniform(0.1, 4, STARS):
            nights = RNG.choice(np.r_[0:150, 365:515], 40, replace=False)
            days = np.sort(nights + RNG.uniform(-0.125, 0.125, 40))
            y = 2**0.5 * np.cos(2 * np.pi * (frequency * days + RNG.random()))
            y += 10 ** (-snr_db / 20) * RNG.normal(size=40)
            grid, power = LombScargle(days, y).autopower(
                minimum_frequency=0.05, maximum_frequency=5, samples_per_peak=10
            )
            ours = (
                sl.estimate_frequencies(y, times=days, band=(0.05, 5), **told)
                for told in ({"max_count": 1}, {"count": 1})
            )
            found = [*(lines.frequency[0] if lines.count else np.nan for lines in ours), grid[power.argmax()]]
            right += np.abs(np.array(found) - frequency) < 0.5 / np.ptp(days)
        yield [f"{snr_db}", *right / STARS]


def many_irregular_times():
    times = np.sort(RNG.uniform(0, 1000, 100_000))
    y = np.cos(2 * np.pi * (frequency := RNG.uniform(1, 45)) * times) + RNG.normal(size=len(times))

    def nifty():
        found = nifty_ls.lombscargle(times, y, fmin=0.01, fmax=50)
        return found.freq()[found.power.argmax()]

    calls = {"`auto`": lambda: sl.estimate_frequencies(y, times=times, band=(0.01, 50), max_count=1).frequency[0]}
    for label, call in (calls | {"nifty-ls, the peak of its default grid": nifty}).items():
        yield [label, 1e3 * seconds(call), abs(call() - frequency) * 1000]


def run(folder):
    header = ["Method", "0 dB", "10 dB", "20 dB", "One call at 10 dB on one core, ms"]
    title = "Three decaying lines in 256 samples: found within a quarter bin"
    yield table(title, header, decaying_lines(), f"{decaying_lines.__doc__} {TRIALS} signals.")
    header = ["SNR, dB", "`auto`, told nothing", "`auto`, told the count", "astropy's highest peak"]
    title = "One period at irregular times: found within half a bin"
    yield table(title, header, irregular_times(), f"{irregular_times.__doc__} {STARS} stars.")
    yield table("One line at 100,000 irregular times", ["Method", "ms", "Error, bins"], many_irregular_times())
