"""Gaps, bursts and jitter; channels that share their lines; arrays with errors."""

import numpy as np
import pytest

import sharpline as sl
from sharpline.simulate import complex_noise, random_phases


@pytest.mark.parametrize("n", [1500, 6000])
def test_a_line_in_the_band_does_not_lose_to_its_alias(n):
    rng = np.random.default_rng(n)
    times = (np.arange(n) + 0.002 * rng.normal(size=n)) / 100
    truth = np.array([[7.3], [28.1], [44.4]])
    lines = sl.estimate_frequencies(
        np.sin(2 * np.pi * truth * times) + 0.3 * rng.normal(size=(3, n)), times=times, band=(1, 49)
    )
    assert (np.abs(lines.frequency - truth) < 0.01).any(axis=1).all()


def two_stretches(noise, rows):
    rng, index = np.random.default_rng(0), np.arange(800)
    truth = rng.uniform(50, 350, (rows, 1))
    x = np.cos(2 * np.pi * (truth * index / 800 + rng.random((rows, 1)))) + noise * rng.normal(size=(rows, 800))
    masked = np.ma.masked_array(x, np.tile((index >= 40) & (index < 760), (rows, 1)))
    return sl.estimate_frequencies(masked, 800, max_count=1), truth


def test_the_right_fringe_is_found_between_two_stretches():
    lines, truth = two_stretches(0.01, 12)
    np.testing.assert_allclose(lines.frequency, truth, atol=0.02)


def test_rival_fringes_lower_the_probability_and_are_named():
    lines, truth = two_stretches(0.8, 100)
    right = np.abs(lines.frequency - truth) < 0.5
    assert 0.2 < right.mean() < 0.8
    assert np.nanmean(lines.probability) == pytest.approx(right.mean(), abs=0.12)
    assert not (~right & (lines.probability > 0.99)).any()
    one = lines[int(np.nanargmin(lines.probability))]
    assert any(f"{one.rival_frequency[0]:.7g}" in note for note in one.notes)


def test_a_dozen_nights_in_two_seasons_give_the_period():
    rng, hits = np.random.default_rng(4), []
    for period in rng.uniform(3, 60, 12):
        times = np.sort(
            np.r_[rng.choice(80, 6, replace=False), 365 + rng.choice(80, 6, replace=False)] + rng.uniform(0, 0.2, 12)
        )
        y = 500 + 100 * np.sin(2 * np.pi * times / period) + rng.normal(size=12)
        hits.append(
            np.any(np.abs(sl.estimate_frequencies(y, times=times, band=(0.001, 0.8)).frequency - 1 / period) < 3e-4)
        )
    assert np.mean(hits) > 0.9


def test_many_irregular_times_go_through_subbands():
    rng = np.random.default_rng(1)
    times = np.sort(rng.uniform(0, 100, 20_000))
    x = np.cos(2 * np.pi * 31.37 * times + 1) + 0.1 * np.cos(2 * np.pi * 31.385 * times) + 0.3 * rng.normal(size=20_000)
    lines = sl.estimate_frequencies(x, times=times, band=(1, 60))
    np.testing.assert_allclose([lines.frequency, lines.amplitude], [[31.37, 31.385], [1, 0.1]], atol=0.01)


def test_the_model_follows_the_callers_order_and_dates():
    rng = np.random.default_rng(2)
    seconds = rng.permutation(rng.choice(5000, 90, replace=False)) * 60
    dates = np.datetime64("2020-01-01") + seconds.astype("m8[s]")

    def wave(t):
        return 2 + np.exp(-t / 2e5) * np.cos(2 * np.pi * (1e-4 * t + 2e-11 * t**2))

    lines = sl.estimate_frequencies(wave(seconds) + 1e-4 * rng.normal(size=90), times=dates, band=(2e-5, 3e-4))
    np.testing.assert_allclose(lines.model(), wave(seconds), atol=3e-4)
    np.testing.assert_allclose(lines.model(np.array(["2020-01-02"], "M8[s]")), wave(86400.0), atol=3e-4)
    assert lines.amplitude == pytest.approx([np.exp(-seconds[0] / 2e5)], rel=1e-3)


def test_channels_part_two_lines_that_none_shows_alone():
    waves = np.exp(2j * np.pi * np.outer([10, 10.5], np.arange(64)) / 64)
    x = complex_noise((30, 16, 2), 1) @ waves + 2 * complex_noise((30, 16, 64), 2)
    lines = sl.estimate_frequencies(x, 64, snapshot_axis=1)
    assert np.mean(lines.count == 2) >= 0.9
    assert np.mean(sl.estimate_frequencies(x[:, 0], 64).count == 2) < 0.35


@pytest.mark.parametrize("n", [100, 3000])
def test_each_real_channel_keeps_its_own_amplitude_and_offset(n):
    clean = np.cos(0.7 * np.arange(n)[:, None] + [0, 1, 2]) * [1, 2, 3] + [5, -4, 0]
    lines = sl.estimate_frequencies(
        clean + 0.01 * np.random.default_rng(0).normal(size=(n, 3)), axis=0, snapshot_axis=1
    )
    np.testing.assert_allclose(lines.coefficients, [np.exp([0, 1j, 2j]) * [1, 2, 3]], atol=0.01)
    np.testing.assert_allclose(lines.model(), clean, atol=0.01)


@pytest.mark.parametrize(("snapshots", "error"), [(60, 0.03), (2000, 0.1)])
def test_errors_of_the_channels_widen_the_error_bars_and_add_no_sources(snapshots, error):
    array = sl.LinearArray.uniform(8)
    responses = array.steering([-20, 15]).T * (1 + error * complex_noise((120, 1, 8), 1))
    y = complex_noise((120, snapshots, 2), 2) @ responses + 0.1 * complex_noise((120, snapshots, 8), 3)
    sources = sl.estimate_directions(y, array, snapshot_axis=1)
    assert np.mean(sources.count == 2) >= 0.92
    two = sources[sources.count == 2]
    assert 0.88 < np.mean(np.abs(two.angle_deg[:, :2] - [-20, 15]) < 2 * two.angle_std_deg[:, :2]) < 0.99


def test_faint_targets_are_found_beside_a_strong_one():
    array, angles = sl.LinearArray.uniform(12), [-45, -14, 12, 43]
    y = (random_phases((60, 4), 1) * [30, 1, 1, 1]) @ array.steering(angles).T + 0.1 * complex_noise((60, 12), 2)
    sources = sl.estimate_directions(y, array, snapshot_axis=None)
    assert np.mean(sources.count == 4) >= 0.93
    assert np.mean(np.abs(y - sources.model()) ** 2) < 0.01
