"""The search of one long record: find peaks over the noise floor, fit their zones, and repeat until all is still."""

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core.problem import Components, Problem
from sharpline.core.sampling import DRIFT_CYCLES
from sharpline.engine import solver
from sharpline.engine.exchange import ROUNDING
from sharpline.engine.long import humps
from sharpline.engine.long.floor import estimate_floor
from sharpline.engine.long.residual import Periodogram, Residual
from sharpline.engine.long.zones import LINE, fit_zone, partition

#: Peaks under this share of the strongest may be its sidelobes, and wait for the next round.
SIDELOBES = 3e-3
MAX_ROUNDS = 8
MAX_SWEEPS = 4


class Search:
    """The lines found so far in one record, and what they leave."""

    def __init__(self, samples: NDArray, problem: Problem, guess: Components | None) -> None:
        self.problem, self.sampling = problem, problem.sampling
        self.residual = Residual(samples, self.sampling)
        self.energy = self.residual.energy
        self.least_level = (ROUNDING * self.energy + 1e-26 * len(samples)) / 20
        self.lines = np.zeros(0, LINE)
        self.tones = self.lines  #: one line for each hump, once the search is over
        if guess is not None:
            present = ~np.isnan(guess.location + guess.coefficients[..., 0])
            self.lines = np.zeros(present.sum(), LINE)
            self.lines["location"], self.lines["coefficient"] = (
                guess.location[present],
                guess.coefficients[present, 0],
            )
            self.residual.subtract(guess.location[present], guess.coefficients[present, 0])
            self.residual.remove_mean()
        self.humps: list[NDArray] = []  #: groups of lines that stay subtracted but are fitted no further
        self.periodogram = self.residual.periodogram()
        self.floor = estimate_floor(self.periodogram, self.sampling, self.lines["location"], False)

    def settle(self, steep: bool) -> None:
        """Add, move and drop lines until a round leaves their number as it was."""
        for _ in range(MAX_ROUNDS):
            self.floor = estimate_floor(self.periodogram, self.sampling, self.lines["location"], steep)
            count = len(self.lines), len(self.humps)
            if not self.sweep(solver.LIKELIHOOD, *self._new_peaks()):
                return
            for _ in range(MAX_SWEEPS):
                if not self.sweep(solver.LIKELIHOOD):
                    break
            self.periodogram = self.residual.periodogram()
            if (len(self.lines), len(self.humps)) == count and not self._is_exact():
                return

    def sweep(self, depth: int, peaks: NDArray | None = None, powers: NDArray | None = None) -> bool:
        """Fit every zone once; say whether any changed."""
        peaks, powers = (np.zeros(0), np.zeros(0)) if peaks is None or powers is None else (peaks, powers)
        fits = [
            fit_zone(self.residual, zone, self.floor, self.least_level, self.problem, depth)
            for zone in partition(self.lines, peaks, powers, self.sampling)
        ]
        self.lines = np.concatenate([self.lines[:0], *(lines for lines, _ in fits)])
        self.lines, found = humps.split_off(self.lines, self.sampling)
        self.humps += found
        return any(changed for _, changed in fits)

    def force_count(self, count: int) -> None:
        """Add the best lines that the band offers, significant or not, until it holds `count`."""
        for _ in range(2 * count):
            missing = count - len(self.wanted())
            if missing <= 0:
                return
            location, power = _maxima(self.residual.periodogram(), 0.0)
            merit = np.where(self.sampling.beyond_band(location) <= 0, power / self.floor.at(location), -1)
            if merit.max(initial=-1) < 0:  # nothing but zeros, or a band too narrow to hold a peak
                location, merit = np.linspace(*self.sampling.band, missing + 2)[1:-1], np.ones(missing)
            best = location[np.argsort(-merit)[: min(missing, np.sum(merit >= 0))]]
            kept = []
            for zone in partition(self.lines, best, np.full(len(best), 1e-300), self.sampling):
                more = (self.residual, zone, self.floor, self.least_level, self.problem, solver.LIKELIHOOD)
                kept.append(fit_zone(*more, len(zone.lines) + 1)[0] if zone.peak else zone.lines)
            self.lines = np.concatenate(kept)

    def drifting(self) -> NDArray[np.bool_]:
        cycles, std = self.lines["location"] * self.sampling.extent, self.lines["std"] * self.sampling.extent
        return self.sampling.real & (cycles < np.minimum(DRIFT_CYCLES + 3 * std, 1.5)) & (self.problem.count is None)

    def wanted(self) -> NDArray:
        lines = np.concatenate([self.lines[~self.drifting()], self.tones])
        return lines[
            self.sampling.beyond_band(lines["location"]) <= np.minimum(2 * lines["std"], 0.25 / self.sampling.extent)
        ]

    def _is_exact(self) -> bool:
        """Without noise the floor falls with each round, and the lines must follow it down."""
        return self.floor.level.min() > 100 * np.median(self.periodogram.power[::16])

    def _new_peaks(self) -> tuple[NDArray, NDArray]:
        """The maxima that may be significant, strongest first."""
        floor, sampling = self.floor, self.sampling
        # The zone decides. This lets through whatever could pass there, allowing for the grid's coarseness.
        ratio = 0.75 * floor.bins * np.expm1(np.log(floor.search_bins / self.problem.false_alarm) / floor.bins)
        bar = floor._replace(level=np.maximum(floor.level, self.least_level) * ratio)
        location, power = _maxima(self.periodogram, bar.level.min())
        kept = (power > bar.at(location)) & ~humps.covers(self.humps, location, sampling)
        if sampling.uniform and sampling.banded:  # a line outside matters only if its sidelobes reach the band
            reach = np.pi * np.maximum(sampling.beyond_band(location) * sampling.extent, 0)
            kept &= power > 0.05 * reach**2 * floor.at(np.array(sampling.band)).min()
        location, power = location[kept], power[kept]
        order = np.argsort(-power)[: max(0, limits.LINES - len(self.lines))]
        order = order[power[order] > SIDELOBES * power.max(initial=0)]
        return location[order], power[order]


