"""The experiments of the two papers, with our figures beside the published ones."""

from sharpline.papers.report import Report, Score, Table
from sharpline.papers.run import reproduce

__all__ = ["Report", "Score", "Table", "reproduce"]
