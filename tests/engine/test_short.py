"""The likelihood fit and the posterior on short records, against bounds, closed forms and known truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares

import sharpline as sl
from sharpline import metrics, simulate
from sharpline.core.bounds import cramer_rao

PAPER = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)
BOTH = pytest.mark.parametrize("method", ["ml", "auto"])


def tones(frequency, coefficients, length=64):
    return np.exp(2j * np.pi * np.outer(np.arange(length), frequency)) @ np.asarray(coefficients, complex)


@BOTH
@given(seed=st.integers(0, 10**6), count=st.integers(1, 5), length=st.sampled_from([24, 50, 64, 301]))
def test_noiseless_input_is_exact(method, seed, count, length):
    rng = np.random.default_rng(seed)
    frequency = np.cumsum(rng.uniform(0.6, 3, count)) / length - 0.3
    coefficients = rng.uniform(0.1, 1, count) * simulate.random_phases((count,), rng)
    lines = sl.estimate_frequencies(tones(frequency, coefficients, length), method=method)
    np.testing.assert_allclose(lines.frequency, frequency, atol=1e-8, rtol=0)
    np.testing.assert_allclose(lines.amplitude * np.exp(1j * lines.phase), coefficients, atol=1e-6)


@BOTH
def test_real_input_gives_full_amplitudes_and_the_offset(method):
    t = np.arange(80) / 100
    x = 7 + 2 * np.cos(2 * np.pi * 11 * t + 0.5) + 0.5 * np.cos(2 * np.pi * 11.7 * t - 2) + np.cos(2 * np.pi * 49.2 * t)
    lines = sl.estimate_frequencies(x, 100, method=method)
    found = [lines.frequency, lines.amplitude, lines.phase]
    np.testing.assert_allclose(found, [[11, 11.7, 49.2], [2, 0.5, 1], [0.5, -2, 0]], atol=1e-6)
    assert lines.offset == pytest.approx(7)


def test_ml_agrees_with_a_general_least_squares_solver():
    x = tones([0.1, 0.112, -0.2], [1, 0.7j, 0.4]) + 0.02 * simulate.complex_noise((64,), 3)

    def residual(p):
        return (x - tones(p[:3], p[3:6] + 1j * p[6:])).view(float)

    best = least_squares(residual, [-0.2, 0.1, 0.112, 0.4, 1, 0, 0, 0, 0.7])
    std = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac))[:3] * 2 * best.cost / (128 - 9))
    lines = sl.estimate_frequencies(x, method="ml")
    assert np.all(np.abs(lines.frequency - best.x[:3]) < 0.1 * std)
    np.testing.assert_allclose(lines.frequency_std, std, rtol=0.03)


@pytest.mark.parametrize(("length", "snr_db"), [(16, 5), (64, 5), (64, 40)])
def test_one_line_meets_the_bound_with_honest_errors(length, snr_db):
    rng = np.random.default_rng(length + snr_db)
    scenes = simulate.observe(np.arange(length), rng.uniform(-0.4, 0.4, (1500, 1)), 1, snr_db, seed=rng)
    lines = sl.estimate_frequencies(scenes.samples, max_count=1)
    error = (lines.frequency - scenes.location)[:, 0]
    bound = cramer_rao(np.arange(length), [0.0], [1], scenes.noise_power[0])[0]
    assert np.sqrt(np.mean(error**2)) == pytest.approx(bound, rel=0.1)
    assert 0.92 <= np.mean(np.abs(error) < 2 * lines.frequency_std[:, 0]) <= 0.98


def test_probabilities_do_not_overstate():
    scenes = simulate.frequency_scenes(2500, np.linspace(-3, 17, 2500), seed=21)
    lines = sl.estimate_frequencies(scenes.samples)
    real = metrics.matched(lines.frequency, scenes.location, 0.5 / 64)
    for low, high in [(0.55, 0.8), (0.8, 0.95), (0.95, 1)]:
        chosen = (lines.probability > low) & (lines.probability <= high)
        # These scenes are more crowded than the prior expects, so doubtful lines are real more often than stated.
        assert -0.05 < real[chosen].mean() - lines.probability[chosen].mean() < 0.5 * (1 - low)


@pytest.mark.parametrize("length", [8, 64, 300])
@pytest.mark.parametrize("false_alarm", [0.01, 0.1])
def test_noise_gives_lines_at_the_stated_rate(length, false_alarm):
    noise = simulate.complex_noise((2000, length), length)
    for x in (noise, noise.real):
        rate = np.mean(sl.estimate_frequencies(x, false_alarm=false_alarm, method="ml").count > 0)
        assert 0.3 * false_alarm < rate < 1.8 * false_alarm


@pytest.mark.parametrize("snapshots", [1, 4, 60])
@pytest.mark.parametrize("array", [PAPER, sl.LinearArray([0, 0.37, 1.1, 1.9, 3.3], wavelength=1)])
def test_noise_rarely_gives_a_source(array, snapshots):
    noise = simulate.complex_noise((1500, snapshots, len(array)), snapshots)
    assert np.mean(sl.estimate_directions(noise, array, snapshot_axis=1).count > 0) < 0.02


@pytest.mark.parametrize(("separation", "snr_db", "least"), [(2, 0, 0.35), (4, 0, 0.9), (2, 10, 0.8)])
def test_the_posterior_resolves_pairs_that_the_likelihood_does_not(separation, snr_db, least):
    scenes = simulate.direction_scenes(simulate.paper_angles(6000, separation, seed=31), snr_db, seed=32)
    options = {"count": 2, "fov_deg": (-6, 6), "snapshot_axis": None}
    auto, ml = (
        metrics.pair_resolved(
            sl.estimate_directions(scenes.samples, PAPER, method=m, **options).angle_deg, scenes.angle_deg
        ).mean()
        for m in ("auto", "ml")
    )
    assert auto >= least
    assert auto > ml + 0.1


def test_the_error_of_one_weak_line_is_the_spread_of_a_direct_sum():
    """With one line in a narrow band, the posterior is an integral over its location and level."""
    x = tones([0.2], [0.8], 32) + simulate.complex_noise((32,), 8)
    lines = sl.estimate_frequencies(x, count=1, band=(0.18, 0.22))
    grid = np.linspace(0.18, 0.22, 400)
    share = np.abs(np.exp(-2j * np.pi * np.outer(grid, np.arange(32))) @ x) ** 2 / (32 * np.sum(np.abs(x) ** 2))
    level = np.geomspace(5, 100, 20)[:, None]
    weight = np.sum((1 - share * level / (1 + level)) ** -32 / (1 + level), axis=0)
    mean = np.average(grid, weights=weight)
    spread = np.sqrt(np.average((grid - mean) ** 2, weights=weight))
    assert lines.frequency[0] == pytest.approx(mean, abs=0.3 * spread)
    assert lines.frequency_std[0] == pytest.approx(spread, rel=0.25)


@BOTH
@pytest.mark.parametrize("coherent", [True, False])
def test_snapshots_and_their_covariance_give_the_same_sources(method, coherent):
    array = sl.LinearArray.uniform(8)
    waveforms = simulate.complex_noise((100, 1 if coherent else 2), 1) * [1, 0.8j]
    y = waveforms @ array.steering([-3, 6]).T + 0.1 * simulate.complex_noise((100, 8), 2)
    sources = sl.estimate_directions(y, array, snapshot_axis=0, method=method)
    np.testing.assert_allclose(sources.angle_deg, [-3, 6], atol=0.4)
    np.testing.assert_allclose(sources.amplitude, np.sqrt(np.mean(np.abs(waveforms) ** 2, axis=0)), rtol=0.08)
    assert np.abs(sources.coefficients - waveforms.T).mean() < 0.1
    assert sources.noise_power == pytest.approx(0.01, rel=0.15)
    again = sl.estimate_directions(y.T @ y.conj() / 100, array, covariance_snapshots=100, method=method)
    np.testing.assert_allclose([again.angle_deg, again.amplitude], [sources.angle_deg, sources.amplitude], atol=1e-6)


@pytest.mark.parametrize("snapshots", [1, 30])
def test_array_errors_do_not_become_a_crowd(snapshots):
    array = sl.LinearArray.uniform(48)
    # Errors that repeat with the receivers of a MIMO array put ghosts at definite angles.
    gains = (
        1 + np.tile(0.06 * simulate.complex_noise((60, 1, 12), 1), 4) + 0.08 * simulate.complex_noise((60, 1, 48), 2)
    )
    y = simulate.complex_noise((60, snapshots, 1), 3) * array.steering([10]).T * gains
    sources = sl.estimate_directions(y + 1e-3 * simulate.complex_noise(y.shape, 4), array, snapshot_axis=1)
    assert np.mean(sources.count <= 2) >= 0.95


def test_a_faint_source_is_believed_on_a_good_array():
    y = PAPER.steering([-20, 25]) @ [1, 0.01] + 1e-3 * simulate.complex_noise((12,), 1)
    np.testing.assert_allclose(sl.estimate_directions(y, PAPER).angle_deg, [-20, 25], atol=0.3)


def test_a_wobbling_tone_is_one_line_with_its_full_amplitude():
    t = np.arange(400) / 400
    x = 3 * (1 + 0.001 * t) * np.cos(2 * np.pi * 50 * t + 0.002 * np.sin(2 * np.pi * 1.3 * t))
    lines = sl.estimate_frequencies(x + 1e-3 * np.random.default_rng(0).normal(size=400), 400)
    strong = lines.amplitude > 3 * 10 ** (-45 / 20)
    np.testing.assert_allclose([lines.frequency[strong], lines.amplitude[strong]], [[50], [3]], atol=5e-3)


@BOTH
@pytest.mark.parametrize("count", [None, 1])
@pytest.mark.parametrize("outside", [0.125, 0.3])
def test_a_strong_line_outside_the_band_is_neither_reported_nor_felt(method, count, outside):
    x = tones([0.1, outside], [1, 100]) + 1e-3 * simulate.complex_noise((64,), 1)
    lines = sl.estimate_frequencies(x, band=(0.05, 0.12), count=count, method=method)
    np.testing.assert_allclose([lines.frequency, lines.amplitude / 100], [[0.1], [0.01]], atol=2e-5)


def test_gaps_and_irregular_times_keep_frequency_and_phase():
    rng = np.random.default_rng(5)
    times = 1000 + rng.uniform(0, 10, 60)
    lines = sl.estimate_frequencies(2 * np.cos(2 * np.pi * 7.3 * (times - times[0]) + 1), times=times, band=(0, 20))
    np.testing.assert_allclose([lines.frequency, lines.amplitude, lines.phase], [[7.3], [2], [1]], atol=1e-6)
    x = np.tile(tones([0.1, 0.11], [1, 1j]), (3, 1))
    gaps = rng.random(x.shape) < 0.4
    gaps[0, 0], x[gaps] = True, np.nan
    lines = sl.estimate_frequencies(np.ma.masked_array(x, gaps))
    np.testing.assert_allclose(lines.coefficients, [[1, 1j]] * 3, atol=1e-6)


def test_a_ramp_is_drift_and_not_a_line():
    n = np.arange(200)
    x = n / 20 + 0.3 * np.cos(0.9 * n) + 0.05 * np.random.default_rng(1).normal(size=200)
    lines = sl.estimate_frequencies(x)
    np.testing.assert_allclose(lines.frequency, [0.9 / (2 * np.pi)], atol=2e-4)
    assert lines.offset == pytest.approx(n.mean() / 20, abs=0.02)


def test_the_lines_spectrum_of_a_clean_signal_is_the_papers_target():
    frequency = np.array([-0.4999, 0.1, 0.11])
    values = sl.spectrum(tones(frequency, [1, 0.2, 1j])).values
    np.testing.assert_allclose(values, metrics.target_spectrum(frequency[None])[0], atol=1e-5)


def test_a_tone_that_slowly_changes_is_not_split_in_two():
    t = np.arange(400) / 400
    wobble = 0.004 * (t - 0.5) ** 2 + 0.0005 * np.sin(2 * np.pi * 2.4 * t)
    x = (1 - 0.004 * (t - 0.5) ** 2) * np.cos(2 * np.pi * 50 * t + wobble)
    lines = sl.estimate_frequencies(x + 4e-4 * np.random.default_rng(0).normal(size=(20, 400)), 400)
    strong = lines.amplitude > 10 ** (-45 / 20)
    assert np.mean(strong.sum(axis=1) == 1) >= 0.9
    np.testing.assert_allclose(np.nanmax(lines.amplitude, axis=1)[strong.sum(axis=1) == 1], 1, atol=5e-3)
