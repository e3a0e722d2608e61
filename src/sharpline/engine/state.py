"""The memory that the kernels work in. It is allocated once per piece of a batch, never inside a loop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.limits import JOINT_COMPONENTS

#: A proposed split holds two new components beside all the present ones.
SLOTS = JOINT_COMPONENTS + 2
#: A complex component is one column of the model. A real one is two, at +u and -u, after one for the offset.
COLUMNS = 2 * SLOTS + 1
DRAWS = 256
CANDIDATES = 48
PEAKS = 3
SAVED = 3

SETTINGS = np.dtype(
    [
        *[(name, "i8") for name in ("samples", "rows", "snapshots", "capacity", "cells")],
        ("count", "i8"),  # wanted in the band; negative to find it
        ("first_column", "i8"),  # 1 if real, else 0
        ("columns_each", "i8"),  # 2 if real, else 1
        *[(name, "?") for name in ("real", "banded", "is_array", "hides_drift")],
        *[(name, "f8") for name in ("domain_low", "domain_high", "band_low", "band_high", "period")],
        ("search_bins", "f8"),  # the range over which false alarms are counted
        ("log_false_alarm", "f8"),
        ("weight", "f8"),  # the sum of the samples' weights: the energy of one column
        ("spread", "f8"),  # the standard deviation of the positions
        ("freedom", "f8"),  # real numbers in the data, less the offset
        ("cell_width", "f8"),  # of the search grid, which starts at domain_low
        ("known_variance", "f8"),  # of one real number of noise; 0 to estimate it from the residual
        ("known_freedom", "f8"),  # how many real numbers that estimate rests on
        *[(name, "f8") for name in ("centre", "extent")],  # to convert back to the caller's units
    ],
    align=True,
)

WORK = np.dtype(
    [
        ("count", "i8"),
        *[(name, "f8") for name in ("energy", "mean", "floor", "rss", "coefficient_energy", "ridge")],
        ("runner_up", "f8"),  # the log false-alarm chance of the best component that was turned down
        *[(name, "f8", (SLOTS,)) for name in ("u", "low", "high", "std", "gain", "probability")],
        *[(name, "f8", (SLOTS,)) for name in ("gradient", "step", "before")],
        *[(name, "f8", (SLOTS, SLOTS)) for name in ("curvature", "damped")],
        ("saved_count", "i8", (SAVED,)),
        ("saved", "f8", (SAVED, 4, SLOTS)),
        *[(name, "f8", (PEAKS,)) for name in ("peak", "peak_power")],
        ("loaded", "f8", (COLUMNS,)),  # the location whose wave each column holds
        ("stale", "u1", (COLUMNS,)),
        ("pivot", "f8", (COLUMNS,)),  # reciprocals of the Cholesky factor's diagonal
        ("column", "c16", (COLUMNS,)),
        # sum_m x^n conj(a_i) a_j for n = 0, 1, 2, and what is derived from them
        *[(name, "c16", (COLUMNS, COLUMNS)) for name in ("gram", "gram1", "gram2", "factor", "shadow")],
        # The sampler: two lists of components, the present and the proposed.
        ("random", "u8"),
        ("chain_count", "i8", (2,)),
        *[(name, "f8", (2, SLOTS)) for name in ("chain_u", "chain_level")],
        ("chain_slot", "i8", (2, SLOTS)),
        ("members", "i8", (COLUMNS,)),
        *[(name, "f8") for name in ("cut", "typical_level", "lowest_level", "attraction")],
        ("draw_count", "i8", (DRAWS,)),
        ("draws", "f8", (DRAWS, SLOTS)),
        # Its summary.
        ("candidates", "i8"),
        *[(name, "f8", (CANDIDATES,)) for name in ("place", "share", "blur", "matched")],
        ("sums", "f8", (CANDIDATES, 4)),
        ("cost", "f8", (CANDIDATES + 1, SLOTS + 1)),
    ],
    align=True,
)

#: Rows of `State.table`.
POSITION, ROOT_WEIGHT, SHIFT_REAL, SHIFT_IMAG, LATTICE = range(5)
#: Rows of `State.cells`.
FFT_INDEX, EQUALISER = range(2)


class State(NamedTuple):
    """Vectors along the samples are split into real and imaginary rows and zero-padded, for SIMD."""

    settings: Any  #: a `SETTINGS` record
    work: Any  #: a `WORK` record
    table: NDArray  #: (5, padded samples), constant
    cells: NDArray  #: (2, cells), constant
    twiddles: NDArray  #: (stages, 2, FFT length / 2), constant
    waves: NDArray  #: (columns + 2 rows, 2, padded samples): the columns, then the data, then the residual
    solved: NDArray  #: (2, rows, columns): the data's projections on the columns, and the coefficients
    fft: NDArray  #: (2, 2, FFT length)
    power: NDArray  #: (2, cells + 2): the residual's periodogram, and the sampler's proposal
