"""Every method beside the peers on the same inputs and one core: accuracy, speed and memory. All are told the count."""

import warnings
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import sharpline as sl
from benchmarks import peers
from benchmarks.measure import PAPER, RESULTS, RNG, command, peak_megabytes, seconds, table
from sharpline import metrics, simulate
from sharpline.methods.registry import METHODS
from sharpline.papers.control import about_the_peak

SIGNALS, SCORED = 2000, 300
#: A component is found if an estimate of its own lies within this share of a bin.
TOLERANCE_BINS = 0.1
FOV_DEG = (-60, 60)
METHOD = """A component is found if an estimate of its own lies within 0.1 bins. The peers take no batches, so "One
call" is the like-for-like time; harminv's includes starting its process. The control is told the mean separation. With
the count unknown, a pair is resolved if there are exactly two estimates, each within half the separation of its own
source."""
HEADER = [
    "Method",
    "Found",
    "One call, µs",
    "In a batch, µs",
    "Peak MB",
    "Command, s",
]


def compare(data, truth, bin_width, estimate, methods, rivals, arguments, folder):
    """Rows of `HEADER`. `estimate(data, method)` and the rivals give locations in the unit of `truth`."""

    def found(locations):
        padded = np.array([np.pad(row, (0, truth.shape[1] - len(row)), constant_values=np.nan) for row in locations])
        # Halved, so that sines fit the metric's circle.
        return metrics.matched(padded / 2, truth[:SCORED] / 2, TOLERANCE_BINS * bin_width / 2).mean()

    rows = []
    for (package, method), rival in rivals.items():
        with warnings.catch_warnings(action="ignore"):
            count = max(3, min(100, int(0.3 / seconds(partial(rival, data[0]), 0))))
            rate = count / seconds(lambda rival=rival, count=count: [rival(row) for row in data[:count]], 0.5)
            score, peak = found([rival(row) for row in data[:SCORED]]), peak_megabytes(partial(rival, data[0]))
        rows.append([f"{package} {method}", score, 1e6 / rate, None, peak, None])
    np.save(folder / "one.npy", data[0])
    for method in methods:
        try:
            one = seconds(partial(estimate, data[:8], method), 0) / 8
        except sl.InputError:
            continue
        batch = data[: int(np.clip(0.5 / one, 32, SIGNALS))]
        rate = len(batch) / seconds(partial(estimate, batch, method), 0.5)
        alone = seconds(lambda method=method: [estimate(data[n : n + 1], method) for n in range(20)], 0.1) / 20
        by_command, _ = command(arguments[0], folder / "one.npy", *arguments[1:], "--method", method, repeats=2)
        peak = peak_megabytes(partial(estimate, batch, method))
        score = found(estimate(data[:SCORED], method))
        rows.append([f"`{method}`", score, 1e6 * alone, 1e6 / rate, peak, by_command])
    return rows


def count_unknown(y, angles, lone, array, methods):
    """What the figures of a method that is told the count are worth. The peers cannot count."""
    options = {"fov_deg": FOV_DEG, "snapshot_axis": 1}
    for method in methods:
        try:
            pairs, ones = (sl.estimate_directions(x[:SCORED], array, method=method, **options) for x in (y, lone))
        except sl.InputError:
            continue
        yield [f"`{method}`", metrics.pair_resolved(pairs.angle_deg, angles[:SCORED]).mean(), np.mean(ones.count > 1)]


def _snapshots(array, angles, snapshots, snr_db):
    y = simulate.random_phases((len(angles), snapshots, angles.shape[1]), RNG) @ array.steering(angles).mT
    return y + 10 ** (-snr_db / 20) * simulate.complex_noise(y.shape, RNG)


def _control(array, separation_deg):
    grid = np.linspace(*FOV_DEG, 480)
    beams = array.steering(grid)
    return lambda y: np.sin(np.radians(about_the_peak(y, beams, grid, separation_deg)))


