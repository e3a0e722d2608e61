"""`load`: recognise a file's format and hand it to that reader."""

import errno
import math
import os
import re
import shutil
import sys
import tempfile
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.channels import read_raw
from sharpline.io.columns import mask_nan
from sharpline.io.options import EXTRA_FORMATS, FORMATS, RAW_FORMATS, ReadOptions, check_choice, option

# Patterns for the suffixes of formats without a signature, then for the signature and suffixes of the others.
_UNSIGNED = {"cf32": "cf32|fc32|cfile", "cf64": "cf64|fc64", "ci16": "ci16|cs16|sc16", "ci8": "ci8|cs8|sc8"}
_UNSIGNED |= {"cu8": "cu8", "sigmf": r"sigmf(-meta|-data|\.gz|\.xz|\.zip)?"}
_SIGNED = {
    "excel": (rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/|mimetype)", "xls[xmb]|ods"),
    "npy": (rb"\x93NUMPY", "npy"),
    "npz": (rb"PK\x03\x04", "npz"),
    "mat": (rb"MATLAB (5.0|7.3) MAT", "mat"),
    "hdf5": (rb"\x89HDF", "h5|hdf5?"),
    "audio": (rb"(RIF[FX]|RF64)....WAVE|riff\x2e\x91|fLaC|OggS|FORM....AIF|caff\0|\.snd|ID3[\2-\4]", "wav|flac|mp3"),
    "tdms": (rb"TDSm", "tdms"),
    "touchstone": (rb"(?i)(\s|![^\n]*\n)*\[Version\] 2", r"s\d+p"),
}
_FOREIGN = {
    "a gzip, bzip2, xz, Zstandard, 7z or RAR archive": rb"\x1f\x8b|BZh.1AY|\xfd7zXZ|\(\xb5/\xfd|7z\xbc\xaf|Rar!",
    "a Parquet or Arrow (Feather) table": rb"PAR1\x15|ARROW1",
    "classic netCDF (`nccopy -4` makes it readable)": rb"CDF[\1\2\5]",
    "a FITS file": rb"SIMPLE  = {20}T",
    "an SQLite database": rb"SQLite format",
    "an ASAM MDF or EDF/BDF recording": rb"MDF {5}\d|\xffBIOSEMI|0 {7}.{160}(\d\d\.\d\d\.\d\d){2}",
    "a Tektronix, LeCroy, Keysight or Rigol waveform": rb"..:WFM#|.{0,32}WAVEDESC|[AR]G\d\d...\0|.*:CURVE? #\d",
    "a Python pickle, which is unsafe to open": rb"\x80[\2-\5]",
    "a PDF, PNG, JPEG, TIFF, MP4 or AVI file": rb"%PDF-|\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|\0...ftyp|RIFF....AVI",
}
_MODULES = {"npy": "numpy_files", "npz": "numpy_files", "mat": "matlab"}
_MODULES |= dict.fromkeys(("excel", "tdms", "touchstone"), "extras")
_VARIABLE_FORMATS = ("npz", "mat", "hdf5", "excel", "tdms", "sigmf")
_LONG_PIPE = 2**28  # bytes


def load(path: str | os.PathLike[str], *, format: str | None = None, **choices: Any) -> Capture:
    """Read a table, an array or a recording in any format that the manual lists; "-" is standard input.

    Returns `.samples`, with gaps masked, and `.fs` (Hz) or `.times` (s) where the file gives them. What a
    file leaves ambiguous raises `InputError`, naming the keyword that settles it:

    Args:
        format: one of `sharpline.io.options.FORMATS`; by default from the signature or the suffix.
        fs: sample rate in Hz, overriding the file's.
        variable: the array to read from a container, such as "x" or "run.trace"; a sheet, group or segment.
        column: a column or channel by name or by number from 1, a list of those, or "all".
        time_column: the column or variable that holds time.
        time_unit: "ps", "ns", "us", "ms", "s", "min", "h", "d" or "y".
        iq: join real columns or channels in pairs as I and Q.
        iq_order: "iq", or "qi" where Q is stored first.
        nan_gaps: treat NaN in a binary file as a gap, as it always is in text.
        separator, decimal, encoding: of a text table.
        empty_rows: "gap" or "skip", for empty rows in a table without a time column.
        samples_per_chirp, receivers, lanes: of a DCA1000 capture (by default 4 receivers on 2 lanes).
        reordered: whether TI's recorder put its samples in pairs of I and Q; by default the echoes tell.
        unfinished: leave out a last chirp that the recorder cut short.
    """
    check_choice("format", format, FORMATS)
    options = ReadOptions(**choices)
    try:
        is_stream = path == "-" or Path(path).is_fifo() or Path(path).is_char_device()
        capture = _read_stream(path, format, options) if is_stream else _read(Path(path), format, options)
        return _finish(capture, options)
    except InputError as error:
        raise InputError(f"{'standard input' if path == '-' else path}: {error}") from error.__cause__


