"""Where a command's results go: a table, JSON or CSV on standard output or in a file, and a picture."""

import csv
import json
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from sharpline.cli.interrupt import open_streams
from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path

_PICTURES = (".png", ".pdf", ".svg", ".eps", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")


def add_output(parser: ArgumentParser, *, plot: bool = True) -> Any:
    """Add the choice of destinations, and return the group."""
    group = parser.add_argument_group("output")
    add = group.add_argument
    add("--format", choices=("table", "json", "csv"), help="default: from the suffix of --output, or table")
    add("--output", "-o", metavar="FILE", help="write the results here, not to standard output")
    if plot:
        add("--plot", metavar="FILE", help="draw them in a .png, .pdf or .svg file")
    return group


@dataclass(frozen=True)
class Output:
    format: str
    stream: TextIO
    picture: Path | None

    def json(self, content: Any) -> None:
        self.stream.write(json.dumps(_without_nan(content), indent=2) + "\n")

    def json_results(self, head: Mapping[str, Any], entries: Iterable[Mapping[str, Any]]) -> None:
        """Write `{**head, "results": [...]}`, one entry per line, as the entries arrive."""
        self.stream.write(json.dumps(head)[:-1] + ', "results": [')
        for number, entry in enumerate(entries):
            try:
                text = json.dumps(entry, allow_nan=False)
            except ValueError:
                text = json.dumps(_without_nan(entry))
            self.stream.write((",\n" if number else "\n") + text)
        self.stream.write("\n]}\n")

    def csv(self, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
        writer = csv.writer(self.stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)

    def csv_columns(self, header: Sequence[str], blocks: Iterable[Callable[[], Sequence[Any]]]) -> None:
        """Each block gives an array for each column. It is written while the next one is being found."""
        self.csv(header, [])
        with ThreadPoolExecutor(1) as writer:
            last = None
            for block in blocks:
                if last:
                    last.result()
                last = writer.submit(lambda block: self.stream.write(_csv_text(block())), block)
            if last:
                last.result()

    def table(self, text: object) -> None:
        print(text, file=self.stream)

    def records(self, table: object, records: Sequence[Mapping[str, Any]], content: Any) -> None:
        """Write a small result in the chosen format: `table`, `records` as CSV, or `content` as JSON."""
        if self.format == "json":
            self.json(content)
        elif self.format == "csv":
            self.csv(list(records[0]), (record.values() for record in records))
        else:
            self.table(table)


@contextmanager
def open_output(args: Namespace) -> Iterator[Output]:
    """The command's destinations. Files take their place only if the whole block succeeds."""
    suffix = Path(args.output or "").suffix.lower()
    with ExitStack() as stack:
        text, picture = stack.enter_context(reserve(args))
        stream = sys.stdout
        if text is not None:
            stream = open_streams[text] = stack.enter_context(text.open("w", encoding="utf-8"))
            stack.callback(open_streams.pop, text)
        yield Output(args.format or (suffix[1:] if suffix in (".json", ".csv") else "table"), stream, picture)


@contextmanager
def reserve(args: Namespace) -> Iterator[tuple[Path | None, Path | None]]:
    """Temporary paths for --output and --plot, checked before any work is done."""
    output, plot = None if args.output == "-" else args.output, getattr(args, "plot", None)
    if plot and Path(plot).suffix.lower() not in _PICTURES:
        raise InputError(f"--plot needs a name ending in one of {', '.join(_PICTURES)}, not {plot}")
    taken = [Path(name).resolve() for key in ("file", "config", "calibration") if (name := getattr(args, key, None))]
    for name in filter(None, (output, plot)):
        if Path(name).resolve() in taken:
            raise InputError(f"{name} is already in use by this command; choose another name to write to")
        taken.append(Path(name).resolve())
    with ExitStack() as stack:
        first, second = (stack.enter_context(atomic_path(name)) if name else None for name in (output, plot))
        yield first, second


def _without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_text(columns: Sequence[Any]) -> str:
    import pyarrow.csv  # Python's own formatting of floats would take longer than finding them

    arrays = [
        pyarrow.array(
            [_cell(text) or None for text in each.tolist()] if each.dtype.kind in "OU" else each, from_pandas=True
        )
        for each in columns
    ]
    sink = pyarrow.BufferOutputStream()
    table = pyarrow.table(arrays, names=[""] * len(arrays))
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))
    return str(sink.getvalue(), "utf-8")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run a column name such as "=A1" as a formula.
        return "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return "" if value != value else value
