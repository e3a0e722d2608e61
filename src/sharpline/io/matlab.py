"""MATLAB files. Version 7.3 is HDF5; SciPy reads the earlier ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import matfile_version

from sharpline.io.capture import Capture
from sharpline.io.options import ReadOptions
from sharpline.io.variables import NUMERIC_KINDS, Variable, capture_from_variables


def read_mat(path: Path, options: ReadOptions) -> Capture:
    with path.open("rb") as file:
        if matfile_version(file)[0] == 2:
            from sharpline.io.hdf5 import read_hdf5

            return read_hdf5(path, options)
        content = loadmat(file)
    variables = [found for name, value in content.items() if name[:2] != "__" for found in _flatten(name, value)]
    return capture_from_variables(variables, options)


def _flatten(name: str, value: object) -> Iterator[Variable]:
    """The numeric arrays in a value, named as MATLAB would reach them: `s.x`, `s(2).x`, `c{1}`."""
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.kind in NUMERIC_KINDS:
        yield Variable(name, value.shape, lambda: value)
    elif value.dtype.names:
        for place, struct in enumerate(value.ravel(order="F"), 1):
            prefix = name if value.size == 1 else f"{name}({place})"
            for member in value.dtype.names:
                yield from _flatten(f"{prefix}.{member}", struct[member])
    elif value.dtype.hasobject:
        for place, cell in enumerate(value.ravel(order="F"), 1):
            yield from _flatten(f"{name}{{{place}}}", cell)
