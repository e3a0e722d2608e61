"""Find the directions from which plane waves reach an array, in degrees from boresight.

The file holds one complex value per element. In a matrix or a table, each row is one snapshot.

examples:
  sharpline doa snapshot.mat --ula 86 --count 2 --plot angles.png
  sharpline doa snapshots.npy --array 0,3,5,6,9,10 --rows snapshots --fov -30 30
  sharpline doa ring.npy --circular 5 0.35 --rows snapshots --elevation 0 0
  sharpline doa cell.csv --positions 0 1.9 3.8 5.7 --wavelength 3.8 --calibration board.json
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from sharpline.cli.estimating import add_estimation, estimate_blocks, estimate_options, signal_blocks
from sharpline.cli.geometry import add_array, array_from, read_snapshots
from sharpline.cli.output import add_output, open_output
from sharpline.cli.reading import add_input
from sharpline.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_array(parser)
    add = add_estimation(parser).add_argument
    add("--fov", type=float, nargs=2, metavar=("LO", "HI"), help="the angles where the wanted sources lie")
    add("--elevation", type=float, nargs=2, metavar=("LO", "HI"), help="the same in elevation; equal ends fix it")
    add("--rows", choices=("independent", "snapshots"), help="separate scenes, or repeated looks at one scene")
    add("--calibration", metavar="FILE", help="from `sharpline calibrate`")
    add_output(parser)
    add_input(parser)


def run(args: Namespace) -> None:
    import numpy as np

    from sharpline.api.directions import estimate_directions, spatial_spectrum
    from sharpline.cli.report import write_estimates

    array = array_from(args)
    with open_output(args) as output:
        samples = read_snapshots(args, array)
        if samples.ndim > 1 and args.rows is None:
            raise InputError(
                f"{args.file} has {samples.size // len(array)} rows; say --rows snapshots if they are "
                "repeated looks at one scene, or --rows independent if each is a scene of its own"
            )
        repeated = args.rows == "snapshots" and samples.ndim > 1
        numbers: list[int] = []
        if samples.ndim == 2 and np.ma.is_masked(samples):  # leave out rows that a table lacks
            numbers = np.flatnonzero(~np.ma.getmaskarray(samples).all(axis=1)).tolist()
            samples = samples[numbers]
        scenes = samples.reshape(-1, *samples.shape[-2 if repeated else -1 :])
        setting = {
            "array": array,
            "fov_deg": args.fov,
            "elevation_deg": args.elevation,
            "snapshot_axis": 1 if repeated else None,
        }
        estimate = partial(estimate_directions, **setting, **estimate_options(args))
        blocks = estimate_blocks(signal_blocks(scenes, () if repeated else numbers), estimate, args.scheduler)
        first = write_estimates(output, "signal", blocks, len(scenes) == 1)
        if output.picture:
            from sharpline.cli.pictures import draw_signals

            draw_signals(output.picture, args, scenes, first, partial(spatial_spectrum, **setting), "bartlett")
