"""Messy signals with known contents, and the five promises that the default estimator makes about them.

    python -m benchmarks.messy [SIGNALS [FIRST_SEED]]

prints each broken promise with its seed. The tests run a small fixed share of the same.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import signal

import sharpline as sl

LENGTHS = (24, 64, 100, 256, 700, 2048, 2049, 5000, 20000)
COLOURS = ("white", "white", "pink", "brown", "low-pass", "high-pass", "hump")
SAMPLINGS = ("even",) * 5 + ("gaps", "bursts", "jitter")


@dataclass
class Messy:
    """Times run from 0 to 1, so frequencies are in bins. `level` is each line's energy over the local noise's."""

    x: np.ndarray
    options: dict
    noise: np.ndarray
    frequency: np.ndarray
    decay: np.ndarray
    chirp: np.ndarray
    level: np.ndarray
    colour: str
    sampling: str

    @property
    def width(self):
        return 1 + self.decay / np.pi + np.abs(self.chirp) / 2

    def __str__(self):
        lines = ", ".join(
            f"{f:.1f}/{d:.1f}/{c:.1f}@{10 * np.log10(s):.0f}"
            for f, d, c, s in zip(self.frequency, self.decay, self.chirp, self.level, strict=True)
        )
        return f"{len(self.x)} {self.x.dtype.kind} {self.colour} {self.sampling} [{lines}]"


def _noise_filter(colour, n, real, rng):
    """The noise's amplitude response, as a function of cycles per sample."""
    corner, centre, width = rng.uniform(0.05, 0.3), rng.uniform(0.1, 0.4), rng.uniform(4, 12) / max(n, 200)
    floor = 10 ** rng.uniform(-2.5, -1)
    return {
        "white": lambda f: np.ones_like(f),
        "pink": lambda f: (np.abs(f) + 0.1 / n) ** -0.5,
        "brown": lambda f: np.hypot(1 / (np.abs(f) + 0.1 / n), 3),
        "low-pass": lambda f: np.hypot((1 + (f / corner) ** 8) ** -0.5, floor),
        "high-pass": lambda f: np.hypot(np.sin(np.pi * f), floor),
        "hump": lambda f: np.sqrt(1 + 3 / floor / (1 + (2 * ((np.abs(f) if real else f) - centre) / width) ** 2)),
    }[colour]


