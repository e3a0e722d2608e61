"""Crowded scenes and imperfect hardware on a line of elements."""

import numpy as np
import pytest

import sharpline as sl
from sharpline.simulate import complex_noise, random_phases


def arrivals(sine, elements):
    """(..., sources, elements), from each element's delay at half a wavelength's pitch."""
    return np.exp(2j * np.pi * np.multiply.outer(sine, np.arange(elements) / 2))


def solve(y, **options):
    array = sl.LinearArray.uniform(y.shape[-1])
    return sl.estimate_directions(y, array, snapshot_axis=1 if y.ndim == 3 else None, **options)


def certain(sources):
    return np.sum((sources.probability > 0.99) & (sources.bandwidth == 0), axis=1)


@pytest.mark.parametrize("elements", [8, 12, 16])
def test_one_snapshot_counts_up_to_half_the_elements(elements):
    rng, count = np.random.default_rng(elements), elements // 2
    sine = (np.arange(count) + 0.5 + rng.uniform(-0.12, 0.12, (100, count))) / count * 1.9 - 0.95
    y = np.sum(random_phases((100, count, 1), rng) * arrivals(sine, elements), axis=1)
    sources = solve(y + 0.025 * complex_noise(y.shape, rng))
    assert np.mean(sources.count == count) > 0.88
    assert "as many sources as this array can hold" in sources[int(np.argmax(sources.count == count))].notes[0]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda y, rng: y * np.where(np.arange(y.shape[1]) == 3, 25, 1)[:, None],
        lambda y, rng: y * np.abs(rng.standard_t(3, (*y.shape[:2], 1))),
        lambda y, rng: y + 0.06 * (np.roll(y, 1, axis=2) + np.roll(y, -1, axis=2)),
        lambda y, rng: y * np.where(np.arange(y.shape[2]) == 5, 2.2, 1),
    ],
    ids=["a loud snapshot", "heavy tails", "correlated neighbours", "a noisy element"],
)
def test_awkward_noise_gives_no_certain_source_and_hides_none(spoil):
    rng = np.random.default_rng(1)
    noise = spoil(complex_noise((30, 800, 9), rng), rng)
    assert np.mean(certain(solve(noise)) > 0) <= 0.1
    sources = solve(noise + complex_noise((30, 800, 1), rng) * arrivals(-0.4, 9))
    assert np.mean(certain(sources) == 1) >= 0.9
    assert np.nanmin(np.abs(sources.angle_deg - np.degrees(np.arcsin(-0.4))), axis=1).max() < 2


@pytest.mark.parametrize(("snapshots", "snr_db"), [(6, -2), (40, -9), (200, -13)])
def test_a_source_under_each_snapshots_noise_has_honest_errors(snapshots, snr_db):
    rng = np.random.default_rng(snapshots)
    sine = rng.uniform(-0.6, 0.6, (400, 1))
    y = random_phases((400, snapshots, 1), rng) * arrivals(sine, 10)
    sources = solve(y + 10 ** (-snr_db / 20) * complex_noise(y.shape, rng), max_count=1)
    scores = np.abs(sources.angle_deg - np.degrees(np.arcsin(sine))) / sources.angle_std_deg
    assert sources.count.mean() > 0.8 and 0.9 < np.mean(scores[sources.count == 1] < 2) < 0.99


def test_error_bars_over_many_snapshots_allow_for_errors_of_the_channels():
    rng = np.random.default_rng(6)
    sine = rng.uniform([-0.5, 0.2], [-0.2, 0.5], (500, 2))
    y = complex_noise((500, 80, 2), rng) @ (arrivals(sine, 8) * (1 + 0.03 * complex_noise((500, 1, 8), rng)))
    sources = solve(y + 0.1 * complex_noise(y.shape, rng), max_count=2)
    assert np.mean(np.abs(sources.angle_deg - np.degrees(np.arcsin(sine))) < 2 * sources.angle_std_deg) > 0.925


def test_a_pair_is_parted_though_its_second_eigenvalue_is_about_noises():
    rng = np.random.default_rng(5)
    sine = rng.uniform(-0.6, 0.6, (300, 1)) + np.array([0, 0.03])  # the second eigenvalue gains one noise power
    for count in (1, 2):
        y = random_phases((300, 60, count), rng) @ arrivals(sine[:, :count], 14)
        assert np.mean(solve(y + complex_noise(y.shape, rng)).count == count) > (0.99 if count == 1 else 0.45)


