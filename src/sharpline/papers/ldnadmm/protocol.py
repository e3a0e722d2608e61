"""The direction paper's array, sector and test points."""

import numpy as np
from numpy.typing import NDArray

from sharpline.api.arrays import LinearArray
from sharpline.papers.settings import Settings
from sharpline.simulate import PAPER_POSITIONS, paper_angles

ARRAY = LinearArray(PAPER_POSITIONS, wavelength=1)
SECTOR_DEG = (-6.0, 6.0)
#: Whether the targets have phase 0 at the first element, by the name that tables give it.
PHASES = {"zero phase": True, "random phases": False}

SNRS_DB, PRINTED_SNRS_DB = range(-10, 6), (-10, -5, -1, 2, 5)
SEPARATIONS_DEG, PRINTED_SEPARATIONS_DEG = (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6), (1, 2, 3, 4, 6)
Separation = float | tuple[float, float]
#: Drawn uniformly, so that no constant answer can fit it.
ANY_SEPARATION = (1, 6)
#: Separations and SNRs: those that the paper's text gives figures for, and ours.
HEADLINE_POINTS: tuple[tuple[Separation, float], ...] = ((2, 0), (4, 0), (4, -1), (ANY_SEPARATION, 0))


def angles(gap: Separation | None, settings: Settings) -> NDArray[np.float64]:
    """The true angles (trials, count) of one target, or of a pair `gap` degrees apart."""
    if isinstance(gap, tuple):
        gaps = settings.rng.uniform(*gap, (settings.trials, 1))
        return paper_angles(settings.trials, 0, seed=settings.rng) + gaps * [0, 1]
    return paper_angles(settings.trials, gap, seed=settings.rng)


def point_label(point: tuple[Separation, float]) -> str:
    gap, snr_db = point
    return f"{'{}° to {}'.format(*gap) if isinstance(gap, tuple) else gap}°, {snr_db} dB"
