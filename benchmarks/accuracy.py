"""How right `auto` is, and how right it is about that. Nothing here is timed."""

from pathlib import Path

import numpy as np

import sharpline as sl
from benchmarks.measure import PAPER, RNG, table
from sharpline import metrics, simulate
from sharpline.core.bounds import cramer_rao, cramer_rao_deg
from sharpline.papers.control import about_the_peak

TRIALS = 4000
DEEPFREQ = Path(__file__).parents[2] / "shared/data/deepfreq-test"
PAIRS = """A pair is resolved if each target is placed within half their separation; told nothing, the count must be
right too. The control only places two points about the beam's peak."""
CHAMFER = """It sums, per signal, the distances from each true line to the nearest estimate and back, 0.5 where there is
none. The test set is that of Izacard, Mohan and Fernandez-Granda, whose DeepFreq scores about 0.20, 0.056, 0.018, 0.011
and 0.010 on it."""


def one_component():
    def row(label, result, location, std, truth, bound):
        strongest = np.arange(TRIALS), np.nan_to_num(result.amplitude).argmax(axis=1)
        error, std = ((location - truth)[strongest][result.count > 0], std[strongest][result.count > 0])
        return [label, np.mean(result.count == 1), np.sqrt(np.mean(error**2)) / bound, np.mean(np.abs(error) < 2 * std)]

    for length, snr_db in [(16, 5), (64, 5), (64, 30)]:
        scenes = simulate.observe(np.arange(length), RNG.uniform(-0.4, 0.4, (TRIALS, 1)), 1, snr_db, seed=RNG)
        lines = sl.estimate_frequencies(scenes.samples)
        bound = cramer_rao(np.arange(length), [0.0], [1], scenes.noise_power[0])[0]
        yield row(f"{length} samples, {snr_db} dB", lines, lines.frequency, lines.frequency_std, scenes.location, bound)
    for snr_db in (5, 30):
        scenes = simulate.direction_scenes(simulate.paper_angles(TRIALS, seed=RNG), snr_db, seed=RNG)
        sources = sl.estimate_directions(scenes.samples, PAPER, snapshot_axis=None)
        bound = cramer_rao_deg(PAPER.positions, [0.0], [1], scenes.noise_power[0])[0]
        yield row(
            f"12 elements, {snr_db} dB", sources, sources.angle_deg, sources.angle_std_deg, scenes.angle_deg, bound
        )


def calibration():
    scenes = simulate.frequency_scenes(2 * TRIALS, RNG.uniform(-5, 25, 2 * TRIALS), seed=RNG)
    lines = sl.estimate_frequencies(scenes.samples)
    real = metrics.matched(lines.frequency, scenes.location, 0.5 / 64)
    for low, high in [(0, 0.8), (0.8, 0.9), (0.9, 0.99), (0.99, 1)]:
        chosen = (lines.probability > low) & (lines.probability <= high)
        yield [f"{low} to {high}", chosen.sum(), lines.probability[chosen].mean(), real[chosen].mean()]


