"""The choices that settle what a file leaves open."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sharpline.errors import InputError

RAW_FORMATS = ("cf32", "cf64", "ci16", "ci8", "cu8")
EXTRA_FORMATS = {"excel": "an Excel workbook", "tdms": "TDMS", "touchstone": "Touchstone", "sigmf": "compressed SigMF"}
FORMATS = ("text", "npy", "npz", "mat", "hdf5", "wav", "audio", *EXTRA_FORMATS, "dca1000", *RAW_FORMATS)
TIME_UNITS = {"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400, "y": 31557600}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `load`, which documents them."""

    fs: float | None = None
    variable: str | None = None
    column: str | int | Sequence[str | int] | None = None
    time_column: str | int | None = None
    time_unit: str | None = None
    iq: bool = False
    iq_order: str = "iq"
    nan_gaps: bool = False
    separator: str | None = None
    decimal: str | None = None
    empty_rows: str | None = None
    encoding: str = "utf-8-sig"
    samples_per_chirp: int | None = None
    receivers: int = 4
    lanes: int = 2
    reordered: bool | None = None
    unfinished: bool = False

    def __post_init__(self) -> None:
        if self.fs is not None and not 0 < self.fs < math.inf:
            raise InputError(f"the sample rate must be positive and finite, got {self.fs}")
        if self.separator is not None and len(self.separator) != 1:
            raise InputError(f"the separator must be one character, got {self.separator!r}")
        check_choice("time_unit", self.time_unit, TIME_UNITS)
        check_choice("iq_order", self.iq_order, ("iq", "qi"))
        check_choice("reordered", self.reordered, (False, True))
        check_choice("decimal", self.decimal, (".", ","))
        check_choice("empty_rows", self.empty_rows, ("gap", "skip"))


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a value that is neither None nor one of the choices."""
    allowed = list(choices)
    if value is not None and value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}")


def option(keyword: str, flag: str | None = None) -> str:
    """Name an option in a message, for readers at the command line and in Python."""
    return f"--{flag or keyword.replace('_', '-')} ({keyword}= in Python)"


def listing(items: Sequence[object], most: int = 24) -> str:
    """Join names for a message, cutting a long list short."""
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most} more" if len(items) > most else "")
