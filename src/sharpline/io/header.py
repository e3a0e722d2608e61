"""Read column names, units and the sample rate from the lines above (or beside) a text table."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from sharpline.io import labels
from sharpline.io.cells import is_value, number
from sharpline.io.columns import Column
from sharpline.io.layout import Layout, cells_at, split

_SETTINGS_BESIDE_DATA = 30  # lines
_SETTING = re.compile(r"([^\d=:,;\t|]{1,40})[=:,;\t| ]+([\d.,]+(?:[eE][+-]?\d+)?)[ ,;\t]*((?:[^\W\d]|/)*)")


def read_headings(lines: Sequence[str], layout: Layout) -> list[Column]:
    """A column without values for each place in a row."""
    places = range(layout.width)
    rows = [_heading_cells(line, layout) for line in lines[max(layout.start - 100, 0) : layout.start]]
    # A title fills one cell. A heading fills every column, except perhaps that of an index.
    least = max(len(layout.columns) - 1, min(len(layout.columns), 2))
    rows = [cells_at(row, places) for row in rows if any(row)]
    nearest = rows[-1:]
    if nearest and layout.columns[0] == 0 and not nearest[0][0]:
        least = min(least, len(layout.columns) - 1)
    rows = [row for row in rows if sum(map(bool, cells_at(row, layout.columns))) >= least]
    names, units = [""] * layout.width, [""] * layout.width
    if len(rows) > 1 and _is_unit_row(cells_at(rows[-1], layout.columns)):
        units = [labels.split_unit(cell)[1] or cell for cell in rows.pop()]
    if rows and not labels.first_stated_rate(_settings_in(layout.separator.join(rows[-1]), layout)):
        names = rows[-1]
    headings = []
    for place, name in enumerate(names):
        aliases = tuple(row[place] for row in rows if row[place] and not is_value(row[place]))
        unit = labels.split_unit(name)[1] or units[place] or ("s" if name == "X_Value" else "")  # LabVIEW's time
        if aliases and names.count(name) > 1:
            name = next((alias for alias in aliases if re.fullmatch(r"ch\D*\d+", alias, re.IGNORECASE)), name)
        headings.append(Column(place + 1, np.empty(0), name, unit, aliases))
    return headings


def read_rate(lines: Sequence[str], layout: Layout) -> float | None:
    """The sample rate in Hz, if a setting gives it or the step."""
    return labels.first_stated_rate(_settings(lines, layout))


def _heading_cells(line: str, layout: Layout) -> list[str]:
    line = re.sub(r"^\s*[#%]+\s*(?=\w)", "", line)
    if layout.separator == " ":
        line = re.sub(r"\s(?=[(\[])", "", line)  # keep "Time (s)" in one cell
    cells = split(line, layout.separator)
    return [] if layout.separator == " " and len(cells) != layout.width else cells


def _is_unit_row(cells: Sequence[str]) -> bool:
    named_time = any(labels.is_time_name(cell) and not labels.is_unit(cell) for cell in cells)
    return any(map(labels.is_unit, cells)) and not named_time


def _settings(lines: Sequence[str], layout: Layout) -> Iterator[tuple[str, float, str]]:
    first = max(layout.start - 200, 0)
    for line in lines[first : layout.start + _SETTINGS_BESIDE_DATA]:
        yield from _settings_in(line, layout)
    # Some oscilloscopes write a setting's value below its name.
    above = [split(line, layout.separator) for line in lines[first : layout.start + 1]]
    for names, values in pairwise(above):
        for place, (name, cell) in enumerate(zip(names, values, strict=False)):
            if place not in layout.columns and isinstance(value := number(cell, layout.decimal), float):
                yield name, value, ""


def _settings_in(line: str, layout: Layout) -> Iterator[tuple[str, float, str]]:
    for label, text, unit in _SETTING.findall(line[:400].replace('"', "")):
        text = text.split(",")[0] if layout.separator == "," else text.rstrip(",")
        value = number(text, layout.decimal) or number(text, "." if layout.decimal == "," else ",")
        if isinstance(value, float):
            yield label, value, unit