def false_alarms():
    for length, trials in [(16, TRIALS), (64, TRIALS), (256, 1000), (4096, 500)]:
        row = [f"{length}"]
        for exponent in (0, 1, 2):
            noise = np.fft.rfft(RNG.normal(size=(trials // (5 if exponent else 1), 4 * length)))
            noise[:, 1:] *= np.arange(1, 2 * length + 1) ** (-exponent / 2)
            count = np.sum(sl.estimate_frequencies(np.fft.irfft(noise)[:, :length]).bandwidth == 0, axis=1)
            row.append(f"{np.mean(count > 0):.3f} ({count.mean():.2f})")
        yield row


def hard_scenes():
    scenes = simulate.direction_scenes(RNG.uniform(-30, 27, (TRIALS, 1)) + np.array([0, 3]), 15, seed=RNG)
    sources = sl.estimate_directions(scenes.samples, PAPER, count=2, fov_deg=(-60, 60), snapshot_axis=None)
    close = np.abs(sources.angle_deg - scenes.angle_deg).max(axis=1) < 1
    yield ["Two targets 3° apart at 15 dB, told the count, searched over ±60°: both within 1°", close.mean()]
    scenes = simulate.frequency_scenes(TRIALS, np.inf, seed=RNG)
    lines = sl.estimate_frequencies(scenes.samples)
    exact = (lines.count == scenes.count) & (metrics.missed_lines(lines.frequency, scenes.location, 1e-8) == 0)
    yield ["SwinFreq scenes without noise: the exact count, and all within 1e-8", exact.mean()]
    for count in (3, 4, 5):
        sines = np.sort(RNG.uniform(-0.9, 0.9 - 0.06 * count, (1000, count))) + 0.06 * np.arange(count)
        y = simulate.direction_scenes(np.degrees(np.arcsin(sines)), 30, seed=RNG).samples
        right = sl.estimate_directions(y, PAPER, snapshot_axis=None).count == count
        yield [f"{count} equal targets in one snapshot of 12 elements at 30 dB: counted right", right.mean()]


def pairs():
    """Told the count, two points about the beam's peak would do as well on one target; hence the other columns."""
    grid = np.linspace(-6, 6, 121)
    for label, limits in {"2°": (2, 2), "4°": (4, 4), "1° to 6°": (1, 6)}.items():
        for snr_db in (0, 10):
            angles = simulate.paper_angles(TRIALS, 0, seed=RNG) + RNG.uniform(*limits, (TRIALS, 1)) * [0, 1]
            two, one = (
                simulate.direction_scenes(truth, snr_db, seed=RNG).samples
                for truth in (angles, simulate.paper_angles(TRIALS, seed=RNG))
            )
            told, untold, lone = (
                sl.estimate_directions(y, PAPER, snapshot_axis=None, **options)
                for y, options in [(two, {"count": 2, "fov_deg": (-6, 6)}), (two, {}), (one, {})]
            )
            control = about_the_peak(two[:, None], PAPER.steering(grid), grid, np.mean(limits))
            shares = [
                metrics.pair_resolved(found, angles).mean() for found in (untold.angle_deg, told.angle_deg, control)
            ]
            yield [f"{label} at {snr_db} dB", shares[0], np.mean(lone.count > 1), *shares[1:]]


def chamfer():
    truth = np.load(DEEPFREQ / "f.npy")
    for false_alarm in (0.01, 0.2):
        row = [f"`auto`, `false_alarm={false_alarm}`"]
        for snr_db in (0, 10, 20, 30, 50):
            parts = np.load(DEEPFREQ / f"{snr_db}.0dB.npy")
            lines = sl.estimate_frequencies(parts[:, 0] + 1j * parts[:, 1], false_alarm=false_alarm)
            row.append(metrics.chamfer(lines.frequency, np.where(truth < -1, np.nan, truth)).mean())
        yield row


def run(folder):
    yield table(
        "One component", ["Signal", "Counted as one", "RMSE over the bound", "Within two errors"], one_component()
    )
    method = "SwinFreq scenes at -5 to 25 dB. A line is real if a true one of its own lies within half a bin."
    yield table("Probabilities", ["Reported", "Lines", "Mean", "Share that is real"], calibration(), method)
    header = ["Real samples", "White", "Pink", "Brown"]
    yield table("Noise alone: the share of trials with a line (and the mean count)", header, false_alarms())
    header = ["Pair", "Resolved, told nothing", "Lone targets split", "Resolved, told the count and a 12° sector"]
    header.append("Control, told the mean separation too")
    yield table("Two targets in one snapshot of the paper's array", header, pairs(), PAIRS)
    yield table("Hard scenes", ["Test", "Share"], hard_scenes())
    if DEEPFREQ.exists():
        header = ["SNR, dB", "0", "10", "20", "30", "50"]
        yield table("Chamfer distance on DeepFreq's test set", header, chamfer(), CHAMFER)
