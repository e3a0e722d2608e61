"""Turn a time-division FMCW capture into points: super-resolved range, speed, azimuth and elevation.

The file is a DCA1000 .bin, or an array shaped ([frames,] loops, virtual elements, samples).

examples:
  sharpline radar adc_data.bin --config profile.cfg --output points.csv --plot points.png
  sharpline radar cube.npy --config radar.toml --calibration board.json --remove-static
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from sharpline.cli.estimating import add_estimation, estimate_options
from sharpline.cli.geometry import add_config, config_from, read_radar
from sharpline.cli.output import add_output, open_output
from sharpline.cli.reading import add_input, show_notes


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the radar")
    add_config(group)
    add = group.add_argument
    add("--calibration", metavar="FILE", help="from `sharpline calibrate`")
    add("--frames", type=_frames, metavar="A:B", help="such as 7, 0:100 or ::10, counting from 0 (default: all)")
    add("--remove-static", action="store_true", help="subtract what does not move")
    add(
        "--effort", type=float, default=1.0, metavar="X", help="multiplies the work per frame, for clutter (default: 1)"
    )
    add("--cfar-false-alarm", type=float, default=1e-6, metavar="P", help="per range-Doppler cell (default: 1e-6)")
    add = add_estimation(parser, cluster=False).add_argument
    add("--fov", type=float, nargs=2, metavar=("LO", "HI"), help="the angles where the wanted points lie")
    add("--elevation", type=float, nargs=2, metavar=("LO", "HI"), help="the same in elevation")
    add_output(parser)
    add_input(parser, tables=False)


def _frames(text: str) -> slice | int:
    try:
        return slice(*(int(part) if part else None for part in text.split(":"))) if ":" in text else int(text)
    except (ValueError, TypeError):
        raise ArgumentTypeError(f"{text!r} is not a frame or a range of frames, such as 7 or 0:100") from None


def run(args: Namespace) -> None:
    from sharpline.radar import PointCloud, stream_points

    config = config_from(args)
    with open_output(args) as output:
        options = {
            name: getattr(args, name)
            for name in ("frames", "effort", "calibration", "remove_static", "cfar_false_alarm")
        }
        options |= estimate_options(args) | {"fov_deg": args.fov, "elevation_deg": args.elevation}
        clouds = stream_points(read_radar(args, config), config, progress=True, **options)
        first = next(clouds)
        show_notes(first.capture_notes if output.format == "table" else first.notes)
        names = PointCloud.COLUMNS
        kept = []

        def frames() -> Iterator[tuple[dict[str, Any], list[tuple[float, ...]]]]:
            for cloud in chain([first], clouds):
                if output.picture or output.format == "table":
                    kept.append(replace(cloud, map=first.map, capture_notes=()))
                rows = list(zip(*(getattr(cloud, name).tolist() for name in names), strict=True))
                yield {"frame": cloud.map.frame, "time_s": cloud.map.frame * cloud.frame_period_s}, rows

        if output.format == "json":
            entries = (
                own | {"count": len(rows), "components": [dict(zip(names, row, strict=True)) for row in rows]}
                for own, rows in frames()
            )
            output.json_results({"method": first.method}, entries)
        elif output.format == "csv":
            output.csv(["frame", "time_s", *names], ([*own.values(), *row] for own, rows in frames() for row in rows))
        else:
            for _ in frames():
                pass
            output.table(PointCloud.join(kept))
        if output.picture:
            PointCloud.join(kept).plot(output.picture, title=Path(args.file).name)
