"""The largest inputs that sharpline accepts. Anything past them is refused before work begins."""

from sharpline.errors import InputError

SAMPLES = 2**25  #: per signal
ELEMENTS = 4096
SNAPSHOT_VALUES = 2**26  #: snapshots times elements, per scene
JOINT_COMPONENTS = 96  #: fitted together: in a short record, an array or one subband of a long record
LOCATED = 32  #: by a classical method or a network
LINES = 1024  #: in a long record
BEAM_VALUES = 2**25  #: directions searched times elements, on an array that is no line
GRID = 2**24  #: points of one spectrum
SPECTRUM_VALUES = 2**30  #: points of all spectra of one call
MODEL_BYTES = 2**28
SEARCH_BINS = 2**20  #: resolution cells to search, unless the samples are evenly spaced


def require(what: str, value: float, limit: int) -> None:
    if value > limit:
        raise InputError(f"too many {what}: {value:,.0f}, where the limit is {limit:,}")
