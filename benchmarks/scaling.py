"""How time and memory grow with the batch, the record, the array and the snapshots."""

from functools import partial

import numpy as np

import sharpline as sl
from benchmarks.measure import RNG, command, peak_megabytes, seconds, table
from sharpline import simulate


def both(call):
    """Milliseconds for `ml` and `auto`, and the peak memory of `auto`."""
    times = [1e3 * seconds(partial(call, method=method), 0.3) for method in ("ml", "auto")]
    return [*times, peak_megabytes(partial(call, method="auto"))]


def _music(length):
    """A struck note of five harmonics every fifth of a second, sampled at 44.1 kHz."""
    time, x = np.arange(44100 * length) / 44100, 1e-3 * RNG.normal(size=44100 * length)
    for start in range(0, len(x), 8820):
        harmonic, since = np.arange(1, 6)[:, None], time[: len(x) - start]
        x[start:] += np.sum(
            np.exp(-3 * harmonic * since) * np.sin(2 * np.pi * harmonic * RNG.uniform(200, 900) * since), 0
        )
    return x


def run(folder):
    rows = []
    for batch in (1, 1000, 10_000, 100_000):
        np.save(folder / "batch.npy", simulate.frequency_scenes(batch, 23, seed=RNG).samples.astype(np.complex64))
        call = partial(sl.estimate_frequencies, np.load(folder / "batch.npy", mmap_mode="r"), method="ml")
        result = sum(value.nbytes for value in vars(call()).values() if isinstance(value, np.ndarray)) / 1e6
        by_command = command("freq", folder / "batch.npy", "--method", "ml", "-o", folder / "out.csv", repeats=1)
        rows.append([f"{batch:,}", 1e3 * seconds(call, 0.3), peak_megabytes(call), result, by_command[0]])
    header = ["Signals", "API, ms", "Peak MB", "The result's MB", "Command to CSV, s"]
    yield table("Batch size: `ml` on a memory-mapped file", header, rows)

    rows = []
    for length in (16, 256, 1024, 16_000, 10**6, 10**7):
        x = simulate.complex_noise((length,), RNG)
        for frequency in (0.1, 0.1 + 0.7 / length, -0.3):
            x += 10 * np.exp(2j * np.pi * (frequency * np.arange(length) + RNG.random()))
        np.save(folder / "record.npy", x)
        by_command = command("freq", folder / "record.npy", repeats=1 if length > 10**5 else 2)
        rows.append([f"{length:,}", *both(partial(sl.estimate_frequencies, x)), *by_command])
    header = ["`ml`, ms", "`auto`, ms", "Peak MB"]
    yield table(
        "Record length: three lines, two in one bin", ["Samples", *header, "Command, s", "Its resident MB"], rows
    )

    rows = [[f"{length}", seconds(partial(sl.estimate_frequencies, _music(length), 44100), 0)] for length in (1, 10)]
    yield table("Crowded input", ["Seconds of music", "`auto`, s"], rows, _music.__doc__)

    rows = []
    for elements, snapshots in [(8, 1), (8, 1000), (32, 1), (32, 100), (192, 1), (192, 1000)]:
        array = sl.LinearArray.uniform(elements)
        y = simulate.random_phases((snapshots, 3), RNG) @ array.steering([-40, 10, 10 + array.beamwidth_deg]).T
        y += 0.1 * simulate.complex_noise(y.shape, RNG)
        rows.append([f"{elements}", f"{snapshots}", *both(partial(sl.estimate_directions, y, array, snapshot_axis=0))])
    yield table("Array size: one scene of three sources", ["Elements", "Snapshots", *header], rows)