def detect_format(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(512)
    if not head:
        raise InputError("the file is empty")
    named = _UNSIGNED | {name: suffixes for name, (_, suffixes) in _SIGNED.items()}
    by_suffix = next((name for name in named if re.search(rf"\.({named[name]})$", path.name.lower())), None)
    by_signature = next((name for name in _SIGNED if re.match(_SIGNED[name][0], head, re.DOTALL)), None)
    if found := by_suffix if by_suffix in _UNSIGNED else by_signature or by_suffix:
        return found
    kind = next((kind for kind in _FOREIGN if re.match(_FOREIGN[kind], head, re.DOTALL)), None)
    if path.suffix.lower() in (".bin", ".raw", ".iq"):
        doubt = f"it looks like {kind}. If it is raw," if kind else "a raw file does not say what it holds;"
        raise InputError(f"{doubt} give {option('format', 'input-format')}: {', '.join(RAW_FORMATS)} or dca1000")
    if kind:
        raise InputError(f"it is {kind}; unpack it, or export its samples as CSV")
    return "text"


def _read_stream(path: str | os.PathLike[str], format: str | None, options: ReadOptions) -> Capture:
    """Read standard input or a pipe, through a temporary copy."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "input")
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as source, copy.open("wb") as sink:
            shutil.copyfileobj(source, sink)
        # Windows cannot delete a file that is mapped. Elsewhere a long recording is worth leaving so.
        stays_mapped = sys.platform != "win32" and copy.stat().st_size > _LONG_PIPE
        return _read(copy, format, options) if stays_mapped else deepcopy(_read(copy, format, options))


def _read(path: Path, format: str | None, options: ReadOptions) -> Capture:
    format = "audio" if format == "wav" else format or detect_format(path)
    if options.variable is not None and format not in _VARIABLE_FORMATS:
        raise InputError(f"a {format} file has no variables; {option('column')} chooses a column or channel")
    if format in RAW_FORMATS:
        return read_raw(path, options, format)
    try:
        # Imported on demand, because the libraries take longer to import than a small file takes to analyse.
        return getattr(import_module(f"sharpline.io.{_MODULES.get(format, format)}"), f"read_{format}")(path, options)
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except ImportError as error:
        if format not in EXTRA_FORMATS:
            raise
        raise InputError(f"reading {EXTRA_FORMATS[format]} needs an extra: pip install 'sharpline[files]'") from error
    except Exception as error:  # the libraries raise a dozen types for damaged files
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            raise InputError("it holds, or claims to hold, more than fits in memory") from error
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"cannot be read as {format}; it may be damaged or truncated ({cause})") from error


def _finish(capture: Capture, options: ReadOptions) -> Capture:
    if options.nan_gaps:
        capture = replace(capture, source=mask_nan(capture.samples))
    if isinstance(capture.source, np.ma.MaskedArray):
        if (gaps := int(np.ma.count_masked(capture.source))) == capture.source.size:
            raise InputError("the signal has no values")
        capture = capture.noting(f"{gaps} of {capture.source.size} samples are missing and are treated as gaps")
    if options.fs and capture.fs and not math.isclose(capture.fs, options.fs, rel_tol=1e-6):
        capture = capture.noting(f"the given rate, {options.fs:g} Hz, replaces the file's {capture.fs:g} Hz")
    return capture if options.fs is None else replace(capture, fs=float(options.fs), times=None)
