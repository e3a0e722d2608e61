"""Parse the rows of a text table, with Arrow."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sharpline.errors import InputError
from sharpline.io.capture import Array
from sharpline.io.cells import MISSING, is_missing, is_value, number
from sharpline.io.columns import Column
from sharpline.io.dates import parse_stamps
from sharpline.io.layout import Layout, cells_at, split
from sharpline.io.options import option

# SCPI's infinity and not-a-number, and the largest and the fill value of single precision.
_OVERLOADS = np.array([9.9e37, 9.91e37, 3.40282e38, 9.96921e36])
_NO_DATA_CODES = (-99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)


def read_body(
    data: bytes, begin: int, layout: Layout, headings: Sequence[Column], may_be_one_row: bool
) -> tuple[list[Column], dict[int, int]]:
    """The columns of the rows from byte `begin` up to any footer, and the rows that are empty (row -> line)."""
    end = len(data)
    while (cut := data.rfind(b"\n", begin, end)) >= 0 and not layout.is_row(data[cut + 1 : end].decode()):
        end = cut
    cells = _rectangle(data, begin, end, layout) if cut >= 0 else None
    blank_rows: dict[int, int] = {}
    if cells is None:
        cells, lines, blank_rows = _tidied(data[begin:end].splitlines(), layout)
    else:
        lines = range(layout.start + 1, layout.start + 1 + len(cells[layout.columns[0]]))

    def cite(places: Sequence[int], row: int) -> str:
        text = " ".join(cells_at(split(data.splitlines()[lines[row] - 1].decode(), layout.separator), places))
        return f"line {lines[row]}: {text[:40]!r}"

    if may_be_one_row and len(lines) == 1:
        row = [cells[place][0] for place in layout.columns]
        return [_numbers(headings[0], row, layout, lambda k: cite([layout.columns[k]], 0))], {}
    columns = [_numbers(headings[p], cells[p], layout, partial(cite, [p])) for p in cells if p not in layout.stamps]
    # A date and a time of day in two columns are one time.
    joined = len(layout.stamps) == 2 and sum(":" in str(cells[place][0]) for place in layout.stamps) == 1
    for places in [layout.stamps] if joined else [[place] for place in layout.stamps]:
        parts = sorted((cells[place] for place in places), key=lambda part: ":" in str(part[0]))
        stamps = [" ".join(pair).strip() for pair in zip(*parts, strict=True)] if joined else parts[0]
        if any(stamp != stamps[0] for stamp in stamps):  # not just the day of the measurement
            heading = replace(headings[places[0]], aliases=(headings[places[-1]].name,), unit="s", dated=True)
            columns.append(_dates(heading, stamps, partial(cite, places)))
    return sorted(columns, key=lambda column: column.number), blank_rows


def _rectangle(data: bytes, begin: int, end: int, layout: Layout) -> dict[int, Any] | None:
    """Each column's values, if every line is a full row of plain numbers and time stamps."""
    body: Any = memoryview(data)[begin:end]
    if layout.separator == " " and re.search(rb"  |\t|\n | \r?\n", data[begin : begin + 2**16]):
        body = b"\n".join(b" ".join(line.split()) for line in data[begin:end].splitlines())
    marks = [mark for mark in (b"#", b"%") if data.find(mark, begin, end) >= 0]
    if not layout.separator.isascii() or any(data.find(b"\n" + mark, begin, end) >= 0 for mark in marks):  # comments
        return None
    try:
        table = _parse(body, layout)
    except pa.ArrowInvalid:
        return None
    run_together = data.find(b'"', begin) >= 0 and len(table) != data.count(b"\n", begin, end) + 1  # by a stray quote
    if run_together or all(column.null_count for column in table.columns):  # a row may be empty
        return None
    return dict(zip(layout.columns, map(_unpacked, table.columns), strict=True))


def _parse(body: Any, layout: Layout) -> pa.Table:
    types = {str(place): pa.string() if place in layout.stamps else pa.float64() for place in layout.columns}
    nulls = {"null_values": [*MISSING, *map(str.upper, MISSING)], "strings_can_be_null": True}
    return csv.read_csv(
        pa.py_buffer(body),
        csv.ReadOptions(column_names=[str(place) for place in range(layout.width)], use_threads=len(body) > 2**20),
        csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types, include_columns=[*types], decimal_point=layout.decimal, **nulls),
    )


