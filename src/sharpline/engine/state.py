"""The memory that the kernels work in. It is allocated once per piece of a batch, never inside a loop.

Inside the engine a location is in bins, a decay in nepers per record, and a chirp in bins per record. Gains,
prices and scores are in nats. A wave is (2, samples): its real and imaginary parts, zero-padded for SIMD.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from sharpline.core.jit import record
from sharpline.limits import JOINT_COMPONENTS

#: The nonlinear parameters of a component. Each is also a bit of `free`, and a row of `State.table`.
#: Three further ones follow: the wander of a line's envelope, or in space the rest of its place.
LOCATION, DECAY, CHIRP, FURTHER = range(4)
RANGE, SPEED, DIMENSIONS = range(FURTHER + 1, FURTHER + 4)
STEADY, SHAPED, EVERY_SHAPE = 1 << LOCATION, 1 << DECAY | 1 << CHIRP, (1 << DIMENSIONS) - 1
#: The other rows of `State.table`.
PRESENT, VARIANCE, GAP, RUN, LATTICE = range(DIMENSIONS, DIMENSIONS + 5)
#: Rows of `State.cells`: where the FFT puts each cell, and the weights that turn it into a gain.
FFT_INDEX, EQUALISER, DIRECT, MIRROR_REAL, MIRROR_IMAG = range(5)
#: In space its first rows are each cell's direction, and this one says whether that is in the field of view.
WANTED = 3
#: Rows of `State.power`.
GAIN, RUNNING_SUM = range(2)
#: Where peaks are sought.
ANYWHERE, INSIDE, OUTSIDE = range(3)
#: Beside a fitted component most of a missing one is already absorbed, so its peak counts this much more.
NEAR_BINS, NEAR_BONUS = 1.5, 2.0
#: Between a peak in the band and its alias outside, the one inside is tried first.
OUTSIDE_DISCOUNT = 0.8

#: A trend is a Legendre series. Its waves come before the components', two terms to a wave.
TREND_TERMS = 4
SLOTS = TREND_TERMS // 2 + JOINT_COMPONENTS
PARAMETERS = DIMENSIONS * JOINT_COMPONENTS
#: A radar's patch has at most so many bins, nodes and cells of its scan, along range and along speed.
PATCH_BINS, PATCH_NODES, PATCH_CELLS = 15, 32, 40
#: Terms of each series in its atoms, and its channels.
PATCH_TERMS, PATCH_CHANNELS = 24, 1024

SECTIONS, ORDER = 6, 24
#: Entries of `NOISE.value`: three, and then three for each section.
WEIGHT_FLOOR, CHANNEL_ERROR, GAIN_ERROR, FIRST_SECTION = range(4)
CENTRE, LOG_WIDTH, LOG_DRIVE = range(3)
NOISE_VALUES = FIRST_SECTION + 3 * SECTIONS
STRONG_ROWS = 32

PEAKS, OFFERS, RIVALS, PAIR_POINTS = 24, 16, 12, 48
#: Entries of `WORK.saved`: before a move, the best move of a step, the best of a path, the best of all, the first
#: climb's, and the best without components.
#: And the best that was scored at all, which a path may have passed by.
BASE, STEP, PATH, BEST, FIRST, NOISE_ALONE, SEEN = range(7)

SETTINGS = record(
    *[(name, "i8") for name in ("samples", "rows", "snapshots", "capacity")],
    ("count", "i8"),  # wanted in the band; negative to find it
    ("dimensions", "i8"),  # how many of a component's parameters may be free
    ("fixed_shape", "i8"),  # the bits of `free` that every component has
    ("trend_slots", "i8"),
    ("slots", "i8"),  # the trend's and the components'; wave `slots * (1 + d) + slot` is a slope along dimension d
    ("is_real", "?"),
    ("is_array", "?"),
    ("is_banded", "?"),
    # Places in space; see `model.space`.
    *[(name, "?") for name in ("is_spatial", "is_curved", "is_patch")],
    *[(name, "i8") for name in ("axes", "places", "sheets")],  # of a direction; of a place; of the scan
    *[(name, "f8", (3,)) for name in ("radius", "lift")],
    ("frame", "f8", (4, 3)),  # and last the normal
    ("box", "f8", (4,)),  # the field of view: two azimuths and two elevations
    ("mixes_wraps", "?"),  # echoes in one cell of a patch may have different wraps of their speed
    ("reach", "f8", (2,)),  # of a patch's range and speed to each side
    *[(name, "i8") for name in ("channels", "run")],  # whose errors have a known structure; the samples of each
    ("structure", "f8"),  # how much more such errors turn a direction than independent ones of the same misfit
    ("is_even", "?"),
    ("fills_lattice", "?"),  # the samples are the first points of the scan's FFT, in order
    ("strong_rows", "i8"),  # all rows if they are eigenvectors, which errors of the channels bend; otherwise 0
    ("finds_shapes", "?"),
    ("finds_colour", "?"),
    ("weighted", "?"),  # the samples have unequal variances
    ("aliased", "?"),  # the sampling's sidelobes are high enough to be mistaken for the main lobe
    ("highest_order", "i8"),  # of the noise's autoregression; 0 off a lattice
    *[(name, "f8") for name in ("domain_low", "domain_high", "band_low", "band_high")],
    ("period", "f8"),  # of the domain if it is a circle, otherwise 0
    ("search_bins", "f8"),  # the range over which false alarms are counted
    ("origin", "f8"),  # the location of frequency zero, where red noise peaks; NaN if that is not in the domain
    ("fastest_decay", "f8"),
    ("spread", "f8"),  # the standard deviation of the positions
    ("centre", "f8", (DIMENSIONS,)),  # the mean of each coordinate
    ("record_end", "f8"),  # the position of the last sample, masked or not
    ("record_length", "f8"),  # a chirp's frequency is that at half of it
    ("numbers", "f8"),  # complex numbers in the data; a real one counts half
    ("log_gamma_snapshots", "f8"),
    ("false_alarm", "f8"),
    ("budget", "f8"),  # of work, in products of one sample of two waves
    *[(name, "i8") for name in ("cells", "cells_per_fft")],
    ("cell_width", "f8"),  # of the search grid, which starts at domain_low
    ("extent", "f8"),  # one record, in the caller's unit of position
    # Where `State.waves` holds each row of: the data, the same whitened, the whitened residual, and the raw one.
    *[(name, "i8") for name in ("data_at", "white_at", "residual_at", "raw_at")],
    # Two more sets of rows for fitting the noise; single waves; three per section; the grid of a pair.
    *[(name, "i8") for name in ("forward_at", "backward_at", "spare_at", "shift_at", "weight_at", "filters_at")],
    ("signal_at", "i8"),  # the data as errors of the channels scale them
    ("grid_at", "i8"),
)

#: A component of an explanation.
PART = record(
    ("theta", "f8", (DIMENSIONS,)),
    ("free", "i8"),
    ("confined", "?"),  # to the band
    ("level", "f8"),  # its own whitened energy over the noise variance
    ("log_excess", "f8"),  # the logarithm of that level, over the least that can be seen
    ("price", "f8"),  # about what it adds to the score
    ("gain", "f8"),  # what the misfit would grow by without it, if the others stayed put
    ("hope", "f8", (FURTHER,)),  # about what freeing a parameter would gain; for the location, splitting in two
    ("tried", "i8"),  # a bit for each move that has failed on it
    ("tried_gain", "f8"),  # its gain at that time
    ("error", "f8", (DIMENSIONS,)),
    ("blur", "f8"),  # the location's error where a sum over the posterior gave it, otherwise 0
    ("probability", "f8"),
    ("rival", "f8", (4,)),  # the likeliest other place for it; NaN if there is none
)

NOISE = record(
    ("sections", "i8"),
    ("is_red", "u1", (SECTIONS,)),  # pinned at frequency zero; the others are humps
    ("value", "f8", (NOISE_VALUES,)),
    ("stride", "f8", (NOISE_VALUES,)),  # about each value's standard error
    ("regressive", "?"),  # an autoregression is fitted after the sections
    ("miscalibrated", "?"),  # errors of the channels are fitted, by their structure
    ("order", "i8"),
    ("reflection", "c16", (ORDER,)),
    ("stamp", "i8"),  # changes whenever the rest does
)

#: An explanation of one signal.
FIT = record(
    ("count", "i8"),
    ("trend", "i8"),  # terms in use
    ("rss", "f8"),  # the whitened residual's energy
    ("variance", "f8"),  # of one complex number of whitened noise
    ("prices", "f8"),
    ("belief", "f8"),  # minus the log posterior
    ("toll", "f8"),  # for the caller's fear of false alarms
    ("score", "f8"),  # their sum, and much more if the count is not the caller's
    ("tried", "i8"),
    ("noise", NOISE, (1,)),  # an array, as Numba cannot assign to a plain nested record
    ("parts", PART, (JOINT_COMPONENTS,)),
)

#: A move that is worth a try.
OFFER = record(
    ("move", "i8"),
    ("part", "i8"),
    ("variant", "i8"),  # a dimension, or whatever else the move has a choice of
    ("theta", "f8", (DIMENSIONS,)),
    ("promise", "f8"),  # about what it will gain; negative for what it can afford to lose
)
#: An explanation that came close to the best.
RIVAL = record(("count", "i8"), ("belief", "f8"), ("signature", "f8"), ("place", "f8", (JOINT_COMPONENTS, 4)))
#: What a radar's patch has beyond the settings; see `model.patch`.
PATCH = record(
    *[(f"{axis}_{name}", "i8") for axis in ("range", "speed") for name in ("bins", "cells")],
    *[(name, "i8") for name in ("fast_nodes", "slow_nodes", "loops")],
    ("wraps", "i8"),  # of the speed, that the transmitters' turns tell apart
    *[(name, "f8") for name in ("sweep", "dwell")],  # the carrier's change over its mean; a chirp's share of a frame
    *[(name, "f8", (PATCH_NODES,)) for name in ("fast", "slow")],
    *[(name, "c16", (PATCH_NODES, PATCH_BINS)) for name in ("fast_filter", "slow_filter")],
    *[(name, "f8", (PATCH_CELLS,)) for name in ("ranges", "speeds")],
    *[(name, "c16", (PATCH_CELLS, PATCH_BINS)) for name in ("range_scan", "speed_scan")],
)

WORK = record(
    # The signal.
    *[(name, "f8") for name in ("energy", "least_variance", "known_variance", "first_toll", "line_toll")],
    ("simplest", "f8", (2,)),  # the best scores so far without a component, and with one
    ("detectable", "f8"),  # the level that a lone line needs
    ("row_energy", "f8", (STRONG_ROWS,)),
    ("centre_speed", "f8"),  # of a patch, in bins
    ("speed_energy", "f8", (PATCH_CELLS,)),
    # The echo that was filled last.
    ("migration", "f8"),
    *[(name, "i8") for name in ("migration_terms", "squint_terms")],
    ("node_values", "c16", (PATCH_NODES,)),
    ("channel_weights", "c16", (PATCH_CHANNELS, PATCH_TERMS)),
    *[(name, "c16", (2 * PATCH_TERMS, PATCH_BINS)) for name in ("fast_moments", "slow_moments")],
    ("patch_kernels", "f8", (PATCH_TERMS, 2, PATCH_BINS**2 + 3)),
    # The whitening filter in force.
    *[(name, "i8") for name in ("stamps", "loaded_stamp")],
    ("log_det", "f8"),
    ("row_scale", "f8", (STRONG_ROWS,)),
    *[(name, "f8") for name in ("loaded_floor", "floor_log_det")],
    ("loaded_section", "f8", (SECTIONS, 3)),
    ("section_log_det", "f8", (SECTIONS,)),
    ("predictor", "c16", (ORDER + 1, ORDER)),
    ("predictor_gain", "f8", (ORDER + 1,)),
    # The linear fit. Each slot has two real columns, for the two parts of its amplitude.
    ("loaded", "f8", (SLOTS, DIMENSIONS)),
    ("loaded_free", "i8", (SLOTS,)),
    ("loaded_slots", "i8"),
    ("stale", "u1", (SLOTS,)),  # reloaded by the last evaluation
    ("is_plain", "u1", (SLOTS,)),  # a steady line at even spacing in white noise
    ("phasors", "c16", (SLOTS, 3)),
    ("has_slopes", "u1", (SLOTS, SLOTS)),  # the products of two slots' slopes are up to date
    ("raw_energy", "f8", (SLOTS,)),
    ("pivot_point", "f8", (SLOTS, DIMENSIONS)),  # where each slope passes through zero
    *[(name, "f8") for name in ("ridge", "penalty")],
    ("gram", "f8", ((1 + DIMENSIONS) * SLOTS, (1 + DIMENSIONS) * SLOTS, 4)),
    ("factor", "f8", (2 * SLOTS, 2 * SLOTS)),
    ("column", "f8", (2, 2 * SLOTS)),
    # The nonlinear fit: the free parameters, in order.
    ("is_linearised", "?"),  # since the last evaluation
    ("parameters", "i8"),
    *[(name, "i8", (PARAMETERS,)) for name in ("owner", "dimension", "wave")],
    ("slope_factor", "c16", (PARAMETERS,)),
    *[(name, "f8", (PARAMETERS,)) for name in ("gradient", "step", "before", "functional")],
    ("moves", "u1", (JOINT_COMPONENTS,)),
    ("shadow", "f8", (PARAMETERS, 2 * SLOTS)),
    *[(name, "f8", (PARAMETERS, PARAMETERS + 2)) for name in ("curvature", "damped")],
    # The search.
    *[(name, "f8") for name in ("effort", "allowance")],
    ("is_rugged", "?"),  # the last measured scan has deeper valleys than noise would, as a comb's has
    ("most_seen", "i8"),  # components, on any path
    ("aliases", "f8", (6, 4)),
    ("born_free", "i8"),  # the bits of `free` that new components start with
    ("peaks", "i8"),
    *[(name, "f8", (PEAKS, 4)) for name in ("peak", "many")],
    ("peak_gain", "f8", (PEAKS,)),
    ("reached", "f8", (JOINT_COMPONENTS,)),  # each component's gap to the tree that joins them
    *[(name, "f8") for name in ("colour_hope", "hump_hope", "hump_centre", "hump_width", "hump_height")],
    *[(name, "f8") for name in ("red_hope", "red_width", "red_height")],
    *[(name, "f8") for name in ("evaluated_belief", "scanned_belief", "best_belief")],  # to tell which fit is meant
    ("achieved", "f8"),  # the gain of the last component added
    ("room", "f8"),  # the prices that a white explanation could pay and still be the best
    ("floor_rss", "f8"),  # what it would then leave
    ("offer_count", "i8"),
    ("offers", OFFER, (OFFERS,)),
    ("chosen", "u1", (JOINT_COMPONENTS,)),
    ("rival_count", "i8"),
    ("rivals", RIVAL, (RIVALS,)),
    ("saved", FIT, (7,)),
    # The posterior.
    *[(name, "f8", (JOINT_COMPONENTS,)) for name in ("odds_against", "best_alias")],
    ("point_shadow", "f8", (PAIR_POINTS, 2, 2 * SLOTS)),
    ("point_factor", "f8", (PAIR_POINTS, 3)),
    *[(name, "f8", (PAIR_POINTS,)) for name in ("point_energy", "point_volume", "gap_prior")],
    ("was_queued", "i8", (PAIR_POINTS,)),  # a bit for each higher point
    ("pair_queue", "i8", (PAIR_POINTS**2 // 2,)),
    ("point_beam", "f8", (PAIR_POINTS, 2)),
)


class State(NamedTuple):
    settings: Any  #: a `SETTINGS` record
    prior: Any  #: a `prior.PRIOR` record
    fit: Any  #: the `FIT` in hand
    work: Any  #: a `WORK` record
    patch: Any  #: a `PATCH` record
    table: NDArray  #: (rows, padded samples), constant
    waves: NDArray  #: (waves, 2, padded samples)
    amplitudes: NDArray  #: (2, rows, columns): the data's projections on the columns, and the coefficients
    cells: NDArray  #: (5, cells), constant
    twiddles: NDArray  #: (stages, 2, FFT length / 2), constant; in space, the beams (channels, 2, cells)
    fft: NDArray  #: (2, 2, FFT length)
    power: NDArray  #: (2, sheets * cells + 2)
    channels: NDArray  #: (4, channels + 5, channels), for `model.channels`
    entries: NDArray  #: the addresses of the functions that are `linked`
