"""NumPy's .npy and .npz. Nothing is ever unpickled."""

import math
import zipfile
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.columns import Column, capture_from_table
from sharpline.io.labels import is_time_name
from sharpline.io.options import ReadOptions
from sharpline.io.variables import NUMERIC_KINDS, Variable, capture_from_array, capture_from_variables


def read_npy(path: Path, options: ReadOptions) -> Capture:
    with path.open("rb") as file:
        shape, dtype = _checked_header(file, path.stat().st_size)
    if dtype.hasobject:
        raise InputError("it holds pickled Python objects, which are unsafe to open; save a plain numeric array")
    values = np.load(path, mmap_mode="r" if math.prod(shape) else None, allow_pickle=False)
    if dtype.names and values.ndim == 1:
        names = [name for name in dtype.names if dtype[name].kind in f"{NUMERIC_KINDS}mM"]
        return capture_from_table([Column(k, values[name], name) for k, name in enumerate(names, 1)], options)
    return capture_from_array(values, None, options)


def read_npz(path: Path, options: ReadOptions) -> Capture:
    with zipfile.ZipFile(path) as archive, np.load(path, allow_pickle=False) as arrays:
        variables, pickled = [], []
        for member in archive.infolist():
            if not member.filename.endswith(".npy"):
                raise InputError(f"it is a ZIP archive holding {member.filename!r}, not a .npz; save the table as CSV")
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                shape, dtype = _checked_header(file, member.file_size)
            if dtype.kind in NUMERIC_KINDS or (dtype.kind in "mM" and is_time_name(name)):
                variables.append(Variable(name, shape, partial(arrays.get, name)))
            elif dtype.hasobject:
                pickled.append(name)
        if options.variable in pickled or (pickled and not variables):
            raise InputError(f"{options.variable or pickled[0]!r} holds pickled objects, which are unsafe to open")
        return capture_from_variables(variables, options)


def _checked_header(file: IO[bytes], file_size: int) -> tuple[tuple[int, ...], np.dtype[Any]]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    claimed, held = math.prod(shape) * dtype.itemsize, file_size - file.tell()
    if claimed > held and not dtype.hasobject:
        raise InputError(f"it is truncated: shape {shape} needs {claimed:,} bytes and it holds {held:,}")
    return shape, dtype
