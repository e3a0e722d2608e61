"""What an experiment returns: tables of scores with confidence intervals, and a picture."""

import csv
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics
from sharpline.io.atomic import atomic_path
from sharpline.report.plot.style import STYLE


class Score(NamedTuple):
    value: float
    margin: float = math.nan  #: half the 95% confidence interval; NaN for an exact or a published figure

    @classmethod
    def mean(cls, values: NDArray) -> "Score":
        return cls(*metrics.mean_interval(values))

    @classmethod
    def share(cls, successes: NDArray) -> "Score":
        """The margin is Agresti and Coull's, which does not vanish at 0 and 1."""
        adjusted = (successes.sum() + 2) / (successes.size + 4)
        return cls(float(successes.mean()), 1.96 * math.sqrt(adjusted * (1 - adjusted) / (successes.size + 4)))

    @classmethod
    def rms(cls, errors: NDArray) -> "Score":
        """Of `errors` (trials, components); NaN with fewer than two trials."""
        if len(errors) < 2:
            return cls(math.nan)
        square, margin = metrics.mean_interval(np.mean(errors**2, axis=1))
        return cls(math.sqrt(square), margin / (2 * math.sqrt(square)) if square else 0.0)


@dataclass
class Table:
    """Scores by row (a method) and column (a test point). Rows need not fill every column."""

    title: str
    heading: str  #: what the columns are
    format: str = ".2f"
    printed: Sequence[Hashable] | None = None  #: the columns to print, where there are too many for a page
    rows: dict[str, dict[Any, Score]] = field(default_factory=dict)

    def add(self, row: str, column: Hashable, score: Score) -> None:
        self.rows.setdefault(row, {})[column] = score

    def add_published(self, figures: Mapping[str, Mapping[Any, float]]) -> None:
        """A row for each of the paper's methods, in the columns that this table has."""
        columns = self.columns
        for name, row in figures.items():
            for column in filter(row.__contains__, columns):
                self.add(f"{name} (published)", column, Score(row[column]))

    @property
    def columns(self) -> list[Any]:
        return list(dict.fromkeys(column for row in self.rows.values() for column in row))

    def markdown(self, label: Callable[[Any], str] = str) -> str:
        columns = [column for column in self.columns if self.printed is None or column in self.printed]
        lines = [[self.heading, *map(label, columns)], ["---", *["---:"] * len(columns)]]
        lines += [[name, *(self._cell(row.get(c)) for c in columns)] for name, row in self.rows.items()]
        return f"**{self.title}**\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _cell(self, score: Score | None) -> str:
        if score is None or math.isnan(score.value):
            return "" if score is None else "-"
        margin = "" if math.isnan(score.margin) else f" ± {score.margin:{self.format}}"
        return f"{score.value:{self.format}}{margin}"


@dataclass
class Report:
    note: str  #: the conditions, in a sentence or two
    tables: list[Table] = field(default_factory=list)
    draw: Callable[[Any], None] | None = None  #: fills a Matplotlib figure
    label: Callable[[Any], str] = str  #: of a column
    name: str = ""

    def markdown(self) -> str:
        return "\n\n".join([self.note, *(table.markdown(self.label) for table in self.tables)]) + "\n"

    def save(self, folder: Path) -> None:
        """Write NAME.md, every score in NAME.csv, and the picture in NAME.png."""
        with atomic_path(folder / f"{self.name}.md") as path:
            path.write_text(self.markdown(), encoding="utf-8")
        if self.tables:
            with atomic_path(folder / f"{self.name}.csv") as path, path.open("w", encoding="utf-8") as stream:
                writer = csv.writer(stream, lineterminator="\n")
                writer.writerow(["table", "row", "column", "value", "margin"])
                for table in self.tables:
                    for name, row in table.rows.items():
                        writer.writerows([table.title, name, column, *score] for column, score in row.items())
        if self.draw:
            _save_picture(self.draw, folder / f"{self.name}.png")


def _save_picture(draw: Callable[[Any], None], path: Path) -> None:
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    with rc_context(STYLE), atomic_path(path) as temporary:
        figure = Figure()
        draw(figure)
        figure.savefig(temporary, dpi=110)
