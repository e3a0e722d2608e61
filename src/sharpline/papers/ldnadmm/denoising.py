"""Figures 8 and 10: how much noise the denoiser takes out."""

import numpy as np
from numpy.typing import NDArray

from sharpline import simulate
from sharpline.api.directions import denoise, estimate_directions
from sharpline.papers.curves import curves
from sharpline.papers.ldnadmm import posterior, protocol, published
from sharpline.papers.ldnadmm.protocol import ARRAY, PHASES, SECTOR_DEG
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings
from sharpline.report.plot.style import decibels

MODELS = ("ldnadmm-paper", "ldnadmm-zero-phase", "ldnadmm")


def denoising(settings: Settings) -> Report:
    snrs = settings.points(protocol.SNRS_DB, protocol.PRINTED_SNRS_DB)
    gaps = settings.points(protocol.SEPARATIONS_DEG, protocol.PRINTED_SEPARATIONS_DEG)
    by_snr, by_gap = (("SNR, dB", protocol.PRINTED_SNRS_DB), ("separation, degrees", protocol.PRINTED_SEPARATIONS_DEG))
    tests: list[tuple[str, tuple, dict]] = [  # title, columns, and each column's separation and SNR
        ("MSE, one target", by_snr, {snr: (None, snr) for snr in snrs}),
        ("Output SNR in dB, one target", by_snr, {snr: (None, snr) for snr in snrs}),
        ("MSE, two targets at 0 dB", by_gap, {gap: (gap, 0) for gap in gaps}),
        ("MSE, two targets 4° apart", by_snr, {snr: (4, snr) for snr in snrs}),
    ]
    tables = []
    for title, (heading, printed), cases in tests:
        for phase, zero_phase in PHASES.items():
            is_error = title.startswith("MSE")
            table = Table(f"{title}, {phase}", heading, ".3f" if is_error else ".1f", printed)
            for column, (gap, snr_db) in cases.items():
                angles = simulate.paper_angles(settings.trials, gap, seed=settings.rng)
                scenes = simulate.direction_scenes(angles, snr_db, zero_phase=zero_phase, seed=settings.rng)
                for name, y in _denoised(scenes, zero_phase, settings).items():
                    table.add(name, column, Score.mean(squared_error(y, scenes) if is_error else output_snr(y, angles)))
                if not is_error:
                    table.add("without noise", column, Score.mean(output_snr(scenes.clean, angles)))
            if gap and zero_phase:
                table.add_published({"ldnadmm": dict.fromkeys(cases, published.PAIR_DENOISING_MSE)})
            tables.append(table)
    note = (
        f"Figures 8 and 10; {settings.trials} trials per point. The MSE is per complex element, for unit "
        "targets. `auto` is the sum of its fitted targets, and is told the count. All are told the sector."
    )
    return Report(note, tables, curves(tables))


def squared_error(y: NDArray, scenes: simulate.Scenes) -> NDArray[np.float64]:
    """Equation 27: the error of the estimated noise is that of the denoised snapshot."""
    return np.mean(np.abs(y - scenes.clean) ** 2, axis=1)


def output_snr(y: NDArray, angles: NDArray) -> NDArray[np.float64]:
    """Equation 28: the mean beam power within half a beamwidth of the target, over that elsewhere in ±90°."""
    grid = np.linspace(-90, 90, 721)
    power = np.abs(y @ ARRAY.steering(grid).conj()) ** 2
    near = np.abs(grid - angles) < ARRAY.beamwidth_deg / 2
    return decibels(power.mean(axis=1, where=near)) - decibels(power.mean(axis=1, where=~near))


def fitted(scenes: simulate.Scenes, settings: Settings) -> NDArray[np.complex128]:
    """The snapshots as `auto` explains them."""
    count = scenes.location.shape[1]
    found = estimate_directions(
        scenes.samples, ARRAY, count=count, fov_deg=SECTOR_DEG, snapshot_axis=None, workers=settings.workers
    )
    return np.nansum(ARRAY.steering(found.angle_deg) * found.coefficients[:, None], axis=-1)


def ideal(scenes: simulate.Scenes) -> NDArray[np.complex128]:
    """Zero-phase snapshots as the exact posterior explains them."""
    return posterior.zero_phase_signal(scenes.samples, scenes.location.shape[1], scenes.noise_power)


def _denoised(scenes: simulate.Scenes, zero_phase: bool, settings: Settings) -> dict[str, NDArray]:
    outputs = {
        name: denoise(scenes.samples, ARRAY, method=name, fov_deg=SECTOR_DEG, workers=settings.workers)
        for name in (MODELS if zero_phase else MODELS[-1:])
    }
    if zero_phase:
        outputs["exact posterior"] = ideal(scenes)
    return outputs | {"auto": fitted(scenes, settings), "input": scenes.samples}
