"""The headline paths against two yardsticks, which carry from one machine to another as rates do not."""

from functools import partial

import numpy as np

import sharpline as sl
from benchmarks import peers
from benchmarks.measure import PAPER, RNG, seconds, table
from sharpline import simulate

METHOD = """Yardstick F is `numpy.linalg.eigh` of a batch of 20 x 20 Hankel covariances, the least that MUSIC must do
for 64 samples. Yardstick D is a plain beamformer, `abs(Y @ A).argmax(1)`, on 12 elements and 512 angles. A `paper`
preset is our build of the published network in eager PyTorch, at its best batch size. Frequencies are counted by the
method; for directions it is told that there are two."""


def yardstick_f():
    """Per second: `eigh` of each 64-sample signal's 20 x 20 Hankel covariance, the least that MUSIC must do."""
    hankel = np.lib.stride_tricks.sliding_window_view(simulate.complex_noise((2000, 64), RNG), 20, axis=1)
    return 2000 / seconds(partial(np.linalg.eigh, hankel.mT @ hankel.conj()))


def yardstick_d():
    """Per second: a plain beamformer on 12 elements and 512 angles."""
    y, beams = simulate.complex_noise((4096, 12), RNG), simulate.complex_noise((12, 512), RNG)
    return 4096 / seconds(lambda: np.abs(y @ beams).argmax(1))


def run(folder):
    f, d = yardstick_f(), yardstick_d()
    x = simulate.frequency_scenes(8000, 20 + simulate.LABEL_OFFSET_DB, seed=RNG).samples
    apart = simulate.direction_scenes(RNG.uniform(-60, 60, (40000, 2)), 15, seed=RNG).samples
    close = simulate.direction_scenes(
        RNG.uniform(-30, 26, (40000, 1)) + RNG.uniform(3, 4, (40000, 1)) * [0, 1], 15, seed=RNG
    ).samples
    directions = partial(sl.estimate_directions, array=PAPER, count=2, fov_deg=(-60, 60), snapshot_axis=None)
    rows = [["Yardstick F", f, "1 F", None], ["Yardstick D", d, "1 D", None]]

    def add(label, call, data, yardstick, **options):
        rate = len(data) / seconds(partial(call, data, **options), 3)
        one_worker = len(data) / seconds(partial(call, data, workers=1, **options))
        ratio = f"{rate / {'F': f, 'D': d}[yardstick]:.3g} {yardstick}"
        if "freq" in options["method"] or "admm" in options["method"]:
            ratio += f"; {rate / peers.paper_preset_rate(options['method']):.1f}x its `paper` preset"
        rows.append([label, rate, ratio, rate / one_worker])
        return 1e6 / one_worker

    batch_us = [add("`ml`, the SwinFreq scenes at 23 dB", sl.estimate_frequencies, x, "F", method="ml")]
    add("`auto`, the same", sl.estimate_frequencies, x, "F", method="auto")
    for method in ("swinfreq", "cvswinfreq", "cresfreq"):
        add(f"`{method}` spectrum", sl.spectrum, x[:1024], "F", method=method)
    batch_us += [add("`ml`, two targets anywhere in ±60° at 15 dB", directions, apart, "D", method="ml")]
    add("`auto`, the same", directions, apart, "D", method="auto")
    add("`ldnadmm`, the same", directions, apart[:8192], "D", method="ldnadmm")
    add("`ml`, two targets 3° to 4° apart", directions, close, "D", method="ml")
    add("`auto`, the same", directions, close, "D", method="auto")

    single = [
        [label, seconds(lambda call=call, data=data: [call(row, method="ml") for row in data[:500]]) / 500 * 1e6, us]
        for label, call, data, us in zip(
            ["64 samples", "12 elements"], [sl.estimate_frequencies, directions], [x, apart], batch_us, strict=True
        )
    ]
    yield table("Against the yardsticks", ["Path", "Signals/s", "Ratio", "All cores over one"], rows, METHOD)
    yield table("One warm call of `ml`", ["Signal", "Alone, µs", "In a one-thread batch, µs"], single)
