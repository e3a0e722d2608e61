"""Redraw the manual's pictures, by running its examples."""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from sharpline.cli import main

ROOT = Path(__file__).parents[1]

with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    shutil.copytree(ROOT / "examples", "examples")
    page = (ROOT / "docs/examples.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)))
    main(["freq", "examples/two_tones.csv", "--plot", "two-tones.png"])
    for picture in Path().glob("*.png"):
        shutil.copy(picture, ROOT / "docs/pictures")
