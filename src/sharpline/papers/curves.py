"""Tables drawn as curves."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sharpline.papers.report import Table

COLOURS = [*(f"C{k}" for k in range(10)), "navy", "tan"]
#: Of our rows, the nearest to a published one has the first of these endings that there is.
NEAREST = ("-paper", "-zero-phase", "")


def curves(tables: Sequence[Table]) -> Callable[[Any], None]:
    """A panel per table, two abreast. A published row takes our nearest row's colour, as hollow markers.

    Squared errors and their roots get a logarithmic axis.
    """

    def draw(figure: Any) -> None:
        rows = (len(tables) + 1) // 2
        figure.set_size_inches(12, 0.6 + 3.6 * rows)
        panels = figure.subplots(rows, min(len(tables), 2), squeeze=False).ravel()
        names = dict.fromkeys(name.removesuffix(" (published)") for table in tables for name in table.rows)
        colours = {name: COLOURS[k] if k < len(COLOURS) else "black" for k, name in enumerate(names)}
        handles = {}
        for axes, table in zip(panels, tables, strict=True):
            for name, row in table.rows.items():
                x, (y, margin) = list(row), np.transpose(list(row.values()))
                colour = colours[method := name.removesuffix(" (published)")]
                if method != name:
                    colour = next(colours[method + ending] for ending in NEAREST if method + ending in colours)
                    (handles[name],) = axes.plot(x, y, "o", color=colour, fillstyle="none", markersize=8, zorder=3)
                else:
                    (handles[name],) = axes.plot(x, y, ":" if np.isnan(margin).all() else ".-", color=colour)
                    axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.15, linewidth=0)
            axes.set(title=table.title, xlabel=table.heading)
            if "MSE" in table.title:
                axes.set_yscale("log", subs=(2, 5))
                axes.yaxis.set_major_formatter("{x:g}")
                axes.yaxis.set_minor_formatter("{x:g}")
            axes.grid()
        figure.legend(handles.values(), handles, loc="outside right upper")

    return draw
