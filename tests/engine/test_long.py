"""Long records and coloured noise."""

import sys

import numpy as np
import pytest
import tqdm

import sharpline as sl
from sharpline import simulate
from sharpline.core.bounds import cramer_rao
from sharpline.engine import whole
from sharpline.engine.subbands.visit import LEAST_WORK, WORK_PER_SAMPLE

T = np.arange(16000) / 8000
TONES = [440, 440.3, 1000]
CLEAN = 0.5 + sum(np.cos(2 * np.pi * f * T + phase) for f, phase in zip(TONES, [0.3, 2, -1], strict=True))


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def power_law_noise(trials, length, exponent):
    spectrum = np.fft.rfft(noise((trials, 4 * length), length))[:, 1:] * np.arange(1, 2 * length + 1) ** (-exponent / 2)
    return np.fft.irfft(np.pad(spectrum, ((0, 0), (1, 0))))[:, :length]


@pytest.mark.parametrize("method", ["ml", "auto"])
@pytest.mark.parametrize("gaps", [False, True])
def test_two_tones_inside_one_bin_and_a_third(method, gaps):
    x = np.ma.masked_array(CLEAN + 0.12 * noise(16000), gaps & ((noise(16000, 1) > 0.5) | (abs(T - 1) < 0.1)))
    lines = sl.estimate_frequencies(x, 8000, method=method)
    np.testing.assert_allclose(lines.frequency, TONES, atol=0.01)
    np.testing.assert_allclose([lines.amplitude, lines.phase], [[1, 1, 1], [0.3, 2, -1]], atol=0.06)
    assert (lines.offset, lines.noise_power) == pytest.approx((0.5, 0.12**2), rel=0.05)


def test_noiseless_input_is_exact():
    np.testing.assert_allclose(sl.estimate_frequencies(CLEAN, 8000).frequency, TONES, atol=1e-7, rtol=0)


def test_every_sample_is_used():
    scenes = simulate.observe(np.arange(4000), np.linspace(-0.45, 0.45, 150)[:, None], 1, -10, seed=1)
    lines = sl.estimate_frequencies(scenes.samples, max_count=1)
    bound = cramer_rao(np.arange(4000), [0.0], [1], 10.0)[0]
    assert np.sqrt(np.mean((lines.frequency - scenes.location) ** 2)) == pytest.approx(bound, rel=0.2)
    assert lines.frequency_std.mean() == pytest.approx(bound, rel=0.05)


def test_lines_at_the_ends_of_the_axis():
    n = np.arange(5000)
    truth = np.array([1.7, 2500 - 2.2, 2500]) / 5000
    lines = sl.estimate_frequencies(np.cos(2 * np.pi * np.outer(n, truth) + [1, -1, 0]).sum(axis=1) + 0.1 * noise(5000))
    np.testing.assert_allclose(
        [5000 * (lines.frequency - truth), lines.amplitude - 1, lines.phase], [[0] * 3, [0] * 3, [1, -1, 0]], atol=0.06
    )
    truth = np.array([-2499.6, 0, 2499.7]) / 5000
    lines = sl.estimate_frequencies(simulate.observe(n, [truth], [1, 1, 1j], 25, seed=1).samples[0])
    np.testing.assert_allclose(5000 * lines.frequency, 5000 * truth, atol=0.01)


def test_band_and_count():
    x = CLEAN + 0.12 * noise(16000)
    np.testing.assert_allclose(sl.estimate_frequencies(x, 8000, band=(440.15, 2000)).frequency, TONES[1:], atol=0.01)
    for count in (1, 5):
        lines = sl.estimate_frequencies(x, 8000, count=count)
        assert lines.count == count
        assert np.sum(lines.amplitude > 0.9) == min(count, 3)


def test_more_lines_than_one_joint_fit_holds():
    truth = np.arange(1, 61) * 0.0079
    x = np.cos(2 * np.pi * np.outer(np.arange(1000), truth) + noise(60)).sum(axis=1) + 0.05 * noise(1000)
    np.testing.assert_allclose(sl.estimate_frequencies(x).frequency, truth, atol=2e-5)


