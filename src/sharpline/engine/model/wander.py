"""A slight wander of a line's envelope: the terms `t^2` and `t^3` of its decay, and `t^3` of its phase.

No real ring-down is exactly exponential. Without these terms, a clean enough one is fitted as two lines that cancel.
They are not reported: in the end the line is replaced by the nearest one without them.
"""

import math
from typing import Any

from sharpline.core.jit import inner
from sharpline.engine.model.vectors import fading
from sharpline.engine.state import CHIRP, DECAY, DIMENSIONS, FURTHER, LOCATION, State

#: The usual size of a term, in nepers or radians RMS. Anything much larger is another line.
SLIGHT = 0.15


@inner
def wanders(settings: Any, part: Any) -> bool:
    return part.free >> FURTHER != 0 and not settings.is_spatial


@inner
def unit_departure(part: Any, dimension: int) -> float:
    """How far a term of size 1 takes the envelope from any without it, in nepers or radians RMS."""
    decay = abs(part.theta[DECAY])
    if dimension == FURTHER:
        return 1 / (13.4 + 2 * decay**2)
    return (1.0 if dimension & 1 else math.tau) / (53 + 1.33 * decay**3)


@inner
def wander_price(s: State, part: Any) -> float:
    """Each term may be of any size up to slight."""
    price = 0.0
    for d in range(FURTHER, DIMENSIONS):
        if part.free >> d & 1:
            size = (part.theta[d] * unit_departure(part, d)) ** 2
            price += s.prior.wander + 0.5 * math.log1p(part.level * size) + size / SLIGHT**2
    return price


@inner
def straighten(s: State, part: Any) -> complex:
    """Put the least-squares line in place of a wandering one; return the change of its log amplitude at `t = 0`."""
    theta, time, samples = part.theta, s.table[LOCATION], s.settings.samples
    weight, start = s.waves[s.settings.spare_at, 0], time[0 if part.theta[DECAY] >= 0 else samples - 1]
    total = mean = 0.0
    for m in range(samples):
        weight[m] = fading(2 * abs(theta[DECAY] * (time[m] - start)))
        total, mean = total + weight[m], mean + weight[m] * time[m]
    mean /= total
    m2 = m3 = m4 = m5 = 1e-300
    for m in range(samples):
        x = time[m] - mean
        share = weight[m] * x * x / total
        m2, m3, m4, m5 = m2 + share, m3 + share * x, m4 + share * x * x, m5 + share * x * x * x
    # About the mean, x^2 is nearest to m2 + skew x; x^3 is nearest to m3 + x m4 / m2, plus `bend` times x^2's rest.
    skew = m3 / m2
    bend = (m5 - m2 * m3 - skew * m4) / max(m4 - m2 * m2 - skew * m3, 1e-12 * m4)
    square, cube, phase = theta[FURTHER] + 3 * mean * theta[FURTHER + 2], theta[FURTHER + 2], theta[FURTHER + 1]
    slope = 2 * mean * theta[FURTHER] + cube * (3 * mean**2 + m4 / m2) + square * skew
    level = theta[FURTHER] * mean**2 + cube * (mean**3 + m3) + square * m2
    curve, tilt = phase * (3 * mean + bend), phase * (3 * mean**2 + m4 / m2 - bend * skew)
    turns = phase * (mean**3 + m3 - bend * m2)
    # A brief line's bend, carried on to the record's middle, could lead off the axis.
    low, high, reach = s.settings.domain_low, s.settings.domain_high, s.settings.record_length - 2 * mean
    is_on_axis = s.settings.period or low <= theta[LOCATION] + tilt + curve * reach <= high
    if not is_on_axis or abs(theta[CHIRP] + 2 * curve) > high - low:
        curve, tilt, turns = 0.0, tilt + curve * skew, turns + curve * m2
    theta[DECAY] += slope
    theta[CHIRP] += 2 * curve
    theta[LOCATION] += tilt + curve * reach
    theta[FURTHER] = theta[FURTHER + 1] = theta[FURTHER + 2] = 0.0
    return complex(slope * mean - level, math.tau * (turns - tilt * mean + curve * mean**2))
