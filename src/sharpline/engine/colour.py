"""Whether a short record's noise is white, as the fit assumes."""

import math

from sharpline.core.jit import inner
from sharpline.engine.linear import column_count, owner
from sharpline.engine.search import distance, periodogram
from sharpline.engine.state import State
from sharpline.engine.vectors import add_scaled, copy_wave, phasor, squared
from sharpline.limits import JOINT_COMPONENTS

#: Under this many samples the noise's colour cannot be told from a few lines.
LEAST_SAMPLES = 32
#: In units of log likelihood: what a line must earn, and by how much coloured noise must win.
LINE_COST, EVIDENCE = 6.0, 7.5
#: Weak lines that went unfitted also colour the residual, so colour away from zero needs far more.
OFF_CENTRE_EVIDENCE = 20.0


@inner
def _correlation(s: State, column: int, beyond: float) -> tuple[complex, float]:
    """A wave's correlation between neighbouring samples, and its energy.

    Each line took some noise with it, and such holes alone would make a white residual look coloured. Those
    of the lines further than `beyond` from zero are filled.
    """
    settings, work, wave = s.settings, s.work, s.waves[column]
    total = energy = 0j
    for m in range(1, settings.samples):
        last, this = complex(wave[0, m - 1], wave[1, m - 1]), complex(wave[0, m], wave[1, m])
        total += last.conjugate() * this
        energy += (squared(last) + squared(this)) / 2
    hole = 1.5 * work.rss / (settings.samples / settings.columns_each - 1.5 * work.count)
    for k in range(work.count):
        if distance(settings, work.u[k], 0.0) > beyond:
            cosine, sine = phasor(work.u[k] / settings.samples)
            total += hole * complex(cosine, 0.0 if settings.real else sine)
            energy += hole
    return total * (1 / energy.real), energy.real


@inner
def _is_spiky(s: State, values: float) -> bool:
    """Whether the residual's periodogram is far less flat than white noise's, as a comb of equal lines is.

    For white noise the logarithm of its arithmetic over its geometric mean is Euler's constant.
    """
    cells, power = s.settings.cells, s.power[0]
    periodogram(s)
    mean, running, logarithm = 0.0, 1.0, 0.0
    for cell in range(cells):
        mean += power[cell + 1] / cells
    for cell in range(cells):
        running *= power[cell + 1] / mean + 1e-9
        if cell & 15 == 15 or cell == cells - 1:
            logarithm, running = logarithm + math.log(running), 1.0
    return -logarithm / cells > 0.5772 + (4 * math.sqrt(values) + 5 * s.work.count) / values


@inner
def is_coloured(s: State) -> bool:
    """Whether the residual is correlated, or first-order autoregressive noise explains the slow lines better."""
    settings, work = s.settings, s.work
    values = settings.samples / settings.columns_each
    if settings.is_array or settings.known_variance > 0 or work.rss <= work.floor:
        return False
    if settings.samples < LEAST_SAMPLES or values < 2 * work.count:
        return False
    correlation, _ = _correlation(s, -1, -1.0)
    if values * correlation.real**2 > EVIDENCE or values * squared(correlation) > OFF_CENTRE_EVIDENCE:
        return True

    if values > 64 and settings.search_bins > values / 2 and _is_spiky(s, values):
        return True

    slow, spare, saving = settings.samples / 6, column_count(settings, work.count), 0.0
    white = _correlation(s, -1, slow)[1]
    copy_wave(s.waves[spare], s.waves[-1])
    for i in range(spare):
        k = owner(settings, i)[0]
        if k < 0 or distance(settings, work.u[k], 0.0) <= slow:  # with the offset, which they trade against
            saving += (k >= 0) * LINE_COST / settings.columns_each
            add_scaled(s.waves[spare], s.waves[i], s.solved[1, 0, i])
    correlation, energy = _correlation(s, spare, slow)
    innovation = energy * max(1 - correlation.real**2, 1e-15)
    return work.count == JOINT_COMPONENTS or values * math.log(white / innovation) + saving > EVIDENCE
