"""Show what an array, or a record of a given length, can resolve at a given SNR.

The smallest separation is measured by simulating pairs of equal strength and random phase.

examples:
  sharpline limits --array 0,3,5,6,9,10,11,13,14,15,17,19 --snr 10 --plot beam.png
  sharpline limits --samples 64 --fs 1000 --snr 20
"""

from argparse import ArgumentParser, Namespace

from sharpline.cli.estimating import add_method
from sharpline.cli.geometry import add_array, array_from
from sharpline.cli.output import add_output, open_output


def add_arguments(parser: ArgumentParser) -> None:
    add_array(parser).add_argument("--samples", type=int, metavar="N", help="a record of N complex samples instead")
    add = parser.add_argument
    add("--snr", type=float, required=True, metavar="DB", help="of each component, per sample or element")
    add("--fs", type=float, metavar="HZ", help="the record's sample rate")
    add("--snapshots", type=int, default=1, metavar="N", help="of the array (default: 1)")
    add("--trials", type=int, default=200, metavar="N", help="pairs simulated per separation (default: 200)")
    add("--seed", type=int, default=0, help="of the simulation (default: 0)")
    add_method(parser)
    add_output(parser)


def run(args: Namespace) -> None:
    from sharpline.api.resolution import resolution_limits
    from sharpline.report.limits import figures

    sampling = array_from(args) if args.samples is None else args.samples
    with open_output(args) as output:
        options = {name: getattr(args, name) for name in ("fs", "snapshots", "method", "trials", "seed", "workers")}
        limits = resolution_limits(sampling, args.snr, progress=True, **options)
        output.records(limits, [figures(limits)], figures(limits))
        if output.picture:
            limits.plot(output.picture)
