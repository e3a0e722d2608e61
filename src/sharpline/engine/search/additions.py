"""The moves that make an explanation larger: a new component, a shape for an old one, or more trend."""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.linear import form_raw_residual
from sharpline.engine.model.noise import is_coloured
from sharpline.engine.model.patch import whole_wraps
from sharpline.engine.model.space import Place, beyond_band, count_in_band, nearest, offset, read_place, write_place
from sharpline.engine.model.vectors import product
from sharpline.engine.search.moves import ADD, ADD_MANY, FREE, TREND, offer, offer_at, offer_place
from sharpline.engine.search.review import measure_hopes
from sharpline.engine.search.scan import measure_colour, scan, scan_contrast
from sharpline.engine.search.seeds import best_chirp, best_decay, find_peaks
from sharpline.engine.state import ANYWHERE, CHIRP, DECAY, INSIDE, OUTSIDE, PEAKS, SHAPED, TREND_TERMS, State

#: A peak is tried if it reaches this share of what a lone line needs, or of the whole residual.
PEAK_SHARE, RESIDUAL_SHARE = 0.5, 0.1
#: So many peaks are tried in turn, while none pays, if they reach this share of the highest.
TRIED_PEAKS, RIVAL_SHARE = 3, 0.45
#: Peaks within a factor of two of the highest are added together: from this count on; in a patch; and if each is
#: clear of the noise and of the others, in so many even samples.
MANY_FROM, FEWEST_AT_ONCE, CLEAN_SAMPLES = 12, 4, 32
#: A stretch of spectrum that stands out by so many nats may be a faint decay or chirp.
WIDE_PEAK = 6.0


@inner
def least_promise(s: State) -> float:
    excess = 2.0 if s.work.is_rugged and s.work.floor_rss < math.inf else s.work.detectable - s.settings.snapshots
    level, whole = 1 + PEAK_SHARE * excess, s.fit.rss / s.fit.variance
    # With a count there is no looking ahead. A peak that is still in the residual counts towards the noise.
    return level / (1 + 2 * level / whole) if s.settings.count >= 0 else min(level, RESIDUAL_SHARE * whole)


@inner
def scan_residual(s: State) -> None:
    scan(s, s.settings.residual_at, 0.0, 0.0)
    measure_colour(s)
    s.work.scanned_belief = s.fit.belief


