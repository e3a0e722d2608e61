"""One visit to a subband: hand it to the search, and take over what it finds in its core."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import Problem
from sharpline.core.steering import wrap
from sharpline.core.waves import add_lines, add_trend
from sharpline.engine import solver, whole
from sharpline.engine.model.atoms import FASTEST_GROWTH
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import Plan, capacity_of, make_plan
from sharpline.engine.posterior.broad import broad_components
from sharpline.engine.subbands.record import Record, as_lines, breadth_bins
from sharpline.engine.subbands.scales import Subband

#: A subband is true to its residual to about this share of the power, so one visit digs no deeper.
FIDELITY = 3e-4
#: Lines within so many bins of each other are fitted together, even across the edge of a core.
CHAIN_BINS = 4.0
#: The work that a record may take, as `budget` counts it. Music has no end of lines, and would take any amount.
LEAST_WORK, WORK_PER_SAMPLE = 2**32, 2**14
#: One visit may take this share of what is left, and always this share of what it would get as a record of its own.
SHARE_OF_REST, LEAST_SHARE = 1 / 6, 1 / 32


class Outcome(NamedTuple):
    change: NDArray  #: of the model, at the subband's samples
    noise_power: float  #: per sample of the subband
    broad: NDArray  #: its `COMPONENT`s, in the record's terms
    lines: int
    crowded: bool


@dataclass
class Visitor:
    record: Record
    problem: Problem
    depth: int
    prior: Prior

    def __post_init__(self) -> None:
        self._plans: dict[Problem, Plan] = {}
        self.work_left = (LEAST_WORK + WORK_PER_SAMPLE * len(self.record.sampling)) * len(self.record.residual) ** 0.5

    def visit(
        self,
        band: Subband,
        residual: NDArray,
        movable: NDArray,
        per_cell: float,
        reach: int,
        narrowest: float,
        more: int = 0,
    ) -> Outcome:
        """`movable` marks the components that may be refitted. With `more`, so many are added, paying or not.

        `per_cell` is how many of the record's samples make one of the subband's. Components under `narrowest`, by
        `breadth_bins`, are left to a finer scale.
        """
        record, sampling = self.record, band.sampling
        own = movable.copy()
        own[movable] = self._in_core(band, self._to_band(band, record.table[movable])["location"])
        posed = Problem(
            sampling, self.problem.snapshots, false_alarm=self.problem.false_alarm, shape=self.problem.shape
        )
        if (excess := own.sum() - capacity_of(posed)) > 0:
            own[np.flatnonzero(own)[np.argsort(record.table["power"][own])[:excess]]] = False
        if more:
            posed = self._counted(posed, band, own, more)
        start, gain = self._to_band(band, record.table[own]), 0.5 if record.sampling.real and not sampling.real else 1.0
        trend = record.trend if sampling.has_trend and band.is_finest else record.trend[:0]
        before = self._model(band, start, _conjugated(record.coefficients[own], band.sign) * gain, trend)

        noise = 0.0 if self.problem.noise_power is None else self.problem.noise_power[0] / per_cell
        values = len(sampling) * self.problem.snapshots
        least = (band.bins is not None) * FIDELITY * np.vdot(residual, residual).real / values
        levels = np.array([[noise, max(least, 1e-14 * record.energy / len(record.sampling) / per_cell), 0.0]])
        depth = min(self.depth, solver.POSTERIOR)
        found, left = whole.search(
            (before + residual)[None], self._plan(posed, band), levels, depth, self.prior, start[None], reach
        )

        self.work_left -= left.effort[0]
        present = ~np.isnan(found.location[0])
        table, coefficients = found.table[0, present], found.coefficients[0, present]
        table["location"] = _unwrapped(table, coefficients, band)
        kept = self._in_core(band, table["location"])
        if band.bins is not None:  # what lives for a few of its samples only has leaked in, or is for a wider subband
            kept &= (table["decay"] * sampling.extent < len(sampling) / 5) & (
                table["decay"] * sampling.extent > -0.99 * FASTEST_GROWTH
            )
        kept &= breadth_bins(table, record.sampling) >= narrowest
        if band.is_head:
            kept &= table["decay"] * sampling.extent > 4
        table, coefficients = table[kept], coefficients[kept]
        trend = found.trend[0] if len(trend) else trend
        change = self._model(band, table, coefficients, trend) - before
        new_coefficients = _conjugated(coefficients, band.sign) / gain
        record.exchange(own, self._to_record(band, table, gain), new_coefficients, trend if len(trend) else None)

        broad = table[:0]
        if found.summary["coloured"][0]:
            broad = broad_components(
                left.noise[0], left.residual[0], sampling, self.problem.snapshots, band.bins is not None
            )
            broad["location"] = sampling.folded(broad["location"])
            broad = self._to_record(band, broad[self._in_core(band, broad["location"])], gain)
        return Outcome(change, left.variance[0], broad, len(table), bool(found.summary["crowded"][0]))

    def _counted(self, posed: Problem, band: Subband, own: NDArray, more: int) -> Problem:
        """The problem of finding `more` in the part of the caller's band that lies in this core."""
        wanted = self.record.sampling.band
        ends = band.sign * (np.array([max(band.core[0], wanted[0]), min(band.core[1], wanted[1])]) - band.shift)
        location = self._to_band(band, self.record.table[own])["location"]
        count = np.sum((location >= ends.min()) & (location <= ends.max())) + more
        return replace(posed, sampling=replace(posed.sampling, band=(ends.min(), ends.max())), count=int(count))

    def _plan(self, posed: Problem, band: Subband) -> Plan:
        """False alarms are counted over the whole record, and red noise lies at its own frequency zero."""
        if posed not in self._plans:
            self._plans[posed] = make_plan(posed)
        plan, record = self._plans[posed], self.record.sampling
        settings = plan.settings.copy()
        settings["budget"] = np.clip(
            SHARE_OF_REST * self.work_left, LEAST_SHARE * settings["budget"], settings["budget"]
        )
        settings["search_bins"] = (record.domain[1] - record.domain[0]) * record.extent
        origin = _offset(0.0, band.shift, record.period) * band.sign * posed.sampling.extent
        settings["origin"] = origin if settings["domain_low"] <= origin <= settings["domain_high"] else np.nan
        return plan._replace(settings=settings)

    def _model(self, band: Subband, table: NDArray, coefficients: NDArray, trend: NDArray) -> NDArray:
        sampling = band.sampling
        total = np.zeros((1, coefficients.shape[1], len(sampling)), float if sampling.real else complex)
        add_lines(total, sampling.positions, sampling.length, as_lines(table), coefficients[None])
        add_trend(total, sampling.positions, sampling.span, trend[None])
        return total[0]

    def _in_core(self, band: Subband, location: NDArray) -> NDArray[np.bool_]:
        """Which of the subband's locations lie in its core, or are chained to one that does."""
        if band.bins is None:
            return np.ones(len(location), bool)
        low, high = np.sort(band.sign * (np.array(band.core) - band.shift))
        reach, margin = CHAIN_BINS / self.record.sampling.extent, (high - low) / 3
        inside = (location >= low) & (location < high)
        near = np.flatnonzero((location > low - margin) & (location < high + margin))
        order = near[np.argsort(location[near])]
        chain = np.cumsum(np.diff(location[order], prepend=-np.inf) > reach)
        inside[order] = np.isin(chain, chain[inside[order]])
        return inside

    def _to_band(self, band: Subband, table: NDArray) -> NDArray:
        table = table.copy()
        table["location"] = band.sign * _offset(table["location"], band.shift, self.record.sampling.period)
        table["chirp"] *= band.sign
        return table

    def _to_record(self, band: Subband, table: NDArray, gain: float) -> NDArray:
        table = table.copy()
        table["location"], table["rival"] = (band.shift + band.sign * table[name] for name in ("location", "rival"))
        table["chirp"] *= band.sign
        table["amplitude_std"] /= gain
        table["coefficient_std"] /= gain
        table["power"] /= gain  # a complex subband holds half of a real line's power
        return table


def _offset(location: NDArray | float, origin: float, period: float) -> NDArray:
    return wrap(location - origin, period) if period else np.asarray(location) - origin


def _conjugated(coefficients: NDArray, sign: int) -> NDArray:
    return coefficients.conj() if sign < 0 else coefficients


def _unwrapped(table: NDArray, coefficients: NDArray, band: Subband) -> NDArray[np.float64]:
    """Locations within the subband's own circle. Its samples lie off position 0, so a turn changes the phase."""
    location = band.sampling.folded(table["location"])
    coefficients *= np.exp(2j * np.pi * (table["location"] - location) * band.sampling.positions[0])[:, None]
    return location
