"""The posterior of one or two close lines, summed on a grid with the other components held in place.

Near the resolution limit the likelihood's maximum merges a pair or flings it apart, while the posterior mean
of the sorted pair still separates it. The same sum says whether one line is more probably two.
"""

import math

from sharpline.core.jit import inner
from sharpline.engine.model.atoms import fill_atom
from sharpline.engine.model.linear import column_products, evaluate, slots_in_use
from sharpline.engine.model.noise import whiten
from sharpline.engine.model.score import closeness, freedom_used, misfit, scattered_odds
from sharpline.engine.model.space import in_band, neighbour, offset, on_line
from sharpline.engine.model.triangular import forward
from sharpline.engine.model.vectors import dot, product
from sharpline.engine.search.edits import append, remove, restore, save
from sharpline.engine.state import BASE, LOCATION, PAIR_POINTS, STEADY, State

#: With smaller standard errors, in bins, the likelihood's maximum is as good as the mean.
SHARP_BINS = 0.05
#: The grid reaches at most so many bins to each side, and has a point for so many errors of the pair's centre.
REACH_BINS, ERRORS_PER_POINT = 1.3, 3.0
#: One line is summed as a pair if its envelope differs from a steady one's by so many nats.
SPLIT_HOPE = 1.5
#: A pair that fits so many nats worse than the best adds nothing.
NEGLIGIBLE = 9.0
#: The odds of two lines against one, and the mean and the variance of each of the two, in grid points.
Moments = tuple[float, float, float, float, float]


@inner
def _load_point(s: State, i: int, location: float, ridge: float) -> None:
    """A line at `location`, off the other components: its own Cholesky factor and the residual in its terms."""
    settings, work, wave, size = s.settings, s.work, s.waves[s.settings.grid_at + i], 2 * slots_in_use(s)
    fill_atom(s, wave, location, 0.0, 0.0)
    whiten(s, wave)
    u, v = work.point_shadow[i, 0], work.point_shadow[i, 1]
    for slot in range(slots_in_use(s)):
        u[2 * slot], v[2 * slot], u[2 * slot + 1], v[2 * slot + 1] = column_products(
            s.waves[slot], wave, settings.is_real
        )
    uu, uv, _, vv = column_products(wave, wave, settings.is_real)
    uu, vv = uu + ridge - forward(work.factor, u, size), vv + ridge - forward(work.factor, v, size)
    first = 1 / math.sqrt(max(uu, ridge))
    cross = (uv - dot(u, v, size)) * first
    second = 1 / math.sqrt(max(vv - cross * cross, ridge))
    work.point_factor[i, 0], work.point_factor[i, 1], work.point_factor[i, 2] = first, cross, second
    beam = product(wave, s.waves[settings.residual_at])
    work.point_beam[i, 0] = beam.real * first
    work.point_beam[i, 1] = (beam.imag - cross * beam.real * first) * second
    work.point_energy[i] = work.point_beam[i, 0] ** 2 + work.point_beam[i, 1] ** 2
    work.point_volume[i] = ridge * first * second


@inner
def _second_line(s: State, i: int, j: int) -> tuple[float, float]:
    """The energy that a line at point `j` adds to one at `i`, and the share of its determinant that is left to it."""
    work, size, at = s.work, 2 * slots_in_use(s), s.settings.grid_at
    a, b, c, d = column_products(s.waves[at + i], s.waves[at + j], s.settings.is_real)
    left, right = work.point_shadow[i], work.point_shadow[j]
    for n in range(size):
        a, b = a - left[0, n] * right[0, n], b - left[0, n] * right[1, n]
        c, d = c - left[1, n] * right[0, n], d - left[1, n] * right[1, n]
    own, other = work.point_factor[i], work.point_factor[j]
    a, b = a * own[0], b * own[0]
    c, d = (c - own[1] * a) * own[2], (d - own[1] * b) * own[2]
    a, c = a * other[0], c * other[0]
    b, d = (b - other[1] * a) * other[2], (d - other[1] * c) * other[2]
    uu, uv, vv = 1 - a * a - c * c, -a * b - c * d, 1 - b * b - d * d
    x = work.point_beam[j, 0] - a * work.point_beam[i, 0] - c * work.point_beam[i, 1]
    y = work.point_beam[j, 1] - b * work.point_beam[i, 0] - d * work.point_beam[i, 1]
    determinant = max(uu * vv - uv * uv, 1e-24)
    return (vv * x * x - 2 * uv * x * y + uu * y * y) / determinant, determinant


