"""Measure everything, on an otherwise idle machine: python -m benchmarks [PART ...] [--picture FILE]"""

import argparse
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = ["targets", "comparison", "scaling", "programs", "accuracy", "specialists"]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--picture", default="accuracy-against-speed.png", help="where the comparison is drawn")
args = parser.parse_args()
if unknown := set(args.parts) - set(PARTS):
    parser.error(f"no part named {unknown.pop()}")
with tempfile.TemporaryDirectory() as scratch:
    for part in args.parts or PARTS:
        for text in import_module(f"benchmarks.{part}").run(Path(scratch)):
            print(text, flush=True)
        if part == "comparison":
            shutil.copy(Path(scratch, "accuracy-against-speed.png"), args.picture)
