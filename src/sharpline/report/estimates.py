"""Lines and sources as tables, rounded to their error bars."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines, Sources
from sharpline.report.notes import doubts, noun
from sharpline.report.text import counted, render, with_error
from sharpline.report.units import axis_label, period_unit

MOST_PRINTED = 20  #: signals of a batch


def component_fields(result: Estimates) -> list[str]:
    """In the order of a CSV file's columns."""
    shared = ["amplitude", "phase", "probability"]
    if isinstance(result, Lines):
        shapes = ["decay", "decay_std", "chirp", "chirp_std", "bandwidth"]
        return ["frequency", "frequency_std", *shared, "amplitude_std", "phase_std", *shapes]
    elevation = ["elevation_deg", "elevation_std_deg"] * has_elevation(result)
    return ["angle_deg", "angle_std_deg", *shared, "amplitude_std", "phase_std", "bandwidth", *elevation]


def has_elevation(result: Estimates) -> bool:
    return isinstance(result, Sources) and result.has_elevation


def signal_fields(result: Estimates) -> list[str]:
    return ["count", "noise_power", "residual_fraction", *["offset"] * isinstance(result, Lines), "outside_fraction"]


def columns(result: Estimates) -> dict[str, Any]:
    """One entry per component. In a batch, `signal` is its signal's index, or `signal_0`, `signal_1` and so on."""
    present = ~np.isnan(result.amplitude)
    index = present.nonzero()[:-1]
    names = ["signal"] if len(index) == 1 else [f"signal_{axis}" for axis in range(len(index))]
    return dict(zip(names, index, strict=True)) | {
        name: getattr(result, name)[present] for name in component_fields(result)
    }


def describe(result: Estimates, periods: bool = False) -> str:
    """One signal's components and notes, or the first signals of a batch."""
    if result.batch_shape:
        total = math.prod(result.batch_shape)
        shown = [index for index, _ in zip(np.ndindex(result.batch_shape), range(MOST_PRINTED), strict=False)]
        table = describe_many("signal", [(",".join(map(str, index)), result[index]) for index in shown])
        return table + (f"\n... and {total - len(shown)} more signals" if total > len(shown) else "")
    broad = int(np.sum(result.bandwidth > 0))
    found = counted(result.count - broad, noun(result)) + f" and {counted(broad, 'broad component')}" * bool(broad)
    summary = [
        f"{found} by {result.method}",
        f"noise power {result.noise_power:.3g}",
        f"{100 * result.residual_fraction:.3g}% of the energy unexplained",
    ]
    if result.outside_fraction:
        summary.append(f"{100 * result.outside_fraction:.3g}% fitted but not reported")
    if isinstance(result, Lines) and result.offset:
        summary.append(f"offset {result.offset:.4g}")
    parts, cells = ["; ".join(summary)], _cells(result, periods)
    if len(result.amplitude):
        parts.append(_render({noun(result): [str(k + 1) for k in range(len(result.amplitude))], **cells}))
    return "\n".join(parts + [f"Note: {note}" for note in result.notes])


def describe_many(label: str, results: Iterable[tuple[str, Estimates]], periods: bool = False) -> str:
    """One table for many labelled signals, with the notes cut to a word or two."""
    table: dict[str, list[str]] = {}
    for name, result in results:
        cells, rows = _cells(result, periods), max(len(result.amplitude), 1)
        if not len(result.amplitude):
            cells = {heading: ["" if k else "none"] for k, heading in enumerate(cells)}
        tags = ", ".join(tag for tag in doubts(result) if tag != "nothing")
        for heading, column in {label: [name] * rows, **cells, "notes": [tags] + [""] * (rows - 1)}.items():
            table.setdefault(heading, []).extend(column)
    return _render(table)


def located(result: Estimates) -> tuple[NDArray[np.float64], NDArray[np.float64], str]:
    """Locations, their standard errors and their heading."""
    if isinstance(result, Lines):
        return result.frequency, result.frequency_std, axis_label(result.unit)
    assert isinstance(result, Sources)
    return result.angle_deg, result.angle_std_deg, "azimuth (deg)" if result.has_elevation else "angle (deg)"


def periods_of(lines: Lines) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """And their standard errors."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return 1 / lines.frequency, lines.frequency_std / lines.frequency**2


def _render(table: dict[str, list[str]]) -> str:
    """Without the columns that hold nothing."""
    table = {heading: column for heading, column in table.items() if any(column)}
    return render(list(table), zip(*table.values(), strict=True))


def _cells(result: Estimates, periods: bool) -> dict[str, list[str]]:
    def errors(values: NDArray, std: NDArray, shown: NDArray | None = None) -> list[str]:
        shown = np.isfinite(values) if shown is None else shown
        return [with_error(value, error) * int(show) for value, error, show in zip(values, std, shown, strict=True)]

    def plain(values: NDArray, form: str) -> list[str]:
        return [f"{value:{form}}" if math.isfinite(value) else "" for value in values]

    location, std, heading = located(result)
    cells = {heading: errors(location, std, np.ones(len(location), bool))}
    if isinstance(result, Sources):
        if result.has_elevation:
            cells["elevation (deg)"] = errors(result.elevation_deg, result.elevation_std_deg)
        cells["width (deg)"] = plain(np.where(result.bandwidth > 0, result.bandwidth, np.nan), ".3g")
    if isinstance(result, Lines) and periods:
        cells[f"period ({period_unit(result.unit)})"] = errors(*periods_of(result))
    cells |= {
        "amplitude": errors(result.amplitude, result.amplitude_std),
        "phase (rad)": errors(result.phase, result.phase_std),
    }
    if isinstance(result, Lines):
        time, decays, chirps = period_unit(result.unit), np.abs(result.decay) > 0, np.abs(result.chirp) > 0
        width = np.where(
            result.decay > 0, result.decay / np.pi, np.where(result.bandwidth > 0, result.bandwidth, np.nan)
        )
        cells[f"width ({result.unit})"] = plain(width, ".3g")
        cells[f"decay (1/{time})"] = errors(result.decay, result.decay_std, decays)
        cells["Q"] = plain(np.abs(result.frequency) / np.where(decays, width, np.nan), ".3g")
        cells[f"chirp ({result.unit}/{time})"] = errors(result.chirp, result.chirp_std, chirps)
    return cells | {"probability": plain(result.probability, ".2f")}
