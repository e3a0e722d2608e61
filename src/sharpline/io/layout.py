"""Find the table in a text file: its separator, its columns of values and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sharpline.errors import InputError
from sharpline.io.cells import find_decimal, is_missing, is_stamp, is_text, is_value
from sharpline.io.options import ReadOptions, option

_MOST_SETTINGS = 100  # lines
_PROBE_CELLS = 2000


@dataclass(frozen=True)
class Layout:
    """`columns` are the places in a row that hold values; the data begin at line `start`, from 0.

    Those of `stamps` hold dates or times of day. The places of `words` are not among them.
    """

    separator: str
    decimal: str
    columns: tuple[int, ...]
    width: int
    start: int
    stamps: tuple[int, ...] = ()
    words: tuple[int, ...] = ()

    def is_row(self, line: str) -> bool:
        """Whether a line holds data, as a footer does not."""
        cells = cells_at(split(line, self.separator), self.columns)
        first_fits = is_value(cells[0]) and is_stamp(cells[0]) == (self.columns[0] in self.stamps)
        return first_fits or (is_missing(cells[0]) and any(map(is_value, cells)))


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


def find_layout(lines: Sequence[str], spread: Sequence[str], options: ReadOptions) -> Layout:
    """The layout, from a file's first `lines` and from lines `spread` over all of it."""
    filled = [line for line in spread if line.strip()] or [""]
    wanted = min(200, max(8, _PROBE_CELLS * 10 // (len(filled[len(filled) // 2]) + 1)))
    probe = filled[:: len(filled) // wanted + 1]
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
    values, stamps, words = (
        Counter(place for row in later for place, cell in enumerate(row[:width]) if is_kind(cell))
        for is_kind in (is_value, is_stamp, is_text)
    )
    columns = {place for place in values if values[place] >= words[place]}
    # A column that ends early still counts if it held values, and nothing else, for a while.
    early = [row for row in rows[: len(rows) // 2] if len(row) == width]
    for place in set(range(width)) - columns - set(words):
        cells = [row[place] for row in early]
        if sum(map(is_value, cells)) > 20 and not any(map(is_text, cells[2:])):
            columns.add(place)
    if not columns:
        raise InputError(f"no column holds mostly numbers; check {option('separator')}")
    places = tuple(sorted(columns))
    dated = tuple(place for place in places if 2 * stamps[place] > values[place])
    layout = Layout(separator, ".", places, width, 0, dated, tuple(sorted(set(words) - columns)))
    start = _find_start(lines, layout)
    body = [cell for row in later for cell in cells_at(row, places)]
    body += [cell for line in lines[start : start + 20] for cell in cells_at(split(line, separator), places)]
    return replace(layout, start=start, decimal=options.decimal or find_decimal(body, separator))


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
    titles = [line for line in lines if line.strip() and not any(map(is_value, split(line, ",")))]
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


def _find_start(lines: Sequence[str], layout: Layout) -> int:
    """The first line of data: the first with values and no text that is not itself above a heading."""
    separator, columns = layout.separator, layout.columns

    def cells(line: int) -> list[str]:
        return cells_at(split(lines[line], separator), columns) if 0 <= line < len(lines) else []

    def is_heading(line: int) -> bool:
        return any(map(is_text, cells(line))) and not any(map(is_value, cells(line)))

    numbering = [str(place) for place in range(len(columns))]
    for start, line in enumerate(lines):
        row = cells(start)
        if not layout.is_row(line) or any(map(is_text, row)) or line.lstrip().startswith(("# ", "%")):
            continue
        if row == ["", *numbering[:-1]] or (row == numbering and len(row) > 2 and start == 0 and len(lines) > 1):
            continue  # the column numbers that pandas writes
        # A label where the rows have none marks a setting, unless settings and data share their lines.
        labelled = is_text(split(line, separator)[0]) and 0 not in layout.words
        reach = _MOST_SETTINGS if labelled else 3 if len(columns) > 1 else 0
        if not any(map(is_heading, range(start + 1, min(start + 1 + reach, len(lines) - 1)))):
            break
    else:
        raise InputError(f"no line holds only numbers; check {option('separator')}")

    def is_data(line: int) -> bool:
        row = cells(line)
        marked_missing = any(cell.strip("-") for cell in row) and all(map(is_missing, row))  # "-" is a unit
        # A spoiled number under the heading must be reported, not skipped as one more title.
        spoiled = any(re.search(r"(?<![^\W\d])\d", cell) for cell in row if is_text(cell))
        return marked_missing or (spoiled and any(map(is_value, row)) and is_heading(line - 1))

    while is_data(start - 1):
        start -= 1
    return start
