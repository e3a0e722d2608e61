"""What an array or a record of a given length can resolve at a given SNR."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.api.arrays import LinearArray
from sharpline.api.directions import estimate_directions
from sharpline.api.frequencies import estimate_frequencies
from sharpline.api.results import Tabled
from sharpline.batch.progress import blocks
from sharpline.core import checks
from sharpline.core.beam import beamwidth, pattern
from sharpline.core.bounds import cramer_rao
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike
from sharpline.metrics import pair_resolved
from sharpline.simulate import observe, random_phases

_RELIABLE = 0.9
_SEARCH_STEPS = 9
_CLOSEST, _WIDEST = 1e-3, 3.0  # separations tried, in beamwidths
#: A longer record is simulated at this length with the same total energy, which sets the resolution in bins.
_LONGEST_SIMULATED = 256

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Limits(Tabled):
    """Figures in `unit`: "deg" at broadside for an array; "Hz" or "cycles/sample" for a complex record."""

    REPORT: ClassVar[str] = "limits"

    unit: str
    snr_db: float
    method: str
    beamwidth: float  #: of the main lobe, at half power
    sidelobe_db: float  #: the highest, within the unambiguous span; NaN if there is none
    unambiguous: float  #: locations between minus and plus this cannot be mistaken for each other
    accuracy: float  #: the Cramer-Rao bound on the standard error of a lone component
    separation: float  #: the smallest at which an equal pair is resolved nine times in ten; NaN if none is
    offset: Floats  #: from the centre of the beam
    pattern_db: Floats


def resolution_limits(
    sampling: LinearArray | int,
    snr_db: float,
    *,
    fs: float | None = None,
    snapshots: int = 1,
    method: MethodLike = "auto",
    trials: int = 200,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> Limits:
    """The limits of an array, or of a record of so many complex samples at the rate `fs`.

    `snr_db` is each component's power over the noise power per sample. The separation is found by
    simulating `trials` pairs of equal amplitude and random phase. A pair is resolved when the method, not
    told the count, finds exactly two components, each within half the separation of its own.
    """
    if not -100 <= checks.real_number("snr_db", snr_db) <= 200:
        raise InputError(f"snr_db must lie between -100 and 200, not {snr_db}")
    trials, snapshots = (checks.whole_number("trials", trials, 10), checks.whole_number("snapshots", snapshots, 1))
    to_unit: Callable[[Floats | float], Floats]
    if isinstance(sampling, LinearArray):
        if fs is not None:
            raise InputError("fs applies to a record, not to an array")
        array = LinearArray(sampling.positions, wavelength=sampling.wavelength)
        positions, snr, period = array.positions_wavelengths, snr_db, min(array.ambiguity, 2.0)
        unit, unambiguous = "deg", array.safe_fov_deg

        def to_unit(width: Floats | float) -> Floats:
            return 2 * np.degrees(np.arcsin(np.clip(np.divide(width, 2), -1, 1)))

        def locate(samples: NDArray) -> Floats:
            fov = (-unambiguous, unambiguous)
            found = estimate_directions(
                samples, array, max_count=3, fov_deg=fov, method=method, snapshot_axis=1, workers=workers
            )
            return np.sin(np.radians(found.angle_deg))

    else:
        length = checks.whole_number("the number of samples", sampling, 4)
        rate = 1.0 if fs is None else checks.real_number("fs", fs)
        if snapshots > 1 or rate <= 0:
            raise InputError("a record needs a positive fs, and has no snapshots")
        positions, period = np.arange(min(length, _LONGEST_SIMULATED), dtype=float), 1.0
        snr = snr_db + 10 * math.log10(length / len(positions))
        unit, unambiguous = "cycles/sample" if fs is None else "Hz", rate / 2

        def to_unit(width: Floats | float) -> Floats:
            return np.multiply(width, rate * len(positions) / length)

        def locate(samples: NDArray) -> Floats:
            return estimate_frequencies(samples[:, 0], max_count=3, method=method, workers=workers).frequency

    limits.require("simulated values", trials * snapshots * len(positions), limits.GRID)
    width = beamwidth(positions)
    offset = np.linspace(-period / 2, period / 2, 2001)
    separation = _smallest_resolved(locate, positions, snr, (trials, snapshots), min(width, period / 6), seed, progress)
    return Limits(
        unit=unit,
        snr_db=snr_db,
        method=getattr(method, "name", str(method)),
        beamwidth=float(to_unit(width)),
        sidelobe_db=_highest_sidelobe_db(positions, period, width),
        unambiguous=unambiguous,
        accuracy=float(to_unit(cramer_rao(positions, [0.0], [1.0], 10 ** (-snr / 10), snapshots)[0])),
        separation=float(to_unit(separation)),
        offset=to_unit(2 * offset) / 2,
        pattern_db=10 * np.log10(np.maximum(pattern(positions, offset), 1e-12)),
    )


def _highest_sidelobe_db(positions: Floats, period: float, width: float) -> float:
    """The highest lobe that a beam at broadside has within the unambiguous span."""
    offset = np.linspace(0, period / 2, min(math.ceil(20 * period / width), 2**16))
    power = np.concatenate([pattern(positions, part) for part in np.array_split(offset, 1 + offset.size // 512)])
    rising = np.flatnonzero(np.diff(power) > 0)
    return 10 * math.log10(power[rising[0] :].max()) if rising.size else math.nan


def _smallest_resolved(
    locate: Callable[[NDArray], Floats],
    positions: Floats,
    snr_db: float,
    shape: tuple[int, int],
    width: float,
    seed: int,
    progress: bool,
) -> float:
    """Bisect on the separation. Every step reuses the same phases and noise, which keeps the curve smooth."""
    trials, snapshots = shape
    low, high, resolved = _CLOSEST * width, _WIDEST * width, math.nan
    for _ in blocks(_SEARCH_STEPS, "steps", largest=1, show=progress):
        separation, rng = math.sqrt(low * high), np.random.default_rng(seed)
        truth = rng.uniform(-0.1, 0.1, (trials, 1)) * width + np.array([-0.5, 0.5]) * separation
        location = truth.repeat(snapshots, axis=0)
        scenes = observe(positions, location, random_phases(location.shape, rng), snr_db, signal_power=1, seed=rng)
        if pair_resolved(locate(scenes.samples.reshape(trials, snapshots, -1)), truth).mean() >= _RELIABLE:
            high = resolved = separation
        else:
            low = separation
    return resolved
