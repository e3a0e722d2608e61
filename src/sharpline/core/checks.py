"""Validation of what callers pass in. Each fault becomes an `InputError` that shows the offending value."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError


def real_number(name: str, value: Any) -> float:
    if not isinstance(value, int | float | np.integer | np.floating) and not (
        isinstance(value, np.ndarray) and value.size == 1 and value.dtype.kind in "iuf"
    ):
        raise InputError(f"{name} must be a real number, not {value!r}")
    number = float(value.item() if isinstance(value, np.ndarray) else value)
    if not math.isfinite(number):
        raise InputError(f"{name} must be finite, not {number}")
    return number


def whole_number(name: str, value: Any, least: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if number < least:
        raise InputError(f"{name} must be at least {least}, not {number}")
    return number


def real_vector(name: str, values: Any) -> NDArray[np.float64]:
    """A finite one-dimensional copy of `values`."""
    array = numbers(name, values)
    if array.ndim != 1 or array.dtype.kind == "c":
        raise InputError(f"{name} must be a list of real numbers, not {array.dtype} of shape {array.shape}")
    if np.ma.is_masked(array) or not np.isfinite(array).all():
        raise InputError(f"{name} must all be finite")
    return np.array(array, dtype=float)


def real_rows(name: str, values: Any, columns: tuple[str, ...]) -> NDArray[np.float64]:
    """A finite copy of the table `values`."""
    array = numbers(name, values)
    if array.ndim != 2 or array.shape[1] != len(columns):
        raise InputError(f"{name} must have a row of {', '.join(columns)} for each element, not shape {array.shape}")
    return real_vector(name, array.ravel()).reshape(array.shape)


def pair(name: str, value: Any) -> tuple[float, float]:
    try:
        low, high = value
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a pair (low, high), not {value!r}") from None
    return real_number(name, low), real_number(name, high)


def interval(name: str, value: Any) -> tuple[float, float]:
    low, high = pair(name, value)
    if low >= high:
        raise InputError(f"{name} must run from low to high, not from {low:g} to {high:g}")
    return low, high


def numbers(name: str, values: Any) -> Any:
    """`values` as a non-empty numeric array. One that reads its data on demand is left as it is."""
    lazy = isinstance(getattr(values, "dtype", None), np.dtype) and not hasattr(values, "to_numpy")
    if not lazy:
        try:
            values = np.asarray(values)
        except ValueError:
            raise InputError(f"{name} must be a rectangular array of numbers") from None
    elif isinstance(values, np.matrix):
        values = np.asarray(values)
    if values.dtype.kind not in "iufc":
        raise InputError(f"{name} must hold numbers, not values of type {values.dtype}")
    if not values.shape:
        raise InputError(f"{name} must be an array, not a single number")
    if 0 in values.shape:
        raise InputError(f"{name} is empty: its shape is {values.shape}")
    return values


def axis_of(name: str, axis: Any, shape: tuple[int, ...]) -> int:
    if whole_number(name, axis, -len(shape)) >= len(shape):
        raise InputError(f"{name}={axis} does not exist in data of shape {shape}")
    return axis % len(shape)
