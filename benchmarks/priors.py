"""What each number of the engine's prior trades: a panel of figures, with one number at a time set lower and higher.

    python -m benchmarks.priors [NAME ...]

The seeds here are for tuning. Reported figures come from others.
"""

import sys
from dataclasses import fields, replace
from functools import cache

import numpy as np
from scipy import signal

import sharpline as sl
from benchmarks.measure import PAPER, table
from sharpline import metrics, simulate
from sharpline.engine.model.prior import Prior
from sharpline.methods.likelihood import Bayes

TRIALS, STEP = 1000, 1.6


@cache
def scenes():
    rng, time = np.random.default_rng(7), np.arange(64) / 64
    lines = {
        label: simulate.frequency_scenes(TRIALS, label + simulate.LABEL_OFFSET_DB, seed=rng)
        for label in (-10, 0, 10, 20)
    }
    equal = simulate.line_pairs(TRIALS, 0.35, 13, seed=rng)
    pairs = simulate.observe(
        np.arange(64), equal.location, equal.coefficients * rng.uniform(0.1, 1, (TRIALS, 2)), 13, seed=rng
    )
    places = simulate.frequency_scenes(3 * TRIALS, 0, length=25, seed=rng).location  # a bin apart in 50 samples
    sizes = (0.1 + np.abs(rng.normal(size=places.shape))) * simulate.random_phases(places.shape, rng)
    unequal = {snr: simulate.observe(np.arange(50), places, sizes, snr, seed=rng) for snr in (10, 20)}
    targets = {
        key: simulate.direction_scenes(simulate.paper_angles(TRIALS, key[0], seed=rng), key[1], seed=rng)
        for key in [(2, 0), (4, 0), (2, 10), (None, 10)]
    }
    sines = np.linspace(-0.8, 0.8, 4) + rng.uniform(-0.08, 0.08, (TRIALS // 2, 4))
    crowd = simulate.direction_scenes(np.degrees(np.arcsin(sines)), 30, positions=np.arange(8) / 2, seed=rng)
    white = rng.normal(size=(TRIALS // 2, 512))
    pink = np.fft.irfft(np.fft.rfft(white) / np.arange(1, 258) ** 0.5)[:, :64]
    tone = np.cos(2 * np.pi * (rng.uniform(2, 30, (len(white), 1)) * time + rng.random((len(white), 1))))
    ring = np.exp((40j * np.pi - 1) * time) + 0.1 * simulate.complex_noise((TRIALS // 2, 64), rng)
    hump = signal.lfilter([0.3], [1, -0.95j], simulate.complex_noise((60, 400), rng))[:, -256:]
    hump += 0.3 * simulate.complex_noise(hump.shape, rng)
    return lines, pairs, unequal, targets, crowd, pink, 0.93 * tone + white[:, :64], ring, hump


def panel(prior):
    lines, pairs, unequal, targets, crowd, pink, faint, ring, hump = scenes()
    options = {"method": Bayes(prior), "workers": 1}

    def directions(found, array=PAPER, **more):
        return sl.estimate_directions(found.samples, array, snapshot_axis=None, **options, **more)

    for label, found in lines.items():
        values = sl.spectrum(found.samples, **options).values
        yield f"PSNR {label}", f"{metrics.psnr(values, metrics.target_spectrum(found.location)).mean():.2f}"
    yield "dip", metrics.dip_resolved(sl.spectrum(pairs.samples, **options).values, pairs.location).mean()
    yield (
        "pair",
        metrics.pair_resolved(sl.estimate_frequencies(pairs.samples, **options).frequency, pairs.location).mean(),
    )
    for (snr, found), false_alarm in zip(unequal.items(), (0.2, 0.01), strict=True):
        frequency = sl.estimate_frequencies(found.samples, false_alarm=false_alarm, **options).frequency
        yield f"Chamfer {snr}", metrics.chamfer(frequency, found.location).mean()
    for key in [(2, 0), (4, 0), (2, 10)]:
        told = directions(targets[key], count=2, fov_deg=(-6, 6))
        yield f"told {key[0]}° {key[1]} dB", metrics.pair_resolved(told.angle_deg, targets[key].angle_deg).mean()
    yield "untold", metrics.pair_resolved(directions(targets[2, 10]).angle_deg, targets[2, 10].angle_deg).mean()
    yield "split", np.mean(directions(targets[None, 10]).count > 1)
    yield "4 on 8", np.mean(directions(crowd, sl.LinearArray.uniform(8)).count == 4)
    yield "pink", np.mean((sl.estimate_frequencies(pink, **options).bandwidth == 0).any(axis=1))
    yield "faint", np.mean(sl.estimate_frequencies(faint, **options).count > 0)
    yield "one decay", np.mean(sl.estimate_frequencies(ring, **options).count == 1)
    yield "one hump", np.mean(sl.estimate_frequencies(hump, **options).count == 1)


def compare(priors):
    results = {name: dict(panel(prior)) for name, prior in priors.items()}
    return table(
        "Priors", ["", *next(iter(results.values()))], [[name, *row.values()] for name, row in results.items()]
    )


if __name__ == "__main__":
    priors = {"default": Prior()}
    for name in sys.argv[1:] or [field.name for field in fields(Prior)]:
        for value in getattr(Prior(), name) * np.array([1 / STEP, STEP]):
            priors[f"{name} {value:.3g}"] = replace(Prior(), **{name: value})
    print(compare(priors))
