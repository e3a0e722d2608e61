"""The cache of compiled kernels, on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sharpline

PEAK = """
import numpy
from sharpline.core.peaks import highest_peaks
print(highest_peaks(numpy.array([[0., 1, 0]]), numpy.arange(3.), 1).location)
"""
# Root may write anywhere, so the refusal is made where Numba looks for a folder.
READ_ONLY = """
import numba.core.caching
def refuse(self): raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse
"""
EVERY_METHOD = """
import sharpline as sl
from sharpline.methods.registry import METHODS
from sharpline.radar import Reflector, RadarConfig, point_cloud, simulate_cube
y = sl.simulate_snapshots([5, 30], array := sl.LinearArray.uniform(8), rows=9, seed=0)
for name in [name for name, entry in METHODS.items() if entry.frequencies and entry.directions]:
    for call, real in (sl.estimate_frequencies, False), (sl.spectrum, True):
        call(sl.simulate_tones([0.1, 0.2], 24, real=real, rows=2, seed=0), method=name)
    sl.estimate_directions(y, array, snapshot_axis=0, method=name, fov_deg=(-60, 60))
sl.estimate_frequencies(sl.simulate_tones([0.1, 0.3], 5000, bandwidth=[0, 0.01], seed=0), times=[*range(4999), 5003])
sl.estimate_frequencies(sl.simulate_tones(0.1, 64, seed=0), method="swinfreq")
sl.estimate_directions(y[0], sl.SensorArray.rectangular(4, 2))
config = RadarConfig.load("examples/radar.toml")
point_cloud(simulate_cube(config, [Reflector(4)], seed=0), config)
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "weights")
    return shutil.copytree(Path(sharpline.__file__).parent, tmp_path / "sharpline", ignore=ignored)


def compiles(package, script):
    environment = os.environ | {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": ""}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[[1.]]"
    return "compiling" in done.stderr


def test_a_read_only_install_uses_the_cache_that_it_has_until_an_imported_file_changes(package):
    assert compiles(package, READ_ONLY + PEAK)
    assert compiles(package, PEAK)
    assert not compiles(package, READ_ONLY + PEAK)
    with (package / "core/jit/promises.py").open("a") as file:
        file.write("# two imports away\n")
    assert compiles(package, PEAK)


def test_after_warm_nothing_is_compiled():
    subprocess.run([sys.executable, "-m", "sharpline", "warm"], check=True)
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", EVERY_METHOD], cwd=root, capture_output=True, text=True).stderr == ""
