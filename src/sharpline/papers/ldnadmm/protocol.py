"""The direction paper's array, sector and test points."""

from sharpline.api.arrays import LinearArray
from sharpline.simulate import PAPER_POSITIONS

ARRAY = LinearArray(PAPER_POSITIONS, wavelength=1)
SECTOR_DEG = (-6.0, 6.0)
#: Whether the targets have phase 0 at the first element, by the name that tables give it.
PHASES = {"zero phase": True, "random phases": False}

SNRS_DB, PRINTED_SNRS_DB = range(-10, 6), (-10, -5, -1, 2, 5)
SEPARATIONS_DEG, PRINTED_SEPARATIONS_DEG = (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6), (1, 2, 3, 4, 6)
