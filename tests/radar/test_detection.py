from dataclasses import replace

import numpy as np
import pytest

from sharpline.radar import detection
from sharpline.radar.cfar import find_peaks, noise_floor
from sharpline.radar.config import RadarConfig
from sharpline.radar.optics import Optics
from sharpline.radar.simulation import Reflector, simulate_cube

RADAR = RadarConfig(
    start_frequency_ghz=77,
    slope_mhz_per_us=30,
    sample_rate_msps=2,
    chirp_period_us=60,
    tx=(0, 4, 8),
    rx=(0, 1, 2, 3),
    samples=64,
    loops=32,
)


def detect(cube, config, **options):
    return detection.detect(cube, Optics.of(config, config.samples), **options)


@pytest.mark.parametrize("speed", [0, 1.3, -4.9])
def test_range_speed_and_an_undisturbed_wavefront(speed):
    found = detect(simulate_cube(RADAR, [Reflector(4.37, speed, 20)], snr_db=20, seed=0), RADAR)
    assert found.range_m == pytest.approx([4.37], abs=0.002)
    assert found.speed_mps == pytest.approx([speed], abs=0.005)
    steps = np.angle(found.snapshots[0, 1:] / found.snapshots[0, :-1])
    np.testing.assert_allclose(steps, np.pi * np.sin(np.radians(20)), atol=0.03)


def test_error_bars_match_the_scatter():
    rng = np.random.default_rng(1)
    errors = []
    for _ in range(100):
        point = Reflector(rng.uniform(3, 6), rng.uniform(-1, 1))
        found = detect(simulate_cube(RADAR, [point], snr_db=-12, seed=rng), RADAR)
        best = found.snr_db.argmax()
        errors.append(
            [
                (found.range_m[best] - point.range_m) / found.range_std_m[best],
                (found.speed_mps[best] - point.speed_mps) / found.speed_std_mps[best],
            ]
        )
    assert np.sqrt(np.mean(np.square(errors), axis=0)) == pytest.approx([1, 1], abs=0.2)


@pytest.mark.parametrize("channels", [1, 8])
def test_cfar_keeps_its_false_alarm_rate(channels):
    power = np.random.default_rng(2).gamma(channels, size=(400, 500))
    assert 150 < find_peaks(power, channels, 1e-3, noise_floor(power, channels))[0].size < 250


def test_a_weak_echo_survives_beside_a_strong_one():
    scene = [Reflector(4, 1, amplitude=100), Reflector(5.2, 1)]
    found = detect(simulate_cube(RADAR, scene, seed=3), RADAR)
    assert np.sort(found.range_m) == pytest.approx([4, 5.2], abs=0.03)


def test_static_echoes_can_be_removed():
    cube = simulate_cube(RADAR, [Reflector(4, amplitude=30), Reflector(6, 2)], seed=4)
    assert detect(cube, RADAR).range_m.size == 2
    assert detect(cube, RADAR, remove_static=True).range_m == pytest.approx([6], abs=0.02)


@pytest.mark.parametrize("change", [lambda cube: cube.real, lambda cube: cube * 1e-25, lambda cube: cube * 1e25])
def test_real_samples_and_any_scale(change):
    cube = simulate_cube(RADAR, [Reflector(3, -2)], snr_db=10, seed=5)
    found = detect(change(cube), RADAR)
    assert (*found.range_m, *found.speed_mps) == pytest.approx((3, -2), abs=0.01)


def test_silence_and_a_single_loop():
    assert detect(np.zeros((32, 12, 64), complex), RADAR).range_m.size == 0
    radar = replace(RADAR, loops=1)
    assert detect(simulate_cube(radar, [Reflector(3)], snr_db=20, seed=6), radar).range_m == pytest.approx(
        [3], abs=0.01
    )
