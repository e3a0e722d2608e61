"""Pictures of results. Every result's `.plot()` is `draw`."""

from sharpline.plot.figure import draw

__all__ = ["draw"]
