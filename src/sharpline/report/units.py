"""The units in which frequencies are shown."""

from typing import NamedTuple


class Unit(NamedTuple):
    label: str
    period: str  #: the unit of its reciprocal
    hertz: float  #: in one of it


#: By the name that the command line takes.
UNITS = {
    "Hz": Unit("Hz", "s", 1.0),
    "kHz": Unit("kHz", "ms", 1e3),
    "MHz": Unit("MHz", "µs", 1e6),
    "rpm": Unit("rpm", "min", 1 / 60),
    "per-hour": Unit("cycles/hour", "hour", 1 / 3600),
    "per-day": Unit("cycles/day", "day", 1 / 86400),
    "per-year": Unit("cycles/year", "year", 1 / (365.25 * 86400)),
}
_PERIODS = {unit.label: unit.period for unit in UNITS.values()} | {"cycles/sample": "sample", "s": "Hz"}


def period_unit(label: str) -> str:
    return _PERIODS[label]


def axis_label(label: str) -> str:
    """A sweep over frequency has delays where a time series has frequencies."""
    return f"{'delay' if label == 's' else 'frequency'} ({label})"