def test_irregular_times_over_a_wide_band():
    times = np.sort(np.random.default_rng(2).uniform(0, 500, 300))
    lines = sl.estimate_frequencies(np.cos(2 * np.pi * 13.37 * times) + 0.3 * noise(300), times=times, band=(0.1, 30))
    np.testing.assert_allclose(lines.frequency, [13.37], atol=2e-4)


@pytest.mark.parametrize(("length", "exponent", "most"), [(4096, 0, 0.03), (4096, 1, 0.1), (256, 1, 0.15)])
def test_noise_rarely_gives_a_line(length, exponent, most):
    trials = 300 if exponent == 0 else 60
    assert np.mean(sl.estimate_frequencies(power_law_noise(trials, length, exponent)).count > 0) <= most


def test_a_weak_tone_is_found_where_red_noise_is_low():
    red = power_law_noise(1, 4096, 2)[0]
    lines = sl.estimate_frequencies(red + 0.01 * red.std() * np.cos(2 * np.pi * 0.3 * np.arange(4096)))
    assert lines.count <= 3
    assert lines.frequency[-1] == pytest.approx(0.3, abs=5e-5)


def test_a_wandering_tone_is_a_few_components_within_its_range():
    t = np.arange(20000) / 1000
    wander = 0.3 * np.sin(2 * np.pi * t / 17) + 0.2 * np.sin(2 * np.pi * t / 7.3)
    lines = sl.estimate_frequencies(2 * np.cos(2 * np.pi * np.cumsum(50 + wander) / 1000) + 0.01 * noise(20000), 1000)
    assert 1 <= lines.count <= 3
    assert np.all((lines.frequency > 50 + wander.min()) & (lines.frequency < 50 + wander.max()))
    assert np.linalg.norm(lines.amplitude) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("value", [0.0, 0.1])
def test_a_constant_has_no_lines(value):
    lines = sl.estimate_frequencies(np.full(5000, value))
    assert (lines.count, lines.offset) == (0, pytest.approx(value))


@pytest.mark.parametrize("n", [64, 200, 5000])
@pytest.mark.parametrize("level", [0, 1e-3])
def test_a_tone_at_half_the_rate_is_one_line(n, level):
    lines = sl.estimate_frequencies(1 - np.arange(n) % 2 + level * noise(n), n)
    np.testing.assert_allclose(lines.frequency, [n / 2], atol=0.02 if level else 1e-3)
    np.testing.assert_allclose(lines.amplitude, [0.5], rtol=0.05)


def test_music_is_given_a_bounded_effort_and_keeps_its_notes(monkeypatch):
    efforts, search = [], whole.search

    def counted(*arguments):
        found, left = search(*arguments)
        efforts.append(left.effort[0])
        return found, left

    monkeypatch.setattr(whole, "search", counted)
    time, rng = np.arange(16000) / 8000, np.random.default_rng(9)
    pitches, x = rng.uniform(200, 1000, 8), 1e-3 * rng.normal(size=len(time))
    for note, pitch in enumerate(pitches):
        since = np.maximum(time - note / 4, 0)
        x += sum(np.exp(-3 * k * since) * np.sin(2 * np.pi * k * pitch * since) / k for k in (1, 2, 3))
    lines = sl.estimate_frequencies(x, 8000)
    assert sum(efforts) < 2 * (LEAST_WORK + WORK_PER_SAMPLE * len(x))
    assert np.abs(lines.frequency[lines.amplitude > 0.05, None] - pitches).min(axis=0).max() < 2


def test_progress_is_shown_on_a_terminal_if_asked_for(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(tqdm, "tqdm", lambda bar=tqdm.tqdm, **options: bar(**options | {"delay": 0, "mininterval": 0}))
    sl.estimate_frequencies(CLEAN)
    assert "subbands" not in capsys.readouterr().err
    sl.estimate_frequencies(CLEAN, progress=True)
    assert "2 subbands" in capsys.readouterr().err
