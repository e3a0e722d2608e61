"""The options that say how to read a file, shared by the commands."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from sharpline.errors import InputError
from sharpline.io.options import FORMATS, TIME_UNITS, ReadOptions

if TYPE_CHECKING:
    from sharpline.io import Capture


def add_input(parser: ArgumentParser, *, tables: bool = True, timed: bool = False) -> None:
    parser.add_argument("file", metavar="FILE", help="the capture, or - for standard input")
    add = parser.add_argument_group("reading the file").add_argument
    add("--input-format", choices=FORMATS, metavar="NAME", help=f"if the file does not say: {', '.join(FORMATS)}")
    add("--variable", metavar="V", help="the array of a container, or a sheet, TDMS group or SigMF segment")
    add("--iq", action="store_true", default=None, help="join pairs of real columns or channels as I and Q")
    add("--iq-order", choices=("iq", "qi"), help="which of the two is stored first")
    add("--lanes", type=int, choices=(2, 4), help="DCA1000: the LVDS lanes in use")
    add(
        "--reordered",
        action=BooleanOptionalAction,
        help="DCA1000: the recorder's reorderEnable (default: from the data)",
    )
    add("--unfinished", action="store_true", default=None, help="DCA1000: the recorder was stopped in mid-frame")
    if not tables:
        return
    add("--samples-per-chirp", type=int, metavar="N", help="DCA1000: the length of a chirp")
    add("--receivers", type=int, metavar="N", help="DCA1000: the receivers in use (default: 4)")
    add("--column", metavar="C", help="a column or channel: its name, its number from 1, a list such as 2,3, or all")
    add("--transpose", action="store_true", help="swap the rows and columns of a matrix")
    if timed:
        add("--fs", type=float, metavar="HZ", help="the sample rate, if the file lacks it or has it wrong")
    add("--time-column", metavar="C", help="the column or variable that holds time")
    add("--time-unit", choices=TIME_UNITS, help="the unit of that column (default: from its heading, or s)")
    add("--nan-gaps", action="store_true", help="treat NaN in a binary file as a gap")
    add("--empty-rows", choices=("gap", "skip"), help="what an empty row means where there is no time column")
    add("--separator", metavar="CHAR", type=lambda text: text.replace(r"\t", "\t"), help="between cells of text")
    add("--decimal", choices=(".", ","), metavar="CHAR", help="the decimal mark of text: . or ,")
    add("--encoding", metavar="NAME", help="of text (default: UTF-8)")


def read_choices(args: Namespace) -> dict[str, Any]:
    """The keywords of `load` that were given."""
    given = {field.name: getattr(args, field.name, None) for field in fields(ReadOptions)}
    return {name: value for name, value in (given | {"format": args.input_format}).items() if value is not None}


def read(args: Namespace) -> "Capture":
    """Load the file, and show what the reader assumed."""
    from sharpline.io import load

    capture = load(args.file, **{"column": "all" if args.transpose else None} | read_choices(args))
    show_notes(capture.notes)
    if not args.transpose:
        return capture
    if capture.source.ndim != 2:
        raise InputError(f"--transpose needs a matrix, but {args.file} has shape {capture.source.shape}")
    return replace(capture, source=capture.samples.T, channels=())


def read_rows(args: Namespace) -> Any:
    """The file's samples, with a table's columns or a recording's channels along the last axis."""
    from sharpline.io import load

    capture = load(args.file, **{"column": "all"} | read_choices(args))
    show_notes(capture.notes)
    samples = capture.samples
    return samples.T if bool(capture.channels) != args.transpose else samples


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"sharpline: note: {note}", file=sys.stderr)
