"""How often and how well targets are found: Figures 9, 11 and 12, Tables 5 to 7, and wider scenes."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics, simulate
from sharpline.api.directions import estimate_directions
from sharpline.core.bounds import cramer_rao_deg
from sharpline.papers.curves import curves
from sharpline.papers.ldnadmm import posterior, protocol, published
from sharpline.papers.ldnadmm.protocol import ARRAY, PHASES, SECTOR_DEG
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings

ZERO_PHASE_MODELS = ("ldnadmm-zero-phase", "admmnet-zero-phase")
METHODS = ("ldnadmm", "admmnet", "auto", "ml", "admm", "omp")
#: The true angles (trials, count) and the SNR in dB, for each column of a table.
Cases = Mapping[Hashable, tuple[NDArray, float]]


def phases(settings: Settings) -> Report:
    """The paper's headline points, and three at a higher SNR."""
    points = [(2, 0), (4, 0), (4, -1), (2, 10), (3, 10), (4, 10)]
    cases: Cases = {(gap, snr_db): (_angles(settings, gap), snr_db) for gap, snr_db in points}
    tables = _compare(cases, "Resolved", "pair", settings)
    tables[0].add_published({"ldnadmm-zero-phase": published.RESOLVED})
    tables[2].add_published({name: {(2, 0): rmse, (4, 0): rmse} for name, rmse in published.PAIR_RMSE.items()})
    return Report(_note(settings, "Two targets"), tables, label=lambda point: "{}°, {} dB".format(*point))


def one_target(settings: Settings) -> Report:
    angles = _angles(settings)
    cases: Cases = {snr: (angles, snr) for snr in settings.points(protocol.SNRS_DB, protocol.PRINTED_SNRS_DB)}
    tables = _compare(cases, "Success rate", "SNR, dB", settings, protocol.PRINTED_SNRS_DB)
    return Report(_note(settings, "Figure 9. One target"), tables, curves(tables))


def separation(settings: Settings) -> Report:
    gaps = settings.points(protocol.SEPARATIONS_DEG, protocol.PRINTED_SEPARATIONS_DEG)
    cases: Cases = {gap: (_angles(settings, gap), 0) for gap in gaps}
    tables = _compare(cases, "Resolved", "separation, degrees", settings, protocol.PRINTED_SEPARATIONS_DEG)
    tables[0].add_published({"ldnadmm-zero-phase": {gap: p for (gap, snr), p in published.RESOLVED.items() if not snr}})
    tables[2].add_published({name: {2: rmse, 4: rmse} for name, rmse in published.PAIR_RMSE.items()})
    return Report(_note(settings, "Figure 11. Two targets at 0 dB"), tables, curves(tables))


def two_targets(settings: Settings) -> Report:
    snrs = settings.points(protocol.SNRS_DB, protocol.PRINTED_SNRS_DB)
    cases: Cases = {snr: (_angles(settings, 4), snr) for snr in snrs}
    tables = _compare(cases, "Resolved", "SNR, dB", settings, protocol.PRINTED_SNRS_DB)
    tables[0].add_published(
        {"ldnadmm-zero-phase": {snr: p for (gap, snr), p in published.RESOLVED.items() if gap == 4}}
    )
    note = _note(settings, "Figure 12. Two targets 4° apart")
    return Report(note, tables, curves(tables))


def turntable(settings: Settings) -> Report:
    turned = np.resize(np.linspace(0, 5, 51), settings.trials)[:, None]
    offsets = {"one target": [0], "pair, 2°": [-2, 0], "pair, 4°": [-4, 0]}
    cases: Cases = {name: (turned + offset, 2) for name, offset in offsets.items()}
    tables = _compare(cases, "Found or resolved", "simulated run", settings)
    for table, figures in ((tables[0], published.TURNTABLE_SUCCESS), (tables[2], published.TURNTABLE_RMSE)):
        table.add_published({name: dict(zip(offsets, row, strict=True)) for name, row in figures.items()})
    scene = (
        "Tables 5 to 7, **simulated**; only the published rows were measured, on 51 snapshots each. "
        "Targets at 2 dB turn through 5° in steps of 0.1°, before an ideal array"
    )
    return Report(_note(settings, scene), tables)


