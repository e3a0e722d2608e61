"""Measure each element's gain and phase error from one far reflector at a known angle.

The file holds snapshots of an array, or a radar capture if --config is given. `doa` and `radar` take the
result with --calibration.

examples:
  sharpline calibrate corner.bin --config profile.cfg --angle 0 --range 5 --output board.json
  sharpline calibrate snapshots.npy --ula 8 --angle 10 --output array.json
"""

from argparse import ArgumentParser, Namespace

from sharpline.cli.geometry import add_array, add_config, array_from, config_from, read_radar, read_snapshots
from sharpline.cli.output import reserve
from sharpline.cli.reading import add_input
from sharpline.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--angle", type=float, required=True, metavar="DEG", help="the reflector's angle from broadside")
    add("--elevation", type=float, default=0.0, metavar="DEG", help="its elevation (default: 0)")
    add("--range", type=float, metavar="M", help="its rough range, for a radar (default: the strongest echo)")
    add("--output", "-o", required=True, metavar="FILE", help="the calibration file to write")
    add_config(parser, add_array(parser))
    add_input(parser)


def run(args: Namespace) -> None:
    import numpy as np

    from sharpline.api.gains import calibrate
    from sharpline.radar.calibrate import calibrate_radar
    from sharpline.report.text import render

    if args.range is not None and args.config is None:
        raise InputError("--range goes with --config")
    with reserve(args) as (path, _):
        if path is None:
            raise InputError("--output must name a file")
        if args.config:
            config = config_from(args)
            calibration = calibrate_radar(
                read_radar(args, config), config, args.angle, elevation_deg=args.elevation, range_m=args.range
            )
        else:
            array = array_from(args)
            calibration = calibrate(
                read_snapshots(args, array).reshape(-1, len(array)), array, args.angle, args.elevation
            )
        calibration.save(path)
    figures = zip(20 * np.log10(np.abs(calibration.gains)), np.angle(calibration.gains, deg=True), strict=True)
    rows = [(str(element), f"{gain:z.2f}", f"{phase:z.1f}") for element, (gain, phase) in enumerate(figures)]
    print(render(("element", "gain (dB)", "phase (deg)"), rows))
