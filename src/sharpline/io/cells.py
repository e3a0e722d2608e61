"""What one cell of a text table holds."""

import math
import re
import unicodedata
from collections.abc import Iterable

from sharpline.errors import InputError
from sharpline.io.dates import STAMP
from sharpline.io.options import option

_SPREADSHEET_ERRORS = ("#n/a", "#value!", "#div/0!", "#num!", "#ref!", "#name?", "#null!")
_OVERLOADS = [sign + mark for mark in ("∞", "ol", "ovld", "over", "overload", "1.#inf") for sign in ("", "+", "-")]
MISSING = {"", "nan", "-nan", "na", "n/a", "nat", "null", "none", "-", "--", *_SPREADSHEET_ERRORS, *_OVERLOADS}
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?"),
}


def number(cell: str, decimal: str) -> float | complex | None:
    """The real or complex (`1+2j`, `1+2i`) value of a stripped cell; NaN if missing, None if text."""
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").lower()
    if text in MISSING:
        return math.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+\-{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        return None
    text = text.replace(decimal, ".")
    try:
        if text.rstrip(")")[-1:] in "ij" and any(map(str.isdigit, text)):
            return complex(re.sub(r"\s*([+-])\s*", r"\1", text).replace("i", "j").replace("+-", "-"))
        return float(text)
    except ValueError:
        return None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark, or a time stamp."""
    return not is_missing(cell) and (any(number(cell, mark) is not None for mark in ".,") or is_stamp(cell))


def is_stamp(cell: str) -> bool:
    return bool(cell and STAMP.fullmatch(cell))


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def find_decimal(cells: Iterable[str], separator: str) -> str:
    """The decimal mark of a table's values."""
    marked = [(c, number(c, ".") is not None, number(c, ",") is not None) for c in cells if "," in c or "." in c]
    votes = [as_comma - as_point for _, as_point, as_comma in marked]
    doubtful = [cell for cell, as_point, as_comma in marked if as_point and as_comma and "," in cell]
    if doubtful and not any(votes) and separator != ";":
        raise InputError(f"the comma in {doubtful[0]!r} could mark decimals or thousands; give {option('decimal')}")
    return "," if sum(votes) > 0 or (doubtful and not any(votes)) else "."
