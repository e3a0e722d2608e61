"""How often and how well targets are found: Figures 9, 11 and 12, Tables 5 to 7, and wider scenes."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics, simulate
from sharpline.papers.curves import curves
from sharpline.papers.ldnadmm import posterior, protocol, published, trials
from sharpline.papers.ldnadmm.protocol import PHASES
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings

ZERO_PHASE_MODELS = ("ldnadmm-paper", "ldnadmm-zero-phase", "admmnet-zero-phase")
METHODS = ("ldnadmm", "admmnet", "auto", "ml", "admm", "omp")
#: The true angles (trials, count) and the SNR in dB, for each column of a table.
Cases = Mapping[Hashable, tuple[NDArray, float]]


def phases(settings: Settings) -> Report:
    """The paper's headline points, one at a higher SNR, and both SNRs at random separations."""
    points: list[tuple[protocol.Separation, float]] = [
        *protocol.HEADLINE_POINTS,
        (2, 10),
        (protocol.ANY_SEPARATION, 10),
    ]
    cases: Cases = {(gap, snr_db): (protocol.angles(gap, settings), snr_db) for gap, snr_db in points}
    tables = _compare(cases, "Resolved", "pair", settings, mismatched=True)
    tables[0].add_published({"ldnadmm": published.RESOLVED})
    tables[2].add_published(published.HEADLINE_RMSE)
    return Report(_note(settings, "Two targets"), tables, label=protocol.point_label)


def one_target(settings: Settings) -> Report:
    angles = protocol.angles(None, settings)
    cases: Cases = {snr: (angles, snr) for snr in settings.points(protocol.SNRS_DB, protocol.PRINTED_SNRS_DB)}
    tables = _compare(cases, "Success rate", "SNR, dB", settings, protocol.PRINTED_SNRS_DB)
    return Report(_note(settings, "Figure 9. One target", pairs=False), tables, curves(tables))


def separation(settings: Settings) -> Report:
    gaps = settings.points(protocol.SEPARATIONS_DEG, protocol.PRINTED_SEPARATIONS_DEG)
    cases: Cases = {gap: (protocol.angles(gap, settings), 0) for gap in gaps}
    tables = _compare(cases, "Resolved", "separation, degrees", settings, protocol.PRINTED_SEPARATIONS_DEG)
    tables[0].add_published({"ldnadmm": {gap: p for (gap, snr), p in published.RESOLVED.items() if not snr}})
    tables[2].add_published({name: {2: rmse, 4: rmse} for name, rmse in published.PAIR_RMSE.items()})
    return Report(_note(settings, "Figure 11. Two targets at 0 dB"), tables, curves(tables[:6]))


def two_targets(settings: Settings) -> Report:
    snrs = settings.points(protocol.SNRS_DB, protocol.PRINTED_SNRS_DB)
    cases: Cases = {snr: (protocol.angles(4, settings), snr) for snr in snrs}
    tables = _compare(cases, "Resolved", "SNR, dB", settings, protocol.PRINTED_SNRS_DB)
    tables[0].add_published({"ldnadmm": {snr: p for (gap, snr), p in published.RESOLVED.items() if gap == 4}})
    note = _note(settings, "Figure 12. Two targets 4° apart")
    return Report(note, tables, curves(tables[:6]))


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
    pair = protocol.angles(4, settings)
    side = settings.rng.choice([-25, 25], (settings.trials, 1))
    cases = {
        "broadside": pair,
        "steered to 40°": np.degrees(np.arcsin(np.sin(np.radians(pair)) + np.sin(np.radians(40)))),
        "third target 25° away": np.hstack([pair, pair.mean(axis=1, keepdims=True) + side]),
    }
    told, untold = (Table(f"Resolved, {count}, random phases", "pair") for count in ("told the count", "count unknown"))
    contenders = {name: name for name in METHODS}
    for column, angles in cases.items():
        scenes, pairs = simulate.direction_scenes(angles, 10, seed=settings.rng), angles[:, :2]
        for table, count in ((told, angles.shape[1]), (untold, None)):
            for name, found in trials.answers(scenes, contenders, count, settings, (-60, 60)).items():
                # The third target's estimate is the outermost on its side.
                own = np.where(side > 0, found[:, :2], found[:, 1:3]) if angles.shape[1] == 3 else found
                right = metrics.pair_resolved(own, pairs) & (trials.counted(found) == angles.shape[1])
                table.add(name, column, Score.share(right))
        trials.score(trials.control(scenes, pairs), pairs, column, told)
    lone = trials.answers(trials.lone(10, False, settings), contenders, None, settings, (-60, 60))
    trials.score_splits(lone, "lone targets split", untold)
    note = (
        f"Two targets 4° apart at 10 dB, {settings.trials} trials per column. Every method searches ±60°; the "
        "control is told the pair's sector and separation. Steering keeps the spacing in sine; the third target is "
        "as strong, on either side."
    )
    return Report(note, [told, untold])


def _note(settings: Settings, scene: str, pairs: bool = True) -> str:
    note = (
        f"{scene}; {settings.trials} trials per point. Every method is told the sector of ±6°, and the count unless "
        "the title says otherwise. The RMSE counts successful trials only, so it can lie under the bound."
    )
    return note + pairs * " The control is told the mean separation. Lone targets have the column's SNR."


def _compare(
    cases: Cases,
    success: str,
    heading: str,
    settings: Settings,
    printed: Sequence[Hashable] | None = None,
    mismatched: bool = False,
) -> list[Table]:
    """Success, RMSE and, where there are pairs, success with the count unknown and lone targets split.

    Each comes at zero and then at random phases, where the zero-phase models take part only if `mismatched`.
    """
    has_pairs = any(angles.shape[1] == 2 for angles, _ in cases.values())
    titles = [success, "RMSE in degrees", f"{success} with the count unknown", "Lone targets split"]
    tables = [Table(f"{title}, {name}", heading, printed=printed) for title in titles for name in PHASES]
    for number, zero_phase in enumerate(PHASES.values()):
        told, error, untold, split = tables[number::2]
        contenders = {name: name for name in ZERO_PHASE_MODELS * (zero_phase or mismatched) + METHODS}
        lone: dict[float, dict[str, NDArray]] = {}
        for column, (angles, snr_db) in cases.items():
            scenes = simulate.direction_scenes(angles, snr_db, zero_phase=zero_phase, seed=settings.rng)
            count = angles.shape[1]
            exact = posterior.estimates(scenes.samples, count, scenes.noise_power[0], zero_phase)
            found = trials.answers(scenes, contenders, count, settings)
            found |= {"exact posterior, mean": exact.mean, "exact posterior, peaks": exact.peaks}
            trials.score(found | (trials.control(scenes, angles) if count == 2 else {}), angles, column, told, error)
            error.add("Cramer-Rao bound", column, Score(trials.bound(scenes, zero_phase)))
            if has_pairs:
                trials.score(trials.answers(scenes, contenders, None, settings), angles, column, untold)
                if snr_db not in lone:
                    lone[snr_db] = trials.answers(trials.lone(snr_db, zero_phase, settings), contenders, None, settings)
                trials.score_splits(lone[snr_db], column, split)
    return [table for table in tables if table.rows]