@inner
def _queue(s: State, i: int, j: int, queued: int) -> int:
    """Add a pair of points that has not had its turn; return the queue's length."""
    if not 0 <= i < j < PAIR_POINTS or s.work.was_queued[i] >> j & 1:
        return queued
    s.work.was_queued[i] |= 1 << j
    s.work.pair_queue[queued] = i * PAIR_POINTS + j
    return queued + 1


@inner
def _sum(s: State, grid: tuple[float, float], ridge: float, reference: float, start: tuple[int, int]) -> Moments:
    """On a `grid` of a first point and a step, spreading from the points `start` for as far as pairs matter.

    Where those are one point, all its partners are tried, and the odds are known.
    """
    work, rss, used, (low, step), queued = s.work, s.fit.rss, freedom_used(s), grid, 0
    variance = misfit(s, reference, used)[1]
    freedom = 0.0 if work.known_variance == variance else s.settings.numbers - used
    negligible = reference * math.exp(NEGLIGIBLE / freedom) if freedom else reference + NEGLIGIBLE * variance
    one = two = low_sum = high_sum = low_squares = high_squares = 1e-300
    for i in range(PAIR_POINTS):
        work.was_queued[i], work.point_volume[i], work.gap_prior[i] = 0, 0.0, 0.0
    for n in range(9):
        queued = _queue(s, start[0] + n // 3 - 1, start[1] + n % 3 - 1, queued)
    for i in range(PAIR_POINTS if start[1] - start[0] < 2 else 0):
        queued = _queue(s, min(i, start[0]), max(i, start[0]), queued)
        _load_point(s, i, low + i * step, ridge)
        one += work.point_volume[i] * _likelihood(rss - work.point_energy[i], reference, freedom, variance)
    done = 0
    while done < queued:
        i, j = divmod(work.pair_queue[done], PAIR_POINTS)
        done += 1
        for point in (i, j):
            if not work.point_volume[point]:
                _load_point(s, point, low + point * step, ridge)
        added, determinant = _second_line(s, i, j)
        left = rss - work.point_energy[i] - added
        if left < negligible:
            if not work.gap_prior[j - i]:
                work.gap_prior[j - i] = closeness(s, (j - i) * step, s.fit.count + 1)
            weight = work.gap_prior[j - i] * work.point_volume[i] * work.point_volume[j] / math.sqrt(determinant)
            weight *= _likelihood(left, reference, freedom, variance)
            two, low_sum, high_sum = two + weight, low_sum + weight * i, high_sum + weight * j
            low_squares, high_squares = low_squares + weight * i * i, high_squares + weight * j * j
            for n in range(9):
                queued = _queue(s, i + n // 3 - 1, j + n % 3 - 1, queued)
    odds = two / one * step * s.prior.pairing * scattered_odds(s.prior, s.fit.count + 1) / s.settings.search_bins
    lower, upper = low_sum / two, high_sum / two
    spreads = max(low_squares / two - lower**2, 0.0), max(high_squares / two - upper**2, 0.0)
    return odds * (two > 1e-290), lower, spreads[0], upper, spreads[1]


@inner
def _likelihood(left: float, reference: float, freedom: float, variance: float) -> float:
    """Of leaving `left`, over that of leaving `reference`. No `freedom` means that the variance is known."""
    nats = freedom * math.log(reference / max(left, 1e-300)) if freedom else (reference - left) / variance
    return math.exp(min(nats, 200.0))


@inner
def _point_at(distance: float, step: float) -> int:
    return min(max(int(distance / step), 0), PAIR_POINTS - 1)


@inner
def _resolve(s: State, k: int, partner: int) -> None:
    """Replace line `k`, with its `partner` if that is not negative, by the means of a pair, if the sum supports one."""
    settings, fit, work = s.settings, s.fit, s.work
    save(s, BASE)
    part, other = work.saved[BASE].parts[k], work.saved[BASE].parts[partner if partner >= 0 else k]
    gap, reference = offset(settings, other.theta[LOCATION], part.theta[LOCATION]), fit.rss
    block = work.gram[settings.trend_slots + k, settings.trend_slots + k]
    column_energy = 0.5 * (block[0] + block[3])
    remove(fit, max(k, partner))
    if partner >= 0:
        remove(fit, min(k, partner))
    evaluate(s)
    level = max((fit.rss - reference) / fit.variance, 2.0)
    error = 1 / (2 * math.pi * settings.spread * math.sqrt(2 * level))
    reach = min(REACH_BINS, 0.5 * PAIR_POINTS * ERRORS_PER_POINT * error)
    low, high = (settings.band_low, settings.band_high) if part.confined else (-math.inf, math.inf)
    if not (part.confined or settings.period):
        low, high = settings.domain_low, settings.domain_high
    centre = part.theta[LOCATION] + gap / 2
    if high - low > 2 * reach:
        low, high = max(low, centre - reach), min(high, centre + reach)
        fits = abs(gap) < reach and (partner >= 0 or reach > 0.35)
    else:
        fits = True
    if fits:
        step = (high - low) / PAIR_POINTS
        ridge = column_energy / (s.prior.headroom * level)
        start = _point_at(centre - abs(gap) / 2 - low, step), _point_at(centre + abs(gap) / 2 - low, step)
        moments = _sum(s, (low + step / 2, step), ridge, reference, start)
        odds, lower, lower_variance, upper, upper_variance = moments
    restore(s, BASE)
    if fits and odds > (0.0 if partner >= 0 else math.exp(work.line_toll)):
        if partner < 0:
            partner, gap = fit.count, 1.0
            append(s, on_line(0.0), 0.0, 0.0, False)
            fit.parts[partner].probability = part.probability * odds / (1 + odds)
            fit.parts[k].probability = fit.parts[partner].probability
        first, second = (fit.parts[k], fit.parts[partner]) if gap > 0 else (fit.parts[partner], fit.parts[k])
        first.theta[LOCATION], first.blur = low + (lower + 0.5) * step, step * math.sqrt(lower_variance + 1 / 12)
        second.theta[LOCATION], second.blur = low + (upper + 0.5) * step, step * math.sqrt(upper_variance + 1 / 12)
    evaluate(s)


@inner
def resolve_pairs(s: State) -> bool:
    """Sum each doubtful pair of the weighed fit, and each line that may be one; say whether anything was summed."""
    settings, fit, summed = s.settings, s.fit, False
    for k in range(fit.count if settings.rows == 1 and not settings.is_spatial else 0):
        part = fit.parts[k]
        if part.free != STEADY or part.blur or not in_band(settings, part):
            continue
        partner, apart = neighbour(settings, fit, k)
        narrow_band = part.confined and settings.band_high - settings.band_low <= 2 * REACH_BINS
        if partner >= 0 and (apart < REACH_BINS or narrow_band):
            other = fit.parts[partner]
            mutual = neighbour(settings, fit, partner)[0] == k and in_band(settings, other)
            blurred = max(part.error[LOCATION], other.error[LOCATION]) > SHARP_BINS
            if not (mutual and blurred and other.free == STEADY and not other.blur and partner > k):
                continue
        elif settings.count >= 0 or fit.count == settings.capacity or part.hope[LOCATION] < SPLIT_HOPE:
            continue
        else:
            partner = -1
        _resolve(s, k, partner)
        summed = True
    return summed