def draw(seed, lengths=LENGTHS):
    rng = np.random.default_rng([seed, 5])
    n, real = rng.choice(lengths), rng.random() < 0.6
    colour, sampling = (rng.choice(kinds) if n >= 64 else kinds[0] for kinds in (COLOURS, SAMPLINGS))
    response, t = _noise_filter(colour, n, real, rng), np.arange(n) / n
    white = rng.normal(size=4 * n) + 1j * rng.normal(size=4 * n)
    noise = np.fft.ifft(np.fft.fft(white) * response(np.fft.fftfreq(4 * n)))[:n]
    noise = noise.real if real else noise / 2**0.5
    if sampling == "jitter":
        t = t + np.append(0, rng.uniform(-0.02, 0.02, n - 1)) / n

    count = rng.integers(min(n // 16, 6) + 1)
    frequency = n * rng.uniform(0.06 if real else -0.42, 0.42, count)
    if count > 1 and rng.random() < 0.4:  # a neighbour
        frequency[1] = frequency[0] + rng.uniform(1, 5) * (1 if frequency[0] < 0.25 * n else -1)
    kind = rng.choice(3, count, p=[0.6, 0.25, 0.15])
    decay = (kind == 1) * np.exp(rng.uniform(np.log(0.5), np.log(n / 12), count))
    chirp = (kind == 2) * rng.choice([-1, 1], count) * np.exp(rng.uniform(0, np.log(n / 12), count))
    waves = np.exp(-np.outer(decay, t) + 2j * np.pi * (np.outer(frequency, t) + np.outer(chirp, t * (t - 1) / 2)))
    level = 10 ** rng.uniform(1.3, 7, count)
    size = np.sqrt(level / np.sum(np.abs(waves) ** 2, axis=1)) * response(frequency / n) * (2 if real else 1)
    x = (size * np.exp(2j * np.pi * rng.random(count))) @ waves + noise
    if real:
        x = x.real + np.polyval(rng.normal(size=rng.integers(1, 5)) * 10 ** rng.uniform(-1, 2) * noise.std(), t)
    scale = 10 ** rng.uniform(-6, 6)

    x, options = x * scale, {"fs": n}
    if sampling == "jitter":
        options = {"times": t, "band": (0 if real else -0.49 * n, 0.49 * n)}
    elif sampling != "even":
        lost = rng.random(n) < 0.15 if sampling == "gaps" else (t * rng.uniform(2, 9) % 1) > 0.7
        x = np.ma.masked_array(x, lost)
    return Messy(x, options, noise * scale, frequency, decay, chirp, level, str(colour), str(sampling))


def _covers(lines, frequency, reach):
    """For each of `frequency`, whether a reported component lies within `reach` bins of it or spreads over it."""
    spread = lines.bandwidth + np.abs(lines.decay) / np.pi + np.abs(lines.chirp) / 2 + 3 * lines.frequency_std
    return (np.abs(np.subtract.outer(frequency, lines.frequency)) < np.reshape(reach, (-1, 1)) + spread).any(axis=1)


def nothing_is_hidden(messy, lines):
    left = np.ma.compressed(messy.x - lines.model())
    whole = np.ma.compressed(messy.x - messy.x.mean() * np.isrealobj(messy.x))
    broad = np.sum(lines.amplitude[lines.bandwidth > 0] ** 2) / (2 if np.isrealobj(messy.x) else 1)
    stated = (lines.residual_fraction + lines.outside_fraction) * np.mean(np.abs(whole) ** 2) + broad
    return np.isclose(stated, np.mean(np.abs(left) ** 2), rtol=0.02)


def never_blinder_than_the_fft(messy, lines):
    """Every peak 17 dB over the windowed periodogram on both its sides comes back."""
    if messy.sampling != "even" or len(messy.x) < 64:
        return True
    n, real = len(messy.x), np.isrealobj(messy.x)
    power = (
        np.abs(np.fft.fft((signal.detrend(messy.x) if real else messy.x) * signal.get_window("blackmanharris", n))) ** 2
    )
    sides = np.lib.stride_tricks.sliding_window_view(np.pad(power, 20, mode="wrap"), 16).mean(axis=1)
    clear = (power > 50 * np.maximum(sides[:n], sides[25:])) & (
        power >= np.maximum(np.roll(power, 1), np.roll(power, -1))
    )
    peaks = np.fft.fftfreq(n, 1 / n)[clear]
    return _covers(lines, peaks[peaks > 3] if real else peaks, 1.5).all()


def finds_what_is_there(messy, lines):
    """Each line 25 dB over its noise comes back as a line, and together they leave only the noise."""
    strong = messy.level > 300
    apart = np.abs(np.subtract.outer(messy.frequency, lines.frequency[lines.bandwidth == 0]))
    return (apart.min(axis=1, initial=np.inf) < 0.5 * messy.width)[strong].all()


def invents_nothing(messy, lines):
    """Every certain line is a true one of its own."""
    certain = (lines.probability > 0.99) & (lines.bandwidth == 0)
    reach = messy.width[:, None] + 3 * lines.frequency_std[certain]
    near = np.abs(np.subtract.outer(messy.frequency, lines.frequency[certain])) < reach
    return near.any(axis=0).all() and certain.sum() <= near.any(axis=1).sum()


def has_no_seams(messy, lines):
    """A band, and one sample fewer, leave the strong lines where they were."""
    n, times = len(messy.x), messy.options.get("times")
    options = messy.options | {"band": (0.1 * n, 0.4 * n)} | ({} if times is None else {"times": times[:-1]})
    again = sl.estimate_frequencies(messy.x[:-1], workers=1, **options)
    inside = (np.abs(messy.frequency - 0.25 * n) < 0.15 * n - messy.width) & (messy.level > 300)
    return np.array_equal(
        *(_covers(each, messy.frequency[inside], 0.3 * messy.width[inside]) for each in (lines, again))
    )


PROMISES = nothing_is_hidden, never_blinder_than_the_fft, finds_what_is_there, invents_nothing, has_no_seams


def broken_promises(messy):
    lines = sl.estimate_frequencies(messy.x, workers=1, **messy.options)
    return [promise.__name__ for promise in PROMISES if not promise(messy, lines)]


def survey(seeds, show=False):
    """How often each promise is broken."""
    counts = Counter()
    for seed in seeds:
        counts.update(broken := broken_promises(messy := draw(seed)))
        if broken and show:
            print(seed, messy, *broken, flush=True)
    return {promise.__name__: counts[promise.__name__] for promise in PROMISES}


if __name__ == "__main__":
    number, first = [*map(int, sys.argv[1:]), *[300, 0][len(sys.argv) - 1 :]]
    print(survey(range(first, first + number), show=True))
