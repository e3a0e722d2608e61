"""What an array or a record can resolve, as a table."""

import math

from sharpline.api.resolution import Limits
from sharpline.report.text import render


def describe(limits: Limits) -> str:
    pair = f"{limits.separation:.2g} {limits.unit} ({limits.separation / limits.beamwidth:.2f} beamwidths)"
    rows = [
        ("Beamwidth at half power", f"{limits.beamwidth:.3g} {limits.unit}"),
        ("Highest sidelobe", "none" if math.isnan(limits.sidelobe_db) else f"{limits.sidelobe_db:.1f} dB"),
        ("Free of ambiguity within", f"±{limits.unambiguous:.4g} {limits.unit}"),
        ("Best possible standard error", f"{limits.accuracy:.2g} {limits.unit}"),
        (f"Pair that {limits.method} resolves 9 times in 10", "none" if math.isnan(limits.separation) else pair),
    ]
    return render((f"At {limits.snr_db:g} dB per sample and component", ""), rows, "<")


def columns(limits: Limits) -> dict[str, object]:
    """One row."""
    return {name: [value] for name, value in vars(limits).items() if isinstance(value, str | int | float)}