def sectors(settings: Settings) -> Report:
    """The same pair away from broadside, and beside a third target."""
    pair = _angles(settings, 4)
    side = settings.rng.choice([-25, 25], (settings.trials, 1))
    cases = {
        "broadside": pair,
        "steered to 40°": np.degrees(np.arcsin(np.sin(np.radians(pair)) + np.sin(np.radians(40)))),
        "third target 25° away": np.hstack([pair, pair.mean(axis=1, keepdims=True) + side]),
    }
    table = Table("Resolved, random phases", "pair")
    for column, angles in cases.items():
        scenes = simulate.direction_scenes(angles, 10, seed=settings.rng)
        for method in METHODS:
            found = _locate(scenes, method, (-60, 60), settings)
            if angles.shape[1] == 3:  # the third target's estimate is the outermost on its side
                found = np.where(side > 0, found[:, :2], found[:, 1:])
            table.add(method, column, Score.share(metrics.pair_resolved(found, angles[:, :2])))
    note = (
        f"Two targets 4° apart at 10 dB, {settings.trials} trials per column. Every method is told the "
        "count and searches ±60°. Steering keeps the spacing in sine; the third target is as strong, on "
        "either side."
    )
    return Report(note, [table])


def _angles(settings: Settings, gap: float | None = None) -> NDArray[np.float64]:
    return simulate.paper_angles(settings.trials, gap, seed=settings.rng)


def _note(settings: Settings, scene: str) -> str:
    return (
        f"{scene}; {settings.trials} trials per point. Every method is told the count and the sector of ±6°. "
        "The RMSE counts successful trials only, so it can lie under the bound."
    )


def _compare(
    cases: Cases, success: str, heading: str, settings: Settings, printed: Sequence[Hashable] | None = None
) -> list[Table]:
    """Success at zero and at random phases, then the RMSE at each."""
    shares = [Table(f"{success}, {name}", heading, printed=printed) for name in PHASES]
    errors = [Table(f"RMSE in degrees, {name}", heading, printed=printed) for name in PHASES]
    for column, (angles, snr_db) in cases.items():
        for share, error, zero_phase in zip(shares, errors, PHASES.values(), strict=True):
            scenes = simulate.direction_scenes(angles, snr_db, zero_phase=zero_phase, seed=settings.rng)
            found = {name: _locate(scenes, name, SECTOR_DEG, settings) for name in (*ZERO_PHASE_MODELS, *METHODS)}
            exact = posterior.estimates(scenes.samples, angles.shape[1], scenes.noise_power[0], zero_phase)
            found |= {"exact posterior, mean": exact.mean, "exact posterior, peaks": exact.peaks}
            for name, estimate in found.items():
                succeeded = _succeeded(estimate, angles)
                share.add(name, column, Score.share(succeeded))
                error.add(name, column, Score.rms((estimate - angles)[succeeded]))
            error.add("Cramer-Rao bound", column, Score(_bound(scenes, zero_phase)))
    return shares + errors


def _locate(scenes: simulate.Scenes, method: str, fov_deg: tuple[float, float], settings: Settings) -> NDArray:
    count = scenes.location.shape[1]
    return estimate_directions(
        scenes.samples, ARRAY, count=count, fov_deg=fov_deg, method=method, snapshot_axis=None, workers=settings.workers
    ).angle_deg


def _succeeded(estimate: NDArray, angles: NDArray) -> NDArray[np.bool_]:
    """The paper's equation 29 for one target, and its equation 30 for two."""
    if angles.shape[1] == 1:
        return np.abs(estimate - angles)[:, 0] < ARRAY.beamwidth_deg / 2
    return metrics.pair_resolved(estimate, angles)


def _bound(scenes: simulate.Scenes, zero_phase: bool) -> float:
    """The median scene's bound in degrees: with the complex amplitudes known at zero phase, else unknown."""
    if not zero_phase:
        std = cramer_rao_deg(ARRAY.positions, scenes.angle_deg, scenes.coefficients, scenes.noise_power)
        return float(np.median(std))
    rate = 2j * np.pi * ARRAY.positions[:, None] * np.radians(np.cos(np.radians(scenes.angle_deg)))[:, None]
    slopes = rate * ARRAY.steering(scenes.angle_deg)
    information = 2 * (slopes.conj().mT @ slopes).real / scenes.noise_power[0]
    return float(np.median(np.sqrt(np.linalg.diagonal(np.linalg.inv(information)))))
