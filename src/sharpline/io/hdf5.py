"""HDF5, with netCDF-4 and MATLAB 7.3, which is HDF5 with the axes reversed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.capture import Array, Capture, PairedSamples
from sharpline.io.options import ReadOptions
from sharpline.io.variables import NUMERIC_KINDS, Variable, capture_from_variables

# Deflate cannot do better than 1032 to 1, so a larger claim is for data that were never written.
_MOST_COMPRESSION = 1100
_MATLAB_NUMBERS = (b"double", b"single", b"int", b"uint")
_DEEPEST_CELL = 8


def read_hdf5(path: Path, options: ReadOptions) -> Capture:
    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)  # follows no links, so nothing outside this file is opened
        datasets = [name for name in names if not name.startswith("#") and isinstance(file[name], h5py.Dataset)]
        variables = [found for name in datasets for found in _variables(name.replace("/", "."), file[name], path)]
        return capture_from_variables(variables, options)


def _variables(name: str, dataset: h5py.Dataset, path: Path, depth: int = 0) -> Iterator[Variable]:
    if dataset.shape is None or dataset.external or dataset.is_virtual or dataset.attrs.get("MATLAB_empty"):
        return
    if "MATLAB_sparse" in dataset.parent.attrs or "not a netCDF variable" in str(dataset.attrs.get("NAME")):
        return
    matlab_class = dataset.attrs.get("MATLAB_class")
    if h5py.check_ref_dtype(dataset.dtype) is h5py.Reference:
        if depth < _DEEPEST_CELL and dataset.size <= 1000:
            yield from _referenced(name, dataset, path, depth)
        return
    numeric = dataset.dtype.kind in NUMERIC_KINDS or _complex_parts(dataset.dtype)
    if not numeric or (isinstance(matlab_class, bytes) and not matlab_class.startswith(_MATLAB_NUMBERS)):
        return
    reverse = matlab_class is not None
    unit = dataset.attrs.get("units", dataset.attrs.get("unit", ""))
    unit = unit.decode(errors="replace") if isinstance(unit, bytes) else str(unit)
    shape = dataset.shape[::-1] if reverse else dataset.shape
    yield Variable(name, shape, partial(_read, dataset, path, reverse), unit.partition(" since")[0], _settings(dataset))


def _referenced(name: str, references: h5py.Dataset, path: Path, depth: int) -> Iterator[Variable]:
    """The contents of a MATLAB cell array, or of one field of a struct array."""
    struct, _, member = name.rpartition(".")
    for place, reference in enumerate(np.ravel(references[()]), 1):
        is_cell = "MATLAB_class" in references.attrs
        inner = f"{name}{{{place}}}" if is_cell else f"{struct}({place}).{member}"
        target = references.file[reference] if reference else None
        if isinstance(target, h5py.Dataset) and (target.dtype.kind != "O" or references.size == 1):
            yield from _variables(inner, target, path, depth + 1)


def _complex_parts(dtype: np.dtype[Any]) -> tuple[str, str] | None:
    names = dtype.names or ()
    if len(names) != 2 or any(dtype[name].kind not in "iuf" for name in names):
        return None
    pairs = {0: 1} if names == ("r", "i") else labels.iq_pairs(names)
    return next(((names[real], names[imag]) for real, imag in pairs.items()), None)


def _settings(node: h5py.HLObject) -> dict[str, float]:
    """Attributes that give the sample rate, on a dataset and then on the groups that hold it."""
    own = {name: np.asarray(node.attrs[name]) for name in node.attrs if labels.stated_rate(name, 1)}
    settings = {name: float(v.item()) for name, v in own.items() if v.size == 1 and v.dtype.kind in "iuf"}
    return settings or ({} if node.name in ("/", None) else _settings(node.parent))


def _read(dataset: h5py.Dataset, path: Path, reverse: bool) -> Array:
    stored = dataset.id.get_storage_size()
    if dataset.nbytes > _MOST_COMPRESSION * min(stored, path.stat().st_size):
        raise InputError(f"{dataset.name} claims shape {dataset.shape}, but only {stored:,} bytes of it were written")
    offset = dataset.id.get_offset()
    plain = dataset.dtype.kind in NUMERIC_KINDS and dataset.id.get_type() == h5py.h5t.py_create(dataset.dtype)
    if offset is not None and plain and dataset.size > 1:
        values: Array = np.memmap(path, dataset.dtype, "r", offset, dataset.shape)
    else:
        values = np.asarray(dataset[()])
    if parts := _complex_parts(values.dtype):
        values = PairedSamples(values[parts[0]], values[parts[1]])[...]
    return values.T if reverse else _unpacked(values, dataset.attrs)


def _unpacked(values: Array, attributes: h5py.AttributeManager) -> Array:
    """Apply netCDF's (CF) conventions for missing and packed values."""
    marks = [np.ravel(attributes[name]) for name in ("_FillValue", "missing_value") if name in attributes]
    low, high = attributes.get("valid_min", -np.inf), attributes.get("valid_max", np.inf)
    low, high = attributes.get("valid_range", (low, high))
    if marks or np.isfinite(low) or np.isfinite(high):
        marked = np.isin(values, np.concatenate([[], *marks]).astype(values.dtype))
        missing = marked | np.isnan(values) | (values.real < low) | (values.real > high)
        values = np.ma.masked_array(np.where(missing, 0, values), missing) if missing.any() else values
    scale, offset = np.hstack([attributes.get("scale_factor", 1), attributes.get("add_offset", 0)], dtype=float)
    return values if (scale, offset) == (1, 0) else values * scale + offset
