"""Write a capture with known contents, to try the other commands on.

examples:
  sharpline simulate freq --frequency 100 108 --fs 1000 --samples 64 --snr 25 --output tones.csv
  sharpline simulate doa --ula 12 --angle -2 3 --snr 20 --output snapshot.npy
  sharpline simulate radar --config radar.toml --reflector 5,0,-1.5 --reflector 5,0,1.5 --output cube.npy
"""

import sys
from argparse import ArgumentParser, Namespace

from sharpline.cli.geometry import add_array, add_config, array_from, config_from, numbers
from sharpline.cli.output import reserve
from sharpline.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", metavar="KIND", required=True)
    freq, doa, radar = (
        kinds.add_parser(name, help=summary, description=__doc__)
        for name, summary in (("freq", "sinusoids in noise"), ("doa", "snapshots of an array"), ("radar", "one frame"))
    )
    freq.add_argument("--frequency", type=float, nargs="+", required=True, metavar="F", help="in Hz, with --fs")
    freq.add_argument("--fs", type=float, metavar="HZ", help="the sample rate")
    freq.add_argument("--samples", type=int, default=64, metavar="N", help="default: 64")
    freq.add_argument("--decay", type=float, nargs="+", default=0.0, metavar="D", help="per second (default: 0)")
    freq.add_argument("--chirp", type=float, nargs="+", default=0.0, metavar="C", help="Hz per second (default: 0)")
    freq.add_argument(
        "--bandwidth", type=float, nargs="+", default=0.0, metavar="B", help="above 0, a hump of noise so wide"
    )
    freq.add_argument("--real", action="store_true", help="cosines, not complex exponentials")
    add_array(doa)
    doa.add_argument("--angle", type=float, nargs="+", required=True, metavar="DEG", help="from broadside")
    doa.add_argument("--elevation", type=float, nargs="+", default=0.0, metavar="DEG", help="default: 0")
    for kind in (freq, doa):
        kind.add_argument("--amplitude", type=float, nargs="+", default=1.0, metavar="A", help="default: 1")
        kind.add_argument("--rows", type=int, metavar="N", help="N signals or snapshots, each with new phases")
    add_config(radar)
    radar.add_argument(
        "--reflector", type=numbers, action="append", required=True, metavar="R,V,DEG[,A[,EL]]", help="m, m/s, degrees"
    )
    for kind in (freq, doa, radar):
        kind.add_argument(
            "--snr", type=float, default=20, metavar="DB", help="per sample, at amplitude 1 (default: 20)"
        )
        kind.add_argument("--seed", type=int, default=0, help="default: 0")
        kind.add_argument("--output", "-o", metavar="FILE", help=".csv, .npy, .npz or .mat (default: print CSV)")


def run(args: Namespace) -> None:
    from sharpline.api.synthesis import simulate_snapshots, simulate_tones
    from sharpline.io.saving import save, write_csv
    from sharpline.radar import Reflector, simulate_cube

    common = {"snr_db": args.snr, "seed": args.seed}
    if args.kind == "freq":
        own = {name: getattr(args, name) for name in ("amplitude", "decay", "chirp", "bandwidth", "real", "rows")}
        samples = simulate_tones(args.frequency, args.samples, args.fs, **own, **common)
    elif args.kind == "doa":
        samples = simulate_snapshots(
            args.angle,
            array_from(args),
            elevation_deg=args.elevation,
            amplitude=args.amplitude,
            rows=args.rows,
            **common,
        )
    else:
        if any(len(values) not in (3, 4, 5) for values in args.reflector):
            raise InputError(
                "--reflector takes range, speed, angle and optionally amplitude and elevation, such as 5,0,-10"
            )
        samples = simulate_cube(config_from(args), [Reflector(*values) for values in args.reflector], **common)
    with reserve(args) as (path, _):
        if path is None:
            write_csv(sys.stdout, samples, getattr(args, "fs", None))
        else:
            save(path, samples, getattr(args, "fs", None))
