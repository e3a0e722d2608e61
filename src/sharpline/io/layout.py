"""Find the table in a text file: its separator, its columns of values and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sharpline.errors import InputError
from sharpline.io.cells import find_decimal, is_missing, is_value
from sharpline.io.options import ReadOptions, option

_HEAD_LINES = 1000
_PROBE_CELLS = 2000


@dataclass(frozen=True)
class Layout:
    """`columns` are the places in a row that hold values; the data begin at line `start`, from 0."""

    separator: str
    decimal: str
    columns: tuple[int, ...]
    width: int
    start: int


def split(line: str, separator: str) -> list[str]:
    """The stripped cells of one line. A space as separator stands for any run of white space."""
    if '"' in line:
        line = " ".join(line.split()) if separator == " " else line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    else:
        cells = re.split(r"[ \t]+", line.strip()) if separator == " " else line.split(separator)
    return [cell.strip() for cell in cells]


def cells_at(row: Sequence[str], places: Sequence[int]) -> list[str]:
    return [row[place] if place < len(row) else "" for place in places]


def find_layout(lines: Sequence[str], options: ReadOptions) -> Layout:
    probe = _probe(lines)
    separator = options.separator or _find_separator(probe, lines, options.decimal)
    rows = [row for line in probe if any(map(is_value, row := split(line, separator)))]
    if not rows:
        raise InputError(
            f"no numbers were found. If this is a table, check {option('separator')} and "
            f"{option('encoding')}; if it is binary, give {option('format', 'input-format')}"
        )
    # Titles and settings sit above or beside the first rows, so the later rows show the table's shape.
    later = rows[len(rows) // 2 :]
    width = Counter(map(len, later)).most_common(1)[0][0]
    values = Counter(place for row in later for place, cell in enumerate(row[:width]) if is_value(cell))
    words = Counter(place for row in later for place, cell in enumerate(row[:width]) if _is_text(cell))
    columns = {place for place in values if values[place] >= words[place]}
    # A column that ends early still counts if it held values, and nothing else, for a while.
    early = [row for row in rows[: len(rows) // 2] if len(row) == width]
    for place in set(range(width)) - columns - set(words):
        cells = [row[place] for row in early]
        if sum(map(is_value, cells)) > 20 and not any(map(_is_text, cells[2:])):
            columns.add(place)
    if not columns:
        raise InputError(f"no column holds mostly numbers; check {option('separator')}")
    places = tuple(sorted(columns))
    start = _find_start(lines, separator, places)
    body = [cell for row in later for cell in cells_at(row, places)]
    body += [cell for line in lines[start : start + 20] for cell in cells_at(split(line, separator), places)]
    return Layout(separator, options.decimal or find_decimal(body, separator), places, width, start)


def _is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def _probe(lines: Sequence[str]) -> list[str]:
    """Lines spread over the file, fewer when they are long."""
    filled = [line for line in lines[:: len(lines) // 20_000 * 2 + 1] if line.strip()]
    length = len(filled[len(filled) // 2]) if filled else 0
    wanted = min(200, max(8, _PROBE_CELLS * 10 // (length + 1)))
    return filled[:: len(filled) // wanted + 1]


def _find_separator(probe: Sequence[str], lines: Sequence[str], decimal: str | None) -> str:
    later = [line for line in probe[len(probe) // 2 :] if re.search(r"\d", line)]

    def score(separator: str) -> tuple[bool, float]:
        rows = [split(line, separator) for line in later]
        cells = [cell for row in rows for cell in row if not is_missing(cell)]
        present = 2 * sum(len(row) > 1 for row in rows) > len(rows)
        share = sum(map(is_value, cells)) / max(len(cells), 1)
        return present and share > 0, share

    scores = {separator: score(separator) for separator in ";\t|, "}
    for separator in ";\t|":
        if scores[separator][0] and not any(cell.endswith(",") for cell in split(later[0], separator)):
            return separator
    whole_share = scores[";"][1]
    best = max(", ", key=scores.__getitem__)
    if not scores[best][0] or scores[best][1] < whole_share:
        return ";"  # one column: any absent separator will do
    if whole_share < 1 or best == " ":
        return best
    return ";" if decimal == "," or (decimal is None and _commas_are_decimal(later, lines)) else ","


def _commas_are_decimal(later: Sequence[str], lines: Sequence[str]) -> bool:
    """Whether lines like "12,5" are one number each or two whole numbers."""
    if any("." in line for line in later):
        return False
    titles = [line for line in lines[:_HEAD_LINES] if line.strip() and not any(map(is_value, split(line, ",")))]
    if titles and "," in titles[-1]:
        return False
    if any(re.search(r"^\s*-0,|,0\d|,\d+[eE]", line) or "," not in line for line in later):
        return True
    firsts = [int(match[1]) for line in later if (match := re.match(r"\s*(-?\d{1,18}),", line))]
    if len(firsts) > 1 and firsts == sorted(set(firsts)):
        return False
    if titles:
        return True
    raise InputError(f"{later[0].strip()!r} could be one number or two; give ',' or '.' with {option('decimal')}")


def _find_start(lines: Sequence[str], separator: str, columns: Sequence[int]) -> int:
    """The first line of data: the first with values and no text that is not itself above a heading."""

    def cells(line: int) -> list[str]:
        return cells_at(split(lines[line], separator), columns) if 0 <= line < len(lines) else []

    def is_heading(line: int) -> bool:
        return any(map(_is_text, cells(line))) and not any(map(is_value, cells(line)))

    numbering = [str(place) for place in range(len(columns))]
    for start, line in enumerate(lines):
        row = cells(start)
        if not any(map(is_value, row)) or any(map(_is_text, row)) or line.lstrip().startswith(("# ", "%")):
            continue
        if row == ["", *numbering[:-1]] or (row == numbering and len(row) > 2 and start == 0 and len(lines) > 1):
            continue  # the column numbers that pandas writes
        if len(columns) > 1 and any(map(is_heading, range(start + 1, min(start + 4, len(lines) - 2)))):
            continue
        break
    else:
        raise InputError(f"no line holds only numbers; check {option('separator')}")

    def is_data(line: int) -> bool:
        row = cells(line)
        marked_missing = any(cell.strip("-") for cell in row) and all(map(is_missing, row))  # "-" is a unit
        # A spoiled number under the heading must be reported, not skipped as one more title.
        spoiled = any(re.search(r"(?<![^\W\d])\d", cell) for cell in row if _is_text(cell))
        return marked_missing or (spoiled and any(map(is_value, row)) and is_heading(line - 1))

    while is_data(start - 1):
        start -= 1
    return start
