"""Run a paper's experiments, and print our figures beside the published ones as Markdown.

experiments:
  swinfreq: parameters, psnr, resolution, lengths, invariance, sidelobes, imaging
  ldnadmm:  beam, unassisted, phases, denoising, one-target, separation, two-targets, sectors, turntable, sweeps

examples:
  sharpline reproduce swinfreq --quick
  sharpline reproduce ldnadmm --only phases separation --output results
  sharpline reproduce swinfreq --only imaging --pulses pulses.mat --output results
"""

from argparse import ArgumentParser, Namespace

from sharpline.cli.reading import show_notes


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paper", choices=("swinfreq", "ldnadmm"))
    add("--only", nargs="+", metavar="NAME", help="run these experiments (default: all)")
    add("--quick", action="store_true", help="fewer trials and test points, and token training budgets")
    add("--trials", type=int, metavar="N", help="per test point (default: 2000, or 100 with --quick)")
    add("--seed", type=int, default=0, help="of the simulations (default: 0)")
    add("--scenes", metavar="FILE", help="psnr: score this .npz of label_db, samples and frequency")
    add("--pulses", metavar="FILE", help="imaging: image this matrix, one pulse per row")
    add("--output", "-o", metavar="DIR", help="also save tables (.md, .csv) and pictures (.png) in this folder")
    add("--workers", type=int, metavar="N", help="threads (default: all cores)")


def run(args: Namespace) -> None:
    from sharpline.io import load
    from sharpline.papers import reproduce

    pulses = None
    if args.pulses:
        capture = load(args.pulses)
        show_notes(capture.notes)
        pulses = capture.samples
    options = {name: getattr(args, name) for name in ("quick", "trials", "seed", "scenes", "output", "workers")}
    for report in reproduce(args.paper, args.only, pulses=pulses, **options):
        print(f"## {report.name}\n\n{report.markdown()}", flush=True)