@inner
def offer_trend(s: State) -> None:
    """As many terms as seem to be there."""
    terms, total = 0, 0.0
    for term in range(s.fit.trend, TREND_TERMS if s.settings.trend_slots else 0):
        hope = 1.0 - s.settings.snapshots
        for row in range(s.settings.rows):
            beam = product(s.waves[term // 2], s.waves[s.settings.residual_at + row])
            norm = s.work.gram[term // 2, term // 2, 3 * (term & 1)] * s.fit.variance
            hope += (beam.imag if term & 1 else beam.real) ** 2 / norm
        if hope > s.prior.trend:
            terms, total = term + 1, total + hope
    if terms:
        offer(s, TREND, 0, terms, total)


@inner
def _offer_peaks(s: State, region: int, most: int, least: float) -> None:
    find_peaks(s, region, most, RIVAL_SHARE)
    for n in range(s.work.peaks):
        if s.work.peak_gain[n] > least:
            offer_place(s, ADD, 0, int(region == INSIDE), s.work.peak_gain[n], read_place(s.work.peak[n]))


@inner
def _offer_many(s: State, region: int, room: int) -> None:
    settings, work, number = s.settings, s.work, 0
    is_crowd = s.fit.count >= MANY_FROM or settings.is_patch
    least = least_promise(s) if is_crowd else work.detectable
    find_peaks(s, region, min(PEAKS, max(s.fit.count // 2, FEWEST_AT_ONCE), room), 0.5)
    for n in range(work.peaks):
        place = read_place(work.peak[n])
        is_clear = work.peak_gain[n] > least and nearest(settings, s.fit, place, -1)[1] > 1
        for other in range(number):  # neither a sidelobe nor a wrap of a higher peak
            if settings.is_patch:
                speeds = place[3] - work.many[other, 3]
                is_clear &= math.hypot(place[2] - work.many[other, 2], speeds - whole_wraps(s.patch, speeds)) > 1
            else:
                is_clear &= is_crowd or abs(offset(settings, place[0], work.many[other, 0])) > 2
        if is_clear and (number or not (n and settings.is_patch)):
            write_place(work.many[number], place)
            number += 1
    if number > 1:
        offer(s, ADD_MANY, 0, number, work.peak_gain[0])


@inner
def _offer_steady(s: State, missing: int, room: int) -> Place:
    """Returns the place of the highest peak."""
    settings, work, least = s.settings, s.work, least_promise(s)
    if settings.count < 0:
        has_clean_peaks = settings.is_patch or (settings.is_even and settings.samples >= CLEAN_SAMPLES)
        if (s.fit.count >= MANY_FROM or has_clean_peaks) and room > 1 and not settings.aliased:
            _offer_many(s, ANYWHERE, room)
        _offer_peaks(s, ANYWHERE, TRIED_PEAKS, least)
        return read_place(work.peak[0])
    if missing > 0:
        _offer_peaks(s, INSIDE, 2, -math.inf)
        least = max(least, work.peak_gain[0])
    highest, before = read_place(work.peak[0]), work.offer_count
    if room > missing and settings.is_banded:
        _offer_peaks(s, OUTSIDE, 1, least)
        # One just outside may be the one that the caller counted, so the band's edge gets the first try.
        if work.offer_count > before and missing > 0 and beyond_band(settings, read_place(work.peak[0])) < 1:
            work.offers[before].variant = 1
    return highest if missing > 0 else read_place(work.peak[0])


@inner
def _offer_shaped(s: State, region: int, shapes: int, steady_gain: float) -> None:
    bar = steady_gain if s.settings.count >= 0 and region == INSIDE else max(steady_gain, s.work.detectable)
    measure_colour(s)
    widest = math.inf if s.settings.fixed_shape >> CHIRP & 1 else 4 * s.work.hump_width * (s.work.hump_hope > WIDE_PEAK)
    if shapes >> DECAY & 1:
        gain, location, decay = best_decay(s, region)
        if gain > bar:
            offer_at(s, ADD, 0, int(region == INSIDE), gain, (location, decay, 0.0))
    if shapes >> CHIRP & 1:
        gain, location, chirp = best_chirp(s, region, steady_gain, widest)
        if gain > bar:
            offer_at(s, ADD, 0, int(region == INSIDE), gain, (location, 0.0, chirp))


@inner
def has_shapes(s: State) -> bool:
    found = False
    for k in range(s.fit.count):
        found |= s.fit.parts[k].free & SHAPED != 0
    return found


@inner
def offer_additions(s: State, most: int, shapes: bool, thorough: bool) -> None:
    """For the evaluated fit, which may grow to `most` components. `thorough` scans for shapes at every step."""
    settings, work, fit = s.settings, s.work, s.fit
    work.offer_count, room = 0, most - fit.count
    missing = settings.count - count_in_band(settings, fit) if settings.count >= 0 else 0
    is_open = settings.count < 0 or missing > 0
    if room > 0 and (is_open or settings.is_banded):
        scan(s, settings.residual_at, 0.0, 0.0)
        if work.floor_rss < math.inf:
            measure_colour(s)
        highest = _offer_steady(s, missing, room)
        steady_gain = work.offers[0].promise if work.offer_count else 0.0
        wide = settings.finds_colour and steady_gain < 1.5 * work.detectable
        if wide:
            measure_colour(s)
            work.scanned_belief, wide = fit.belief, work.hump_hope > WIDE_PEAK
        region = ANYWHERE if settings.count < 0 else INSIDE if missing > 0 else OUTSIDE
        if shapes and (thorough or wide or has_shapes(s)) and (work.offer_count or wide):
            _offer_shaped(s, region, -1, steady_gain)
        elif work.born_free & SHAPED:
            _offer_shaped(s, region, work.born_free, steady_gain)
        if is_coloured(fit.noise[0]):
            form_raw_residual(s)
            scan_contrast(s)
            _offer_peaks(s, region, 2, work.detectable)
        k, apart = nearest(settings, fit, highest, -1)
        if shapes and apart < 3:
            measure_hopes(s, k)
            for d in range(DECAY, CHIRP + 1):
                if not fit.parts[k].free >> d & 1 and fit.parts[k].hope[d] > s.prior.unsteady:
                    offer(s, FREE, k, d, 1.5 * fit.parts[k].hope[d])
    offer_trend(s)
