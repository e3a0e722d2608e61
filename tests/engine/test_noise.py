"""Coloured noise, broad components, weights, and the account of the energy."""

import numpy as np
import pytest
from scipy import signal

import sharpline as sl
from sharpline.simulate import complex_noise


def white(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def coloured(name, trials, n):
    x = white(trials, 8 * n)
    if name == "low-pass":
        return signal.sosfilt(signal.butter(5, 0.3, output="sos"), x)[:, -n:] + 0.02 * x[:, :n]
    return np.fft.irfft(np.fft.rfft(x) / np.arange(1, 4 * n + 2) ** {"pink": 0.5, "brown": 1}[name])[:, :n]


def has_line(lines):
    return (lines.bandwidth == 0).any(axis=-1)


@pytest.mark.parametrize(
    ("name", "n", "trials"),
    [
        ("pink", 64, 300),
        ("brown", 64, 300),
        ("pink", 300, 80),
        ("low-pass", 200, 40),
        ("brown", 5000, 20),
        ("pink", 5000, 20),
    ],
)
def test_coloured_noise_rarely_gives_a_line(name, n, trials):
    assert np.mean(has_line(sl.estimate_frequencies(coloured(name, trials, n)))) <= 0.1


def test_allowing_for_colour_costs_few_faint_tones():
    """A detector for white noise alone finds 0.81 of these."""
    frequency = np.linspace(0.03, 0.47, 800)[:, None]
    x = (14 / 16) ** 0.5 * np.cos(2 * np.pi * frequency * np.arange(64) + 10 * white(800, 1)) + white(800, 64)
    assert np.mean((np.abs(sl.estimate_frequencies(x).frequency - frequency) < 1 / 64).any(axis=1)) > 0.74


@pytest.mark.parametrize("n", [400, 5000])
def test_a_tone_is_found_where_coloured_noise_is_low(n):
    x = coloured("low-pass", 3, n) + 0.3 / n**0.5 * np.cos(2 * np.pi * 0.4 * np.arange(n))
    assert (np.abs(sl.estimate_frequencies(x).frequency - 0.4) < 0.3 / n).any(axis=1).all()


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(("n", "width"), [(1000, 10), (6000, 15), (60_000, 1500)])
def test_a_resonance_driven_by_noise_is_one_broad_component(n, width, real):
    x = sl.simulate_tones(
        0.2 * n, n, n, amplitude=2, bandwidth=width, snr_db=10, real=real, rows=5 if n < 9000 else 1, seed=1
    )
    lines = sl.estimate_frequencies(x, n)
    assert np.mean(lines.count == 1) >= 0.8
    medians = [np.median(field[lines.count == 1, 0]) for field in (lines.frequency, lines.bandwidth, lines.amplitude)]
    assert np.all(np.abs(np.subtract(medians, [0.2 * n, width, 2])) < [0.25 * width, 0.5 * width, 0.3])
    assert np.isnan(lines.phase[lines.bandwidth > 0]).all()
    assert "broad" in lines[int(np.argmax(lines.count == 1))].notes[0]


def test_phase_noise_is_not_a_crowd_of_certain_lines():
    phase = np.cumsum(white(12, 800), axis=1) * 0.3 / 800**0.5
    lines = sl.estimate_frequencies(np.exp(1j * (np.arange(800) + phase)) + 0.01 * complex_noise((12, 800), 1))
    assert np.median(np.nanmax(lines.amplitude, axis=1)) == pytest.approx(1, abs=0.05)
    assert np.mean(np.sum((lines.bandwidth == 0) & (lines.probability > 0.99), axis=1)) <= 1.5


def test_a_tone_is_found_under_a_transient_and_red_noise():
    t = np.arange(500) / 50
    x = 0.08 * np.cos(2 * np.pi * 0.9 * t) + np.exp(-t) * (0.1 * np.sin(2 * np.pi * 4 * t) - 0.2)
    lines = sl.estimate_frequencies(x + signal.lfilter([0.004], [1, -0.97], white(6, 500)), 50)
    assert (np.abs(lines.frequency - 0.9) < 0.03).any(axis=1).all()


@pytest.mark.parametrize("n", [600, 6000])
def test_the_model_is_what_was_reported_and_the_rest_is_owned_up_to(n):
    t = np.arange(n) / n
    x = 3 + 2 * t - t**2 + np.cos(2 * np.pi * 60.4 * t) + 0.5 * np.cos(2 * np.pi * 200.2 * t) + 0.1 * white(n)
    lines = sl.estimate_frequencies(x, n)
    assert np.var(x - lines.model()) == pytest.approx(0.01, rel=0.15)
    assert (lines.outside_fraction, lines.offset) == (0, pytest.approx(3 + 2 / 3, abs=0.02))
    np.testing.assert_allclose(lines.model(t[::7]), lines.model()[::7], atol=1e-9)
    for options in ({"band": (30, 100)}, {"max_count": 1}):
        lines = sl.estimate_frequencies(x, n, **options)
        assert lines.outside_fraction == pytest.approx(0.125 / np.var(x), rel=0.05)
        assert lines.residual_fraction + lines.outside_fraction == pytest.approx(
            np.mean((x - lines.model()) ** 2) / np.var(x)
        )


def test_a_slow_swing_is_part_of_the_trend():
    t = np.arange(300) / 300
    x = 40 * np.sin(2 * np.pi * 0.22 * t + 1) + np.cos(2 * np.pi * 50 * t) + 1e-4 * white(300)
    lines = sl.estimate_frequencies(x, 300)
    np.testing.assert_allclose(lines.frequency, [50], atol=1e-3)
    assert np.std(x - lines.model()) < 1.2e-4


@pytest.mark.parametrize("n", [200, 4000])
def test_stated_errors_weigh_the_samples(n):
    sigma, rows = np.where(np.arange(n) % 50 < 25, 0.1, 3.0), 60 if n == 200 else 6
    x = 0.2 * np.cos(0.9 * np.arange(n)) + sigma * white(rows, n)
    lines = sl.estimate_frequencies(x, sigma=7 * sigma, max_count=1)
    error = lines.frequency[:, 0] - 0.9 / (2 * np.pi)
    bound = 0.1 / 0.2 * np.sqrt(24 / (n / 2)) / (2 * np.pi * n)
    assert np.sqrt(np.mean(error**2)) < 1.8 * bound
    assert np.median(lines.frequency_std) == pytest.approx(bound, rel=0.25)


def test_a_tiny_stated_error_does_not_outvote_the_rest():
    sigma = np.where(np.arange(80) % 20 == 3, 1e-4, 1.0)
    lines = sl.estimate_frequencies(1.5 * np.cos(0.9 * np.arange(80)) + white(20, 80), sigma=sigma, max_count=1)
    assert np.mean(np.abs(lines.frequency[:, 0] - 0.9 / (2 * np.pi)) < 0.003) >= 0.9


def test_a_known_noise_power_finds_what_few_samples_cannot_show():
    x = sl.simulate_tones([0.1, 0.3], 5, snr_db=15, rows=50, seed=0)
    blind = np.mean(sl.estimate_frequencies(x).count == 2)
    assert np.mean(sl.estimate_frequencies(1e3 * x, noise_power=1e6 * 10**-1.5).count == 2) > max(0.85, blind + 0.2)


def test_a_noise_power_that_is_stated_too_low_invents_nothing():
    x = sl.simulate_tones(0.1, 64, snr_db=10, rows=50, seed=0)
    assert np.mean(sl.estimate_frequencies(x, noise_power=1e-3).count == 1) > 0.9


def test_a_filters_edge_is_no_broad_component_but_a_blunt_resonance_is():
    rng = np.random.default_rng(11)
    edge = signal.lfilter(*signal.butter(8, 0.5), rng.normal(size=(8, 1100)))[:, 100:]
    assert np.sum(sl.estimate_frequencies(edge + 0.01 * rng.normal(size=edge.shape)).bandwidth > 0) <= 2
    ringing = signal.lfilter([1], [1, -1.5, 0.8], rng.normal(size=(20, 400)))[:, 100:]
    lines = sl.estimate_frequencies(ringing, max_count=1)
    assert np.mean(np.abs(lines.frequency - np.arccos(1.5 / 2 / 0.8**0.5) / (2 * np.pi)) < 0.02) >= 0.9