def cases():
    names = [name for name in METHODS if name != "bayes" and "zero-phase" not in name and "-paper" not in name]
    frequencies = [name for name in names if METHODS[name].frequencies and name != "bartlett"]
    directions = [name for name in names if METHODS[name].directions and name != "periodogram"]

    scenes = simulate.frequency_scenes(12 * SIGNALS, 20, seed=RNG)
    five = scenes.count == 5
    yield (
        "Five clustered lines in 64 samples at 20 dB",
        (scenes.samples[five], scenes.location[five, :5], 1 / 64),
        lambda x, method: sl.estimate_frequencies(x, count=5, method=method, workers=1).frequency,
        (frequencies, peers.for_frequencies(64, 5), ["freq", "--count", 5]),
        None,
    )
    tones = simulate.observe(np.arange(64), RNG.uniform(0.05, 0.45, (SIGNALS, 2)), 1, 20, seed=RNG)
    yield (
        "Two real tones in 64 samples at 20 dB",
        (tones.samples.real, tones.location, 1 / 64),
        lambda x, method: sl.estimate_frequencies(x, count=2, method=method, workers=1).frequency,
        (["auto", "ml"], peers.for_real_tones(2), ["freq", "--count", 2]),
        None,
    )
    for title, array, snapshots, separation, snr_db in [
        ("Two targets 2° to 6° apart, one snapshot of the paper's array at 10 dB", PAPER, 1, (2, 6), 10),
        (
            "Two sources 4° to 12° apart, 100 snapshots of 8 elements at 0 dB",
            sl.LinearArray.uniform(8),
            100,
            (4, 12),
            0,
        ),
    ]:
        angles = RNG.uniform(-30, 20, (SIGNALS, 1)) + RNG.uniform(*separation, (SIGNALS, 1)) * [0, 1]
        y, lone = (_snapshots(array, truth, snapshots, snr_db) for truth in (angles, angles[:, :1]))
        halves = ",".join(f"{2 * p:g}" for p in array.positions)

        def estimate(y, method, array=array):
            sources = sl.estimate_directions(
                y, array, count=2, fov_deg=FOV_DEG, snapshot_axis=1, method=method, workers=1
            )
            return np.sin(np.radians(sources.angle_deg))

        arguments = ["doa", "--array", halves, "--count", 2, "--fov", *FOV_DEG, "--rows", "snapshots"]
        rivals = peers.for_directions(array.positions, 2, snapshots)
        rivals["control:", "two points about the beam's peak"] = _control(array, np.mean(separation))
        yield (
            title,
            (y, np.sin(np.radians(angles)), 1 / np.ptp(array.positions)),
            estimate,
            (directions, rivals, arguments),
            count_unknown(y, angles, lone, array, directions),
        )


def run(folder):
    figure = Figure(figsize=(14, 9), layout="constrained")
    for axes, (title, scenes, estimate, contenders, untold) in zip(figure.subplots(2, 2).flat, cases(), strict=True):
        with threadpool_limits(1):  # the peers' linear algebra would take every core
            rows = compare(*scenes, estimate, *contenders, folder)
        yield table(title, HEADER, rows, "" if axes.get_subplotspec().num1 else METHOD)
        if untold:
            yield table("The same with the count unknown", ["Method", "Resolved", "Lone targets split"], untold)
        for n, (label, score, microseconds, *_) in enumerate(rows):
            ours = label.startswith("`")
            style = {
                "marker": "osD^v"[n // 10 + 3 * (not ours)],
                "color": f"C{n % 10}",
                "fillstyle": "full" if ours else "none",
            }
            axes.plot(1e6 / microseconds, 100 * score, linestyle="", label=label.strip("`"), **style)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
        axes.set(
            title=title,
            xscale="log",
            xlabel="Calls per second, of one signal each",
            ylabel="Components found within 0.1 bins (%)",
            ylim=(0, 103),
        )
        axes.title.set_size(10)
    figure.savefig(RESULTS / "accuracy-against-speed.png", dpi=90)
    yield "![Accuracy against speed](accuracy-against-speed.png)\n"
