"""The joint fit, on frames whose every sample comes from its own true delay."""

from dataclasses import replace

import numpy as np
import pytest

from sharpline.radar import RadarConfig, Reflector, point_cloud, simulate_cube
from sharpline.simulate import random_phases

ROW = RadarConfig(
    start_frequency_ghz=76.5,
    slope_mhz_per_us=35,
    sample_rate_msps=2.5,
    chirp_period_us=55,
    tx=(0, 4, 8),
    rx=(0, 1, 2, 3),
    samples=64,
    loops=32,
)
RAISED = replace(ROW, tx=(0, 2, 4), tx_height=(0, 1, 0))
BIN_M = ROW.range_bin(64)


def coordinates(points):
    return np.column_stack([points.range_m, points.speed_mps, points.angle_deg, points.elevation_deg])


def truth_of(scene):
    return np.array([[each.range_m, each.speed_mps, each.angle_deg, each.elevation_deg] for each in scene])


def share_exact(config, scene_at, snr_db, trials=12):
    """Of the frames that give one point per reflector, each within a fifth of a bin, 0.2 m/s and 2 degrees."""
    rng, exact = np.random.default_rng(0), 0
    for _ in range(trials):
        scene = [
            replace(each, amplitude=each.amplitude * random_phases((), rng)) for each in scene_at(rng.uniform(3, 6))
        ]
        found = coordinates(point_cloud(simulate_cube(config, scene, snr_db=snr_db, seed=rng), config))
        near = (np.abs(found[:, None] - truth_of(scene)) < [0.2 * BIN_M, 0.2, 2, 2]).all(axis=2)
        exact += len(found) == len(scene) and near.any(axis=0).all()
    return exact / trials


def test_the_simulator_follows_the_delay_of_one_sample():
    point, light = Reflector(4.2, 7.0, 30.0), 299792458
    cube = simulate_cube(ROW, [point], snr_db=200, seed=0)
    fast, pitch = np.arange(64) / 2.5e6, ROW.wavelength(64) / 2
    for loop, channel, sample in (0, 0, 0), (31, 11, 63), (7, 6, 20):
        time = (3 * loop + channel // 4 - 47.5) * 55e-6 + fast[sample] - fast.mean()
        path = 2 * (4.2 + 7 * time) + (channel - 5.5) * pitch * 0.5
        expected = np.exp(2j * np.pi * (76.5e9 + 35e12 * fast[sample]) * path / light)
        assert cube[loop, channel, sample] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("bins", "angle"), [(0.45, 0), (1, 0), (0.5, 15), (2, 15)])
def test_two_reflectors_close_in_range_get_their_own_ranges(bins, angle):
    assert share_exact(ROW, lambda r: [Reflector(r, 0, -angle), Reflector(r + bins * BIN_M, 0, angle)], 12) > 0.9


def test_two_reflectors_half_a_bin_apart_in_speed():
    assert share_exact(ROW, lambda r: [Reflector(r, 1), Reflector(r, 1 + ROW.speed_bin(64, 32) / 2)], 12) > 0.9


def test_a_faint_echo_just_behind_a_strong_one():
    assert share_exact(ROW, lambda r: [Reflector(r, -1, 5), Reflector(r + 1.3 * BIN_M, -1, -20, 0.04)], 20) > 0.9


def test_a_wide_sweep_does_not_split_a_reflector():
    wide = replace(ROW, slope_mhz_per_us=75, sample_rate_msps=5, chirp_period_us=70, samples=256)
    assert share_exact(wide, lambda r: [Reflector(r, 2, -50)], 15, 6) == 1


@pytest.mark.parametrize("speed", [-16, -8, 7, 13])
def test_a_speed_is_unwrapped_from_the_transmitters_turns(speed):
    assert share_exact(ROW, lambda r: [Reflector(r, speed, 12)], 6, 6) == 1


def test_one_transmitter_unwraps_by_the_walk_in_range_or_says_that_it_cannot():
    config = replace(ROW, tx=(0,))
    wrap = 32 * config.speed_bin(64, 32)
    strong, faint = (
        point_cloud(simulate_cube(config, [Reflector(4, wrap + 2)], snr_db=snr_db, seed=1), config)
        for snr_db in (5, -18)
    )
    assert strong.speed_mps == pytest.approx([wrap + 2], abs=0.1) and not strong.notes
    assert faint.speed_mps == pytest.approx([2], abs=0.3)
    assert faint.speed_wrap_mps == pytest.approx([wrap])
    assert "would have wrapped" in faint.notes[0]


def test_six_reflectors_within_three_bins_are_placed_with_honest_errors():
    rng, scores, extra = np.random.default_rng(2), [], 0
    for _ in range(40):
        drawn = rng.uniform([4, -1, -45, -20, -15], [4 + 3 * BIN_M, 1, 45, 0, 15], (6, 5))
        scene = [Reflector(r, v, a, 10 ** (db / 20) * random_phases((), rng), e) for r, v, a, db, e in drawn]
        cloud = point_cloud(simulate_cube(RAISED, scene, snr_db=10, seed=rng), RAISED)
        off = np.abs(coordinates(cloud)[:, None] - truth_of(scene))
        std = np.column_stack([cloud.range_std_m, cloud.speed_std_mps, cloud.angle_std_deg, cloud.elevation_std_deg])
        misfit = (off / [0.2 * BIN_M, 0.2, 2, 5]).max(axis=2)
        nearest, placed = misfit.argmin(axis=0), misfit.min(axis=0) < 1
        scores += list((off[nearest, np.arange(6)] / std[nearest])[placed])
        extra += len(cloud) - placed.sum()
    assert len(scores) >= 0.97 * 240 and extra <= 0.15 * 40
    assert (np.mean(np.array(scores) < 2, axis=0) > 0.86).all()


def test_elevation_gives_a_height(tmp_path):
    cloud = point_cloud(simulate_cube(RAISED, [Reflector(4, 1, -25, elevation_deg=18)], snr_db=10, seed=3), RAISED)
    np.testing.assert_allclose(coordinates(cloud), [[4, 1, -25, 18]], atol=0.3)
    assert cloud.z_m == pytest.approx([4 * np.sin(np.radians(18))], abs=0.02)
    assert "as the radar sees it" in [axes.get_title() for axes in cloud.plot(tmp_path / "a.png").axes]


def test_strong_echoes_in_extended_clutter_keep_their_points():
    rng = np.random.default_rng(4)
    clutter = [
        Reflector(*each, 0.3 * random_phases((), rng)) for each in rng.uniform([2, -3, -60], [8, 3, 60], (150, 3))
    ]
    strong = [Reflector(3 + k, -2 + k, 10 * k - 20, 1.5) for k in range(5)]
    found = coordinates(point_cloud(simulate_cube(ROW, clutter + strong, snr_db=0, seed=rng), ROW))
    assert (np.abs(found[:, None] - truth_of(strong)) < [0.5 * BIN_M, 0.2, 3, 1]).all(axis=2).any(axis=0).all()


def test_the_scenery_of_a_real_drive_lies_on_a_cosine(shared):
    cloud = point_cloud(shared / "radar-drive/drive.bin", shared / "radar-drive/drive.toml", frames=slice(2))
    strong = (cloud.snr_db > 20) & (cloud.range_m > 5)
    off = cloud.speed_mps + 5.6 * np.cos(np.radians(cloud.angle_deg))
    assert strong.sum() > 20
    assert np.median(np.abs(off[strong])) < 0.3 < np.std(cloud.speed_mps[strong])
