"""Find the sinusoids in a recording: how many, and their frequencies, amplitudes and phases.

A matrix is one signal per row. With --frame, the lines are tracked through a long recording.

examples:
  sharpline freq scope.csv --column CH1 --plot lines.png
  sharpline freq samples.npy --fs 48000 --band 900 1100 --count 2
  sharpline freq mains.wav --frame 400 --hop 200 --count 1 --output track.csv --plot track.png
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sharpline.cli.estimating import add_estimation, estimate_blocks, estimate_options, signal_blocks
from sharpline.cli.output import Output, add_output, open_output
from sharpline.cli.reading import add_input, read
from sharpline.errors import InputError

if TYPE_CHECKING:
    from sharpline.io import Capture

_PLOT_POINTS = 4096, 2**21  # fewest and most


def add_arguments(parser: ArgumentParser) -> None:
    add = add_estimation(parser).add_argument
    add("--band", type=float, nargs=2, metavar=("LO", "HI"), help="where the wanted lines lie")
    add("--frame", type=int, metavar="N", help="track the lines in frames of N samples")
    add("--hop", type=int, metavar="M", help="start a frame every M samples (default: N)")
    add_output(parser)
    add_input(parser, timed=True)


def run(args: Namespace) -> None:
    from sharpline.api.frequencies import estimate_frequencies

    if args.hop is not None and args.frame is None:
        raise InputError("--hop goes with --frame")
    with open_output(args) as output:
        capture = read(args)
        timing = {"fs": capture.fs, "times": capture.times, "band": args.band}
        estimate = partial(estimate_frequencies, **timing, **estimate_options(args))
        if args.frame is None:
            _estimate(args, capture, estimate, timing, output)
        else:
            _track(args, capture, estimate, output)


def _estimate(args: Namespace, capture: "Capture", estimate: Any, timing: dict[str, Any], output: Output) -> None:
    from sharpline.api.frequencies import spectrum
    from sharpline.cli.report import write_estimates

    signals = capture.samples.reshape(-1, capture.samples.shape[-1])
    if signals.shape[1] < min(len(signals), 5):
        raise InputError(f"each row is one signal, and has only {signals.shape[1]} samples; add --transpose")
    blocks = estimate_blocks(signal_blocks(signals, capture.channels), estimate, args.scheduler)
    first = write_estimates(output, "channel" if capture.channels else "signal", blocks, len(signals) == 1)
    if output.picture:
        from sharpline.cli.pictures import draw_signals

        cells = signals.shape[1] if capture.times is None else (args.band[1] - args.band[0]) / first.resolution
        size = _PLOT_POINTS[0] if len(signals) > 16 else int(min(max(_PLOT_POINTS[0], 16 * cells), _PLOT_POINTS[1]))
        draw_signals(output.picture, args, signals, first, partial(spectrum, size=size, **timing), "periodogram")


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

    write_estimates(output, "time_s" if capture.fs else "time_samples", blocks())
    if output.picture:
        Track.join(kept).plot(output.picture, title=Path(args.file).name)
