"""Decays, chirps, crowds and faint neighbours, whole and in subbands."""

import numpy as np
import pytest
from scipy import signal
from scipy.optimize import least_squares

import sharpline as sl
from sharpline.simulate import complex_noise, random_phases


def strongest(lines, field):
    return getattr(lines, field)[np.arange(len(lines)), np.nanargmax(lines.amplitude, axis=1)]


def found(lines, truth, within):
    return np.nanmin(np.abs(lines.frequency[..., None, :] - np.asarray(truth)[..., None]), axis=-1) < within


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(("n", "nepers"), [(48, 2), (700, 0.4), (700, 60), (5000, 7), (9000, 300), (200_000, 3000)])
def test_a_ring_down_is_one_line(n, nepers, real):
    rows = 10 if n < 5000 else 2
    x = sl.simulate_tones(0.23 * n, n, n, decay=nepers, snr_db=40, real=real, rows=rows, seed=n)
    lines = sl.estimate_frequencies(x, n)
    assert np.mean(lines.count == 1) >= 0.9
    np.testing.assert_allclose([strongest(lines, "decay") / nepers, strongest(lines, "amplitude")], 1, atol=0.05)


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(("n", "sweep"), [(64, 1.5), (256, 11), (800, -150), (7000, 40), (7000, 900)])
def test_a_chirp_is_one_line_at_its_middle_frequency(n, sweep, real):
    rows = 10 if n < 5000 else 2
    lines = sl.estimate_frequencies(sl.simulate_tones(0.27 * n, n, n, chirp=sweep, real=real, rows=rows, seed=n), n)
    assert np.mean(lines.count == 1) >= 0.9
    np.testing.assert_allclose(strongest(lines, "frequency"), 0.27 * n, atol=0.05)
    np.testing.assert_allclose(strongest(lines, "chirp"), sweep, atol=0.3)


def test_values_and_errors_agree_with_a_general_least_squares_solver():
    t = np.arange(200) / 100

    def wave(p):
        return p[0] * np.exp(-p[3] * t) * np.cos(2 * np.pi * (p[2] * t + p[4] * t * (t - 2) / 2) + p[1]) + p[5]

    x = wave([3, 0.7, 21, 1.2, 0.9, 5]) + 0.02 * np.random.default_rng(0).normal(size=200)
    best = least_squares(lambda p: wave(p) - x, [3, 0.7, 21, 1.2, 0.9, 5])
    std = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)) * 2 * best.cost / 194)
    lines = sl.estimate_frequencies(x, 100)
    for name, value, error in zip(("amplitude", "phase", "frequency", "decay", "chirp"), best.x, std, strict=False):
        assert getattr(lines, name) == pytest.approx([value], abs=0.1 * error)
        assert getattr(lines, name + "_std") == pytest.approx([error], rel=0.02)
    np.testing.assert_allclose(lines.model(), wave(best.x), atol=1e-3)


def test_two_standard_errors_cover_the_truth():
    c = 2 * random_phases((500, 1), 1)
    x = c * np.exp((50j * np.pi - 2.5) * np.arange(100) / 100) + 0.1 * complex_noise((500, 100), 2)
    lines = sl.estimate_frequencies(x, 100)
    errors = {
        name: strongest(lines, name) - truth for name, truth in {"frequency": 25, "decay": 2.5, "amplitude": 2}.items()
    }
    errors["phase"] = np.angle(np.exp(1j * strongest(lines, "phase")) / c[:, 0])
    for name, error in errors.items():
        assert 0.92 < np.mean(np.abs(error) < 2 * strongest(lines, name + "_std")) < 0.98


def test_overlapping_decays_are_counted_and_found_in_noise():
    options = {"decay": [4, 2, 3], "amplitude": [1, 0.5, 0.7], "rows": 40, "seed": 3}
    lines = sl.estimate_frequencies(sl.simulate_tones([-40, -38, -20], 256, 256, snr_db=28, **options), 256)
    assert np.mean(lines.count == 3) >= 0.9
    noisy = sl.simulate_tones([-40, -38, -20], 256, 256, snr_db=7, **options)
    lines = sl.estimate_frequencies(noisy, 256, count=3, shape="decaying")
    assert np.mean(found(lines, [-40, -38, -20], 0.3)) >= 0.85
    assert (lines.decay_std > 0).all()


def test_the_shape_asked_for_holds_for_all_lines():
    x = sl.simulate_tones([10, 30], 128, 128, decay=[3, 0], snr_db=30, seed=0)
    assert (sl.estimate_frequencies(x, 128).decay > 0).tolist() == [True, False]
    assert not sl.estimate_frequencies(x, 128, shape="steady").decay.any()
    assert sl.estimate_frequencies(x, 128, shape="chirping", count=2).chirp_std.all()
    with pytest.raises(sl.InputError, match="steady lines only"):
        sl.estimate_frequencies(x, shape="decaying", method="music")


@pytest.mark.parametrize(("n", "down_db"), [(200, 50), (1500, 90), (9000, 70)])
def test_faint_sidebands_are_found(n, down_db):
    truth, level = 0.3 * n + np.array([-3.6, 0, 3.6]), 10 ** (-down_db / 20)
    x = sl.simulate_tones(
        truth, n, n, amplitude=[level, 1, level], snr_db=down_db + 25 - 10 * np.log10(n), rows=4, seed=n
    )
    assert found(sl.estimate_frequencies(x, n), truth, 0.3).all()


@pytest.mark.parametrize(
    ("n", "tones", "step"), [(256, 38, 6.1), (900, 25, 2), (2048, 40, 3), (2049, 40, 3), (1500, 130, 9)]
)
def test_a_comb_is_not_its_own_noise_floor(n, tones, step):
    truth = -0.45 * n + step * np.arange(tones)
    assert found(sl.estimate_frequencies(sl.simulate_tones(truth, n, n, seed=n), n), truth, 0.2).all()


@pytest.mark.parametrize("wave", [signal.sawtooth, signal.square])
def test_a_few_periods_of_a_jagged_wave_give_its_fundamental(wave):
    x = wave(2 * np.pi * (5.3 * np.arange(400) / 400 + 0.2)) + 0.01 * np.random.default_rng(0).normal(size=(2, 400))
    np.testing.assert_allclose(strongest(sl.estimate_frequencies(x, 400), "frequency"), 5.3, atol=0.1)
