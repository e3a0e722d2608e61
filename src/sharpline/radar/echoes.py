"""Fitting each cluster of detections jointly in range, speed, azimuth and elevation."""

import math
from concurrent.futures import Executor
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.problem import COMPONENT, Components, Problem
from sharpline.core.steering import wrap
from sharpline.engine import solver, whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.patches import Axis, Timing, make_axis, patch_plan
from sharpline.engine.plans.plan import Plan
from sharpline.radar.clusters import Cluster, cluster_peaks
from sharpline.radar.detection import Detections
from sharpline.radar.optics import Optics

#: Echoes in one patch, those that leak in from beside it included.
CAPACITY = 12
#: Clutter has no end of echoes, so a frame has a budget of work, as `state.SETTINGS` counts it: so much per sample.
FRAME_WORK = 80
#: Per channel: the least for a frame and for a patch, and that at which a patch can afford a bin more to each side.
LEAST_FRAME_WORK, LEAST_PATCH_WORK, ROOMY_WORK = 3 * 2**19, 5 * 2**12, 3 * 2**16
#: A patch's atoms are true to this share of their energy.
FIDELITY = 1e-8
#: Nearer than so many range bins lies the ADC's offset.
NEAREST_BINS = 0.5
#: Another wrap of the speed is ruled out if its best beam lacks this share of the power, and so many nats.
SETTLED_SHARE, SETTLED = 0.05, 4.0
#: An echo less probable than this is one that the search had no work left to remove.
LEFTOVER = 0.1


class Echoes(NamedTuple):
    table: NDArray  #: `COMPONENT`s, with the beat frequency in `decay` and the speed in `chirp`, in bins
    amplitude: NDArray[np.float64]
    peak: NDArray[np.intp]  #: the detection that each belongs to
    crowded: NDArray[np.bool_]  #: its patch seems to hold more echoes than were fitted
    wraps: NDArray[np.intp]  #: of its speed, among which the data have chosen


