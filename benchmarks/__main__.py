"""Measure everything, on an otherwise idle machine, and rewrite the tables in the manual."""

import argparse
import os
import platform
import re
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.measure import RESULTS

PARTS = ["targets", "comparison", "specialists", "space", "radar", "scaling", "programs", "accuracy"]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
args = parser.parse_args()
if unknown := set(args.parts) - set(PARTS):
    parser.error(f"no part named {unknown.pop()}")

processor = platform.processor()
if (cpuinfo := Path("/proc/cpuinfo")).exists() and (named := re.search(r"model name.*: (.*)", cpuinfo.read_text())):
    processor = named[1]
RESULTS.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    for part in args.parts or PARTS:
        module = import_module(f"benchmarks.{part}")
        texts = [f"# {part.title()}\n\n{module.__doc__}\n"]
        texts.append(f"Written by `python -m benchmarks {part}`, on {os.cpu_count()} cores ({processor}).\n")
        for text in module.run(Path(scratch)):
            print(text, flush=True)
            texts.append(text)
        (RESULTS / f"{part}.md").write_text("\n".join(texts), encoding="utf-8")
