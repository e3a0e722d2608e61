"""The exact posterior on the paper's grid, which knows all but the angles (and random phases).

It is told the count, the unit amplitudes, the noise power and the rule for the phases. Averaged over
angles uniform in the sector, no estimator has a smaller squared error than its mean.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import i0e

from sharpline.core.jit import kernel
from sharpline.core.peaks import highest_peaks
from sharpline.papers.ldnadmm.protocol import ARRAY, SECTOR_DEG

GRID_DEG = np.linspace(*SECTOR_DEG, 121)
#: Terms whose logarithm is this far under the largest are left out of the sum.
NEGLIGIBLE = 16.0


class Estimates(NamedTuple):
    """Angles in degrees, (batch, count), ascending."""

    mean: NDArray[np.float64]  #: of the sorted targets
    peaks: NDArray[np.float64]  #: the highest of the density of targets; NaN where it has too few


def marginals(y: NDArray, count: int, noise_power: float, zero_phase: bool) -> NDArray[np.float64]:
    """The probability (batch, count, cells) of each sorted target's angle, for `count` 1 or 2.

    With `b = A^H y`, the likelihood of `s = a_i + exp(j psi) a_k` is `exp((2 Re s^H y - |s|^2) / noise)`. A
    uniform common phase turns `exp(2 Re s^H y / noise)` into `I0(2 |s^H y| / noise)`; `psi` is summed over.
    """
    atoms = ARRAY.steering(GRID_DEG)
    beams = 2 * (y @ atoms.conj()) / noise_power
    if count == 1:
        log = beams.real if zero_phase else np.abs(beams) + np.log(i0e(np.abs(beams)))
        weights = np.exp(log - log.max(axis=1, keepdims=True))[:, None]
    else:
        # The likelihood is about sqrt(noise / elements) wide in psi.
        steps = 1 if zero_phase else max(8, math.ceil(5 * math.sqrt(len(ARRAY) / noise_power)))
        turns = np.exp(2j * np.pi * np.arange(steps) / steps)
        energy = 2 * (turns[:, None, None] * (atoms.conj().T @ atoms)).real / noise_power
        scaled_bessel = i0e(np.arange(0, 2 * np.abs(beams).max() + 1, 1 / 16))
        weights = np.zeros((len(y), 2, len(GRID_DEG)))
        _sum_pairs(beams, turns, energy, zero_phase, scaled_bessel, np.empty(energy.shape), weights)
    return weights / weights.sum(axis=-1, keepdims=True)


def estimates(y: NDArray, count: int, noise_power: float, zero_phase: bool) -> Estimates:
    probability = marginals(y, count, noise_power, zero_phase)
    peaks = highest_peaks(probability.sum(axis=1), GRID_DEG, count).location
    return Estimates(probability @ GRID_DEG, np.sort(peaks, axis=1))


def zero_phase_signal(y: NDArray, count: int, noise_power: NDArray) -> NDArray[np.complex128]:
    """The posterior mean of the noise-free snapshots, given each one's `noise_power`: the ideal denoiser."""
    density = np.empty((len(y), len(GRID_DEG)))
    for power in np.unique(noise_power):
        density[noise_power == power] = marginals(y[noise_power == power], count, power, True).sum(axis=1)
    return density @ ARRAY.steering(GRID_DEG).T


@kernel
def _sum_pairs(
    beams: NDArray,
    turns: NDArray,
    energy: NDArray,
    zero_phase: bool,
    scaled_bessel: NDArray,
    match: NDArray,
    weights: NDArray,
) -> None:
    """`scaled_bessel[n]` is `exp(-x) I0(x)` at `x = n / 16`. `match` is room to work in, shaped like `energy`."""
    cells = beams.shape[1]
    for trial in range(len(beams)):
        best = -np.inf
        for step in range(len(turns)):
            turn = turns[step].conjugate()
            for i in range(cells):
                for k in range(i + 1, cells):
                    total = beams[trial, i] + turn * beams[trial, k]
                    match[step, i, k] = total.real if zero_phase else math.sqrt(total.real**2 + total.imag**2)
                    best = max(best, match[step, i, k] - energy[step, i, k])
        for step in range(len(turns)):
            for i in range(cells):
                for k in range(i + 1, cells):
                    log = match[step, i, k] - energy[step, i, k] - best
                    if log > -NEGLIGIBLE:
                        weight = math.exp(log)
                        if not zero_phase:
                            weight *= scaled_bessel[int(16 * match[step, i, k] + 0.5)]
                        weights[trial, 0, i] += weight
                        weights[trial, 1, k] += weight
