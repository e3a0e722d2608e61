"""What the names in a file mean: time, index, I and Q, units, and sample rates."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from sharpline.io.options import TIME_UNITS

MOST_SECONDS = 1e11  #: seconds since 1970 have 10 digits, so longer stamps count something finer
_UNIT_WORDS = {
    "ps": "ps picosecond",
    "ns": "ns nsec nanosecond",
    "us": "us μs usec μsec microsecond",
    "ms": "ms msec millis millisecond",
    "s": "s sec second",
    "min": "min minute",
    "h": "h hr hour",
    "d": "d day mjd jd hjd bjd",
    "y": "yr year",
}
_SECONDS = {word: TIME_UNITS[unit] for unit, words in _UNIT_WORDS.items() for word in words.split()}
_TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "date", "elapsed", "tout"}
_INDEX_NAMES = {"index", "idx", "n", "k", "no", "nr", "row", "point", "sequence", "element", "sample"}
_OTHER_UNITS = {"v", "mv", "uv", "μv", "kv", "volt", "volts", "ma", "ampere", "w", "g", "pa", "db", "unit", "-", "a.u."}
_RATE_NAME = re.compile(r"(adc)?(fs|sr|srate|(sample|sampling)(rate|freq|frequency))")
_STEP_NAME = re.compile(r"dt|ts|delta[tx]|(x|t|time)?(inc|increment|interval)|timestep|sampl(e|ing)(interval|period)")
_RATE_UNIT = re.compile(r"([kmg]?)(hz|sps|sa?/s|samples/s)")
_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_PARTNERS = {"i": "q", "re": "im", "real": "imag", "inphase": "quadrature"}


def fold(label: str) -> str:
    """A label without differences of letter case, spacing or character width."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def split_unit(label: str) -> tuple[str, str]:
    """Split "Time (ms)", "t [ms]", "t/ms" or "time_ms" into a name and a unit, which may be empty."""
    label = unicodedata.normalize("NFKC", label).strip()
    if match := re.fullmatch(r"([^(\[]*)[(\[]([^)\]]*)[)\]]\W*", label):
        return match[1].strip(), match[2].strip()
    match = re.fullmatch(r"(.+)[ _/]([^ _/]+)", label)
    if match and (seconds_per(match[2]) or hertz_per(match[2])):
        return match[1].removesuffix(" in").strip(), match[2]
    return label, ""


def seconds_per(unit: str) -> float | None:
    """The length of a unit of time, or None for any other word."""
    word = fold(unit)
    return _SECONDS.get(word) or (_SECONDS.get(word[:-1]) if word.endswith("s") and len(word) > 3 else None)


def hertz_per(unit: str) -> float | None:
    """The size of a unit of frequency or of sample rate, or None for any other word."""
    return _PREFIXES[match[1]] if (match := _RATE_UNIT.fullmatch(fold(unit))) else None


def is_unit(label: str) -> bool:
    name, unit = split_unit(label)
    return bool(unit and not name) or bool(seconds_per(label) or hertz_per(label)) or fold(label) in _OTHER_UNITS


def is_time_name(label: str) -> bool:
    name = split_unit(label)[0]
    words = _words(name)
    spelled_unit = seconds_per(name) and (len(name) > 3 or "jd" in fold(name))
    return words == ["t"] or bool(spelled_unit) or any(word in _TIME_WORDS for word in words[-1:] + words[:1])


def is_index_name(label: str) -> bool:
    return any(word in _INDEX_NAMES for word in _words(label)) or label.strip() == "#"


def stated_rate(label: str, value: float, unit: str = "") -> float | None:
    """The sample rate in Hz that a setting such as ("Sample Interval", 2, "us") states, if it does."""
    name, unit_in_label = split_unit(label)
    name, unit = "".join(_words(name)), unit or unit_in_label
    if not 0 < value < math.inf:
        return None
    rate = math.inf
    if _RATE_NAME.fullmatch(name) and (hertz := hertz_per(unit or "Hz")):
        rate = value * hertz
    elif _STEP_NAME.fullmatch(name) and (seconds := seconds_per(unit or "s")):
        rate = float(f"{1 / value / seconds:.15g}")
    return rate if 1e-30 < rate < 1e30 else None


def first_stated_rate(settings: Iterable[tuple[str, float, str]]) -> float | None:
    return next(filter(None, (stated_rate(*setting) for setting in settings)), None)


def iq_pairs(labels: Sequence[str]) -> dict[int, int]:
    """Map the place of each in-phase label ("I", "ch1_re") to that of its partner ("Q", "ch1_im")."""
    words = [tuple(_words(label.lower().replace("imaginary", "imag").replace("in-ph", "inph"))) for label in labels]
    place_of = {key: place for place, key in enumerate(words)}
    pairs = {}
    for place, key in enumerate(words):
        partner = tuple(_PARTNERS.get(word, word) for word in key)
        if partner != key and partner in place_of and place_of[key] == place:
            pairs[place] = place_of[partner]
    return pairs


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", label).casefold())
