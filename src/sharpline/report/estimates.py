"""Results as plain-text tables, rounded to their error bars, with remarks on what to distrust."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines, Sources
from sharpline.report.text import counted, render, with_error

ENDFIRE_DEG = 70.0
_POOR_FIT = 0.5  # share of the energy left unexplained
_VAGUE_BINS = 0.1  # a standard error this large could hide a pair most of a bin apart
MOST_PRINTED = 20  # signals of a batch


def describe(result: Estimates) -> str:
    """One signal's components and remarks, or the first signals of a batch."""
    if result.batch_shape:
        total = math.prod(result.batch_shape)
        shown = [index for index, _ in zip(np.ndindex(result.batch_shape), range(MOST_PRINTED), strict=False)]
        table = describe_many("signal", [(",".join(map(str, index)), result[index]) for index in shown])
        return table + (f"\n... and {total - len(shown)} more signals" if total > len(shown) else "")
    summary = [
        f"{counted(result.count, _noun(result))} by {result.method}",
        f"noise power {result.noise_power:.3g}",
        f"{100 * result.residual_fraction:.3g}% of the energy unexplained",
    ]
    if isinstance(result, Lines) and result.offset:
        summary.append(f"offset {result.offset:.4g}")
    parts = ["; ".join(summary)]
    if rows := _rows(result):
        parts.append(render([_noun(result), *_header(result)], [[str(k), *row] for k, row in enumerate(rows, 1)]))
    return "\n".join(parts + [f"Note: {remark}." for remark in remarks(result).values()])


def describe_many(label: str, results: Iterable[tuple[str, Estimates]]) -> str:
    """One table for many labelled signals, with the remarks cut to a word or two."""
    header: list[str] = []
    rows = []
    for name, result in results:
        header = header or [label, *_header(result), "notes"]
        own = _rows(result) or [["none", "", "", ""]]
        rows += [[name, *row, "" if k else ", ".join(remarks(result))] for k, row in enumerate(own)]
    if not any(row[-1] for row in rows):
        return render(header[:-1], [row[:-1] for row in rows])
    return render(header, rows)


def remarks(result: Estimates) -> dict[str, str]:
    """Reasons to distrust one signal's result, as a short tag and a sentence each."""
    found, noun = {}, _noun(result)
    if result.count and result.residual_fraction > _POOR_FIT:
        found["poor fit"] = (
            f"the fit is poor, explaining only {1 - result.residual_fraction:.0%} of the energy; the rest is "
            f"noise, {noun}s not reported, or something else"
        )
    location, std = (values / result.resolution for values in _linear(result))
    pairs = [
        (k, n)
        for k, n in pairwise(range(len(location)))
        if location[n] - location[k] < min(3 * math.hypot(std[k], std[n]), 2)
    ]
    if pairs:
        names = ", ".join(f"{k + 1} and {n + 1}" for k, n in pairs)
        found["barely separated"] = f"{noun}s {names} are barely separated, and may be one or be merged"
    vague = [int(k) + 1 for k in np.flatnonzero(std > _VAGUE_BINS) if not any(k in pair for pair in pairs)]
    if vague:
        found["may be a pair"] = f"{_numbered(noun, vague)} may be a merged pair: the data are too weak to tell"
    if isinstance(result, Sources) and (edge := np.flatnonzero(np.abs(result.angle_deg) > ENDFIRE_DEG) + 1).size:
        found["near endfire"] = (
            f"{_numbered(noun, edge.tolist())} is near endfire, where angles are coarse and the two sides look alike"
        )
    return found


def located(result: Estimates) -> tuple[NDArray[np.float64], NDArray[np.float64], str]:
    """Locations, their standard errors and their heading."""
    if isinstance(result, Lines):
        return result.frequency, result.frequency_std, f"frequency ({result.unit})"
    assert isinstance(result, Sources)
    return result.angle_deg, result.angle_std_deg, "angle (deg)"


def _linear(result: Estimates) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Locations and standard errors in the unit of `result.resolution`."""
    location, std, _ = located(result)
    if isinstance(result, Sources):
        return np.sin(np.radians(location)), np.radians(std) * np.cos(np.radians(location))
    return location, std


def _noun(result: Estimates) -> str:
    return "line" if isinstance(result, Lines) else "source"


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun} {numbers[0]}" if len(numbers) == 1 else f"each of {noun}s {', '.join(map(str, numbers))}"


def _header(result: Estimates) -> list[str]:
    return [located(result)[2], "amplitude", "phase (rad)", "probability"]


def _rows(result: Estimates) -> list[list[str]]:
    location, std, _ = located(result)
    columns = zip(location, std, result.amplitude, result.phase, result.probability, strict=True)
    return [
        [with_error(*place), *(text.replace("nan", "") for text in (f"{size:.4g}", f"{phase:.2f}", f"{chance:.2f}"))]
        for *place, size, phase, chance in columns
    ]
