"""Dates and times of day, as seconds. pandas is slow to import, so it waits until there is a date to read."""

import re
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.io.capture import Array

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = rf"(?:\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )(?:\d\d\d\d|\d\d)"
_DATE = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d|{_YEAR_LAST}"
_CLOCK = r"(?P<hours>\d{1,4}):(?P<minutes>\d\d)(?::(?P<seconds>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r"(?P<zone> ?[+-]\d\d:?\d*)?(?: ?Z| UTC| GMT)?"
STAMP = re.compile(rf"(?i)^(?P<date>{_DATE})?(?:(?P<days>\d+) days?,?)?(?:(?:^|[ T_]+){_CLOCK}{_ZONE})?$")
_ORDERS = ("Ymd", "Ym", "dmY", "dmy", "dbY", "dby", "dBY", "bdY", "BdY")
_DAY = 86400


def parse_stamps(cells: Any) -> Array:
    """Seconds since 1970, or since the first midnight if there are no dates. NaN where a cell is unreadable."""
    import pandas as pd

    text = pd.Series(cells, dtype="string").fillna("").str.strip()
    iso = _seconds(text.where(text.str.match(r"\d{4}[-/]|\d{8}T")), "ISO8601")
    if np.array_equal(np.isnan(iso), text == ""):
        return iso
    parts = text.str.extract(STAMP.pattern)
    hours, minutes, seconds = (
        parts[name].str.replace(",", ".").astype(float) for name in ("hours", "minutes", "seconds")
    )
    hours = hours.where(parts.half.isna(), hours % 12 + 12 * parts.half.str.lower().isin(["pm"]))
    hours += 24 * parts.days.astype(float).fillna(0)
    clock = (3600 * hours + 60 * minutes + seconds.fillna(0)).where(parts.zone.isna()).to_numpy(copy=True)
    if parts.date.isna().all():
        if seconds.isna().all() and parts.half.isna().all() and hours.notna().any():
            raise InputError("could be hours and minutes, or minutes and seconds")
        if (known := clock < _DAY).sum() == np.isfinite(clock).sum():
            clock[known] = np.unwrap(clock[known], period=_DAY)  # a time of day starts again at midnight
        return clock
    first, dates = parts.date.dropna().iloc[0], parts.date.str.replace(r"[-/., ]+", " ", regex=True)
    orders = _ORDERS + ("mdY", "mdy") * ("." not in first) + ("ymd",) * ("-" in first)
    readings = [_seconds(dates, "%" + " %".join(order)) + np.where(hours.isna(), 0, clock) for order in orders]
    most = max(np.isfinite(reading).sum() for reading in readings)
    readings = [reading for reading in readings if np.isfinite(reading).sum() == most]
    # A log that runs on through midnight shows which of the numbers is the day.
    readings = [reading for reading in readings if not (np.abs(np.diff(reading)) >= _DAY).any()] or readings
    if any((np.abs(np.diff(other - readings[0])) > 1).any() for other in readings):
        raise InputError("could have the day or the month first")
    return np.where(np.isnan(iso), readings[0], iso)


def packed_dates(numbers: Array) -> Array | None:
    """Seconds since 1970, if every number is a date such as 202110, 20211017 or 20211017063000."""
    first = f"{numbers[np.isfinite(numbers).argmax()]:.15g}"
    if not re.fullmatch(r"(1[89]|20)\d\d(0[1-9]|1[012])(\d\d){0,4}", first):
        return None
    seconds = _seconds([f"{value:.15g}" for value in numbers.tolist()], "%Y%m%d%H%M%S"[: len(first) - 2])
    return seconds if np.array_equal(np.isnan(seconds), np.isnan(numbers)) else None


def _seconds(text: Any, format: str) -> Array:
    import pandas as pd

    moments = pd.to_datetime(pd.Index(text), format=format, errors="coerce", utc=True).tz_localize(None)
    return (moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
