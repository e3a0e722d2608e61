"""Fitting each cluster of detections jointly in range, speed, azimuth and elevation."""

from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.problem import COMPONENT, Problem
from sharpline.core.steering import wrap
from sharpline.engine import solver, whole
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.patches import Axis, make_axis, patch_plan
from sharpline.engine.plans.plan import Plan
from sharpline.radar.clusters import Cluster, cluster_peaks
from sharpline.radar.detection import Detections
from sharpline.radar.optics import Optics

#: Echoes in one patch, those that leak in from beside it included.
CAPACITY = 12
#: A patch's atoms are true to this share of their energy.
FIDELITY = 1e-8
#: Nearer than so many range bins lies the ADC's offset.
NEAREST_BINS = 0.5
#: Another wrap of the speed is fitted too if its best beam has this share of the unwrapped one's power.
RIVAL_BEAM = 0.9
#: In nats: the price of a wrapped speed, and more where it would look still; and the lead that settles a wrap.
WRAP_PRICE, STILL_PRICE, SETTLED = 3.0, 10.0, 4.0


class Echoes(NamedTuple):
    table: NDArray  #: `COMPONENT`s, with the beat frequency in `decay` and the speed in `chirp`, in bins
    amplitude: NDArray[np.float64]
    peak: NDArray[np.intp]  #: the detection that each belongs to
    is_unwrapped: NDArray[np.bool_]  #: the transmitters' turns have settled its speed


class EchoFitter:
    """For the frames of one recording."""

    def __init__(
        self, optics: Optics, aperture: Aperture, loops: int, false_alarm: float, remove_static: bool, prior: Prior
    ) -> None:
        self.optics, self.aperture, self.loops, self.prior = optics, aperture, loops, prior
        self.problem, self.remove_static = Problem(aperture, false_alarm=false_alarm, shape="steady"), remove_static
        config, samples = optics.config, optics.samples
        self.dwell = samples / config.sample_rate_msps / (config.chirp_period_us * len(config.tx) * loops)
        self.sweep = config.wavelength(samples) / (2 * config.range_bin(samples))
        self.beams = np.exp(-2j * np.pi * aperture.positions @ aperture.cells(4).T) / len(aperture) ** 0.5
        #: How many wraps of the speed the transmitters' turns can tell apart.
        self.wraps = len(config.tx) if loops > 1 and np.ptp(optics.turns) else 1
        self._plans: dict[tuple, tuple[Plan, Axis, Axis]] = {}

    def fit(self, cells: Detections, pool: Executor | None) -> Echoes:
        bins = np.column_stack([wrap(cells.bins[:, 0], self.loops), cells.bins[:, 1]]).astype(int)
        wraps, beams = self._wrap_beams(cells, bins)
        likeliest = wraps[np.arange(len(bins)), (beams * np.where(wraps, RIVAL_BEAM, 1)).argmax(axis=1)]

        def fit_one(cluster: Cluster) -> Echoes:
            return self._fit_cluster(cells, bins, cluster, wraps[cluster.peaks[0]], beams[cluster.peaks[0]])

        nothing = Echoes(np.empty(0, COMPONENT), np.empty(0), np.empty(0, np.intp), np.empty(0, bool))
        parts = (pool.map if pool else map)(fit_one, cluster_peaks(bins, likeliest, self.loops))
        return Echoes(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def _wrap_beams(self, cells: Detections, bins: NDArray) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each peak (peaks, wraps): the slowest wrap of each kind, unwrapped first, and its best beam in nats."""
        wraps = np.rint(
            wrap(bins[:, :1] / self.loops + np.arange(self.wraps) + 1e-6, self.wraps) - bins[:, :1] / self.loops
        )
        turned = cells.snapshots[:, None] * np.exp(-2j * np.pi * wraps[..., None] * self.optics.turns)
        beams = np.abs(turned @ self.beams).max(axis=-1, initial=0) ** 2
        return wraps.astype(np.intp), beams / cells.floor[:, None]

    def _fit_cluster(
        self, cells: Detections, bins: NDArray, cluster: Cluster, wraps: NDArray, beams: NDArray
    ) -> Echoes:
        plan, speed, range_ = self._plan(cluster)
        (doppler, beat), spectrum = cluster.centre, cells.spectrum
        patch = spectrum[(doppler + speed.offsets) % self.loops].take(beat + range_.offsets, axis=2, mode="wrap")
        data = speed.whitener @ (patch.swapaxes(0, 1) / self.optics.gains[:, None, None]) @ range_.whitener.T
        noise = cells.floor[cluster.peaks[0]] / cells.scale**2 * speed.noise_gain * range_.noise_gain
        tried = np.flatnonzero((beams > RIVAL_BEAM * beams[0] - SETTLED) & (beams > 0.5 * beams.max() - SETTLED))
        levels = np.zeros((len(tried), 3))
        levels[:] = noise, FIDELITY * np.vdot(data, data).real, doppler
        levels[:, 2] += self.loops * wraps[tried]
        rows = np.broadcast_to(data.ravel(), (len(tried), 1, data.size))
        found = whole.search(rows, plan, levels, solver.LIKELIHOOD, self.prior)[0]

        price = WRAP_PRICE + STILL_PRICE * (abs(bins[cluster.peaks[0], 0]) <= 1)
        belief = found.summary["belief"]
        best = int(np.argmin(belief + price * (wraps[tried] != 0)))
        is_unwrapped = self.wraps > 1 and (np.delete(belief, best) > belief[best] + SETTLED).all()
        table, amplitude = found.table[best], np.abs(found.coefficients[best, :, 0]) * cells.scale
        table, amplitude = (each[~np.isnan(found.location[best])] for each in (table, amplitude))
        # An echo belongs to the nearest detection, so that neighbouring patches do not both report it.
        gaps = (
            wrap((doppler + table["chirp"])[:, None] - bins[:, 0], self.loops),
            (beat + table["decay"])[:, None] - bins[:, 1],
        )
        peak = np.hypot(*gaps).argmin(axis=1)
        own = (peak[:, None] == cluster.peaks).any(axis=1) & (beat + table["decay"] > NEAREST_BINS)
        own &= (np.abs(table["chirp"]) < cluster.half[0]) & (np.abs(table["decay"]) < cluster.half[1])
        table["chirp"] += levels[best, 2]
        table["decay"] += beat
        return Echoes(table[own], amplitude[own], peak[own], np.full(own.sum(), is_unwrapped))

    def _plan(self, cluster: Cluster) -> tuple[Plan, Axis, Axis]:
        """The ADC's offset is no plane wave, and is ignored; so is all that is still, if that was removed."""
        sizes, key = (self.loops, self.optics.samples), []
        for size, centre, half, ignores in zip(
            sizes, cluster.centre, cluster.half, (self.remove_static, True), strict=True
        ):
            zero = round(float(wrap(-centre, size)))
            key.append((size, min(half, size // 2), zero if ignores and abs(zero) <= half + 1 and size > 1 else None))
        if tuple(key) not in self._plans:
            speed, range_ = (make_axis(*each) for each in key)
            timing: Any = self.optics.turns / self.loops, self.sweep, self.dwell
            self._plans[tuple(key)] = patch_plan(self.problem, speed, range_, timing, CAPACITY), speed, range_
        return self._plans[tuple(key)]
