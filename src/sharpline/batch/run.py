"""What both fronts do once units are out of the way: check the request, scale the data, call the method."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.batch.arrange import arrange, rescaled
from sharpline.batch.signals import Signals
from sharpline.batch.workers import map_pieces
from sharpline.core.checks import real_number, whole_number
from sharpline.core.problem import Components, Problem, Shape
from sharpline.core.sampling import Sampling
from sharpline.core.snapshots import compress, covariance_rows
from sharpline.errors import InputError
from sharpline.methods.base import Locator, Method


def pose(
    sampling: Sampling,
    snapshots: int,
    count: Any,
    max_count: Any,
    false_alarm: Any,
    device: str,
    shape: Any = "auto",
    noise_power: Any = None,
) -> Problem:
    """Check the caller's options."""
    if count is not None:
        count = whole_number("count", count, 0)
    if max_count is not None:
        max_count = whole_number("max_count", max_count, max(count or 0, 1))
    limits.require("components", max(count or 0, max_count or 0), limits.LINES)
    if not 0 < real_number("false_alarm", false_alarm) < 1:
        raise InputError(f"false_alarm is a probability between 0 and 1, not {false_alarm}")
    if device not in ("cpu", "cuda"):
        raise InputError(f"device must be 'cpu' or 'cuda', not {device!r}")
    if shape not in get_args(Shape):
        raise InputError(f"shape must be one of {', '.join(get_args(Shape))}, not {shape!r}")
    if noise_power is not None:
        if real_number("noise_power", noise_power) <= 0:
            raise InputError(f"noise_power must be positive, not {noise_power}")
        noise_power = np.array([float(noise_power)])
    return Problem(sampling, snapshots, count, max_count, float(false_alarm), device, shape, noise_power)


def estimate(signals: Signals, problem: Problem, method: Method, workers: int | None) -> Components:
    """Components of every signal, (signals, width), ascending by location and in the data's own scale."""
    parts = list(map_pieces(partial(_estimate_piece, problem, method), signals, workers))
    found = Components.concatenate(parts)
    return found.widened(problem.max_count or problem.count or found.location.shape[1])


