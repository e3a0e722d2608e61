"""Choose the signal among the named arrays of a container (.npz, MAT, HDF5), and find its timing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sharpline.errors import InputError
from sharpline.io import labels
from sharpline.io.capture import Array, Capture, PairedSamples
from sharpline.io.columns import Column, capture_from_table, evenly_spaced, rises, with_clock
from sharpline.io.options import ReadOptions, listing, option

NUMERIC_KINDS = "iufc"
# No analysis fits in fewer samples than this, so a narrower matrix is a table of columns.
_FEWEST_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Variable:
    """A numeric array that is read only if needed. Parts of a nested `name` are joined by dots."""

    name: str
    shape: tuple[int, ...]
    read: Callable[[], Array]
    unit: str = ""
    settings: dict[str, float] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def group(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2]

    def __str__(self) -> str:
        return f"{self.name} ({' x '.join(map(str, self.shape))})"


def capture_from_variables(variables: Sequence[Variable], options: ReadOptions) -> Capture:
    arrays = [variable for variable in variables if variable.size > 1]
    clocks = [v for v in arrays if labels.is_time_name(v.leaf) and v.size == max(v.shape)]
    signal = _choose_signal(arrays, clocks, options)
    nearby = [variable for variable in variables if f"{signal.group}.".startswith(f"{variable.group}.".lstrip("."))]
    nearby.sort(key=lambda variable: -len(variable.group))
    scalars = (v for v in nearby if v.size == 1 and labels.stated_rate(v.leaf, 1))
    settings = [(name, value, "") for name, value in signal.settings.items()]
    rate = labels.first_stated_rate(settings + [(v.leaf, float(v.read().real.item()), v.unit) for v in scalars])
    values = signal.read()
    if options.time_column is not None and len(arrays) > 1:
        clocks = [_named(arrays, str(options.time_column))]
        if clocks[0].size not in values.shape:
            raise InputError(f"the time variable {clocks[0]} does not fit the signal {signal}")
    else:
        clocks = [v for v in nearby if v in clocks and v is not signal and v.size in values.shape]
    if not clocks:
        return capture_from_array(values, rate, options)

    stamps = clocks[0].read().ravel()
    stamps = np.ma.filled(stamps.astype(float), np.nan) if np.ma.is_masked(stamps) else stamps
    if np.iscomplexobj(stamps):
        raise InputError(f"the time variable {clocks[0]} holds complex numbers")
    if values.shape[-1] != stamps.size:
        values = np.moveaxis(values, values.shape.index(stamps.size), -1)
    if options.column is not None or options.iq:
        values = capture_from_array(values.T, None, replace(options, time_column=None)).samples
    clock = Column(1, stamps, clocks[0].leaf, clocks[0].unit or labels.split_unit(clocks[0].leaf)[1])
    return with_clock(_as_vector(values), clock, rate, options)


def capture_from_array(values: Array, rate: float | None, options: ReadOptions) -> Capture:
    """A capture of one stored array. A narrow matrix, or one whose columns were asked for, is a table."""
    if values.dtype.kind not in NUMERIC_KINDS:
        raise InputError(f"the array holds {values.dtype} values, not numbers")
    if values.size < 2:
        raise InputError(f"the array has shape {values.shape}, which holds no signal")
    values = _as_vector(values)
    if values.ndim == 2 and values.shape[0] == 2 and values.shape[1] >= _FEWEST_SAMPLES and rises(values[0]):
        values = values.T  # saved as [times, samples]
    asked = options.column not in (None, "all") or options.time_column is not None
    if values.ndim == 2 and (asked or _is_table(values)):
        columns = [Column(place + 1, column) for place, column in enumerate(values.T)]
        return capture_from_table(columns, options, rate)
    if options.column not in (None, "all", 1, "1"):
        raise InputError(f"an array of shape {values.shape} has no column {options.column!r}")
    if options.iq and values.dtype.kind != "c":
        return Capture(_split_iq(values, options.iq_order), rate)
    return Capture(values, rate)


def _is_table(matrix: Array) -> bool:
    """Whether a matrix is too narrow for signals in its rows, or is tall and begins with a time column."""
    rows, columns = matrix.shape
    if matrix.dtype.kind == "c" or rows <= columns or rows < _FEWEST_SAMPLES:
        return False
    first = matrix[:1000, 0]
    return columns < _FEWEST_SAMPLES or (rises(first) and evenly_spaced(first))


def _as_vector(values: Array) -> Array:
    """MATLAB has no vectors, only matrices with one row or one column."""
    return values.reshape(-1) if values.size == max(values.shape) else values


def _split_iq(values: Array, order: str) -> PairedSamples:
    """I and Q from the one axis of length 2, or else interleaved along the last axis."""
    if values.shape.count(2) == 1 and values.ndim > 1:
        parts = list(np.moveaxis(values, values.shape.index(2), 0))
    elif 2 not in values.shape[:-1] and values.shape[-1] % 2 == 0:
        parts = [values[..., 0::2], values[..., 1::2]]
    else:
        raise InputError(f"cannot tell which axis of shape {values.shape} holds I and Q")
    return PairedSamples(*(parts if order == "iq" else parts[::-1]))


def _choose_signal(arrays: Sequence[Variable], clocks: Sequence[Variable], options: ReadOptions) -> Variable:
    if options.variable is not None:
        return _named(arrays, options.variable)
    signals = [v for v in arrays if v not in clocks and v.name != options.time_column]
    if not signals:
        raise InputError("there is no numeric array to analyse" + (f", only the time {clocks[0]}" if clocks else ""))
    if len(signals) == 1:
        return signals[0]
    pairs = labels.iq_pairs([variable.name for variable in signals])
    if len(signals) == 2 and pairs and signals[0].shape == signals[1].shape:
        real, imag = (signals[place] for place in pairs.popitem())
        return replace(real, read=lambda: real.read() + 1j * imag.read())
    raise InputError(f"several variables could be the signal: {listing(signals)}. Choose with {option('variable')}")


def _named(arrays: Sequence[Variable], name: str) -> Variable:
    wanted = name.strip("/").replace("/", ".")
    for found in (
        [variable for variable in arrays if variable.name == wanted],
        [variable for variable in arrays if wanted.lower() in (variable.name.lower(), variable.leaf.lower())],
    ):
        if len(found) == 1:
            return found[0]
    raise InputError(f"no single array is called {name!r}; there are {listing(arrays) or 'none'}")
