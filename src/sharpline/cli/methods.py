"""List the estimation methods that --method accepts.

example:
  sharpline methods --format json
"""

from argparse import ArgumentParser, Namespace

from sharpline.cli.output import add_output, open_output


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser, plot=False)


def run(args: Namespace) -> None:
    from sharpline.methods.registry import METHODS
    from sharpline.report.text import render

    records = [
        {"name": name, "frequencies": entry.frequencies, "directions": entry.directions, "summary": entry.summary}
        for name, entry in METHODS.items()
    ]
    rows = [
        (name, "freq" * entry.frequencies, "doa" * entry.directions, entry.summary) for name, entry in METHODS.items()
    ]
    with open_output(args) as output:
        output.records(render(("method", "for", "", "summary"), rows, "<"), records, {"methods": records})
