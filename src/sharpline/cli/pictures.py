"""The picture that `freq` and `doa` draw for --plot."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sharpline.cli.estimating import spectrum_options
from sharpline.report.plot import draw
from sharpline.report.plot.components import MOST_PANELS

_MOST_ROWS = 1000


def draw_signals(
    path: Path, args: Namespace, signals: Any, first_block: Any, spectrum: Callable[..., Any], ordinary: str
) -> None:
    """A few signals with their fits; many as the `ordinary` spectrum beside the method's."""
    title = Path(args.file).name
    if len(signals) <= MOST_PANELS and len(first_block) == len(signals):
        result, data = (first_block[0], signals[0]) if len(signals) == 1 else (first_block, signals)
        draw(result, path, data=data, title=title)
        return
    step = -(-len(signals) // _MOST_ROWS)
    shown = signals[::step]
    title += f" (one signal in {step})" if step > 1 else ""
    draw(spectrum(shown, **spectrum_options(args)), path, over=spectrum(shown, method=ordinary), title=title)
