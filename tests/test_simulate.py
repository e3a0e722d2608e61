import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

from sharpline import simulate


def test_noise_is_white_and_circular_with_unit_power():
    noise = simulate.complex_noise((100_000,), 0)
    moments = [np.mean(np.abs(noise) ** 2), np.mean(noise**2), np.mean(noise[1:] * noise[:-1].conj())]
    assert_allclose(moments, [1, 0, 0], atol=0.015)


def test_components_are_sorted_with_their_coefficients_and_absent_ones_add_nothing():
    scenes = simulate.observe([0, 1, 2], [[0.25, np.nan, 0.0]], [[2j, 7, 1]], 10, seed=0)
    assert_allclose(scenes.clean, [[1 + 2j, -1, 1 - 2j]], atol=1e-12)
    assert_array_equal(scenes.location, [[0, 0.25, np.nan]])
    assert_array_equal(scenes.coefficients, [[1, 2j, np.nan]])
    assert scenes.count == 2
    assert scenes.noise_power == pytest.approx((5 + 1 + 5) / 3 / 10)


@pytest.mark.parametrize("length", [16, 64])
def test_frequency_scenes_follow_the_protocol(length):
    scenes = simulate.frequency_scenes(2000, 7, length=length, seed=0)
    assert scipy.stats.chisquare(np.bincount(scenes.count)[1:]).pvalue > 0.01
    assert (scenes.count.min(), scenes.count.max()) == (1, 10)
    gap = np.abs(scenes.location[:, :, None] - scenes.location[:, None])[:, ~np.eye(10, dtype=bool)]
    assert np.nanmin(np.minimum(gap, 1 - gap)) >= 0.5 / length - 1e-12
    amplitude = np.abs(scenes.coefficients[~np.isnan(scenes.location)])
    assert scipy.stats.kstest(amplitude, scipy.stats.uniform(0.1, 0.9).cdf).pvalue > 0.01
    noise = np.mean(np.abs(scenes.samples - scenes.clean) ** 2, 1) / np.mean(np.abs(scenes.clean) ** 2, 1)
    assert noise.mean() == pytest.approx(10**-0.7, rel=0.02)


def test_a_second_line_lies_half_a_bin_and_a_half_normal_step_from_the_first():
    scenes = simulate.frequency_scenes(4000, 0, max_count=2, seed=0)
    gap = np.diff(scenes.location[scenes.count == 2])[:, 0]
    step = np.minimum(gap, 1 - gap) - 0.5 / 64
    assert scipy.stats.kstest(step, scipy.stats.halfnorm(scale=0.05).cdf).pvalue > 0.01


def test_pairs_have_their_separation():
    assert_allclose(np.diff(simulate.line_pairs(50, 0.6, 10, length=32, seed=0).location), 0.6 / 32)
    angles = simulate.paper_angles(500, 4, seed=0)
    assert_allclose(np.diff(angles), 4)
    assert_allclose([angles[:, 0].min(), angles[:, 0].max()], [-6, 0], atol=0.1)


def test_a_target_at_30_degrees_gains_a_quarter_turn_per_half_wavelength():
    scenes = simulate.direction_scenes([[30.0]], 0, positions=[0, 0.5, 1], zero_phase=True, seed=0)
    assert_allclose(scenes.clean, [[1, 1j, -1]], atol=1e-12)


def test_the_snr_of_direction_scenes_is_per_target_and_phases_are_random_unless_asked():
    scenes = simulate.direction_scenes(np.tile([-1.0, 1.0], (2000, 1)), 3, seed=0)
    assert np.mean(np.abs(scenes.samples - scenes.clean) ** 2) == pytest.approx(10**-0.3, rel=0.03)
    assert abs(np.mean(scenes.coefficients[:, 0] / scenes.coefficients[:, 1])) < 0.06


def test_a_seed_fixes_the_scenes():
    first, again, other = (simulate.frequency_scenes(3, 0, seed=seed).samples for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)