def analyse(samples: NDArray, problem: Problem, depth: int, guess: Components | None = None) -> Components:
    """The lines of one record (samples,), as a batch of one, starting from those of `guess`."""
    sampling, search = problem.sampling, Search(samples, problem, guess)
    # A line near zero would hide behind the floor that it raises itself, so it is fitted first and judged after.
    search.settle(steep=False)
    search.settle(steep=True)
    if depth >= solver.POSTERIOR:
        search.sweep(solver.POSTERIOR)
    # A hump that reaches down to zero is drift.
    tones = [hump for hump in search.humps if not humps.covers([hump], np.zeros(1), sampling)[0]]
    search.tones = np.concatenate([search.lines[:0], *(humps.as_line(hump, sampling) for hump in tones)])
    search.force_count(problem.count or 0)

    residual, floor = search.residual, search.floor
    unexplained = residual.energy
    noise_power = unexplained / max(len(samples) - len(search.lines) * (3 if sampling.real else 1.5), 1)
    if len(floor.level) > 1:
        noise_power = floor.at(np.linspace(*sampling.band, 1024)).mean()
    drift = search.lines[search.drifting()]
    blocks = residual.blocks(1024)
    waves = drift["coefficient"] * np.exp(2j * np.pi * blocks.positions[:, None] * drift["location"])
    offset = residual.offset + np.average(waves.real.sum(axis=1), weights=blocks.sizes)
    lines = search.wanted()[None]
    return Components(
        np.clip(sampling.folded(lines["location"]), *sampling.band),
        lines["std"],
        lines["probability"],
        lines["coefficient"][..., None],
        *np.array([[noise_power], [min(unexplained / search.energy, 1) if search.energy else 0], [offset]]),
    )


def _maxima(periodogram: Periodogram, least: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Locations and powers of the local maxima above `least`, each the top of a parabola. An end may be one."""
    power = periodogram.power
    (cell,) = np.nonzero(power > least)
    left, here, right = (
        power[np.abs(len(power) - 1 - np.abs(len(power) - 1 - cell - n))].astype(float) for n in (-1, 0, 1)
    )
    top = (here > left) & (here >= right)
    cell, left, here, right = cell[top], left[top], here[top], right[top]
    shift = 0.5 * (right - left) / (2 * here - left - right)
    return periodogram.start + (cell + shift) * periodogram.step, here + 0.25 * (right - left) * shift
