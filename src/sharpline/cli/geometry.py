"""The options that describe an array or a radar, and the reading of an array's snapshots."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

from sharpline.cli.reading import read_choices, read_rows
from sharpline.errors import InputError

if TYPE_CHECKING:
    from sharpline.api.arrays import AnyArray
    from sharpline.io import Capture
    from sharpline.radar import RadarConfig


def numbers(text: str) -> list[float]:
    """The argument type of a comma-separated list."""
    try:
        values = [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        values = []
    if not values or not all(map(math.isfinite, values)):
        raise ArgumentTypeError(f"{text!r} is not a list of numbers such as 0,3,5")
    return values


def add_array(parser: ArgumentParser, in_space: bool = True) -> Any:
    """Add the ways to describe an array, and return their group, of which one must be given."""
    group = parser.add_argument_group("the array")
    one_of = group.add_mutually_exclusive_group(required=True)
    one_of.add_argument("--ula", type=int, metavar="N", help="N evenly spaced elements")
    one_of.add_argument("--array", type=numbers, metavar="0,3,5", help="positions in half wavelengths")
    one_of.add_argument("--positions", type=numbers, nargs="+", metavar="P", help="positions in any unit")
    if in_space:
        one_of.add_argument("--rectangular", type=int, nargs=2, metavar=("COLUMNS", "ROWS"), help="an upright grid")
        one_of.add_argument("--circular", type=float, nargs=2, metavar=("N", "RADIUS"), help="a level ring")
        one_of.add_argument("--geometry", metavar="FILE", help="a table of x (right), y (ahead) and z (up)")
    group.add_argument("--wavelength", type=float, metavar="W", help="in the unit of positions, radius or spacing")
    group.add_argument("--spacing", type=float, metavar="D", help="of a line or a grid (default: half a wavelength)")
    group.add_argument(
        "--sign", type=int, choices=(1, -1), default=1, help="1 (default): positive angles advance phase with position"
    )
    return one_of


def array_from(args: Namespace) -> "AnyArray":
    from sharpline.api.arrays import LinearArray, SensorArray
    from sharpline.io.geometry import load_geometry

    rectangular, circular, geometry = (getattr(args, name, None) for name in ("rectangular", "circular", "geometry"))
    if (args.positions or geometry) and args.wavelength is None:
        raise InputError(f"{'--geometry' if geometry else '--positions'} and --wavelength go together")
    if args.array and args.wavelength is not None:
        raise InputError("--array is in half wavelengths; --positions and --wavelength go together")
    if args.spacing is not None and args.ula is None and not rectangular:
        raise InputError("--spacing goes with --ula or --rectangular")
    common = {"sign": args.sign, "calibration": getattr(args, "calibration", None)}
    if args.wavelength is not None and not args.wavelength > 0:
        raise InputError(f"wavelength must be positive, not {args.wavelength}")
    wavelength = args.wavelength or 1.0
    spacing = 0.5 if args.spacing is None else args.spacing / wavelength
    if args.ula is not None:
        return LinearArray.uniform(args.ula, spacing, **common)
    if rectangular:
        return SensorArray.rectangular(rectangular[0], rectangular[1], spacing, **common)
    if circular:
        elements = int(circular[0]) if circular[0].is_integer() else circular[0]
        return SensorArray.circular(elements, circular[1] / wavelength, **common)
    if geometry:
        return SensorArray(load_geometry(geometry), wavelength=wavelength, **common)
    if args.array is not None:
        return LinearArray(args.array, wavelength=2.0, **common)
    return LinearArray([place for part in args.positions for place in part], wavelength=wavelength, **common)


def read_snapshots(args: Namespace, array: "AnyArray") -> Any:
    """The file's samples, with the array's elements along the last axis."""
    import numpy as np

    samples = read_rows(args)
    if samples.ndim == 1 and np.ma.count(samples) == len(array):
        samples = np.ma.compressed(samples)  # a sparse array's column of positions reads as an index with gaps
    if samples.shape[-1] != len(array):
        hint = "; add or remove --transpose" if samples.ndim == 2 and samples.shape[0] == len(array) else ""
        if samples.shape[-1] == 2 * len(array) and samples.dtype.kind != "c":
            hint = "; add --iq if they are pairs of I and Q"
        raise InputError(
            f"the array has {len(array)} elements, but {args.file} has {samples.shape[-1]} values per snapshot{hint}"
        )
    if samples.dtype.kind != "c":
        raise InputError(
            f"{args.file} holds real numbers, which cannot tell left from right; an array needs complex (I/Q) samples"
        )
    return samples


def add_config(parser: Any, one_of: Any = None) -> None:
    """Add --config, which is required unless it joins a group of alternatives."""
    (one_of or parser).add_argument(
        "--config", metavar="FILE", required=one_of is None, help="a radar's TI .cfg, .mmwave.json or .toml file"
    )
    parser.add_argument(
        "--board",
        metavar="NAME",
        help="TI's board: xwr14xx, xwr16xx, xwr18xx, xwr18xx_aop, xwr68xx, xwr68xx_ods or xwr68xx_aop",
    )


def config_from(args: Namespace) -> "RadarConfig":
    from sharpline.radar import RadarConfig

    return RadarConfig.load(args.config, board=args.board)


def read_radar(args: Namespace, config: "RadarConfig") -> "Capture":
    from sharpline.radar.frames import load_radar

    return load_radar(args.file, config, **read_choices(args))
