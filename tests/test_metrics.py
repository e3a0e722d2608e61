import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sharpline import metrics

NAN = np.nan
GRID = np.arange(4096) / 4096 - 0.5


def test_the_target_is_a_sum_of_gaussians_on_a_circle():
    lines = np.array([0.1, 0.102, 0.4999])
    distance = np.abs(GRID - lines[:, None])
    expected = np.exp(-((np.minimum(distance, 1 - distance) / (0.12 / 64)) ** 2)).sum(axis=0)
    assert_allclose(metrics.target_spectrum(np.array([[*lines, NAN]]))[0], expected, atol=1e-12)


def test_an_empty_output_scores_the_energy_of_one_bump():
    target = metrics.target_spectrum(np.array([[0.25]]))
    assert metrics.psnr(0 * target, target) == pytest.approx(-10 * np.log10(0.12 / 64 * np.sqrt(np.pi / 2)))


def test_ssim_is_the_mean_over_windows_of_seven():
    output, target = np.random.default_rng(0).random((2, 30))
    c1, c2, scores = (0.01 * target.max()) ** 2, (0.03 * target.max()) ** 2, []
    for start in range(24):
        a, b = output[start : start + 7], target[start : start + 7]
        cov = np.cov(a, b)
        luminance = (2 * a.mean() * b.mean() + c1) / (a.mean() ** 2 + b.mean() ** 2 + c1)
        scores.append(luminance * (2 * cov[0, 1] + c2) / (np.trace(cov) + c2))
    assert metrics.ssim(output[None], target[None]) == pytest.approx(np.mean(scores))


@pytest.mark.parametrize(("middle", "resolved"), [(0.35, True), (0.36, False)])
def test_the_dip_is_measured_against_the_lower_peak(middle, resolved):
    output = np.zeros((1, 4096))
    output[0, [995, 1020, 1044]] = 1, middle, 0.5
    assert metrics.dip_resolved(output, GRID[None, [1000, 1040]]) == resolved


def test_a_peak_just_outside_its_cells_does_not_count():
    output = np.zeros((1, 4096))
    output[0, [1000, 1045]] = 1
    assert not metrics.dip_resolved(output, GRID[None, [1000, 1040]])


def test_a_pair_needs_exactly_two_near_estimates():
    estimates = np.array([[0.9, 1.1, NAN], [0, 3, NAN], [0, 2, 5], [1, NAN, NAN]])
    assert_array_equal(metrics.pair_resolved(estimates, np.tile([0, 2], (4, 1))), [True, False, False, False])
    assert not metrics.pair_resolved(np.empty((1, 0)), np.array([[0, 2]]))


def test_rmse_takes_the_counted_trials():
    estimate, truth = np.array([[3.0, 4], [9, 9]]), np.zeros((2, 2))
    assert metrics.rmse(estimate, truth, np.array([True, False])) == pytest.approx(12.5**0.5)
    assert np.isnan(metrics.rmse(estimate, truth, np.array([False, False])))


def test_distances_wrap_and_an_unmatched_line_costs_a_half():
    estimate, truth = np.array([[-0.49, NAN], [NAN, NAN]]), np.array([[0.49, -0.3], [0.1, NAN]])
    assert_allclose(metrics.chamfer(estimate, truth), [0.02 + 0.19 + 0.02, 0.5])
    assert_array_equal(metrics.missed_lines(estimate, truth, 0.03), [1, 1])


def test_the_interval_covers_the_true_mean_95_times_in_100():
    intervals = [metrics.mean_interval(row) for row in np.random.default_rng(0).normal(size=(2000, 200))]
    assert np.mean([abs(mean) < margin for mean, margin in intervals]) == pytest.approx(0.95, abs=0.015)


def test_a_true_line_vouches_for_one_estimate_only():
    estimate, truth = np.array([[0.1, 0.101, 0.499, np.nan]]), np.array([[0.1004, -0.4995]])
    paired = metrics.matched(estimate, truth, 0.002)[0]
    assert (paired[:2].sum(), paired[2], paired[3]) == (1, True, False)
