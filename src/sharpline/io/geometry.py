"""A table of an array's element positions."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.options import ReadOptions
from sharpline.io.text import columns_of, utf8_of


def load_geometry(path: str | os.PathLike[str]) -> NDArray[np.float64]:
    """(elements, 3) from the columns headed x, y and z, of which a missing one is 0; or else from just three."""
    try:
        if Path(path).suffix.lower() == ".npy":
            return np.load(path, allow_pickle=False)
        columns, empty_rows, _ = columns_of(utf8_of(Path(path), ReadOptions()), ReadOptions(column="all"))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    named = {
        found[1]: column
        for column in columns
        if (found := re.search(r"(?:^|[^a-z])([xyz])(?:$|[^a-z])", column.name.lower()))
    }
    if len(named) < 2:
        if len(columns) != 3:
            raise InputError(f"{path} has {len(columns)} columns of numbers; give three, or head them x, y and z")
        named = dict(zip("xyz", columns, strict=True))
    for name, column in named.items():
        if column.problem or np.isnan(np.delete(column.values, list(empty_rows))).any():
            raise InputError(f"{path}: {column.problem or f'an element has no {name}'}")
    if len({column.unit for column in named.values()}) > 1:
        raise InputError(f"{path}: x, y and z must be in one unit")
    rows = np.zeros(len(columns[0].values))
    return np.delete(
        np.column_stack([named[name].values if name in named else rows for name in "xyz"]), list(empty_rows), axis=0
    )
