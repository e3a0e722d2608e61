"""What both fronts do once units are out of the way: check the request, scale the data, call the method."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.batch.arrange import arrange, rescaled
from sharpline.batch.fields import Fields, collected, shaped, shared_fields
from sharpline.batch.signals import Signals
from sharpline.batch.workers import map_pieces
from sharpline.core.checks import real_number, whole_number
from sharpline.core.problem import Components, Problem, Shape
from sharpline.core.sampling import Sampling
from sharpline.core.snapshots import compress, covariance_rows
from sharpline.errors import InputError
from sharpline.methods.base import Locator, Method

_SHAPES = get_args(Shape)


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
    if shape not in _SHAPES:
        raise InputError(f"shape must be one of {', '.join(_SHAPES)}, not {shape!r}")
    if noise_power is not None:
        if real_number("noise_power", noise_power) <= 0:
            raise InputError(f"noise_power must be positive, not {noise_power}")
        noise_power = np.array([float(noise_power)])
    return Problem(sampling, snapshots, count, max_count, float(false_alarm), device, shape, noise_power)


def estimate(
    signals: Signals, problem: Problem, method: Method, workers: int | None, own_fields: Callable[[Components], Fields]
) -> dict[str, Any]:
    """The fields of the result, shaped as the caller's batch.

    `own_fields` gives those that only one front has, from components that ascend and are in the data's own scale.
    """
    pieces = map_pieces(partial(_estimate_piece, problem, method, own_fields), signals, workers)
    return shaped(collected(pieces, len(signals), problem.max_count or problem.count or 0), signals, problem)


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


def _estimate_piece(
    problem: Problem, method: Method, own_fields: Callable, signals: Signals, start: int, stop: int
) -> Fields:
    parts, members, strict = [], [], problem.count is not None or isinstance(method, Locator)
    for group, rows, mixing, scale, posed in _prepared(problem, method, signals, start, stop):
        parts.append(rescaled(arrange(method.estimate(rows, posed), rows, posed, strict), scale, mixing))
        members.append(group)
    found = Components.gather(parts, members)
    return own_fields(found) | shared_fields(found, signals, problem)  # a front may first turn the phases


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