def spectrum(signals: Signals, problem: Problem, method: Method, grid: NDArray, workers: int | None) -> NDArray:
    """Values shaped (*batch, len(grid))."""
    limits.require("spectrum values", len(signals) * len(grid), limits.SPECTRUM_VALUES)
    values, done = np.empty((len(signals), len(grid))), 0
    job = partial(_spectrum_piece, problem, method, grid)
    for piece in map_pieces(job, signals, workers, piece_limit=max(1, 2**18 // len(grid))):
        values[done : done + len(piece)] = piece
        done += len(piece)
    return values.reshape(*signals.batch_shape, len(grid))


def denoised(signals: Signals, problem: Problem, method: Any, workers: int | None) -> NDArray[np.complex128]:
    """What `method.denoise` makes of each snapshot: (*batch, samples), in the caller's order of elements."""
    values = np.concatenate(list(map_pieces(partial(_denoise_piece, problem, method), signals, workers)))
    values = values if signals.order is None else values[:, np.argsort(signals.order)]
    return values.reshape(*signals.batch_shape, -1)


def shared_fields(found: Components, signals: Signals, problem: Problem, **own: NDArray) -> dict[str, Any]:
    """The fields that `Lines` and `Sources` have in common, and their `own`, shaped as the caller's batch."""
    table, coefficients, summary = found.table, found.coefficients, found.summary
    if problem.snapshots == 1 and not signals.covariance:
        amplitude = np.abs(coefficients[..., 0])
    else:
        amplitude = np.hypot.reduce(np.abs(coefficients), axis=-1) / problem.snapshots**0.5
    if signals.covariance:  # it has no phases
        coefficients = np.full((*amplitude.shape, 1), complex(np.nan))
    elif (is_broad := table["bandwidth"] > 0).any():  # nor has a broad component
        coefficients[is_broad] = np.nan
    has_snapshot_axis = len(signals.axes) == 2 and not signals.covariance
    power = summary["power"] + 1e-300
    fields = {
        "amplitude": amplitude,
        "amplitude_std": table["amplitude_std"].copy(),
        "phase": np.arctan2(coefficients.imag, coefficients.real)[..., 0],
        "phase_std": np.hypot(table["phase_std"], table["coefficient_std"] / (np.abs(coefficients[..., 0]) + 1e-150)),
        "probability": table["probability"].copy(),
        "coefficients": coefficients if has_snapshot_axis else coefficients[..., 0],
        "count": (found.location == found.location).sum(axis=1),
        "noise_power": summary["noise_power"].copy(),
        "residual_fraction": summary["residual_power"] / power,
        "outside_fraction": summary["outside_power"] / power,
        "crowded": summary["crowded"].copy(),
        **own,
    }
    is_last = signals.covariance or signals.axes == tuple(range(len(signals.batch_axes), len(signals.source.shape)))
    layout = {"axes": None if is_last else signals.axes}
    if signals.batch_shape:
        return layout | {name: value.reshape(signals.batch_shape + value.shape[1:]) for name, value in fields.items()}
    # One signal has no padding, except where a method fell short of the count asked for.
    width = problem.count or fields["count"][0]
    return layout | {
        name: value.item() if value.ndim == 1 else value[0] if name in ("trend", "dead") else value[0, :width]
        for name, value in fields.items()
    }


def _estimate_piece(problem: Problem, method: Method, signals: Signals, start: int, stop: int) -> Components:
    parts, members = [], []
    for group, rows, mixing, scale, posed in _prepared(problem, method, signals, start, stop):
        strict = problem.count is not None or isinstance(method, Locator)
        parts.append(rescaled(arrange(method.estimate(rows, posed), rows, posed, strict), scale, mixing))
        members.append(group)
    return Components.gather(parts, members)


def _spectrum_piece(
    problem: Problem, method: Method, grid: NDArray, signals: Signals, start: int, stop: int
) -> NDArray[np.float64]:
    values = np.empty((stop - start, len(grid)))
    for group, rows, _, scale, posed in _prepared(problem, method, signals, start, stop):
        part = method.spectrum(rows, posed, grid)
        if method.kind == "power":
            part = part * (scale * scale)[:, None]
        if len(part) == len(values):
            return part
        values[group] = part
    return values


def _denoise_piece(problem: Problem, method: Any, signals: Signals, start: int, stop: int) -> NDArray:
    # A network refuses an array with gaps, so there is just one group.
    ((_, rows, _, scale, posed),) = _prepared(problem, method, signals, start, stop)
    return method.denoise(rows, posed) * scale[:, None]


def _prepared(
    problem: Problem, method: Method, signals: Signals, start: int, stop: int
) -> Iterator[tuple[Any, NDArray, NDArray | None, NDArray, Problem]]:
    """For each set of signals with the same gaps: their indices, rows, snapshot mixing, scale and problem."""
    data, missing, scale = signals.read(start, stop)
    if signals.covariance:
        data, scale = covariance_rows(data, problem.snapshots), np.sqrt(scale)
    if method.scale_free:
        data.view(float)[...] /= scale[:, None, None]
    else:
        scale = np.ones(len(data))
    for group, rows, posed in [(slice(None), data, problem)] if missing is None else _by_gaps(data, missing, problem):
        _require_fit(method, posed)
        rows, mixing = compress(rows) if signals.rows > 1 and not signals.covariance else (rows, None)
        if mixing is not None:
            posed = replace(posed, mixing=mixing)
        if problem.noise_power is not None:
            posed = replace(posed, noise_power=problem.noise_power / scale[group] ** 2)
        yield group, rows, mixing, scale[group], posed


def _by_gaps(data: NDArray, missing: NDArray, problem: Problem) -> Iterator[tuple[list[int], NDArray, Problem]]:
    groups: dict[bytes, list[int]] = {}
    for index, gaps in enumerate(missing):
        groups.setdefault(gaps.tobytes(), []).append(index)
    for group in groups.values():
        kept = ~missing[group[0]]
        yield (group, data[group].compress(kept, axis=2), replace(problem, sampling=problem.sampling.subset(kept)))


def _require_fit(method: Method, problem: Problem) -> None:
    sampling = problem.sampling
    unit = "elements" if sampling.is_array else "samples"
    if sampling.identifiable(problem.snapshots) < max(problem.count or 0, 1):
        wanted = f"{problem.count} components" if (problem.count or 0) > 1 else "a component"
        raise InputError(f"{len(sampling)} usable {unit} are too few to find {wanted}")
    if reason := method.refusal(problem):
        raise InputError(f"method {method.name!r} {reason}")
    if problem.device != "cpu" and not method.runs_on_gpu:
        raise InputError(f"method {method.name!r} runs on the CPU only; device='cuda' is for the networks")
