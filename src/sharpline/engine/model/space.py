"""Places: where components lie, how far apart they are, and which are wanted.

On a time series or a line array a place is one location. In space it is up to three components `n` of a direction,
each times `settings.radius` to make it bins. They fill a ball if the array is flat, and lie on its skin if not:

    u = lift + frame^T n + normal sqrt(1 - |n|^2)

A radar has at most two, and then a range and a speed.
"""

import math
from typing import Any

import numpy as np

from sharpline.core.bands import is_drift
from sharpline.core.jit import inner
from sharpline.engine.state import CHIRP, DECAY, FURTHER, LOCATION

Place = tuple[float, float, float, float]


@inner
def on_line(location: float) -> Place:
    return location, 0.0, 0.0, 0.0


@inner
def read_place(stored: Any) -> Place:
    return stored[0], stored[1], stored[2], stored[3]


@inner
def write_place(stored: Any, place: Place) -> None:
    stored[0], stored[1], stored[2], stored[3] = place


@inner
def place_of(settings: Any, owner: Any) -> Place:
    """Of a component or an offer."""
    theta = owner.theta
    if settings.is_spatial:
        return theta[LOCATION], theta[FURTHER], theta[FURTHER + 1], theta[FURTHER + 2]
    return on_line(theta[LOCATION])


@inner
def set_place(settings: Any, owner: Any, place: Place) -> None:
    owner.theta[LOCATION] = place[0]
    if settings.is_spatial:
        owner.theta[FURTHER], owner.theta[FURTHER + 1], owner.theta[FURTHER + 2] = place[1], place[2], place[3]


@inner
def axis_of(dimension: int) -> int:
    """Which entry of a place a parameter is."""
    return 0 if dimension == LOCATION else dimension - FURTHER + 1


@inner
def offset(settings: Any, location: float, origin: float) -> float:
    """`location - origin`, the shorter way round a circular domain."""
    gap = location - origin
    return gap - settings.period * np.floor(gap / settings.period + 0.5) if settings.period else gap


@inner
def apart(settings: Any, a: Place, b: Place) -> float:
    """In bins."""
    if settings.is_spatial:
        return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2 + (a[3] - b[3]) ** 2)
    return abs(offset(settings, a[0], b[0]))


@inner
def breadth(part: Any) -> float:
    """About how many times wider a component's peak is than a steady line's."""
    return 1 + abs(part.theta[DECAY]) / math.pi + abs(part.theta[CHIRP]) / 2


@inner
def distance(settings: Any, a: Any, b: Any) -> float:
    """Between two components, in bins, with their shapes."""
    shapes = abs(a.theta[DECAY] - b.theta[DECAY]) / (2 * math.pi) + abs(a.theta[CHIRP] - b.theta[CHIRP]) / 8
    return apart(settings, place_of(settings, a), place_of(settings, b)) + shapes


@inner
def nearest(settings: Any, fit: Any, place: Place, skip: int) -> tuple[int, float]:
    """The component other than `skip` that lies closest to `place`, and how far that is in its own breadths."""
    closest, least = -1, math.inf
    for k in range(fit.count):
        part = fit.parts[k]
        gap = apart(settings, place, place_of(settings, part))
        gap = gap / breadth(part) if part.theta[DECAY] or part.theta[CHIRP] else gap
        if k != skip and gap < least:
            closest, least = k, gap
    return closest, least


@inner
def neighbour(settings: Any, fit: Any, k: int) -> tuple[int, float]:
    return nearest(settings, fit, place_of(settings, fit.parts[k]), k)


@inner
def radial(settings: Any, place: Place, axis: int) -> float:
    """One component of `n`."""
    return place[axis] / settings.radius[axis] if axis < settings.axes else 0.0


@inner
def squared_radius(settings: Any, place: Place) -> float:
    return radial(settings, place, 0) ** 2 + radial(settings, place, 1) ** 2 + radial(settings, place, 2) ** 2


@inner
def height(settings: Any, place: Place) -> float:
    """What a flat array cannot see of a direction."""
    return math.sqrt(max(1 - squared_radius(settings, place), 0.0))


@inner
def angles(settings: Any, place: Place) -> tuple[float, float]:
    """The azimuth, within half a turn of the middle of the field of view, and the elevation, in radians."""
    over = height(settings, place)
    x, y, z = settings.lift[0], settings.lift[1], settings.lift[2]
    for axis in range(4):
        share, row = radial(settings, place, axis) if axis < 3 else over, settings.frame[axis]
        x, y, z = x + share * row[0], y + share * row[1], z + share * row[2]
    middle = 0.5 * (settings.box[0] + settings.box[1])
    turn = math.atan2(x, y) - middle
    return middle + turn - math.tau * np.floor(turn / math.tau + 0.5), math.atan2(z, math.sqrt(x * x + y * y))


@inner
def _facing(settings: Any, axis: int, u: tuple[float, float, float], unchanged: float) -> float:
    if axis >= settings.axes:
        return unchanged
    row = settings.frame[axis]
    along = u[0] * row[0] + u[1] * row[1] + u[2] * row[2]
    return settings.radius[axis] * along / (row[0] ** 2 + row[1] ** 2 + row[2] ** 2)


@inner
def turned_to(settings: Any, place: Place, azimuth: float, elevation: float) -> Place:
    """The place in this direction; a range and a speed stay."""
    level = math.cos(elevation)
    u = math.sin(azimuth) * level, math.cos(azimuth) * level, math.sin(elevation)
    return (
        _facing(settings, 0, u, place[0]),
        _facing(settings, 1, u, place[1]),
        _facing(settings, 2, u, place[2]),
        place[3],
    )


@inner
def visible(settings: Any, place: Place, confined: bool) -> Place:
    """The nearest place that is a direction; if `confined`, one in the field of view."""
    size = squared_radius(settings, place)
    if size > 1 or settings.is_curved:
        scale, axes = 1 / math.sqrt(size + 1e-300), settings.axes
        place = place[0] * scale, place[1] * (scale if axes > 1 else 1), place[2] * (scale if axes > 2 else 1), place[3]
    if confined and beyond_band(settings, place) > 0:
        (azimuth, elevation), box = angles(settings, place), settings.box
        return turned_to(settings, place, min(max(azimuth, box[0]), box[1]), min(max(elevation, box[2]), box[3]))
    return place


@inner
def beyond_band(settings: Any, place: Place) -> float:
    """The distance past the band's nearer edge, in about bins; negative inside."""
    if not settings.is_banded and settings.is_spatial:
        return -1.0
    if settings.is_spatial:
        (azimuth, elevation), box = angles(settings, place), settings.box
        return (
            max(box[0] - azimuth, azimuth - box[1], box[2] - elevation, elevation - box[3]) - 1e-7
        ) * settings.extent
    half = 0.5 * (settings.band_high - settings.band_low)
    return abs(offset(settings, place[0], settings.band_low + half)) - half - 1e-9


@inner
def in_band(settings: Any, part: Any) -> bool:
    drifts = settings.trend_slots > 0 and not part.confined and is_drift(part.theta[LOCATION], part.theta[DECAY])
    return beyond_band(settings, place_of(settings, part)) <= 0 and not drifts


@inner
def count_in_band(settings: Any, fit: Any) -> int:
    found = 0
    for k in range(fit.count):
        found += in_band(settings, fit.parts[k])
    return found
