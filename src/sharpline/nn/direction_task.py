"""What a direction network learns from: sector, scenes, labels and loss."""

from dataclasses import asdict

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from sharpline import metrics, simulate
from sharpline.core.beam import beamwidth, grating_period
from sharpline.core.steering import steering
from sharpline.networks.card import Card, Geometry
from sharpline.networks.inputs import as_parts, snapshot_gain
from sharpline.networks.intensity import equal_mass_medians, grid_sines
from sharpline.nn.admm import PRESETS, AdmmNet
from sharpline.nn.complex import modulus
from sharpline.nn.task import Batch, Recipe, Task, choose_preset

#: delta, the weight of the denoising loss. The paper does not state it.
DENOISING_WEIGHT = 0.1
#: The paper's sector of +-6 degrees, in its array's beamwidths.
SECTOR_BEAMWIDTHS = 1.13


def sector_geometry(positions: ArrayLike, zero_phase: bool, margin: float) -> Geometry:
    """The sector for an array, from its beamwidth, under a grid of 121 cells that is `margin` times as wide."""
    p = np.sort(np.asarray(positions, dtype=float))
    p -= p[0]
    sine = min(SECTOR_BEAMWIDTHS * beamwidth(p), 0.4 * grating_period(p, 2.0), 0.8)
    sector = float(f"{np.degrees(np.arcsin(sine)):.2g}")
    return Geometry(tuple(p.tolist()), sector, round(margin * sector, 6), 121, zero_phase)


class DirectionTask(Task):
    def __init__(self, name: str, preset: str = "default", positions: ArrayLike = simulate.PAPER_POSITIONS) -> None:
        family = name.removesuffix("-zero-phase")
        config = choose_preset(PRESETS[family], name, preset)
        # A bump at the sector's edge needs room on both sides.
        geometry = sector_geometry(positions, name != family, 1.0 if preset == "paper" else 1.2)
        self._describe(Card(name, preset, asdict(config), geometry))
        self.network = AdmmNet(config, self.dictionary)
        self.recipe = Recipe(256, 1e-4) if self.as_published else Recipe(128, 3e-3, 1e-2)

    def _describe(self, card: Card) -> None:
        assert card.geometry is not None
        self.card, self.geometry, self.as_published = card, card.geometry, not card.draws_masses
        self.grid = grid_sines(self.geometry)
        self.dictionary = steering(self.geometry.positions, self.grid)
        self.scenes = (
            "1 or 2 unit targets of phase 0, SNR -5 to 5 dB"
            if self.geometry.zero_phase
            else "1 to 3 targets of random phase within 15 dB, SNR -10 to 30 dB, gain and phase errors up to 10%"
        )

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        scenes = self._ideal_scenes(size, rng) if self.geometry.zero_phase else self._field_scenes(size, rng)
        gain = self._gain(scenes.samples)
        distance = (self.grid - scenes.location[..., None]) / (self.grid[1] - self.grid[0])
        if self.as_published:  # the complex amplitude, in the nearest cell
            nearest = np.abs(distance) == np.abs(distance).min(axis=-1, keepdims=True)
            label = as_parts(np.nansum(nearest * (gain * scenes.coefficients)[..., None], axis=1)).swapaxes(1, 2)
        else:  # a bump of unit mass per target
            bumps = np.exp(-((distance / 3) ** 2))
            label = np.nansum(bumps / bumps.sum(axis=-1, keepdims=True), axis=1)
        return self.tensors(as_parts(gain * scenes.samples), as_parts(gain * scenes.clean), label)

    def loss(self, batch: Batch) -> Tensor:
        noisy, clean, label = batch
        spectrum, denoised = self.network(noisy)
        denoising = DENOISING_WEIGHT * (denoised - clean).square().sum(-1).mean()
        if self.as_published:
            return (spectrum - label).square().sum((1, 2)).mean() + denoising
        # The error of the running sum says how far a bump is from its place even when the two do not overlap.
        error = modulus(spectrum.movedim(1, 0)) - label
        return error.square().sum(1).mean() + error.cumsum(1).square().mean() + denoising / 2

    def score(self, rng: np.random.Generator) -> dict[str, float]:
        geometry, scores = self.geometry, {}
        for separation, snr_db in [(2, 0), (4, 0), (2, 10), (4, 10)]:
            angles = simulate.paper_angles(self.trials, separation, seed=rng) * geometry.sector_deg / 6
            scenes = simulate.direction_scenes(
                angles, snr_db, positions=geometry.positions, zero_phase=geometry.zero_phase, seed=rng
            )
            spectrum, _ = self.network(*self.tensors(as_parts(self._gain(scenes.samples) * scenes.samples)))
            intensity = modulus(spectrum.movedim(1, 0)).cpu().numpy()
            found = equal_mass_medians(intensity, self.grid, scenes.count, geometry.zero_phase)
            name = f"resolved at {separation * geometry.sector_deg / 6:.2g} degrees, {snr_db} dB"
            scores[name] = float(metrics.pair_resolved(found, scenes.location).mean())
        return scores

    def _gain(self, samples: np.ndarray) -> np.ndarray | float:
        return 1.0 if self.geometry.zero_phase else snapshot_gain(samples, self.dictionary)

    def _angles(self, size: int, shares: list[float], rng: np.random.Generator) -> np.ndarray:
        """Angles across the sector, for 1, 2, ... targets in the given shares of the scenes."""
        sector = self.geometry.sector_deg
        angles = rng.uniform(-sector, sector, (size, len(shares)))
        angles[np.arange(len(shares)) > rng.choice(len(shares), (size, 1), p=shares)] = np.nan
        if self.as_published:
            angles = np.round(angles / sector * 60) * sector / 60
        # Targets that no SNR in the range could part would teach the network to count one as two.
        too_close = np.abs(angles[:, :, None] - angles[:, None, :]) < sector * (0.01 if self.as_published else 0.12)
        return np.where(np.tril(too_close, -1).any(axis=-1), np.nan, angles)

    def _ideal_scenes(self, size: int, rng: np.random.Generator) -> simulate.Scenes:
        angles, snr_db = self._angles(size, [0.45, 0.55], rng), rng.integers(-5, 6, size)
        return simulate.direction_scenes(angles, snr_db, positions=self.geometry.positions, zero_phase=True, seed=rng)

    def _field_scenes(self, size: int, rng: np.random.Generator) -> simulate.Scenes:
        sine = np.sin(np.radians(self._angles(size, [0.35, 0.55, 0.1], rng)))
        level_db = -15 * rng.random((size, 1)) * rng.random(sine.shape) * [0, 1, 1]
        coefficients = 10 ** (level_db / 20) * simulate.random_phases(sine.shape, rng)
        snr_db = rng.triangular(-10, 5, 30, size)
        scenes = simulate.observe(self.geometry.positions, sine, coefficients, snr_db, signal_power=1.0, seed=rng)
        errors = 0.1 * rng.random((size, 1)) * simulate.complex_noise(scenes.clean.shape, rng)
        scenes.samples[:] += errors * scenes.clean
        return scenes
