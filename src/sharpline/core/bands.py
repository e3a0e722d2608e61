"""Which slow components of real input belong to the trend."""

from sharpline.core.jit import inner
from sharpline.core.sampling import DRIFT_CYCLES

#: A faster decay, in nepers per record, is a transient worth reporting even if it never oscillates.
DRIFT_NEPERS = 4.0


@inner
def is_drift(cycles: float, nepers: float) -> bool:
    """Of a component with so many cycles and so much decay per record."""
    return cycles < DRIFT_CYCLES * (1 - 1e-9) and abs(nepers) < DRIFT_NEPERS
