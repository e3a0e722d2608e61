from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sharpline as sl
from sharpline.radar import RadarConfig, Reflector, calibrate_radar, point_cloud, simulate_cube

RADAR = RadarConfig.load(Path(__file__).parents[2] / "examples" / "radar.toml")


def channel_errors(rng):
    return 10 ** (rng.normal(0, 1.5, 12) / 20) * np.exp(2j * np.pi * rng.random(12))


@pytest.mark.parametrize("seed", range(4))
def test_calibration_lets_one_cell_be_split_at_three_degrees(seed):
    rng = np.random.default_rng(seed)
    gains = channel_errors(rng)
    corner = simulate_cube(RADAR, [Reflector(4, 0, -10)], snr_db=20, gains=gains, seed=rng)
    pair = [Reflector(6, 1.5, 10), Reflector(6, 1.5, 13, np.exp(2j * np.pi * rng.random()))]
    scene = simulate_cube(RADAR, pair, snr_db=10, gains=gains, seed=rng)
    cloud = point_cloud(scene, RADAR, calibration=calibrate_radar(corner, RADAR, -10))
    assert np.sort(cloud.angle_deg) == pytest.approx([10, 13], abs=0.75)
    assert cloud.range_m == pytest.approx([6, 6], abs=0.02)


def test_every_accepted_shape_gives_the_same_points():
    cubes = np.stack([simulate_cube(RADAR, [Reflector(3 + k, -2, 40)], seed=k) for k in range(2)])
    expected = point_cloud(cubes, RADAR, count=1)
    assert expected.frame.tolist() == [0, 1]
    assert expected.angle_deg == pytest.approx([40, 40], abs=0.3)
    for shape in [(64, 12, 64), (192, 4, 64), (2, 96, 4, 64)]:
        np.testing.assert_array_equal(point_cloud(cubes.reshape(shape), RADAR, count=1).angle_deg, expected.angle_deg)


def test_noise_gives_an_empty_cloud_that_still_prints_and_plots(tmp_path):
    cloud = point_cloud(simulate_cube(RADAR, [], seed=0), RADAR)
    assert str(cloud).startswith("0 points")
    cloud.plot(tmp_path / "empty.png")


def test_a_weak_detection_still_gets_an_angle():
    cloud = point_cloud(simulate_cube(RADAR, [Reflector(5, 1, 20)], snr_db=-22, seed=1), RADAR, false_alarm=1e-9)
    assert cloud.angle_deg == pytest.approx([20], abs=3)


def test_a_field_of_view_leaves_out_other_points():
    cube = simulate_cube(RADAR, [Reflector(3, 0, 50), Reflector(5, 0, 5)], seed=2)
    assert point_cloud(cube, RADAR, fov_deg=(-20, 20)).range_m == pytest.approx([5], abs=0.02)


def test_swapped_i_and_q_are_pointed_out():
    cube = simulate_cube(RADAR, [Reflector(0.4, amplitude=30), Reflector(4)], seed=3)
    assert not point_cloud(cube, RADAR).notes
    assert "I and Q" in point_cloud(cube.imag + 1j * cube.real, RADAR).notes[0]


@pytest.mark.parametrize(
    ("cube", "config", "message"),
    [
        (np.ones((32, 8, 64)), RADAR, r"shape \(32, 8, 64\)"),
        (np.ones((32, 12, 128)), RADAR, "128 samples"),
        (np.ones((32, 12, 128)), replace(RADAR, samples=None), "longer than the chirp period"),
        (np.ones((30, 12, 64)), RADAR, "truncated"),
        (np.full((32, 12, 64), np.nan), RADAR, "NaN"),
    ],
)
def test_data_that_do_not_fit_the_radar_are_refused(cube, config, message):
    with pytest.raises(sl.InputError, match=message):
        point_cloud(cube, config)


def test_calibrate_recovers_gains_whatever_the_snapshots_phases():
    rng = np.random.default_rng(4)
    gains = channel_errors(rng)
    wave = np.exp(-1j * np.pi * np.arange(12) * np.sin(np.radians(25)))
    y = np.outer(np.exp(2j * np.pi * rng.random(5)), gains * wave)
    found = sl.calibrate(y, sl.LinearArray.uniform(12, sign=-1), 25).gains
    np.testing.assert_allclose(found / found[0], gains / gains[0])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.eye(4), "lone, strong reflector"),
        ([1, 1, 0, 1], "element 2"),
        ([1, 1], "snapshots, 4"),
        (np.zeros(4), "zeros"),
    ],
)
def test_unusable_calibration_data_are_refused(y, message):
    with pytest.raises(sl.InputError, match=message):
        sl.calibrate(y, sl.LinearArray.uniform(4), 0)


def test_two_movers_in_a_real_capture(shared):
    config = RadarConfig(
        start_frequency_ghz=77.4201,
        slope_mhz_per_us=60,
        sample_rate_msps=2.5,
        chirp_period_us=92,
        tx=(0, 4),
        rx=(0, 1, 2, 3),
    )
    cloud = point_cloud(shared / "radar-cube" / "cube.npy", config)
    points = np.column_stack([cloud.range_m, cloud.speed_mps, cloud.angle_deg])
    for mover in [(2.93, 0.58, 6.7), (2.98, -0.49, -15.9)]:
        assert (np.abs(points - mover) <= (0.05, 0.1, 1.5)).all(axis=1).any()
