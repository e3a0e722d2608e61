"""Find the lines in a recording: how many, and their frequencies, amplitudes, phases, decays and chirps.

A matrix is one signal per row. With --frame, the lines are tracked through a long recording.

examples:
  sharpline freq scope.csv --column CH1 --plot lines.png
  sharpline freq samples.npy --fs 48000 --band 900 1100 --count 2
  sharpline freq star.csv --time-unit d --unit per-day --periods --band 0.2 2 --column mag --sigma err
  sharpline freq mains.wav --frame 400 --hop 200 --count 1 --output track.csv --plot track.png
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sharpline.cli.estimating import add_estimation, estimate_blocks, estimate_options, signal_blocks
from sharpline.cli.output import Output, add_output, open_output
from sharpline.cli.reading import add_input, read, read_choices
from sharpline.errors import InputError
from sharpline.report.units import UNITS

if TYPE_CHECKING:
    from sharpline.io import Capture

_IMAGE_POINTS = 4096


def add_arguments(parser: ArgumentParser) -> None:
    add = add_estimation(parser).add_argument
    add("--band", type=float, nargs=2, metavar=("LO", "HI"), help="where the wanted lines lie")
    add(
        "--shape",
        choices=("auto", "steady", "decaying", "chirping"),
        default="auto",
        help="of all lines (default: auto)",
    )
    add("--sigma", metavar="C", help="the column or variable that holds each sample's standard deviation")
    add("--rows", choices=("independent", "snapshots"), help="snapshots: the rows or channels share their frequencies")
    add("--frame", type=int, metavar="N", help="track the lines in frames of N samples")
    add("--hop", type=int, metavar="M", help="start a frame every M samples (default: N)")
    add = add_output(parser).add_argument
    add("--unit", choices=UNITS, help="of the results and of --band (default: Hz)")
    add("--periods", action="store_true", help="show periods too, and take --band as two periods")
    add_input(parser, timed=True)


def run(args: Namespace) -> None:
    from sharpline.api.frequencies import estimate_frequencies

    if args.hop is not None and args.frame is None:
        raise InputError("--hop goes with --frame")
    if args.frame is not None and (args.sigma or args.rows == "snapshots"):
        raise InputError("--frame tracks one channel, without --sigma")
    with open_output(args) as output:
        capture = read(args)
        timing, unit = _timing(args, capture)
        options = {"shape": args.shape, "sigma": _sigma(args), "snapshot_axis": 1 if args.rows == "snapshots" else None}

        options["progress"] = args.frame is None and (capture.source.ndim == 1 or args.rows == "snapshots")

        def estimate(samples: Any) -> Any:
            return replace(estimate_frequencies(samples, **timing, **options, **estimate_options(args)), unit=unit)

        if args.frame is None:
            _estimate(args, capture, estimate, timing, output)
        else:
            _track(args, capture, estimate, output)


def _timing(args: Namespace, capture: "Capture") -> tuple[dict[str, Any], str]:
    """The rate, the times and the band, all in the unit asked for; and that unit's label."""
    fs, times, band, label = capture.fs, capture.times, args.band, capture.unit
    if fs is None and times is None:
        label = "cycles/sample"
    if args.unit:
        if label != "Hz":
            raise InputError(
                f"--unit needs samples in time with a known rate, but these give {label}; is --fs missing?"
            )
        label, hertz = UNITS[args.unit].label, UNITS[args.unit].hertz
        fs, times = fs and fs / hertz, None if times is None else times * hertz
    if band and args.periods:
        if min(band) <= 0:
            raise InputError(f"with --periods, --band takes two periods above 0, not {band[0]:g} and {band[1]:g}")
        band = sorted(1 / period for period in band)
    return {"fs": fs, "times": times, "band": band}, label


def _sigma(args: Namespace) -> Any:
    from sharpline.io import load

    if args.sigma is None:
        return None
    if args.file == "-":
        raise InputError("--sigma reads the file a second time, so it needs a file and not standard input")
    return load(args.file, **read_choices(args) | {"variable" if args.variable else "column": args.sigma}).samples


def _estimate(args: Namespace, capture: "Capture", estimate: Any, timing: dict[str, Any], output: Output) -> None:
    from sharpline.api.imaging import sharp_spectrum
    from sharpline.cli.report import write_estimates

    signals, names = capture.samples.reshape(-1, capture.samples.shape[-1]), capture.channels
    if signals.shape[1] < min(len(signals), 5):
        raise InputError(f"each row is one signal, and has only {signals.shape[1]} samples; add --transpose")
    if args.rows == "snapshots":
        signals, names = signals[None], ()
    blocks = estimate_blocks(signal_blocks(signals, names), estimate, args.scheduler)
    first = write_estimates(output, "channel" if names else "signal", blocks, len(signals) == 1, args.periods)
    if output.picture:
        from sharpline.cli.pictures import draw_signals

        def spectrum(shown: Any, **options: Any) -> Any:
            return replace(sharp_spectrum(shown, size=_IMAGE_POINTS, **timing, **options), unit=first.unit)  # type: ignore[attr-defined]

        draw_signals(output.picture, args, signals, first, spectrum, "periodogram")


def _track(args: Namespace, capture: "Capture", estimate: Any, output: Output) -> None:
    from sharpline.api.tracking import Track, frame_blocks
    from sharpline.cli.report import write_estimates

    if capture.times is not None:
        raise InputError("--frame needs evenly spaced samples; give --fs if the time stamps only jitter")
    frames = frame_blocks(capture.source, capture.fs, frame=args.frame, hop=args.hop, progress=True)
    kept = []

    def blocks() -> Iterator[tuple[Any, Any]]:
        for time, lines in estimate_blocks(frames, estimate, args.scheduler):
            if output.picture:
                kept.append(Track(time, lines))
            yield time.tolist(), lines

    write_estimates(output, "time_s" if capture.fs else "time_samples", blocks(), periods=args.periods)
    if output.picture:
        Track.join(kept).plot(output.picture, title=Path(args.file).name)
