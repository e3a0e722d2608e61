"""Where the next component might be, and with what shape."""

import math

from numpy.typing import NDArray

from sharpline.core.jit import inner, linked
from sharpline.core.peaks import parabola
from sharpline.engine.model.space import beyond_band, nearest, on_line
from sharpline.engine.search.beams import find_beams
from sharpline.engine.search.scan import scan
from sharpline.engine.state import ANYWHERE, GAIN, INSIDE, NEAR_BINS, NEAR_BONUS, OUTSIDE, OUTSIDE_DISCOUNT, State

#: Decays are scanned from this many nepers up, in steps of this factor, which lose at most a tenth of the gain.
FIRST_DECAY, DECAY_STEP = 3.0, 3.5
#: Chirps are scanned to this many bins, from where refinement finds them.
CHIRP_STEP = 3.0


@inner
def _highest(values: NDArray) -> float:
    a = b = c = d = values[-1] if len(values) else 0.0  # four at once, as each comparison waits for the last
    for n in range(len(values) >> 2):
        a, b, c, d = (
            max(a, values[4 * n]),
            max(b, values[4 * n + 1]),
            max(c, values[4 * n + 2]),
            max(d, values[4 * n + 3]),
        )
    for n in range(len(values) & ~3, len(values)):
        a = max(a, values[n])
    return max(a, b, c, d)


@linked
def find_peaks(s: State, region: int, most: int, share: float) -> None:
    """The `most` highest maxima of the scan in `region` that reach `share` of the highest, best first."""
    settings, work, power = s.settings, s.work, s.power[GAIN]
    if settings.is_spatial:
        find_beams(s, region, most, share)
        return
    width = settings.cell_width
    first = max(math.ceil((settings.band_low - settings.domain_low) / width), 0)
    last = min(int((settings.band_high - settings.domain_low) / width), settings.cells - 1)
    start, stop = (first, last + 1) if region == INSIDE else (0, settings.cells)
    skipped = max(last + 1 - first, 0) if region == OUTSIDE else 0
    work.peaks = 0
    least = _highest(power[1 + start : 1 + (first if skipped else stop)])
    least = max(least, _highest(power[1 + first + skipped : 1 + stop]) if skipped else 0.0) * share
    least *= OUTSIDE_DISCOUNT if last + 1 - first < settings.cells - 1 else 1.0
    # At the band's edge a slope counts too: the component may be just inside.
    open_left, open_right = (first, last) if region == INSIDE else (-1, -1)
    for cell in range(start, stop):
        left, here, right, shift = power[cell], power[cell + 1], power[cell + 2], 0.0
        is_peak = ((here >= left) | (cell == open_left)) & ((here > right) | (cell == open_right))
        if not is_peak & (here * NEAR_BONUS > least) or first <= cell < first + skipped:
            continue
        if 0 < left < here and 0 < right < here:
            shift, here = parabola(left, here, right)
        location = settings.domain_low + (cell + shift) * width
        here -= settings.snapshots - 1
        here *= NEAR_BONUS if nearest(settings, s.fit, on_line(location), -1)[1] < NEAR_BINS else 1.0
        here *= OUTSIDE_DISCOUNT if region == ANYWHERE and beyond_band(settings, on_line(location)) > width else 1.0
        if work.peaks < most or here > work.peak_gain[most - 1]:
            work.peaks = place = min(work.peaks + 1, most)
            while place > 1 and here > work.peak_gain[place - 2]:
                place -= 1
                work.peak[place, 0], work.peak_gain[place] = work.peak[place - 1, 0], work.peak_gain[place - 1]
            work.peak[place - 1, 0], work.peak_gain[place - 1] = location, here
            least = max(least, work.peak_gain[most - 1]) if work.peaks == most else least
    while work.peaks > 1 and work.peak_gain[work.peaks - 1] < share * work.peak_gain[0]:
        work.peaks -= 1
    if region == INSIDE and not work.peaks:  # a band narrower than a cell, or nothing at all
        work.peaks, work.peak[0, 0], work.peak_gain[0] = 1, 0.5 * (settings.band_low + settings.band_high), 0.0


@inner
def _top(s: State, region: int, decay: float, chirp: float) -> tuple[float, float]:
    """The gain and location of the best component of one shape."""
    scan(s, s.settings.residual_at, decay, chirp)
    find_peaks(s, region, 1, 1.0)
    return (s.work.peak_gain[0], s.work.peak[0, 0]) if s.work.peaks else (0.0, 0.0)


@inner
def best_decay(s: State, region: int) -> tuple[float, float, float]:
    """The gain, location and decay of the best decaying line."""
    best, decay = (0.0, 0.0, 0.0), FIRST_DECAY
    while decay <= max(s.settings.fastest_decay, FIRST_DECAY):
        gain, location = _top(s, region, decay, 0.0)
        if gain > best[0]:
            best = gain, location, decay
        decay *= DECAY_STEP
    return best


@inner
def best_chirp(s: State, region: int, steady_gain: float, widest: float) -> tuple[float, float, float]:
    """The same for a chirp of about `widest` bins at most.

    Its peak falls only as one over the error of the rate, so the rate can be bisected.
    """
    best, size = (0.0, 0.0, 0.0), CHIRP_STEP
    while size <= max(min(s.settings.domain_high - s.settings.domain_low, widest), CHIRP_STEP):
        highest = 0.0
        for chirp in (size, -size):
            gain, location = _top(s, region, 0.0, chirp)
            highest = max(highest, gain)
            if gain > best[0]:
                best = gain, location, chirp
        if highest < 0.6 * max(best[0], steady_gain):
            break
        size *= 2
    size = abs(best[2]) / 3 if best[0] > steady_gain else 0.0
    while size > CHIRP_STEP / 3:
        for chirp in (best[2] + size, best[2] - size):
            gain, location = _top(s, region, 0.0, chirp)
            if gain > best[0]:
                best = gain, location, chirp
        size *= 0.6
    return best
