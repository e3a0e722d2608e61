"""From an array and a field of view in degrees to the engine's sampling, and from its locations back to degrees."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.api.arrays import AnyArray, Array, LinearArray, SensorArray
from sharpline.core import checks
from sharpline.core.aperture import Aperture
from sharpline.core.beam import grating_period
from sharpline.core.sampling import Interval, Sampling, lattice_step
from sharpline.core.view import FLAT, View, bearings, unit_vectors
from sharpline.errors import InputError

_X, _Y, _Z = np.eye(3)
_BROADSIDE = View(_X[None], _Y, np.zeros(3))
_SIDES = np.array([-1.0, 0.0, 1.0, 0.0])[:, None, None]
#: A field of view is checked for ambiguity at so many points along each angle.
_CHECKED = 121


@dataclass(frozen=True, eq=False)
class Sight:
    """How one array looks at one field of view. Where its phases depend on one number, the sampling is a line."""

    sampling: Sampling
    view: View
    azimuth: Interval  #: radians
    elevation: Interval
    order: NDArray[np.intp] | None  #: sorts the elements of a line, if they need it
    gains: NDArray[np.complex128] | None  #: what the data are divided by
    offset: float = 0.0  #: of a flat array from the origin, along its normal

    def angles(self, table: NDArray) -> dict[str, NDArray[np.float64]]:
        """The fields of `Sources` for a `table` of components."""
        if isinstance(self.sampling, Aperture):
            azimuth, std, rival, width = (table[name] for name in ("location", "std", "rival", "bandwidth"))
            up = np.clip(table["elevation"], *self.elevation), table["elevation_std"], table["rival_elevation"]
        else:
            # Half the angle spanned by one standard error each way: the usual std / cos, but finite at endfire.
            sines = table["location"] + _SIDES * table["std"]
            sines[3] = table["rival"]
            (low, azimuth, high, rival), (under, level, over, other) = self._bearings(sines)
            std, up = np.abs(high - low) / 2, (level, np.abs(over - under) / 2, other)
            width = table["bandwidth"] / np.sqrt(np.maximum(1 - sines[1] ** 2, table["bandwidth"] / 2 + 1e-9))
        names = ["angle_deg", "angle_std_deg", "rival_angle_deg", "bandwidth"]
        names += ["elevation_deg", "elevation_std_deg", "rival_elevation_deg"]
        return dict(zip(names, map(np.degrees, (azimuth, std, rival, width, *up)), strict=True))

    def phase_at_origin(self, azimuth_deg: NDArray, elevation_deg: NDArray) -> NDArray[np.complex128]:
        """What turns a source's amplitude in the plane of a flat array into that at the origin."""
        height = unit_vectors(np.radians(azimuth_deg), np.radians(elevation_deg)) @ self.view.normal
        return np.exp(-2j * np.pi * self.offset * np.nan_to_num(height) / (self.view.normal @ self.view.normal))

    def grid(self, size: int | None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Azimuths and elevations across what can be seen of the field of view; a fixed angle has one value."""
        spans = [self.azimuth, self.elevation]
        if isinstance(self.sampling, Aperture) and not self.sampling.banded and not self.view.is_curved:
            seen = bearings(self.view.outward(self.sampling.lattice(30 / self.sampling.radius)), sum(self.azimuth) / 2)
            spans = [tuple(np.radians(5 * np.round(np.degrees([each.min(), each.max()]) / 5))) for each in seen]
        is_free = [low < high for low, high in spans]
        size = size or (181 if all(is_free) else 1801)
        sizes = size if is_free[0] else 1, (size // 2 + 1 if is_free[0] else size) if is_free[1] else 1
        limits.require("spectrum points", math.prod(sizes), limits.GRID)
        return np.linspace(*spans[0], sizes[0]), np.linspace(*spans[1], sizes[1])

    def locations(self, azimuth: NDArray, elevation: NDArray) -> NDArray[np.float64]:
        """A method's grid for directions (points,) in radians: sines on a line, otherwise (points, 2)."""
        if isinstance(self.sampling, Aperture):
            return np.stack([azimuth, elevation], axis=-1)
        return self.view.inward(unit_vectors(azimuth, elevation))[:, 0]

    def _bearings(self, sines: NDArray) -> tuple[NDArray, NDArray]:
        if self.view is _BROADSIDE:
            return np.arcsin(np.minimum(np.maximum(sines, -1), 1)), 0 * sines
        return bearings(self.view.outward(sines[..., None]), sum(self.azimuth) / 2)


def sight_of(array: AnyArray, fov_deg: Any, elevation_deg: Any) -> Sight:
    if not isinstance(array, LinearArray | SensorArray):
        kinds = "a LinearArray, such as LinearArray.uniform(8), or a SensorArray"
        raise InputError(f"array must be {kinds}, not {type(array).__name__}")
    if isinstance(array, LinearArray):
        if elevation_deg is not None and checks.pair("elevation_deg", elevation_deg) != (0, 0):
            raise InputError("a LinearArray measures one angle; elevation_deg needs a SensorArray")
        return _line_sight(array, None if fov_deg is None else checks.interval("fov_deg", fov_deg))
    fov, elevation = (
        None if value is None else checks.pair(name, value)
        for name, value in (("fov_deg", fov_deg), ("elevation_deg", elevation_deg))
    )
    return _space_sight(array, fov, elevation)


@lru_cache(maxsize=32)
def _line_sight(array: LinearArray, fov_deg: Interval | None) -> Sight:
    low_deg, high_deg = fov_deg or (-90.0, 90.0)
    if low_deg < -90 or high_deg > 90:
        raise InputError(f"fov_deg must lie within -90 and 90 degrees, not {fov_deg}")
    azimuth = math.radians(low_deg), math.radians(high_deg)
    band = math.sin(azimuth[0]), math.sin(azimuth[1])
    if _is_ambiguous(band, array.ambiguity):
        safe = math.floor(array.safe_fov_deg * 10 + 1e-6) / 10
        raise InputError(
            f"this array's spacing makes angles ambiguous between {low_deg:g} and {high_deg:g} degrees: choose a "
            f"sector with fov_deg (--fov); the widest about broadside is ({-safe:g}, {safe:g})"
        )
    sampling, order = _line(array, array.sign * array.positions_wavelengths, band, array.ambiguity)
    gains = None if array.calibration is None else array.calibration.gains
    return Sight(sampling, _BROADSIDE, azimuth, (0.0, 0.0), order, gains)


def _is_ambiguous(band: Interval, ambiguity: float) -> bool:
    """A half-wavelength line confuses only the two endfire directions; allow for a nominal half wavelength."""
    return band[1] - band[0] > ambiguity * (1.002 if ambiguity > 1.99 else 1 + 1e-9)


def _line(array: Array, signed: NDArray, band: Interval, ambiguity: float) -> tuple[Sampling, NDArray[np.intp] | None]:
    """The sampling, with locations as sines, and the order that sorts the elements if they need it."""
    order, (low, high) = np.argsort(signed, kind="stable"), band
    step = lattice_step(signed[order])
    period = 1 / step if step and step >= 0.5 * (1 - 1e-9) else math.inf
    width = period if period <= ambiguity * (1 + 1e-6) else ambiguity
    domain = (-1.0, 1.0) if width > 2 + 1e-8 else ((low + high - width) / 2, (low + high + width) / 2)
    band = domain if high - low >= domain[1] - domain[0] - 1e-9 else band
    step = step if step and step >= 0.1 else None
    sampling = Sampling(
        signed[order], step, domain, band, is_array=True, elements=element_numbers(len(array), array.receivers)[order]
    )
    return sampling, None if (np.diff(order) > 0).all() else order


def element_numbers(elements: int, receivers: int | None) -> NDArray[np.intp]:
    """`Sampling.elements`."""
    number = np.arange(elements)
    return np.stack([number, *(np.divmod(number, receivers) if receivers else np.full((2, elements), -1))], axis=1)


@lru_cache(maxsize=32)
def _space_sight(array: SensorArray, fov_deg: Interval | None, elevation_deg: Interval | None) -> Sight:
    places = array.sign * array.positions_wavelengths
    azimuth, elevation, is_whole_side = _field_of_view(places, fov_deg, elevation_deg)
    view = view_of(places, azimuth, elevation, _front(places) if is_whole_side else None)
    if not len(view.frame):
        raise InputError("all the directions in this field of view give this array the same phases")
    gains = np.exp(2j * np.pi * places @ view.lift) * (1 if array.calibration is None else array.calibration.gains)
    sight = Sight(Aperture.of(places, view, azimuth, elevation), view, azimuth, elevation, None, gains)
    aperture = sight.sampling
    assert isinstance(aperture, Aperture)
    grid = np.meshgrid(np.linspace(*azimuth, _CHECKED), np.linspace(*elevation, _CHECKED))
    wanted = unit_vectors(*grid).reshape(-1, 3)
    if is_whole_side:
        wanted = wanted[wanted @ view.normal >= 0]
    elif not view.is_curved and (wanted @ view.normal).min() < -1e-9:
        raise InputError(
            "a flat array cannot tell its two sides apart, and this field of view takes in both: "
            "choose fov_deg (--fov) and elevation_deg (--elevation) on one side"
        )
    n, sight = view.inward(wanted), replace(sight, offset=float(places.mean(axis=0) @ view.normal))
    if len(view.frame) == 1:
        band, signed = (float(n.min()), float(n.max())), aperture.positions[:, 0]
        if not _is_ambiguous(band, ambiguity := grating_period(signed, 2.0)):
            sampling, order = _line(array, signed, band, ambiguity)
            return replace(sight, sampling=sampling, order=order)
    else:
        limits.require("directions to search, times elements", aperture.search_size, limits.BEAM_VALUES)
        if not aperture.has_wanted_twin(n, 0.02).any():
            return replace(sight, sampling=replace(aperture, elements=element_numbers(len(array), array.receivers)))
    raise InputError(
        "this array's spacing makes directions in this field of view ambiguous: "
        "choose a narrower one with fov_deg (--fov) and elevation_deg (--elevation)"
    )


def view_of(places: NDArray, azimuth: Interval, elevation: Interval, towards: NDArray | None = None) -> View:
    """An angle whose two ends are the same is fixed. A flat array looks `towards`, or to the middle of the field."""
    middle = unit_vectors(sum(azimuth) / 2, sum(elevation) / 2)
    span, lift = np.eye(3), np.zeros(3)
    if elevation[0] == elevation[1]:
        span, lift = span[:2] * math.cos(elevation[0]), _Z * math.sin(elevation[0])
    elif azimuth[0] == azimuth[1]:
        span = np.stack([unit_vectors(azimuth[0], 0.0), _Z])
    return View.of(places, span, lift, middle if towards is None else towards)


def _front(places: NDArray) -> NDArray[np.float64]:
    """The axis along which an array is thinnest, pointing ahead, or else up, or else right."""
    normal = np.linalg.eigh(np.cov(places.T))[1][:, 0]
    return normal * np.sign(normal @ [1e-6, 1, 1e-3]) if abs(normal[2]) < 0.5**0.5 else normal * np.sign(normal[2])


def _field_of_view(
    places: NDArray, fov_deg: Interval | None, elevation_deg: Interval | None
) -> tuple[Interval, Interval, bool]:
    """In radians, with all that the geometry can tell apart for what is not given; and whether that is a whole side."""
    azimuth, elevation = (-math.pi, math.pi), (-math.pi / 2, math.pi / 2)
    thinnest, middling, _ = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(places.T, bias=True))))
    normal, is_fixed = _front(places), elevation_deg is not None and elevation_deg[0] == elevation_deg[1]
    is_flat = abs(np.exp(4j * np.pi * places @ normal).mean()) ** 2 > 0.95 and thinnest < 0.1
    if middling <= FLAT and np.ptp(places[:, :2], axis=0).max() <= FLAT:  # an upright line
        azimuth = (0.0, 0.0)
    elif middling <= FLAT or (is_flat and abs(normal[2]) < 0.5**0.5):
        across = np.linalg.eigh(np.cov(places[:, :2].T))
        facing = math.atan2(*(across[1][:, 0] * np.sign(across[1][:, 0] @ [1e-6, 1])))
        if not is_fixed or across[0][0] < 0.01:
            azimuth = (facing - math.pi / 2, facing + math.pi / 2)
        elevation = (0.0, 0.0) if middling <= FLAT else elevation
    elif is_flat:
        elevation = (0.0, math.pi / 2)
    if fov_deg is None and elevation_deg is None and thinnest <= FLAT < middling:
        middle = sum(azimuth) / 2
        return (middle - math.pi, middle + math.pi), (-math.pi / 2, math.pi / 2), True
    if fov_deg is not None:
        low, high = fov_deg[0], fov_deg[1] + 360 * (fov_deg[1] < fov_deg[0])
        if not 0 <= high - low <= 360 or max(map(abs, fov_deg)) > 360:
            raise InputError(f"fov_deg must span at most 360 degrees, between -360 and 360, not {fov_deg}")
        azimuth = math.radians(low), math.radians(high)
    if elevation_deg is not None:
        if not -90 <= elevation_deg[0] <= elevation_deg[1] <= 90:
            raise InputError(f"elevation_deg must run from low to high within -90 and 90 degrees, not {elevation_deg}")
        elevation = math.radians(elevation_deg[0]), math.radians(elevation_deg[1])
    if azimuth[0] == azimuth[1] and elevation[0] == elevation[1]:
        raise InputError("with both the azimuth and the elevation fixed, there is no direction to find")
    if middling <= FLAT and azimuth[0] < azimuth[1] and elevation[0] < elevation[1]:
        raise InputError("elements on a line measure one angle; fix the other, such as with elevation_deg=(0, 0)")
    return azimuth, elevation, False
