"""The standard errors of a direction in space, as azimuth and elevation."""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.space import Place, angles, axis_of, height, place_of, radial, visible
from sharpline.engine.model.triangular import backward, forward
from sharpline.engine.posterior.errors import error_variance
from sharpline.engine.state import State


@inner
def _stepped(s: State, k: int, sign: float) -> Place:
    """A component's place, moved by its entries of `work.functional`."""
    place, work = place_of(s.settings, s.fit.parts[k]), s.work
    for p in range(work.parameters):
        step, axis = sign * work.functional[p] * (work.owner[p] == k), axis_of(work.dimension[p])
        place = place[0] + step * (axis == 0), place[1] + step * (axis == 1), place[2] + step * (axis == 2), place[3]
    return visible(s.settings, place, False)


@inner
def angle_error(s: State, k: int, which: int) -> float:
    """Of the azimuth (0) or the elevation (1). Needs `measure_errors`.

    It is half the angle spanned by one standard error each way, which stays finite at the poles and the array's rim.
    """
    settings, work, place = s.settings, s.work, place_of(s.settings, s.fit.parts[k])
    azimuth, elevation = angles(settings, place)
    east, north = math.sin(azimuth), math.cos(azimuth)
    x, y, z = north, -east, 0.0
    if which:
        x, y, z = -east * math.sin(elevation), -north * math.sin(elevation), math.cos(elevation)
    normal, over = settings.frame[3], max(height(settings, place), 1e-6)
    for p in range(work.parameters):
        axis, work.functional[p] = axis_of(work.dimension[p]), 0.0
        if work.owner[p] == k and axis < settings.axes:
            row, lean = settings.frame[axis], radial(settings, place, axis) / over
            along = x * (row[0] - lean * normal[0]) + y * (row[1] - lean * normal[1]) + z * (row[2] - lean * normal[2])
            work.functional[p] = along / settings.radius[axis]
    size = forward(work.damped, work.functional, work.parameters)
    backward(work.damped, work.functional, work.parameters)
    scale = math.sqrt(error_variance(s) / (size + 1e-300))
    ahead, behind = angles(settings, _stepped(s, k, scale))[which], angles(settings, _stepped(s, k, -scale))[which]
    spanned = abs(ahead - behind)
    return 0.5 * min(spanned, math.tau - spanned)
