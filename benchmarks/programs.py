"""Start-up, file reading and training."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io

import sharpline as sl
from benchmarks.measure import RNG, command, seconds, table
from sharpline.nn.training import fit, make_task

ROOT = Path(__file__).parents[1]


def run(folder):
    example = ROOT / "examples/two_tones.csv"
    cold = partial(command, repeats=1, environment=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")})
    rows = [
        ["`--help`", *command("--help")],
        ["`freq` on the example", *command("freq", example)],
        ["The same with `--plot`", *command("freq", example, "--plot", folder / "lines.png")],
        ["The first run, which compiles", *cold("freq", example)],
        ["Then `warm`, which compiles all the rest", *cold("warm")],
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

    rows = []
    for name in ("swinfreq", "cvswinfreq", "cresfreq", "ldnadmm", "admmnet"):
        training = fit(make_task(name), 3).training
        rows.append([f"`{name}`", training["examples"] / training["seconds"]])
    yield table("Training", ["Network", "Examples/s"], rows)
