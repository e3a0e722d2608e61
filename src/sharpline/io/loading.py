"""`load`: recognise a file's format and hand it to that reader."""

import errno
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.columns import mask_nan
from sharpline.io.options import FORMATS, RAW_FORMATS, ReadOptions, check_choice, option
from sharpline.io.raw import read_raw

_SUFFIXES = {
    "npy": ".npy",
    "npz": ".npz",
    "mat": ".mat",
    "hdf5": ".h5 .hdf5 .hdf",
    "wav": ".wav",
    "sigmf": ".sigmf .sigmf-meta .sigmf-data",
    "cf32": ".cf32 .fc32 .cfile",
    "cf64": ".cf64 .fc64",
    "ci16": ".ci16 .cs16 .sc16",
    "ci8": ".ci8 .cs8 .sc8",
    "cu8": ".cu8",
}
_SIGNATURES = {
    "npy": (b"\x93NUMPY",),
    "npz": (b"PK\x03\x04",),
    "mat": (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"),
    "hdf5": (b"\x89HDF",),
    "wav": (b"RIFF", b"RIFX", b"RF64"),
}
_MODULES = {"npy": "numpy_files", "npz": "numpy_files", "mat": "matlab"}
_VARIABLE_FORMATS = ("npz", "mat", "hdf5")


def load(path: str | os.PathLike[str], *, format: str | None = None, **choices: Any) -> Capture:
    """Read text or CSV, .npy, .npz, MAT, HDF5, WAV, SigMF, raw I/Q or DCA1000; "-" is standard input.

    Returns `.samples`, with gaps masked, and `.fs` (Hz) or `.times` (s) where the file gives them. What a
    file leaves ambiguous raises `InputError`, naming the keyword that settles it:

    Args:
        format: one of `sharpline.io.options.FORMATS`; by default from the signature or the suffix.
        fs: sample rate in Hz, overriding the file's.
        variable: the array to read from a container, such as "x" or "run.trace".
        column: a column or channel by name or by number from 1, a list of those, or "all".
        time_column: the column or variable that holds time.
        time_unit: "ps", "ns", "us", "ms", "s", "min", "h" or "d".
        iq: join real columns or channels in pairs as I and Q.
        iq_order: "iq", or "qi" where Q is stored first.
        nan_gaps: treat NaN in a binary file as a gap, as it always is in text.
        separator, decimal, encoding: of a text table.
        empty_rows: "gap" or "skip", for empty rows in a table without a time column.
        samples_per_chirp, receivers, lanes: of a DCA1000 capture (by default 4 receivers on 2 lanes).
    """
    check_choice("format", format, FORMATS)
    options = ReadOptions(**choices)
    try:
        with _seekable(path) as file:
            return _finish(_read(file, format or detect_format(file), options), options)
    except InputError as error:
        raise InputError(f"{'standard input' if path == '-' else path}: {error}") from error.__cause__


def detect_format(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(512)
    if not head:
        raise InputError("the file is empty")
    by_suffix = next((name for name, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes.split()), None)
    if by_suffix in (*RAW_FORMATS, "sigmf"):
        return by_suffix
    if found := next((name for name, starts in _SIGNATURES.items() if head.startswith(starts)), by_suffix):
        return found
    if path.suffix.lower() in (".bin", ".raw", ".iq"):
        raise InputError(
            f"a raw file does not say what it holds; give {option('format', 'input-format')}: "
            f"{', '.join(RAW_FORMATS)} or dca1000"
        )
    return "text"


@contextmanager
def _seekable(path: str | os.PathLike[str]) -> Iterator[Path]:
    """`path` itself, or a temporary copy of standard input or a pipe."""
    if path != "-" and not Path(path).is_fifo() and not Path(path).is_char_device():
        yield Path(path)
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "input")
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as source, copy.open("wb") as sink:
            shutil.copyfileobj(source, sink)
        yield copy


def _read(path: Path, format: str, options: ReadOptions) -> Capture:
    if options.variable is not None and format not in _VARIABLE_FORMATS:
        raise InputError(f"a {format} file has no variables; {option('column')} chooses a column or channel")
    if format in RAW_FORMATS:
        return read_raw(path, options, format)
    # Imported on demand, because SciPy and h5py take longer to import than a small file takes to analyse.
    reader = getattr(import_module(f"sharpline.io.{_MODULES.get(format, format)}"), f"read_{format}")
    try:
        return reader(path, options)
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # the libraries raise a dozen types for damaged files
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            raise InputError("it holds, or claims to hold, more than fits in memory") from error
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"cannot be read as {format}; it may be damaged or truncated ({cause})") from error


def _finish(capture: Capture, options: ReadOptions) -> Capture:
    if options.nan_gaps:
        capture = replace(capture, source=mask_nan(capture.samples))
    notes = list(capture.notes)
    if isinstance(capture.source, np.ma.MaskedArray):
        gaps = int(np.ma.count_masked(capture.source))
        if gaps == capture.source.size:
            raise InputError("the signal has no values")
        notes.append(f"{gaps} of {capture.source.size} samples are missing and are treated as gaps")
    if options.fs is None:
        return replace(capture, notes=tuple(notes))
    if capture.fs is not None and not math.isclose(capture.fs, options.fs, rel_tol=1e-6):
        notes.append(f"the given rate, {options.fs:g} Hz, replaces the file's {capture.fs:g} Hz")
    return replace(capture, fs=float(options.fs), times=None, notes=tuple(notes))
