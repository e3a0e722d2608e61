"""Write the estimates of `freq` and `doa`, block by block as they are found."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sharpline.api.results import Estimates, Lines
from sharpline.cli.output import Output
from sharpline.report.estimates import describe, describe_many

Blocks = Iterable[tuple[Sequence[Any], Estimates]]


def write_estimates(output: Output, label: str, blocks: Blocks, alone: bool = False) -> Estimates:
    """Each block is some signals' labels and their results. A signal that is `alone` gets a fuller table.

    Returns the first block's results.
    """
    blocks = iter(blocks)
    started = [next(blocks)]  # so that bad input fails before anything is written
    first = started[0][1]
    blocks = chain(started, blocks)
    per_signal, per_component = _fields(first)
    if output.format == "json":
        head = {"method": first.method} | ({"unit": first.unit} if isinstance(first, Lines) else {})
        output.json_results(
            head,
            (
                dict(zip((label, *per_signal), own, strict=True))
                | {"components": [dict(zip(per_component, row, strict=True)) for row in rows]}
                for own, rows in _signals(blocks)
            ),
        )
    elif output.format == "csv":
        nothing = [[""] * len(per_component)]
        output.csv(
            [label, *per_component, *per_signal],
            ([own[0], *row, *own[1:]] for own, rows in _signals(blocks) for row in rows or nothing),
        )
    elif alone:
        output.table(describe(first[0]))
    else:
        named = ((_text(name), result[k]) for names, result in blocks for k, name in enumerate(names))
        output.table(describe_many(label, named))
    return first


def _fields(result: Estimates) -> tuple[list[str], list[str]]:
    is_lines = isinstance(result, Lines)
    place = ["frequency", "frequency_std"] if is_lines else ["angle_deg", "angle_std_deg"]
    per_signal = ["count", "noise_power", "residual_fraction", *(["offset"] if is_lines else [])]
    return per_signal, [*place, "amplitude", "phase", "probability"]


def _signals(blocks: Blocks) -> Iterator[tuple[Sequence[Any], list[Sequence[float]]]]:
    """Each signal's label and own figures, and the figures of its components."""
    for labels, result in blocks:
        per_signal, per_component = ([getattr(result, name).tolist() for name in names] for names in _fields(result))
        for k, own in enumerate(zip(labels, *per_signal, strict=True)):
            yield own, list(zip(*(field[k][: own[1]] for field in per_component), strict=True))


def _text(label: Any) -> str:
    return f"{label:.9g}" if isinstance(label, float) else str(label)
