"""Write the estimates of `freq` and `doa`, block by block as they are found."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines
from sharpline.cli.output import Output
from sharpline.report.estimates import component_fields, describe, describe_many, periods_of, signal_fields
from sharpline.report.notes import doubts_of_batch, tags_of_batch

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
        header = [label, *per_component[:_LEADING], *per_signal, *per_component[_LEADING:], "notes"]
        output.csv_columns(header, (partial(_columns, *block, periods) for block in blocks))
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
        components = np.stack(_component_values(result, periods), axis=-1).tolist()
        for own, rows, notes in zip(
            zip(labels, *per_signal, strict=True), components, doubts_of_batch(result), strict=True
        ):
            yield own, rows[: own[1]], notes


def _columns(labels: Sequence[Any], result: Estimates, periods: bool) -> list[NDArray]:
    """A row for each component, and one for a signal without any."""
    values = [np.pad(each, [(0, 0), (0, 1)], constant_values=np.nan) for each in _component_values(result, periods)]
    shown = np.arange(values[0].shape[1]) < np.maximum(result.count, 1)[:, None]
    signal, values = shown.nonzero()[0], [each[shown] for each in values]
    tags = tags_of_batch(result)
    holds = np.transpose([*tags.values()])
    _, firsts, kind = np.unique(holds @ 2 ** np.arange(len(tags)), return_index=True, return_inverse=True)
    notes = np.array([", ".join(compress(tags, holds[first])) for first in firsts], object)[kind]
    own = [getattr(result, name)[signal] for name in signal_fields(result)]
    return [np.array(labels)[signal], *values[:_LEADING], *own, *values[_LEADING:], notes[signal]]


def _component_values(result: Estimates, periods: bool) -> list[NDArray]:
    values = [getattr(result, name) for name in component_fields(result)]
    return [*values, *periods_of(result)] if periods and isinstance(result, Lines) else values


def _text(label: Any) -> str:
    return f"{label:.9g}" if isinstance(label, float) else str(label)
