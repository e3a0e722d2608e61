"""CSV and other text tables, as instruments and spreadsheets save them."""

import io
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.body import read_body
from sharpline.io.capture import Capture
from sharpline.io.columns import Column, capture_from_table
from sharpline.io.header import read_headings, read_rate
from sharpline.io.layout import find_layout
from sharpline.io.options import ReadOptions, option

_HEAD_LINES = 5000
_NEXT_LINE = re.compile(rb"\n\s*?([^\r\n]*)")
_IN_DECIBELS = re.compile(r"(?i)(?:\b(?:sample|value|amplitude|waveform)[^\d,;\t]*|\bunits?\W+)(?<![a-z])dB(?:FS|V)?\b")


def read_text(path: Path, options: ReadOptions) -> Capture:
    return capture_from_text(utf8_of(path, options), options)


def utf8_of(path: Path, options: ReadOptions) -> bytes:
    data = path.read_bytes()
    # Decoding would take a fifth of the time, and changes nothing in ASCII with ordinary line ends.
    if options.encoding != ReadOptions.encoding or not data.isascii() or re.search(rb"\r[^\n]", data[: 2**16]):
        data = path.read_text(encoding=options.encoding, errors="replace").encode()
    return data


def capture_from_text(data: bytes, options: ReadOptions) -> Capture:
    """A capture of the table in UTF-8 `data`."""
    columns, blank_rows, rate = columns_of(data, options)
    return capture_from_table(columns, options, rate, blank_rows)


def columns_of(data: bytes, options: ReadOptions) -> tuple[list[Column], dict[int, int], float | None]:
    """The table's columns, its empty rows (row -> line), and the sample rate that its header states."""
    head = list(islice(io.BytesIO(data), _HEAD_LINES))
    lines = spread = [line.decode().rstrip("\r\n") for line in head]
    if len(head) == _HEAD_LINES:
        found = (_NEXT_LINE.search(data, offset) for offset in range(0, len(data), len(data) // 199))
        spread = [match[1].decode() for match in found if match]
    layout = find_layout(lines, spread, options)
    if options.column is None and (said := _IN_DECIBELS.search("\t".join(lines[: layout.start]))):
        raise InputError(
            f"its samples are in dB ({said[0]!r}), which loses their sign; export them on a linear scale, "
            f"or choose them with {option('column')} to analyse the levels as they are"
        )
    headings = read_headings(lines, layout)
    if not any(headings[place].names_time() for place in layout.columns):
        # A column headed as time must not be passed over because it looks like words.
        worded = tuple(place for place in layout.words if labels.is_time_name(headings[place].name))
        layout = replace(layout, columns=layout.columns + worded, stamps=layout.stamps + worded)
    may_be_one_row = options.column in (None, "all") and not any(headings[place].name for place in layout.columns)
    columns, blank_rows = read_body(data, sum(map(len, head[: layout.start])), layout, headings, may_be_one_row)
    return columns, blank_rows, read_rate(lines, layout)
