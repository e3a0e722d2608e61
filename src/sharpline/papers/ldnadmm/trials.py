"""One test point of the direction paper: what each contender answers, and whether that is right."""

from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics, simulate
from sharpline.api.directions import estimate_directions
from sharpline.core.bounds import cramer_rao_deg
from sharpline.methods.registry import MethodLike
from sharpline.papers.control import CONTROL, about_the_peak
from sharpline.papers.ldnadmm.protocol import ARRAY, SECTOR_DEG
from sharpline.papers.report import Score, Table
from sharpline.papers.settings import Settings

Contenders = Mapping[str, MethodLike]


def answers(
    scenes: simulate.Scenes,
    contenders: Contenders,
    count: int | None,
    settings: Settings,
    fov_deg: tuple[float, float] = SECTOR_DEG,
) -> dict[str, NDArray[np.float64]]:
    """Each contender's angles (trials, K), ascending and NaN-padded to more columns than there are targets."""
    found = {}
    for name, method in contenders.items():
        sources = estimate_directions(
            scenes.samples,
            ARRAY,
            count=count,
            fov_deg=fov_deg,
            method=method,
            snapshot_axis=None,
            workers=settings.workers,
        )
        found[name] = np.pad(sources.angle_deg, ((0, 0), (0, 4)), constant_values=np.nan)
    return found


def control(scenes: simulate.Scenes, pairs: NDArray) -> dict[str, NDArray[np.float64]]:
    """The control's answer. It is told the sector that holds the true `pairs`, and their mean separation."""
    grid = np.linspace(pairs.min(), pairs.max(), 121)
    return {CONTROL: about_the_peak(scenes.samples[:, None], ARRAY.steering(grid), grid, np.diff(pairs).mean())}


def counted(estimate: NDArray) -> NDArray[np.intp]:
    return np.sum(~np.isnan(estimate), axis=1)


def lone(snr_db: float, zero_phase: bool, settings: Settings) -> simulate.Scenes:
    angles = simulate.paper_angles(settings.trials, seed=settings.rng)
    return simulate.direction_scenes(angles, snr_db, zero_phase=zero_phase, seed=settings.rng)


def score(
    found: Mapping[str, NDArray], angles: NDArray, column: Hashable, success: Table, error: Table | None = None
) -> None:
    """Enter each answer's share of successes, and its RMSE over those."""
    for name, estimate in found.items():
        right = _succeeded(estimate, angles)
        success.add(name, column, Score.share(right))
        if error:
            error.add(name, column, Score.rms((estimate[:, : angles.shape[1]] - angles)[right]))


def score_splits(found: Mapping[str, NDArray], column: Hashable, table: Table) -> None:
    """Enter how often each answer makes more than one of a lone target."""
    for name, estimate in found.items():
        table.add(name, column, Score.share(counted(estimate) > 1))


def _succeeded(estimate: NDArray, angles: NDArray) -> NDArray[np.bool_]:
    """The paper's equation 29 for one target and its equation 30 for two, with the count right."""
    if angles.shape[1] == 1:
        return (np.abs(estimate[:, 0] - angles[:, 0]) < ARRAY.beamwidth_deg / 2) & (counted(estimate) == 1)
    return metrics.pair_resolved(estimate, angles)


def bound(scenes: simulate.Scenes, zero_phase: bool) -> float:
    """The median scene's bound in degrees: with the complex amplitudes known at zero phase, else unknown."""
    if not zero_phase:
        std = cramer_rao_deg(ARRAY.positions, scenes.angle_deg, scenes.coefficients, scenes.noise_power)
        return float(np.median(std))
    rate = 2j * np.pi * ARRAY.positions[:, None] * np.radians(np.cos(np.radians(scenes.angle_deg)))[:, None]
    slopes = rate * ARRAY.steering(scenes.angle_deg)
    information = 2 * (slopes.conj().mT @ slopes).real / scenes.noise_power[0]
    return float(np.median(np.sqrt(np.linalg.diagonal(np.linalg.inv(information)))))
