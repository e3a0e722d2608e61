import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import sharpline as sl

UNCOMPILED = os.environ | {"NUMBA_DISABLE_JIT": "1"}


def test_the_parts_of_the_kernel():
    folder = Path(__file__).with_name("uncompiled")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", folder], env=UNCOMPILED, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_the_kernel_gives_the_same_answer_as_plain_python(tmp_path):
    x = sl.simulate_tones([0.1, 0.3], 32, decay=[0.1, 0], snr_db=30, real=True, seed=1)
    np.save(tmp_path / "x.npy", x)
    command = [sys.executable, "-m", "sharpline", "freq", tmp_path / "x.npy", "--format", "json"]
    (result,) = json.loads(subprocess.run(command, env=UNCOMPILED, capture_output=True, check=True).stdout)["results"]
    lines = sl.estimate_frequencies(x)
    assert lines.decay[0] > 0
    for name in ("frequency", "decay", "amplitude_std"):
        np.testing.assert_allclose([line[name] for line in result["components"]], getattr(lines, name), rtol=1e-3)
