"""Draw the super-resolved range profile of each pulse (row) of a matrix, beside the FFT's.

examples:
  sharpline image pulses.mat --plot image.png
  sharpline image pulses.npy --bandwidth 500e6 --method swinfreq --plot image.png --output image.npz
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sharpline.cli.estimating import add_device, add_method
from sharpline.cli.output import reserve
from sharpline.cli.reading import add_input, read_rows
from sharpline.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--plot", metavar="FILE", help="draw the profiles in a .png, .pdf or .svg file")
    add("--output", "-o", metavar="FILE", help="save range, values and fft in a .npz file")
    add("--bandwidth", type=float, metavar="HZ", help="the swept bandwidth, which puts range in metres")
    add("--size", type=int, default=1024, metavar="N", help="points per profile (default: 1024)")
    add_device(add_method(parser))
    add_input(parser)


def run(args: Namespace) -> None:
    import numpy as np

    from sharpline.api.imaging import range_profiles

    if not args.plot and not args.output:
        raise InputError("say where the profiles go: --plot FILE, --output FILE.npz or both")
    if args.output and Path(args.output).suffix != ".npz":
        raise InputError(f"--output needs a name ending in .npz, not {args.output}")
    with reserve(args) as (path, picture):
        options = {name: getattr(args, name) for name in ("bandwidth", "method", "size", "workers", "device")}
        profiles = range_profiles(np.atleast_2d(read_rows(args)), progress=True, **options)
        if path:
            np.savez(path, **vars(profiles))
        if picture:
            profiles.plot(picture, title=Path(args.file).name)
