"""The first frames of a track as a table."""

from sharpline.api.tracking import Track
from sharpline.report import estimates
from sharpline.report.estimates import MOST_PRINTED, describe_many


def describe(track: Track) -> str:
    shown = [(f"{time:.9g}", track.lines[k]) for k, time in enumerate(track.time[:MOST_PRINTED])]
    more = len(track.time) - len(shown)
    return describe_many(track.time_label, shown) + (f"\n... and {more} more frames" if more else "")


def columns(track: Track) -> dict[str, object]:
    table = estimates.columns(track.lines)
    return {"time": track.time[table.pop("signal")], **table}
