"""The arrays of a result: made from each piece's components, and put in their place as the pieces arrive."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.batch.signals import Signals
from sharpline.core.problem import Components, Problem

Fields = dict[str, NDArray]
#: All other fields have an axis of components.
PER_SIGNAL = ("count", "noise_power", "residual_fraction", "outside_fraction", "crowded", "offset", "trend", "dead")


def shared_fields(found: Components, signals: Signals, problem: Problem) -> Fields:
    """Those that `Lines` and `Sources` have in common."""
    table, coefficients, summary = found.table, found.coefficients, found.summary
    amplitude = first = np.abs(coefficients[..., 0])
    if problem.snapshots > 1 or signals.covariance:
        amplitude = np.hypot.reduce(np.abs(coefficients), axis=-1) / problem.snapshots**0.5
    if signals.covariance:  # it has no phases
        coefficients = np.full((*amplitude.shape, 1), complex(np.nan))
        first = coefficients.real[..., 0]
    elif np.count_nonzero(is_broad := table["bandwidth"] > 0):  # nor has a broad component
        coefficients[is_broad], first = np.nan, np.where(is_broad, np.nan, first)
    leading, power = coefficients[..., 0], summary["power"] + 1e-300
    return {
        "amplitude": amplitude,
        "amplitude_std": table["amplitude_std"].copy(),
        "phase": np.arctan2(leading.imag, leading.real),
        "phase_std": np.hypot(table["phase_std"], table["coefficient_std"] / (first + 1e-150)),
        "probability": table["probability"].copy(),
        "coefficients": coefficients if len(signals.axes) == 2 and not signals.covariance else leading,
        "count": np.add.reduce(amplitude == amplitude, axis=1),
        "noise_power": summary["noise_power"].copy(),
        "residual_fraction": summary["residual_power"] / power,
        "outside_fraction": summary["outside_power"] / power,
        "crowded": summary["crowded"].copy(),
    }


def collected(pieces: Iterator[Fields], total: int, least_width: int) -> Fields:
    """The fields of all `total` signals. One field at a time is widened, so the result is never held twice."""
    whole, done = next(pieces), 0
    if len(whole["count"]) == total and whole["amplitude"].shape[1] >= least_width:
        return whole
    piece: Fields | None = whole
    whole, width = {name: np.empty((total, *values.shape[1:]), values.dtype) for name, values in whole.items()}, 0
    while piece is not None:
        rows, width = slice(done, done + len(piece["count"])), max(width, least_width, piece["amplitude"].shape[1])
        for name, values in piece.items():
            if name in PER_SIGNAL:
                whole[name][rows] = values
                continue
            if whole[name].shape[1] < width:
                narrow, whole[name] = whole[name], np.empty((total, width, *values.shape[2:]), values.dtype)
                _fill(whole[name][:done], narrow[:done])
            _fill(whole[name][rows], values)
        piece, done = next(pieces, None), rows.stop
    return whole


def shaped(fields: Fields, signals: Signals, problem: Problem) -> dict[str, Any]:
    is_last = signals.covariance or signals.axes == tuple(range(len(signals.batch_axes), len(signals.source.shape)))
    layout = {"axes": None if is_last else signals.axes}
    if signals.batch_shape:
        return layout | {name: value.reshape(signals.batch_shape + value.shape[1:]) for name, value in fields.items()}
    # One signal has no padding, except where a method fell short of the count asked for.
    own = 0, slice(problem.count or fields["count"].item())
    return layout | {
        name: value.item() if value.ndim == 1 else value[0 if name in PER_SIGNAL else own]
        for name, value in fields.items()
    }


def _fill(target: NDArray, values: NDArray) -> None:
    target[:, : values.shape[1]], target[:, values.shape[1] :] = values, np.nan
