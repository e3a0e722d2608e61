"""Pictures of results. Every result's `.plot()` is `draw`."""

from sharpline.report.plot.figure import draw

__all__ = ["draw"]
