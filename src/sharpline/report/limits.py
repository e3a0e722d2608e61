"""What an array or a record can resolve, as a table."""

import math

from sharpline.api.resolution import Limits
from sharpline.report.text import render


def describe(limits: Limits) -> str:
    names = ["Beamwidth at half power", "Highest sidelobe", "Free of ambiguity within", "Best possible standard error"]
    names.append(f"Pair that {limits.method} resolves 9 times in 10")
    headings, cuts = (["azimuth", "elevation"], [limits, limits.elevation]) if limits.elevation else ([""], [limits])
    rows = zip(names, *map(_figures, cuts), strict=True)
    return render((f"At {limits.snr_db:g} dB per sample and component", *headings), rows, "<")


def _figures(limits: Limits) -> list[str]:
    pair = f"{limits.separation:.2g} {limits.unit} ({limits.separation / limits.beamwidth:.2f} beamwidths)"
    return [
        f"{limits.beamwidth:.3g} {limits.unit}",
        "none" if math.isnan(limits.sidelobe_db) else f"{limits.sidelobe_db:.1f} dB",
        f"±{limits.unambiguous:.4g} {limits.unit}",
        f"{limits.accuracy:.2g} {limits.unit}",
        "none" if math.isnan(limits.separation) else pair,
    ]


def figures(limits: Limits) -> dict[str, object]:
    own = {name: value for name, value in vars(limits).items() if isinstance(value, str | int | float)}
    shared = ("unit", "snr_db", "method")
    upward = figures(limits.elevation) if limits.elevation else {}
    return own | {f"elevation_{name}": value for name, value in upward.items() if name not in shared}


def columns(limits: Limits) -> dict[str, object]:
    """One row."""
    return {name: [value] for name, value in figures(limits).items()}
