"""Write the estimates of `freq` and `doa`, block by block as they are found."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from sharpline.api.results import Estimates, Lines
from sharpline.cli.output import Output
from sharpline.report.estimates import component_fields, describe, describe_many, periods_of, signal_fields
from sharpline.report.notes import doubts_of_batch

#: In a CSV row, so many of a component's fields come before its signal's.
_LEADING = 5
Blocks = Iterable[tuple[Sequence[Any], Estimates]]


def write_estimates(
    output: Output, label: str, blocks: Blocks, alone: bool = False, periods: bool = False
) -> Estimates:
    """Each block is some signals' labels and their results. A signal that is `alone` gets a fuller table.

    Returns the first block's results.
    """
    blocks = iter(blocks)
    started = [next(blocks)]  # so that bad input fails before anything is written
    first = started[0][1]
    blocks = chain(started, blocks)
    per_signal, per_component = signal_fields(first), component_fields(first) + ["period", "period_std"] * periods
    if output.format == "json":
        head = {"method": first.method} | ({"unit": first.unit} if isinstance(first, Lines) else {})
        output.json_results(
            head,
            (
                dict(zip((label, *per_signal), own, strict=True))
                | {
                    "components": [dict(zip(per_component, row, strict=True)) for row in rows],
                    "notes": list(notes.values()),
                }
                for own, rows, notes in _signals(blocks, periods)
            ),
        )
    elif output.format == "csv":
        nothing = [[""] * len(per_component)]
        output.csv(
            [label, *per_component[:_LEADING], *per_signal, *per_component[_LEADING:], "notes"],
            (
                [own[0], *row[:_LEADING], *own[1:], *row[_LEADING:], ", ".join(notes)]
                for own, rows, notes in _signals(blocks, periods)
                for row in rows or nothing
            ),
        )
    elif alone:
        output.table(describe(first[0], periods))
    else:
        named = ((_text(name), result[k]) for names, result in blocks for k, name in enumerate(names))
        output.table(describe_many(label, named, periods))
    return first


def _signals(blocks: Blocks, periods: bool) -> Iterator[tuple[Sequence[Any], list[Sequence[float]], dict[str, str]]]:
    """Each signal's label and own figures, the figures of its components, and its notes by their tags."""
    for labels, result in blocks:
        per_signal = [getattr(result, name).tolist() for name in signal_fields(result)]
        fields = [getattr(result, name) for name in component_fields(result)]
        fields += periods_of(result) if periods and isinstance(result, Lines) else ()
        components = np.stack(fields, axis=-1).tolist()
        for own, rows, notes in zip(
            zip(labels, *per_signal, strict=True), components, doubts_of_batch(result), strict=True
        ):
            yield own, rows[: own[1]], notes


def _text(label: Any) -> str:
    return f"{label:.9g}" if isinstance(label, float) else str(label)
