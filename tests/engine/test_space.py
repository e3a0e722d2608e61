"""Azimuth and elevation on arrays that are no line. Signals come from each element's distance to a far point."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sharpline as sl
from sharpline.core.bounds import cramer_rao_in_space
from sharpline.simulate import complex_noise, random_phases

GRID, RING = sl.SensorArray.rectangular(4, 4), sl.SensorArray.circular(12, 0.9)
ELL = sl.SensorArray([(k / 2, 0, 0) for k in range(7)] + [(0, 0, k / 2) for k in range(1, 7)], wavelength=1)
CLOUD = sl.SensorArray(np.random.default_rng(0).uniform(-0.8, 0.8, (14, 3)), wavelength=1)
FAR = 1e7


def towards(azimuth, elevation):
    a, e = np.radians(np.broadcast_arrays(azimuth, elevation))
    return np.stack([np.sin(a) * np.cos(e), np.cos(a) * np.cos(e), np.sin(e)], axis=-1)


def arrivals(array, azimuth, elevation):
    """(..., elements)."""
    distance = np.linalg.norm(FAR * towards(azimuth, elevation)[..., None, :] - array.positions, axis=-1)
    return np.exp(-2j * np.pi * (distance - FAR) / array.wavelength)


def turn(degrees):
    return (degrees + 180) % 360 - 180


@pytest.mark.parametrize("snr_db", [5, 30])
@pytest.mark.parametrize(
    ("array", "azimuth", "elevation"),
    [(GRID, 25, -20), (ELL, -30, 15), (RING, 180, 40), (RING, -70, 78), (CLOUD, -179.5, -35), (CLOUD, 60, 80)],
)
def test_one_source_meets_the_bound_with_honest_errors(array, azimuth, elevation, snr_db):
    snr_db = max(snr_db, 9) if array is CLOUD else snr_db  # its sidelobes are high
    rng, noise_power = np.random.default_rng(1), 10 ** (-snr_db / 10)
    y = random_phases((1000, 1), rng) * arrivals(array, azimuth, elevation)
    y += noise_power**0.5 * complex_noise(y.shape, rng)
    found = sl.estimate_directions(y, array, snapshot_axis=None, max_count=1)
    seen, bounds = found.count == 1, cramer_rao_in_space(array.positions, [azimuth], [elevation], [1], noise_power)
    assert seen.mean() > 0.9
    errors = turn(found.angle_deg[seen] - azimuth), found.elevation_deg[seen] - elevation
    for error, bound, std in zip(errors, bounds, (found.angle_std_deg, found.elevation_std_deg), strict=True):
        assert np.sqrt(np.mean(error**2)) == pytest.approx(bound[0], rel=0.12)
        assert 0.91 < np.mean(np.abs(error) < 2 * std[seen]) < 0.98


def test_the_bound_is_the_inverse_of_the_numerical_fisher_information():
    def signal(p):
        return (p[2] + 1j * p[3]) * np.exp(2j * np.pi * CLOUD.positions @ towards(p[0], p[1]))

    point = np.array([130, -25, 0.6, 0.3])
    slopes = np.array([signal(point + step) - signal(point - step) for step in 1e-5 * np.eye(4)]) / 2e-5
    expected = np.sqrt(np.diag(np.linalg.inv(2 * (slopes.conj() @ slopes.T).real / 0.1)))[:2]
    assert np.ravel(cramer_rao_in_space(CLOUD.positions, [130], [-25], [0.6 + 0.3j], 0.1)) == pytest.approx(expected)


@given(st.integers(0, 10**6), st.floats(-180, 180), st.floats(-89, 89), st.sampled_from([1, -1]))
def test_any_cloud_of_elements_gives_a_noiseless_source_exactly(seed, azimuth, elevation, sign):
    array = sl.SensorArray(np.random.default_rng(seed).uniform(2, 3.2, (10, 3)), wavelength=1, sign=sign)
    y = 2j * np.exp(2j * np.pi * sign * array.positions @ towards(azimuth, elevation))
    found = sl.estimate_directions(y, array)
    np.testing.assert_allclose(towards(found.angle_deg, found.elevation_deg), [towards(azimuth, elevation)], atol=1e-5)
    np.testing.assert_allclose(found.coefficients, [2j], atol=1e-3)
    np.testing.assert_allclose(found.model(), y, atol=1e-4)


def test_one_source_above_another_within_a_beam():
    rng = np.random.default_rng(2)
    azimuth, elevation = rng.uniform(-45, 45, (200, 1)), rng.uniform(-10, 10, (200, 1)) + np.array([-6.5, 6.5])
    y = np.sum(random_phases((200, 2, 1), rng) * arrivals(GRID, azimuth, elevation), axis=1)
    y += 0.04 * complex_noise(y.shape, rng)
    for method, least, most in ("auto", 0.88, 1), ("bartlett", 0, 0.3):
        found = sl.estimate_directions(y, GRID, snapshot_axis=None, method=method, max_count=3)
        resolved = (found.count == 2) & (np.abs(np.sort(found.elevation_deg)[:, :2] - elevation) < 4).all(axis=1)
        assert least <= resolved.mean() <= most


def test_noise_rarely_gives_a_source():
    found = sl.estimate_directions(complex_noise((1000, 16), 3), GRID, snapshot_axis=None)
    assert np.mean(found.count > 0) < 0.025


def test_a_small_ring_parts_a_transmitter_from_its_coherent_reflection():
    rng, ring = np.random.default_rng(4), sl.SensorArray.circular(5, 0.36)
    azimuth = rng.uniform(-180, 180, (60, 1)) + rng.uniform(60, 170, (60, 1)) * [0, 1]
    wave = np.sum(random_phases((60, 2, 1), rng) * [[1], [0.5]] * arrivals(ring, azimuth, 0), axis=1)
    y = complex_noise((60, 150, 1), rng) * wave[:, None] + 0.08 * complex_noise((60, 150, 5), rng)
    found = sl.estimate_directions(y, ring, snapshot_axis=1, elevation_deg=(0, 0))
    off = np.nanmin(np.abs(turn(found.angle_deg[:, None] - azimuth[..., None])), axis=2)
    assert np.mean((found.count == 2) & (off < 3).all(axis=1)) > 0.85


@pytest.mark.parametrize("method", ["auto", "ml", "bartlett", "capon", "music", "omp"])
@pytest.mark.parametrize("array", [sl.SensorArray.rectangular(6, 5), RING, CLOUD], ids=["grid", "ring", "cloud"])
def test_each_method_finds_two_distant_sources_and_its_spectrum_peaks_at_the_stronger(method, array, tmp_path):
    rng, azimuth, elevation = np.random.default_rng(5), np.array([-48, 36]), np.array([20, 50])
    y = complex_noise((200, 2), rng) * [1, 0.8] @ arrivals(array, azimuth, elevation)
    y += 0.05 * complex_noise(y.shape, rng)
    found = sl.estimate_directions(y, array, snapshot_axis=0, method=method)
    tolerance = 6 if method in ("bartlett", "omp") else 0.5  # each leaks into the other's beam
    assert found.angle_deg == pytest.approx(azimuth, abs=tolerance)
    assert found.elevation_deg == pytest.approx(elevation, abs=tolerance)
    spectrum = sl.spatial_spectrum(y, array, snapshot_axis=0, method=method)
    row, column = np.unravel_index(spectrum.values.argmax(), spectrum.values.shape)
    assert np.hypot(spectrum.angle_deg[column] - azimuth, spectrum.elevation_deg[row] - elevation).min() < tolerance + 2


def test_a_field_of_view_may_cross_180_and_leaves_out_the_rest():
    y = arrivals(RING, np.array([-172, 10]), np.array([30, 30])).sum(axis=0) + 0.01 * complex_noise((12,), 6)
    found = sl.estimate_directions(y, RING, fov_deg=(150, -150))
    assert turn(found.angle_deg) == pytest.approx([-172], abs=0.3)
    assert found.outside_fraction == pytest.approx(0.5, abs=0.2)


def test_a_line_in_space_is_the_linear_array():
    y = sl.simulate_snapshots([-20, 35], sl.LinearArray.uniform(10), seed=7)
    line = sl.estimate_directions(y, sl.LinearArray.uniform(10))
    in_space = sl.estimate_directions(y, sl.SensorArray.rectangular(10, 1))
    np.testing.assert_allclose([in_space.angle_deg, in_space.angle_std_deg], [line.angle_deg, line.angle_std_deg])


def test_calibration_in_space(tmp_path):
    gains = np.exp(0.5 * complex_noise((16,), 8))
    sl.calibrate(gains * arrivals(GRID, 10, -15), GRID, 10, -15).save(tmp_path / "c.json")
    array = sl.SensorArray.rectangular(4, 4, calibration=tmp_path / "c.json")
    found = sl.estimate_directions(gains * arrivals(GRID, -40, 25), array)
    assert (*found.angle_deg, *found.elevation_deg) == pytest.approx((-40, 25), abs=1e-3)


def test_limits_of_a_grid_are_those_of_its_rows_and_columns():
    limits = sl.resolution_limits(sl.SensorArray.rectangular(8, 4), 20, trials=20)
    for own, elements, lines in (limits, 8, 4), (limits.elevation, 4, 8):
        assert own.beamwidth == pytest.approx(sl.LinearArray.uniform(elements).beamwidth_deg, rel=0.01)
        variance = 6 / (100 * lines * elements * (elements**2 - 1))
        assert own.accuracy == pytest.approx(np.degrees(variance**0.5 / np.pi), rel=1e-6)
        assert 0.1 < own.separation / own.beamwidth < 0.8


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (sl.SensorArray.rectangular(4, 4, 1.0), {}, "ambiguous"),
        (GRID, {"fov_deg": (-180, 180)}, "two sides"),
        (GRID, {"method": "esprit"}, "on a line"),
        (GRID, {"elevation_deg": (10, -10)}, "low to high"),
        (sl.SensorArray.rectangular(16, 1), {"elevation_deg": (0, 30)}, "one angle"),
    ],
)
def test_what_a_geometry_cannot_tell_is_refused(array, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.estimate_directions(np.ones(16, complex), array, **options)
