"""CSV and other text tables, as oscilloscopes and spreadsheets save them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.capture import Capture
from sharpline.io.cells import is_missing, is_value, number, stamp
from sharpline.io.columns import Column, Table, capture_from_table
from sharpline.io.header import read_headings, read_rate
from sharpline.io.layout import Layout, cells_at, find_layout, split
from sharpline.io.options import ReadOptions, option

_Parsed = tuple[NDArray[Any], str, str | None]  # values, their unit if the cells imply one, a problem


def read_text(path: Path, options: ReadOptions) -> Capture:
    lines = path.read_text(encoding=options.encoding, errors="replace").split("\n")
    layout = find_layout(lines, options)
    body = _body(lines, layout)
    blank_rows: dict[int, int] = {}
    if (plain := _parse_plain(body, layout)) is not None:
        parsed: list[_Parsed] = [(values, "", None) for values in plain]
    else:
        parsed, blank_rows = _parse_cells(body, layout)

    headings = read_headings(lines, layout)
    columns = [
        Column(place + 1, values, headings[place].name, unit or headings[place].unit, headings[place].aliases, problem)
        for place, (values, unit, problem) in zip(layout.columns, parsed, strict=True)
    ]
    if len(body) == 1 and len(columns) > 1 and options.column in (None, "all") and not any(c.name for c in columns):
        row = [value for column in columns for value in column.checked_values()]
        columns = [Column(1, np.array(row))]  # one long row is one signal
    if not any(labels.is_time_name(column.name) or labels.seconds_per(column.unit) for column in columns):
        columns += _unreadable_times(body, layout, [heading.name for heading in headings])
    return capture_from_table(Table(columns, read_rate(lines, layout), blank_rows), options)


def _body(lines: list[str], layout: Layout) -> list[str]:
    """The lines from the first to the last that holds data, which leaves out a footer."""
    end = len(lines)
    while end > layout.start + 1:
        cells = cells_at(split(lines[end - 1], layout.separator), layout.columns)
        if is_value(cells[0]) or (any(map(is_value, cells)) and is_missing(cells[0])):
            break
        end -= 1
    return lines[layout.start : end]


def _parse_plain(body: list[str], layout: Layout) -> NDArray[np.float64] | None:
    """(columns, rows) at NumPy's speed, if the table is a full rectangle of finite real numbers."""
    text = "\n".join(body)
    spaces = layout.separator == " "
    if not spaces and text.count(layout.separator) != len(body) * (layout.width - 1):
        return None
    if layout.decimal == ",":
        if "." in text or layout.separator == ",":
            return None
        body = text.replace(",", ".").split("\n")
    try:
        if spaces:
            values = np.loadtxt(body, comments=None, ndmin=2)
        else:
            values = np.loadtxt(body, delimiter=layout.separator, usecols=layout.columns, comments=None, ndmin=2)
    except ValueError:
        return None
    return values.T if values.shape == (len(body), len(layout.columns)) and np.isfinite(values).all() else None


def _parse_cells(body: Sequence[str], layout: Layout) -> tuple[list[_Parsed], dict[int, int]]:
    """Each column cell by cell, and the rows that are empty (row -> line)."""
    double_spaced = len(body) > 4 and not any(line.strip() for line in body[1::2])
    rows: list[list[str]] = []
    line_numbers: list[int] = []
    blank_rows = {}
    for line_number, line in enumerate(body, layout.start + 1):
        row = split(line, layout.separator)
        # In a table of several columns, a missing sample would still have its separators.
        spacing = len(row) == 1 and not line.strip() and (double_spaced or layout.width > 1)
        if spacing or (line.startswith(("#", "%")) and not is_missing(row[0])):
            continue
        too_long = any(map(is_value, row[layout.width :])) and line_number > layout.start + 1
        if too_long or (layout.separator == " " and len(row) <= layout.columns[-1] and line.strip()):
            raise InputError(f"line {line_number} has {len(row)} cells where the table has {layout.width}")
        if not any(row) and '"' not in line:
            blank_rows[len(rows)] = line_number
        rows.append(cells_at(row, layout.columns))
        line_numbers.append(line_number)
    if not rows:
        raise InputError("no rows of numbers were found")
    return [_parse_column(cells, line_numbers, layout.decimal) for cells in zip(*rows, strict=True)], blank_rows


def _parse_column(cells: Sequence[str], line_numbers: Sequence[int], decimal: str) -> _Parsed:
    dated = stamp(next(filter(is_value, cells), "")) is not None
    values = [stamp(cell) if dated and not is_missing(cell) else number(cell, decimal) for cell in cells]
    array = np.array([np.nan if value is None else value for value in values])
    problem = None
    bad = np.isinf(array) | np.array([value is None for value in values])
    if bad.any():
        row = int(bad.argmax())
        wanted = "a date and time" if dated else f"a finite number (with {decimal!r} as the decimal mark)"
        problem = f"line {line_numbers[row]}: {cells[row][:40]!r} is not {wanted}; an empty cell marks a gap"
    if dated and np.nanmax(array) < 86400:
        known = np.isfinite(array)
        array[known] = np.unwrap(array[known], period=86400)  # a time of day starts again at midnight
    return array, "s" if dated else "", problem


def _unreadable_times(body: Sequence[str], layout: Layout, names: Sequence[str]) -> list[Column]:
    """A column headed as time but written as text, which must not be passed over in silence."""
    first = cells_at(split(body[0], layout.separator), range(layout.width))
    for place, name in enumerate(names):
        if place not in layout.columns and labels.is_time_name(name) and first[place]:
            problem = (
                f"line {layout.start + 1}: the time {first[place][:40]!r} is neither a number nor written as "
                f"2024-01-31 13:45:00; rewrite that column, or give the sample rate with {option('fs')}"
            )
            return [Column(place + 1, np.empty(0), name, problem=problem)]
    return []
