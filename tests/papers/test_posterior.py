import numpy as np
import pytest
from numpy.testing import assert_allclose

from sharpline import metrics, simulate
from sharpline.papers.ldnadmm import posterior


@pytest.mark.parametrize("zero_phase", [True, False])
@pytest.mark.parametrize("angles", [[1.0], [-3.0, 0.5]])
def test_the_posterior_is_the_sum_over_every_angle_and_phase(angles, zero_phase):
    (y,) = simulate.direction_scenes([angles], -2, zero_phase=zero_phase, seed=0).samples
    noise, count = 10**0.2, len(angles)
    atoms = np.exp(2j * np.pi * np.outer(np.sin(np.radians(posterior.GRID_DEG)), simulate.PAPER_POSITIONS))
    cells = np.triu_indices(121, 1) if count == 2 else (np.arange(121),)
    turns = np.exp(2j * np.pi * np.arange(20) / 20)[: 1 if zero_phase else None]
    weight = 0
    for phases in np.ndindex((len(turns),) * count):
        model = sum(turns[phase] * atoms[cell] for phase, cell in zip(phases, cells, strict=True))
        weight += np.exp(-np.sum(np.abs(y - model) ** 2, axis=1) / noise)
    expected = [np.bincount(cell, weight, 121) / weight.sum() for cell in cells]
    assert_allclose(posterior.marginals(y[None], count, noise, zero_phase)[0], expected, atol=1e-4)


def test_two_degrees_at_0_db_can_be_resolved_only_at_zero_phase():
    angles, shares = simulate.paper_angles(200, 2, seed=0), []
    for zero_phase in (True, False):
        scenes = simulate.direction_scenes(angles, 0, zero_phase=zero_phase, seed=1)
        shares.append(metrics.pair_resolved(posterior.estimates(scenes.samples, 2, 1, zero_phase).mean, angles).mean())
    assert shares[0] > 0.95
    assert shares[1] < 0.75


def test_the_ideal_denoiser_recovers_strong_targets_on_the_grid():
    scenes = simulate.direction_scenes([[-3.0, 1.5], [0.2, 4.0]], [40, 35], zero_phase=True, seed=0)
    assert_allclose(posterior.zero_phase_signal(scenes.samples, 2, scenes.noise_power), scenes.clean, atol=1e-3)
