"""What an array or a record of a given length can resolve at a given SNR."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.api.arrays import AnyArray, LinearArray, SensorArray
from sharpline.api.directions import estimate_directions
from sharpline.api.frequencies import estimate_frequencies
from sharpline.api.results import Tabled
from sharpline.api.sight import sight_of
from sharpline.core import checks
from sharpline.core.beam import beamwidth, pattern
from sharpline.core.bounds import cramer_rao, cramer_rao_in_space
from sharpline.core.progress import blocks
from sharpline.core.steering import steering
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike
from sharpline.metrics import pair_resolved
from sharpline.simulate import complex_noise, random_phases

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
    elevation: "Limits | None" = None  #: the same along the elevation, for a `SensorArray`


def resolution_limits(
    sampling: AnyArray | int,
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

    For a `SensorArray` the figures are those in azimuth, at boresight and with the elevation unknown.
    `Limits.elevation` has those in elevation: at boresight too, but 45 degrees up for a level array.
    """
    if not -100 <= checks.real_number("snr_db", snr_db) <= 200:
        raise InputError(f"snr_db must lie between -100 and 200, not {snr_db}")
    trials, snapshots = (checks.whole_number("trials", trials, 10), checks.whole_number("snapshots", snapshots, 1))
    to_unit: Callable[[Floats | float], Floats]
    if fs is not None and isinstance(sampling, LinearArray | SensorArray):
        raise InputError("fs applies to a record, not to an array")
    if isinstance(sampling, SensorArray):
        return _limits_in_space(sampling, snr_db, (trials, snapshots), method, seed, workers, progress)
    if isinstance(sampling, LinearArray):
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
    waves = partial(steering, positions)
    separation = _smallest_resolved(locate, waves, snr, (trials, snapshots), min(width, period / 6), seed, progress)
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


def _limits_in_space(
    given: SensorArray,
    snr_db: float,
    shape: tuple[int, int],
    method: MethodLike,
    seed: int,
    workers: int | None,
    progress: bool,
) -> Limits:
    array, field = SensorArray(given.positions, wavelength=given.wavelength), _widest_field(given)
    sight = sight_of(array, **field)
    limits.require("simulated values", math.prod(shape) * len(array), limits.GRID)
    is_level = abs(sight.view.normal[2]) > 0.9 or sight.elevation[0] == 0 < sight.elevation[1]
    free = [which for which, (low, high) in enumerate((sight.azimuth, sight.elevation)) if low < high]

    def along(which: int) -> Limits:
        centre = np.array([np.degrees(sum(sight.azimuth) / 2), 45.0 * (is_level and which)])
        reach = np.degrees(np.abs(sight.grid(3)[which] - np.radians(centre[which])).max())
        reach = min(reach, 45.0) if is_level and which else reach

        def waves(offset: NDArray) -> NDArray:
            return array.steering(*(centre[n] + offset * (n == which) for n in range(2)))

        def locate(samples: NDArray) -> Floats:
            found = estimate_directions(
                samples, array, max_count=3, method=method, snapshot_axis=1, workers=workers, **field
            )
            return np.sort((found.angle_deg, found.elevation_deg)[which] - centre[which], axis=1)

        offset = np.linspace(-reach, reach, 2001)
        power = np.abs(waves(np.zeros(1))[:, 0].conj() @ waves(offset) / len(array)) ** 2
        main = np.flatnonzero(np.append(np.diff(power[1000:]) > 0, True))[0]
        width = 2 * float(np.interp(-0.5, -power[1000 : 1001 + main], offset[1000 : 1001 + main]))
        bound = cramer_rao_in_space(
            array.positions_wavelengths, centre[:1], centre[1:], [1.0], 10 ** (-snr_db / 10), shape[1]
        )
        return Limits(
            unit="deg",
            snr_db=snr_db,
            method=getattr(method, "name", str(method)),
            beamwidth=width,
            sidelobe_db=10 * math.log10(power[1001 + main :].max()) if main < 1000 else math.nan,
            unambiguous=float(reach),
            accuracy=float(bound[which][0]),
            separation=_smallest_resolved(locate, waves, snr_db, shape, min(width, reach / 2), seed, progress),
            offset=offset,
            pattern_db=10 * np.log10(np.maximum(power, 1e-12)),
        )

    return replace(along(free[0]), elevation=along(1) if len(free) > 1 else None)


def _widest_field(array: SensorArray) -> dict[str, Any]:
    """The default field of view, or else the widest square about boresight that is not ambiguous."""
    for reach in (None, *range(85, 0, -5)):
        field = dict.fromkeys(("fov_deg", "elevation_deg"), reach and (-reach, reach))
        with suppress(InputError):
            sight_of(array, **field)
            return field
    return dict.fromkeys(("fov_deg", "elevation_deg"))


def _highest_sidelobe_db(positions: Floats, period: float, width: float) -> float:
    """The highest lobe that a beam at broadside has within the unambiguous span."""
    offset = np.linspace(0, period / 2, min(math.ceil(20 * period / width), 2**16))
    power = np.concatenate([pattern(positions, part) for part in np.array_split(offset, 1 + offset.size // 512)])
    rising = np.flatnonzero(np.diff(power) > 0)
    return 10 * math.log10(power[rising[0] :].max()) if rising.size else math.nan


def _smallest_resolved(
    locate: Callable[[NDArray], Floats],
    waves: Callable[[NDArray], NDArray],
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
        clean = random_phases((trials, snapshots, 2), rng) @ waves(truth).mT
        samples = clean + 10 ** (-snr_db / 20) * complex_noise(clean.shape, rng)
        if pair_resolved(locate(samples), truth).mean() >= _RELIABLE:
            high = resolved = separation
        else:
            low = separation
    return resolved