class EchoFitter:
    """For the frames of one recording."""

    def __init__(
        self,
        optics: Optics,
        aperture: Aperture,
        loops: int,
        false_alarm: float,
        remove_static: bool,
        prior: Prior,
        effort: float,
    ) -> None:
        self.optics, self.aperture, self.loops, self.prior, self.effort = optics, aperture, loops, prior, effort
        self.problem, self.remove_static = Problem(aperture, false_alarm=false_alarm, shape="steady"), remove_static
        config, samples = optics.config, optics.samples
        self.dwell = samples / config.sample_rate_msps / (config.chirp_period_us * len(config.tx) * loops)
        sweep = config.wavelength(samples) / (2 * config.range_bin(samples))
        self.beams = np.exp(-2j * np.pi * aperture.positions @ aperture.cells(8).T) / len(aperture)
        #: How many wraps of the speed the transmitters' turns can tell apart.
        self.wraps = len(config.tx) if loops > 1 and np.ptp(optics.turns) else 1
        self.timing = Timing(tuple(optics.turns / loops), sweep, self.dwell, loops, self.wraps)

    def fit(self, cells: Detections, pool: Executor | None) -> Echoes:
        bins = np.column_stack([wrap(cells.bins[:, 0], self.loops), cells.bins[:, 1]]).astype(int)
        nothing = np.empty(0, COMPONENT), np.empty(0), np.empty(0, np.intp), np.empty(0, bool)
        clusters = cluster_peaks(bins, self.loops)
        budgets = self._budgets(cells, clusters)
        parts = (pool.map if pool else map)(partial(self._fit_cluster, cells, bins), clusters, budgets)
        table, amplitude, peak, crowded = (
            np.concatenate(fields, dtype=fields[0].dtype) for fields in zip(nothing, *parts, strict=True)
        )
        wraps = np.where(self._is_unwrapped(table, amplitude**2 / cells.floor[peak]), self.wraps, 1)
        wraps[np.abs(table["chirp"]) > self.wraps * self.loops / 2 + 1] = 3 * self.wraps
        return Echoes(table, amplitude, peak, crowded, wraps)

    def _budgets(self, cells: Detections, clusters: list[Cluster]) -> list[float]:
        """The frame's work is shared out by the decibels of each cluster's peaks."""
        needs = [sum(max(cells.snr_db[peak], 5.0) for peak in cluster.peaks) for cluster in clusters]
        total = self.effort * max(FRAME_WORK * cells.spectrum.size, LEAST_FRAME_WORK * len(self.aperture))
        least = self.effort * LEAST_PATCH_WORK * len(self.aperture)
        return [max(total * need / sum(needs), least) for need in needs]

    def _is_unwrapped(self, table: NDArray, snr: NDArray) -> NDArray[np.bool_]:
        """Whether each echo, alone, would fit clearly worse at every other wrap of its speed."""
        waves = self.aperture.waves(table["location"], table["elevation"]).T
        turned = waves[:, None] * np.exp(2j * np.pi * np.arange(1, self.wraps)[:, None] * self.optics.turns)
        lack = 1 - np.abs(turned @ self.beams).max(axis=(1, 2), initial=self.wraps == 1) ** 2
        return (lack > SETTLED_SHARE) & (lack * snr * len(self.aperture) > SETTLED)

    def _fit_cluster(self, cells: Detections, bins: NDArray, cluster: Cluster, budget: float) -> tuple[NDArray, ...]:
        if is_roomy := budget > ROOMY_WORK * len(self.aperture):
            cluster = cluster._replace(half=(cluster.half[0] + 1, cluster.half[1] + 1))
        plan, speed, range_ = self._plan(cluster)
        plan = plan._replace(settings=plan.settings.copy())
        plan.settings["budget"] = budget
        (doppler, beat), spectrum = cluster.centre, cells.spectrum
        patch = spectrum[(doppler + speed.offsets) % self.loops].take(beat + range_.offsets, axis=2, mode="wrap")
        data = speed.whitener @ (patch.swapaxes(0, 1) / self.optics.gains[:, None, None]) @ range_.whitener.T
        noise = cells.floor[cluster.peaks[0]] / cells.scale**2 * speed.noise_gain * range_.noise_gain
        levels = np.array([[noise, FIDELITY * np.vdot(data, data).real, doppler]])
        rows = np.stack([data, _without_noise(data, noise)]).reshape(1, 2, -1)
        plan.settings["mixes_wraps"] = is_roomy and self.wraps > 1
        found = whole.search(rows, plan, levels, solver.LIKELIHOOD, self.prior)[0]
        # A free choice of wraps can mislead the search, and clutter fits any wrap in part. So it stands only if it
        # leaves just noise, and is likelier than no wrap.
        if plan.settings["mixes_wraps"][0] and (np.abs(found.table["chirp"] + doppler) >= self.loops / 2).any():
            plan.settings["mixes_wraps"] = False
            slow = whole.search(rows, plan, levels, solver.LIKELIHOOD, self.prior)[0]
            if found.summary["crowded"][0] or slow.summary["belief"][0] < found.summary["belief"][0]:
                found = slow
            plan.settings["mixes_wraps"] = found is not slow

        # Where the turns cannot tell a speed's wraps apart, its walk in range may. A wrong one splits the echo.
        for further in np.array([-1, 1]) * self.wraps * self.loops if self._is_split(found) else ():
            other = whole.search(rows, plan, levels + further * np.eye(3)[2], solver.LIKELIHOOD, self.prior)[0]
            if other.summary["belief"][0] < found.summary["belief"][0]:
                found, doppler = other, cluster.centre[0] + further
        present = ~np.isnan(found.location[0])
        table, amplitude = found.table[0, present], np.abs(found.coefficients[0, present, 0]) * cells.scale
        own = (np.abs(wrap(table["chirp"], self.loops)) < cluster.half[0] + 0.5) & (
            np.abs(table["decay"]) < cluster.half[1] + 0.5
        )
        table["chirp"] += doppler
        table["decay"] += beat
        # An echo belongs to the nearest detection, so that neighbouring patches do not both report it.
        gaps = wrap(table["chirp"][:, None] - bins[:, 0], self.loops), table["decay"][:, None] - bins[:, 1]
        peak = np.hypot(*gaps).argmin(axis=1)
        own &= (peak[:, None] == cluster.peaks).any(axis=1) & (table["decay"] > NEAREST_BINS)
        own &= table["probability"] > LEFTOVER
        return table[own], amplitude[own], peak[own], found.summary["crowded"].repeat(own.sum())

    def _is_split(self, found: Components) -> bool:
        """Whether the strongest echo has another in its own cell and direction, though the patch is no clutter."""
        if self.loops == 1 or found.summary["crowded"][0]:
            return False
        if len(table := found.table[0, ~np.isnan(found.location[0])]) < 2:
            return False
        top, waves = table["power"].argmax(), self.aperture.waves(table["location"], table["elevation"])
        is_near = np.hypot(table["decay"] - table["decay"][top], table["chirp"] - table["chirp"][top]) < 1.5
        return bool(np.sum(is_near & (np.abs(waves[:, top].conj() @ waves) > 0.95 * len(waves))) > 1)

    def _plan(self, cluster: Cluster) -> tuple[Plan, Axis, Axis]:
        """The ADC's offset is no plane wave, and is ignored; so is all that is still, if that was removed."""
        sizes, key = (self.loops, self.optics.samples), []
        for size, centre, half, ignores in zip(
            sizes, cluster.centre, cluster.half, (self.remove_static, True), strict=True
        ):
            zero = round(float(wrap(-centre, size)))
            key.append((size, min(half, size // 2), zero if ignores and abs(zero) <= half + 1 and size > 1 else None))
        return _plan(self.problem, self.timing, *key)


def _without_noise(data: NDArray, noise_power: float) -> NDArray:
    """The principal components of a patch (channels, ...) that stand well over the largest of noise."""
    flat = data.reshape(len(data), -1)
    energy, vectors = np.linalg.eigh(flat @ flat.conj().T)
    vectors = vectors[:, energy >= min(2 * noise_power * sum(map(math.sqrt, flat.shape)) ** 2, energy[-1])]
    return (vectors @ (vectors.conj().T @ flat)).reshape(data.shape)


@lru_cache(maxsize=256)
def _plan(problem: Problem, timing: Timing, *axes: tuple[int, int, int | None]) -> tuple[Plan, Axis, Axis]:
    speed, range_ = (make_axis(*each) for each in axes)
    return patch_plan(problem, speed, range_, timing, CAPACITY), speed, range_