@pytest.mark.parametrize(("elements", "dead"), [(5, 1), (10, 9)])
def test_a_dead_element_is_left_out_and_named(elements, dead):
    rng = np.random.default_rng(2)
    y = complex_noise((8, 300, 1), rng) * arrivals(0.5, elements) * (np.arange(elements) != dead)
    sources = solve(y + 0.15 * complex_noise(y.shape, rng))
    np.testing.assert_allclose(sources.angle_deg, np.full((8, 1), 30), atol=0.5)
    assert (sources.dead[:, 0] == dead).all() and (sources.dead[:, 1] == -1).all()
    assert sources[0].notes[0].startswith(f"Element {dead} (counting from 0)")


def test_an_element_where_coherent_sources_cancel_is_not_dead():
    rng = np.random.default_rng(3)
    waves = arrivals(np.array([-0.3, 0.25]), 8)
    y = complex_noise((5, 300, 1), rng) * (waves[0] / waves[0, 3] - waves[1] / waves[1, 3])
    sources = solve(y + 0.05 * complex_noise(y.shape, rng))
    assert (sources.count == 2).all() and (sources.dead == -1).all()


def test_too_high_a_count_gives_doubtful_extras_and_no_huge_ones():
    rng = np.random.default_rng(4)
    y = random_phases((40, 300, 1), rng) * arrivals(-0.2, 6) + 0.2 * complex_noise((40, 300, 6), rng)
    sources = solve(y, count=3)
    assert sources.amplitude.max() < 1.5
    assert np.mean(certain(sources) > 1) <= 0.1


def test_a_source_spread_in_angle_is_one_broad_component():
    rng = np.random.default_rng(5)
    rays = np.sin(np.radians(10 + 4 * rng.normal(size=400)))
    y = complex_noise((600, 400), rng) @ arrivals(rays, 16) / 20 + 0.1 * complex_noise((600, 16), rng)
    sources = solve(y[None])[0]
    assert sources.angle_deg == pytest.approx([10], abs=1)
    assert sources.bandwidth == pytest.approx([2.355 * 4], rel=0.25)


def test_errors_of_transmitters_and_receivers_make_no_certain_ghosts():
    rng = np.random.default_rng(6)
    array = sl.LinearArray.mimo([0, 2, 4], [0, 0.5, 1, 1.5], wavelength=1)
    tx, rx = (1 + 0.1 * complex_noise(shape, rng) for shape in [(100, 3, 1), (100, 1, 4)])
    y = (tx * rx).reshape(100, 12) * arrivals(rng.uniform(-0.7, 0.7, 100), 12) + 0.003 * complex_noise((100, 12), rng)
    told, untold = (
        sl.estimate_directions(y, each, snapshot_axis=None, noise_power=1e-5)
        for each in (array, sl.LinearArray.uniform(12))
    )
    assert np.mean(certain(told) > 1) <= min(0.1, np.mean(certain(untold) > 1) / 2)


def test_mirroring_a_scene_mirrors_the_answer():
    rng = np.random.default_rng(7)
    y = np.sum(random_phases((600, 3, 1), rng) * arrivals(rng.uniform(-0.85, 0.85, (600, 3)), 12), axis=1)
    y += 0.2 * complex_noise(y.shape, rng)
    straight, mirrored = (solve(each, max_count=6) for each in (y, y.conj()))
    moved = np.abs(straight.angle_deg - np.sort(-mirrored.angle_deg, axis=1)) > 0.5 * straight.angle_std_deg
    assert np.mean(moved.any(axis=1) | (straight.count != mirrored.count)) <= 0.015


def test_real_snapshots_are_refused():
    with pytest.raises(sl.InputError, match="real numbers"):
        solve(np.cos(np.arange(8.0)))


def test_sums_of_two_real_echoes_on_an_uncalibrated_radar(shared):
    y = np.load(shared / "radar-reflector/snapshots.npy")
    angle = solve(y, count=1).angle_deg[:, 0]
    left, right = np.argsort(angle)[:100], np.argsort(angle)[-100:]
    found = solve(y[left] + 1j * y[right], noise_power=2e-3).angle_deg
    off = [np.nanmin(np.abs(found - angle[side, None]), axis=1) for side in (left, right)]
    assert np.mean(np.maximum(*off) < 5) > 0.88
    assert np.mean(certain(solve(y, noise_power=1e-3)) > 1) < 0.1