def _unpacked(column: pa.ChunkedArray) -> Any:
    """A list of text, or an array with NaN for null. Arrow's own `to_numpy` would import pandas."""
    if column.type == pa.string():
        return column.fill_null("").to_numpy().tolist()
    batches = pa.Table.from_arrays([column], ["values"]).to_batches()
    return np.concatenate([np.asarray(batch.to_tensor(null_to_nan=True))[:, 0] for batch in batches])


def _tidied(body: list[bytes], layout: Layout) -> tuple[dict[int, Any], Sequence[int], dict[int, int]]:
    """Each column's cells, without comments and spacing; the line of each row; and the empty rows."""
    double_spaced = len(body) > 4 and not any(line.strip() for line in body[1::2])
    rows: dict[int, tuple[str, ...]] = {}
    blank_rows = {}
    for line_number, line in enumerate(map(bytes.decode, body), layout.start + 1):
        row = split(line, layout.separator)
        # In a table of several columns, a missing sample would still have its separators.
        spacing = len(row) == 1 and not line.strip() and (double_spaced or layout.width > 1)
        if spacing or (line.startswith(("#", "%")) and not is_missing(row[0])):
            continue
        too_long = any(map(is_value, row[layout.width :])) and line_number > layout.start + 1
        if too_long or (layout.separator == " " and len(row) <= max(layout.columns) and line.strip()):
            raise InputError(f"line {line_number} has {len(row)} cells where the table has {layout.width}")
        if not any(row) and '"' not in line:
            blank_rows[len(rows)] = line_number
        rows[line_number] = tuple(cells_at(row, layout.columns))
    if not rows:
        raise InputError("no rows of numbers were found")
    return dict(zip(layout.columns, zip(*rows.values(), strict=True), strict=True)), list(rows), blank_rows


def _numbers(heading: Column, cells: Any, layout: Layout, cite: Callable[[int], str]) -> Column:
    problem = None
    if not isinstance(cells, np.ndarray):
        try:
            alone = Layout("\x1f", layout.decimal, (0,), 1, 0)
            cells = _unpacked(_parse("\n".join([*cells, ""]).replace('"', "'").encode(), alone)[0])
        except pa.ArrowInvalid:  # complex, grouped in thousands or spoiled
            values = [number(cell, layout.decimal) for cell in cells]
            cells = np.array([np.nan if value is None else value for value in values])
            if None in values:
                wanted = f"a number (with {layout.decimal!r} as the decimal mark)"
                problem = f"{cite(values.index(None))} is not {wanted}; an empty cell marks a gap"
    return replace(heading, values=_without_marks(cells), problem=problem, cite=cite)


def _without_marks(values: Array) -> Array:
    """NaN in place of the numbers that stand for an overload or for no reading."""
    if not np.fmax.reduce(np.abs(values)) < _OVERLOADS.min() / 2:
        values[np.isinf(values) | np.isclose(np.abs(values)[:, None], _OVERLOADS, rtol=1e-5).any(axis=1)] = np.nan
    lowest = np.fmin.reduce(values)
    if lowest in _NO_DATA_CODES and (rest := values[values > lowest]).size and 0 < np.ptp(rest) < rest.min() - lowest:
        values[values == lowest] = np.nan  # further below the readings than they span, so not one of them
    return values


def _dates(heading: Column, cells: Sequence[str], cite: Callable[[int], str]) -> Column:
    remedy = f"write it as 2024-01-31 13:45:00, or give the sample rate with {option('fs')}"
    try:
        seconds = parse_stamps(cells)
    except InputError as doubt:
        return replace(heading, values=np.full(len(cells), np.nan), problem=f"{cite(0)} {doubt}; {remedy}")
    bad = next((row for row in np.flatnonzero(np.isnan(seconds)).tolist() if not is_missing(cells[row].strip())), None)
    problem = None if bad is None else f"{cite(bad)} is not a date or a time; {remedy}"
    return replace(heading, values=seconds, problem=problem, cite=cite)
