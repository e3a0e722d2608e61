"""Timing, memory and tables."""

import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

import sharpline as sl
from sharpline import simulate

PAPER = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)
#: New inputs on every run, so that nothing can be tuned to them.
RNG = np.random.default_rng()
RESULTS = Path(__file__).parents[1] / "docs/results/benchmarks"
SHARPLINE = Path(sys.executable).with_name("sharpline")


def seconds(call, budget=1.0):
    """The shortest wall time of at least two warm calls. A call longer than the budget is timed once."""
    times = []
    while len(times) < 3 or sum(times[1:]) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if len(times) == 2 and times[1] > budget:
            break
    return min(times[1:])


def peak_megabytes(call):
    """The peak of what Python and NumPy allocate during the call. ONNX Runtime's and PyTorch's arenas are not seen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command(*arguments, repeats=3, environment=None):
    """The shortest wall time of the command line, and its peak resident megabytes."""
    best = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(
            [SHARPLINE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
        ) as process:
            peak = _watch(process)
        if process.returncode:
            raise RuntimeError(f"sharpline {' '.join(map(str, arguments))} exited with {process.returncode}")
        best = min(best, time.perf_counter() - start)
    return best, peak


def _watch(process):
    """Follow the high-water mark in /proc, as a child's resource usage would include this process's own."""
    peak, status, start = np.nan, Path(f"/proc/{process.pid}/status"), time.perf_counter()
    while process.poll() is None:
        if os.path.exists(status) and "VmHWM" in (text := status.read_text()):
            peak = int(text.split("VmHWM:")[1].split()[0]) / 1e3
        time.sleep(0.005 * max(time.perf_counter() - start, 1))  # looking often takes time from a busy core
    return peak


def table(title, header, rows, method=""):
    def cell(value):
        if isinstance(value, str):
            return value
        if value is None or np.isnan(value):
            return ""
        return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"

    lines = [header, ["---"] * len(header), *([cell(value) for value in row] for row in rows)]
    return f"## {title}\n\n" + f"{method}\n\n" * bool(method) + "".join(f"| {' | '.join(line)} |\n" for line in lines)
