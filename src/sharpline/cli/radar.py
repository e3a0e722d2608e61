"""Turn a time-division FMCW capture into points: range, speed and super-resolved angle, with error bars.

The file is a DCA1000 .bin, or an array shaped ([frames,] loops, virtual elements, samples).

examples:
  sharpline radar adc_data.bin --config profile.cfg --output points.csv --plot points.png
  sharpline radar cube.npy --config radar.toml --calibration board.json --remove-static
"""

from argparse import ArgumentParser, Namespace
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
    add("--remove-static", action="store_true", help="subtract what does not move")
    add("--cfar-false-alarm", type=float, default=1e-6, metavar="P", help="per range-Doppler cell (default: 1e-6)")
    add = add_estimation(parser, cluster=False).add_argument
    add("--fov", type=float, nargs=2, metavar=("LO", "HI"), help="the angles where the wanted points lie")
    add_output(parser)
    add_input(parser, tables=False)


def run(args: Namespace) -> None:
    from sharpline.radar import PointCloud, stream_points

    config = config_from(args)
    with open_output(args) as output:
        options = {name: getattr(args, name) for name in ("calibration", "remove_static", "cfar_false_alarm")}
        options |= estimate_options(args)
        clouds = stream_points(read_radar(args, config), config, fov_deg=args.fov, progress=True, **options)
        first = next(clouds)
        show_notes(first.notes)
        names = (*PointCloud.FIELDS, "x_m", "y_m")
        kept = []

        def frames() -> Iterator[tuple[dict[str, Any], list[tuple[float, ...]]]]:
            for number, cloud in enumerate(chain([first], clouds)):
                if output.picture or output.format == "table":
                    kept.append(replace(cloud, map=first.map, notes=()))
                time = number * (config.frame_period_ms or float("nan")) / 1000
                rows = list(zip(*(getattr(cloud, name).tolist() for name in names), strict=True))
                yield {"frame": number, "time_s": time}, rows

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
