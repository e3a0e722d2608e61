"""Read the cells of a text table as numbers or time stamps."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from sharpline.errors import InputError
from sharpline.io.options import option

_MISSING = {"", "nan", "-nan", "na", "n/a", "null", "none", "-", "--"}
_SPREADSHEET_ERRORS = {"#n/a", "#value!", "#div/0!", "#num!", "#ref!", "#name?", "#null!"}
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?"),
}
_CLOCK = re.compile(r"(\d{1,4}):(\d\d):(\d\d([.,]\d+)?)")
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")


def is_missing(cell: str) -> bool:
    word = cell.lower()
    return word in _MISSING or word in _SPREADSHEET_ERRORS


def number(cell: str, decimal: str) -> float | complex | None:
    """The real or complex (`1+2j`, `1+2i`) value of a stripped cell; NaN if missing, None if text."""
    if is_missing(cell):
        return math.nan
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+\-{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        return None
    text = text.replace(decimal, ".")
    try:
        if text.rstrip(")")[-1:] in "ijIJ" and any(map(str.isdigit, text)):
            return complex(re.sub(r"\s*([+-])\s*", r"\1", text).lower().replace("i", "j").replace("+-", "-"))
        return float(text)
    except ValueError:
        return None


def stamp(cell: str) -> float | None:
    """Seconds, from a year-first date and time or from hours:minutes:seconds; None for anything else."""
    if match := _CLOCK.fullmatch(cell):
        return 3600 * int(match[1]) + 60 * int(match[2]) + float(match[3].replace(",", "."))
    if not _ISO_DATE.match(cell):
        return None
    try:
        moment = datetime.fromisoformat(cell.replace("/", "-"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        return None


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark, or a time stamp."""
    if is_missing(cell):
        return False
    return number(cell, ".") is not None or number(cell, ",") is not None or stamp(cell) is not None


def find_decimal(cells: Iterable[str], separator: str) -> str:
    """The decimal mark of a table's values."""
    points = commas = 0
    doubtful = None
    for cell in cells:
        if "," in cell or "." in cell:
            as_point, as_comma = number(cell, ".") is not None, number(cell, ",") is not None
            points += as_point and not as_comma
            commas += as_comma and not as_point
            if as_point and as_comma and "," in cell:
                doubtful = cell
    if doubtful and not points and not commas:
        if separator == ";":
            return ","
        raise InputError(f"the comma in {doubtful!r} could mark decimals or thousands; give {option('decimal')}")
    return "," if commas > points else "."
