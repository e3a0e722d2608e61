"""Explaining a long record: sweep over the subbands of every scale, loudest first, until none changes.

Each sweep costs a few FFTs of the record and one short search per occupied subband.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline import limits
from sharpline.core import progress
from sharpline.core.problem import COMPONENT, SUMMARY, Components, Problem
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.window import ALIAS_POWER, highest_sidelobe
from sharpline.engine.posterior.broad import humps, with_broad
from sharpline.engine.search.paths import EVERYWHERE, ONWARDS, WIDE
from sharpline.engine.subbands import screen
from sharpline.engine.subbands.record import Record, breadth_bins
from sharpline.engine.subbands.scales import Lattice, Scale, Subband
from sharpline.engine.subbands.visit import Visitor

#: Each scale's subbands are this many times as wide as the last's, up to so many samples.
SCALE_STEP, LARGEST_SUBBAND = 4, 2**16
#: Up to this width of core, in bins, a hump is searched, as it may be a comb. Wider ones are read off the spectrum.
WIDEST_SEARCHED_HUMP = 2**11
#: A subband is visited again if it has changed by so many noise variances.
NOTICEABLE, NOTICEABLE_PER_LINE = 0.5, 0.1
#: The wide scales are swept when the finest has settled, and after so many sweeps in any case. A sweep that leaves
#: under this share of the residual is still closing in on clean lines, and does not count.
WIDE_AFTER, CONVERGING = (3, 6), 0.1
MAX_SWEEPS, MAX_SWEEPS_ALIASED = 10, 64


def analyse(rows: NDArray, problem: Problem, depth: int, prior: Prior) -> Components:
    """Explain one signal, (rows, samples)."""
    sweeper, waited = _Sweeper(rows, problem, depth, prior), 0
    sweeper.sweep_wide(humps=False)  # the finest scale would take a wide chirp to pieces
    for sweep in range(MAX_SWEEPS_ALIASED if sweeper.sidelobe > ALIAS_POWER else MAX_SWEEPS):
        before, changed = sweeper.record.residual_energy(), sweeper.sweep(0)
        if changed and sweep and sweeper.record.residual_energy() < CONVERGING * before:
            continue
        if (waited := waited + 1) > WIDE_AFTER[0] and sweeper.visitor.work_left < 0:
            break
        if (not changed or waited in WIDE_AFTER) and not (sweeper.sweep_wide(humps=True) or changed):
            break
    while problem.count and sweeper.force(problem.count):
        pass
    return sweeper.result()


class _Sweeper:
    def __init__(self, rows: NDArray, problem: Problem, depth: int, prior: Prior) -> None:
        self.problem, self.sampling = problem, problem.sampling
        self.record, self.lattice = Record(rows, problem), Lattice(problem.sampling)
        self.visitor = Visitor(self.record, problem, depth, prior)
        self.sidelobe = highest_sidelobe(problem.sampling)
        bins = self.lattice.last - self.lattice.first
        self.scales = [Scale(self.lattice, min(screen.CELLS, bins), is_finest=True)]
        while (core := SCALE_STEP * self.scales[-1].core_bins) <= min(
            bins / 4, len(self.sampling) / 8, LARGEST_SUBBAND / 2
        ):
            self.scales.append(Scale(self.lattice, core))
        #: By (level, tile): what the last visit left, the energy of a noticeable change, and the humps that it found.
        self.left: dict[tuple[int, int], tuple[NDArray, float]] = {}
        self.broad: dict[tuple[int, int], NDArray] = {}
        self.overflowing: dict[tuple[int, int], bool] = {}
        self._raw_bands: dict[int, Subband] = {}
        self._screened: tuple[int, list[NDArray]] = -1, []

    def sweep(self, level: int, loudness: NDArray | None = None) -> bool:
        """Visit the subbands of one scale that are loud or hold its components; say whether any changed."""
        scale, record, changed = self.scales[level], self.record, False
        held = np.union1d(scale.tile_of(record.table["location"][self._levels() == level]), self._with_humps(level))
        if loudness is not None and not (held.size or loudness.any()):
            return False
        spectrum = self.lattice.transform(record.residual, scale.fade)
        if loudness is None:
            cells = screen.peaks(self._cells(spectrum, 1), self.problem.snapshots, self.problem.false_alarm, True)
            loudness = self._per_tile(cells, scale)
        # What lies under the loudest line's sidelobes may be one of them, and waits until that line is gone.
        tiles = np.flatnonzero(loudness)
        tiles = tiles[np.argsort(-loudness[tiles])]
        bar = 0.0
        for tile in [*tiles, *np.setdiff1d(held, tiles)]:
            waits = loudness[tile] < bar or len(record.table) >= limits.LINES
            if (tile in held or not waits) and self._visit(level, tile, spectrum):
                changed, bar = True, max(bar, 2 * self.sidelobe * loudness[tile])
        record.settle()
        return changed

    def sweep_wide(self, humps: bool) -> bool:
        """The same for the other scales and the raw samples. A hump is tried in the narrowest first, as is cheapest."""
        changed = False
        for level in range(1, len(self.scales) + 1)[:: 1 if humps else -1]:
            if level == len(self.scales):
                changed |= self._visit_raw(humps)
            else:
                changed |= self.sweep(level, self._wide_loudness()[level][int(humps)])
        return changed

    def force(self, count: int) -> bool:
        """Add the likeliest line in the band, if it holds fewer than `count`; say whether one was added."""
        record, scale, found = self.record, self.scales[0], self._in_band()
        if found >= count:
            return False
        spectrum = self.lattice.transform(record.residual, scale.fade)
        cells = self._cells(spectrum, 1)
        where = self.lattice.centre + (self.lattice.first + 0.25 + np.arange(len(cells))) / self.lattice.duration
        beyond = self.sampling.beyond_band(where)
        loudness = self._per_tile(cells * (beyond <= max(beyond.min(), 0)), scale)
        for tile in np.argsort(-loudness)[: min(count - found, np.count_nonzero(loudness))]:
            self._visit(0, tile, spectrum, more=1)
        record.settle()
        return self._in_band() > found

    def result(self) -> Components:
        record, snapshots = self.record, self.problem.snapshots
        record.centre()
        values, summary = len(self.sampling) * snapshots, np.zeros(1, SUMMARY)
        summary["power"], summary["residual_power"] = record.energy / values, record.residual_energy() / values
        used = len(record.table) * (snapshots + 0.5) * (2 if self.sampling.real else 1)
        summary["noise_power"] = record.residual_energy() / max(values - used, 1)
        summary["crowded"] = len(record.table) >= limits.LINES or any(self.overflowing.values())
        summary["dead"] = -1
        found = Components(record.table[None], record.coefficients[None], record.trend[None], summary)
        broad = self._broad()
        return with_broad(found, broad, self.sampling.real, snapshots, self._median_power() if len(broad) else 0.0)

    def _visit(self, level: int, tile: int, spectrum: NDArray, more: int = 0) -> bool:
        scale = self.scales[level]
        band = scale.subband(tile)
        change = self._search((level, tile), band, scale.read(spectrum, band), scale.samples_per_cell(band), more)
        if change is not None:
            scale.subtract(spectrum, band, change)
        return change is not None

    def _visit_raw(self, humps: bool) -> bool:
        """The widest decays and chirps. Of a very long record only the head is taken, which holds the decays."""
        level, samples = len(self.scales), len(self.sampling)
        size = samples if samples <= LARGEST_SUBBAND else min(max(2**11, samples // 256), LARGEST_SUBBAND)
        rings = screen.starts_loud(self.record.residual[:, :size])
        if self.problem.shape == "steady" or not (
            rings
            or (self._levels() == level).any()
            or self._with_humps(level).size
            or self._wide_loudness()[level][int(humps)].any()
        ):
            return False
        head = self.sampling if size == samples else self.sampling.subset(np.arange(samples) < size)
        band = self._raw_bands.setdefault(
            size, Subband(replace(head, band=head.domain), head.domain, is_head=size < samples)
        )
        changed = self._search((level, 0), band, self.record.residual[:, :size].copy(), 1.0, 0) is not None
        self.record.settle()
        return changed

    def _search(
        self, key: tuple[int, int], band: Subband, residual: NDArray, per_cell: float, more: int
    ) -> NDArray | None:
        """Visit a subband unless it is as the last visit left it; return the change of the model, if noticeable."""
        progress.tick()
        last, noticeable = self.left.get(key, (np.zeros_like(residual), 0.0))
        (level, _), moved, levels = key, np.sum(np.abs(residual - last) ** 2), self._levels()
        is_new = moved > 0.3 * np.sum(np.abs(residual) ** 2)
        if not (
            more or (moved > noticeable and (is_new or not level or (levels == level).any() or len(self.broad[key])))
        ):
            return None
        searches_humps = (
            len(band.sampling) <= 2.1 * WIDEST_SEARCHED_HUMP * (1 + band.sampling.real) and not band.is_head
        )
        reach = ONWARDS if not (is_new or level) else EVERYWHERE if is_new and searches_humps else WIDE
        # At first a wide subband takes the narrow lines too, as they may stand in for a wide one.
        takes_narrow = reach == EVERYWHERE and key not in self.left
        narrowest = self.scales[0].core_bins / 2 * (level > 0 and not takes_narrow)
        outcome = self.visitor.visit(
            band, residual, levels <= level if takes_narrow else levels == level, per_cell, reach, narrowest, more
        )
        noticeable = outcome.noise_power * (NOTICEABLE + NOTICEABLE_PER_LINE * outcome.lines)
        self.left[key], self.broad[key] = (residual - outcome.change, noticeable), outcome.broad
        self.overflowing[key] = outcome.crowded and not level
        return outcome.change if np.sum(np.abs(outcome.change) ** 2) > self.left[key][1] or more else None

    def _levels(self) -> NDArray[np.intp]:
        """The finest scale that each component fits in."""
        return np.searchsorted(
            [scale.core_bins for scale in self.scales], breadth_bins(self.record.table, self.sampling)
        )

    def _with_humps(self, level: int) -> NDArray[np.intp]:
        return np.array([tile for (own, tile), found in self.broad.items() if own == level and len(found)], np.intp)

    def _in_band(self) -> int:
        return int(np.sum(self.sampling.in_band(self.record.table["location"])))

    def _cells(self, spectrum: NDArray, size: int) -> NDArray[np.float64]:
        return screen.power_cells(spectrum, self.lattice.first, self.lattice.last, size)

    def _per_tile(self, cells: NDArray, scale: Scale) -> NDArray[np.float64]:
        """The loudest cell of each tile, with those outside the band a little quieter."""
        size = (self.lattice.last - self.lattice.first) // len(cells)
        loudest = np.maximum.reduceat(cells, np.minimum((scale.edges[:-1] - scale.edges[0]) // size, len(cells) - 1))
        middle = self.lattice.centre + (scale.edges[:-1] + scale.edges[1:]) / 2 / self.lattice.duration
        return loudest * np.where(
            self.sampling.beyond_band(middle) * self.lattice.duration > scale.core_bins / 2, 0.7, 1
        )

    def _wide_loudness(self) -> list[NDArray]:
        """For each scale, and last for the raw samples, how loud each tile's decays and chirps are; and humps too."""
        if self._screened[0] != self.record.version:
            # A long fade keeps strong lines from leaking, but would hide a brief transient.
            fade = self.scales[-1].fade if screen.starts_loud(self.record.residual) else self.lattice.duration / 16
            ends = self.lattice.first // 2, self.lattice.first // 2 + (self.lattice.last - self.lattice.first) // 2
            early, late = (
                screen.power_cells(half, *ends, SCALE_STEP // 2)
                for half in self.lattice.halves(self.record.residual, fade)
            )
            loudness, looks = [np.zeros(0)], SCALE_STEP * self.problem.snapshots / 2
            for scale in [*self.scales[1:], None]:
                cells = high = screen.changes(early, late, looks) * (self.problem.shape != "steady")
                if (scale.core_bins if scale else SCALE_STEP * self.scales[-1].core_bins) <= WIDEST_SEARCHED_HUMP:
                    high = screen.peaks(early + late, 2 * looks, self.problem.false_alarm, False)
                    if self.sampling.real:  # what only falls from zero is no hump
                        high[: np.argmin(np.append(high, 0) > 0)] = 0
                loudness.append(
                    np.array([self._per_tile(c, scale) if scale else c for c in (cells, np.maximum(cells, high))])
                )
                if len(early) >= 8 * SCALE_STEP:
                    early, late = screen.pooled(early, SCALE_STEP), screen.pooled(late, SCALE_STEP)
                    looks *= SCALE_STEP
            self._screened = self.record.version, loudness
        return self._screened[1]

    def _median_power(self) -> float:
        """Per sample, of white noise as loud as the residual's spectrum mostly is."""
        cells = self._cells(self.lattice.transform(self.record.residual, self.scales[0].fade), SCALE_STEP)
        return float(np.median(cells)) / (len(self.sampling) * self.problem.snapshots)

    def _broad(self) -> NDArray:
        """Each hump from the finest scale that holds all of it."""
        found = [self.broad[key] for key in sorted(self.broad)]
        if self.lattice.last - self.lattice.first > 4 * WIDEST_SEARCHED_HUMP:
            found += self._widest_humps()
        kept = np.empty(0, COMPONENT)
        for hump in np.concatenate([kept, *found]):
            same = np.abs(kept["location"] - hump["location"]) < np.maximum(kept["bandwidth"], hump["bandwidth"])
            if hump["power"] > 1.5 * kept["power"][same].sum():
                kept = np.append(kept[~same], hump)
        return kept

    def _widest_humps(self) -> list[NDArray]:
        size = WIDEST_SEARCHED_HUMP // 16
        cells = self._cells(self.lattice.transform(self.record.residual, self.scales[-1].fade), size) + 1e-300
        power = cells * self.record.residual_energy() / (cells.sum() * len(self.sampling) * self.problem.snapshots)
        grid = self.lattice.centre + (self.lattice.first + (np.arange(len(cells)) + 0.5) * size) / self.lattice.duration
        table = humps(grid, cells, power, self.sampling, self.problem.snapshots, bool(self.sampling.period))
        return [table[table["bandwidth"] * self.lattice.duration > 2 * size]]
