"""Start-up, file reading, the radar chain and training."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io

import sharpline as sl
from benchmarks.measure import RNG, command, seconds, table
from sharpline import radar
from sharpline.nn.training import fit, make_task

ROOT = Path(__file__).parents[1]
CUBE = ROOT.parent / "shared/data/radar-cube/cube.npy"
CONFIG = """
start_frequency_ghz = 77.4201
slope_mhz_per_us = 60.0
sample_rate_msps = 2.5
chirp_period_us = 92.0
samples = 128
loops = 128
tx = [0, 4]
rx = [0, 1, 2, 3]
"""


def run(folder):
    example = ROOT / "examples/two_tones.csv"
    cold = partial(command, repeats=1)
    rows = [
        ["`--help`", *command("--help")],
        ["`freq` on the example", *command("freq", example)],
        ["The same with `--plot`", *command("freq", example, "--plot", folder / "lines.png")],
        [
            "The first run, which compiles",
            *cold("freq", example, environment=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}),
        ],
    ]
    yield table("The command line", ["Command", "Seconds", "Resident MB"], rows)

    x = RNG.normal(size=10**6)
    np.save(folder / "x.npy", x)
    scipy.io.savemat(folder / "x.mat", {"x": x})
    scipy.io.wavfile.write(folder / "x.wav", 8000, (3000 * x).astype(np.int16))
    np.savetxt(folder / "x.csv", np.c_[np.arange(len(x)) / 8000, x], "%.9g", ",", header="time,volts", comments="")
    rows = [
        [suffix, 1e3 * seconds(lambda suffix=suffix: np.array(sl.load(folder / f"x{suffix}").samples), 0.3)]
        for suffix in (".npy", ".wav", ".mat", ".csv")
    ]
    yield table("Reading a million samples", ["Format", "ms"], rows)

    (folder / "radar.toml").write_text(CONFIG)
    config = radar.RadarConfig.load(folder / "radar.toml")
    movers = [radar.Reflector(*RNG.uniform([1, -3, -50], [5, 3, 50])) for _ in range(20)]
    frame = np.load(CUBE) if CUBE.exists() else radar.simulate_cube(config, movers, snr_db=0, seed=RNG)
    np.save(folder / "frames.npy", frames := np.array([frame] * 200))
    arguments = ("radar", folder / "frames.npy", "--config", folder / "radar.toml", "-o", folder / "points.csv")
    rows = [
        [
            f"`{method}`",
            50 / seconds(partial(radar.point_cloud, frames[:50], config, method=method)),
            200 / command(*arguments, "--method", method, repeats=1)[0],
        ]
        for method in ("auto", "ml")
    ]
    title = f"The radar chain: {'a real' if CUBE.exists() else 'a simulated'} frame of 128 x 8 x 128, 200 times over"
    yield table(title, ["Method", "API, frames/s", "Command, frames/s"], rows)

    rows = []
    for name in ("swinfreq", "cvswinfreq", "cresfreq", "ldnadmm", "admmnet"):
        training = fit(make_task(name), 3).training
        rows.append([f"`{name}`", training["examples"] / training["seconds"]])
    yield table("Training", ["Network", "Examples/s"], rows)
