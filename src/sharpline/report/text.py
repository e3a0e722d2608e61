"""Numbers rounded to their error bars, and columns of text."""

import math
from collections.abc import Iterable, Sequence

from prettytable import PrettyTable


def with_error(value: float, std: float) -> str:
    """`value ± std`, both rounded to the second digit of `std`."""
    if not math.isfinite(value):
        return "not found"
    if not 0 < std < math.inf:
        return f"{value:.6g}"
    size = max(abs(value), std)
    std = max(std, 1e-12 * size)  # noise-free data are still only double precision
    exponent = 0 if 1e-3 <= size < 1e7 or (size < 1 and std >= 1e-6) else 3 * math.floor(math.log10(size) / 3)
    value, std = value / 10.0**exponent, float(f"{std / 10.0**exponent:.1e}")
    decimals = 1 - math.floor(math.log10(std))
    text = f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f} ± {std:.{max(decimals, 0)}f}"
    return f"({text})e{exponent}" if exponent else text


def render(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = ">") -> str:
    """Columns of text under their headings."""
    table = PrettyTable(header=False, border=False, padding_width=0, right_padding_width=2)
    # The header goes in as a row, because PrettyTable's own must be unique.
    table.add_rows([["".join(filter(str.isprintable, cell)) for cell in row] for row in (header, *rows)])
    table.align = "l" if align == "<" else "r"
    return "\n".join(line.rstrip() for line in table.get_string().splitlines())


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
