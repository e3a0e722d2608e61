"""Units, shapes and errors of the two fronts."""

import dataclasses

import numpy as np
import pytest

import sharpline as sl
from sharpline import limits, simulate

X = np.exp(2j * np.pi * 0.1 * np.arange(32))
ULA = sl.LinearArray.uniform(8)
Y = ULA.steering([20])[:, 0]


def test_a_physically_delayed_wave_gives_the_documented_sign():
    """A source towards the end with the larger positions reaches those elements first."""
    speed, carrier, places = 343.0, 1000.0, np.arange(8) * 0.15
    source = 1e5 * np.array([np.sin(np.radians(25)), np.cos(np.radians(25))])
    delay = np.hypot(source[0] - places, source[1]) / speed
    t = np.arange(480) / 48000
    recorded = np.cos(2 * np.pi * carrier * (t - delay[:, None]))
    y = recorded @ np.exp(-2j * np.pi * carrier * t)
    for sign in (1, -1):
        array = sl.LinearArray(places, wavelength=speed / carrier, sign=sign)
        assert sl.estimate_directions(y, array, count=1).angle_deg[0] == pytest.approx(25 * sign, abs=1e-3)


def test_phase_refers_to_position_zero():
    array = sl.LinearArray(3.3 + np.arange(8) / 2, wavelength=1)
    sources = sl.estimate_directions(array.steering([-40, 10]) @ [2j, -1j], array)
    np.testing.assert_allclose([sources.amplitude, sources.phase], [[2, 1], [np.pi / 2, -np.pi / 2]], atol=1e-6)


def test_the_virtual_array_is_transmitter_major():
    np.testing.assert_array_equal(sl.LinearArray.mimo([0, 3], [0, 6, 10], wavelength=2).positions, [0, 6, 10, 3, 9, 13])


def test_batch_axes_padding_and_indexing():
    two = X + np.exp(-1j * np.arange(32))
    x = np.array([[two, X, 0 * X], [X, X, two]]).transpose(0, 2, 1)
    lines = sl.estimate_frequencies(x, 10, axis=1)
    np.testing.assert_array_equal(lines.count, [[2, 1, 0], [1, 1, 2]])
    np.testing.assert_allclose(lines.frequency[0], [[-10 / (2 * np.pi), 1], [1, np.nan], [np.nan] * 2])
    assert lines[0, 1].frequency.shape == lines[1][0].amplitude.shape == (1,)
    assert lines[:, 2].count.tolist() == [0, 2]
    assert sl.estimate_frequencies(x, axis=1, max_count=5).phase.shape == (2, 3, 5)
    assert sl.spectrum(x, axis=1, size=64)[1].values.shape == (3, 64)
    with pytest.raises(ValueError, match="read-only"):
        lines.frequency[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        lines.count = 3


def test_max_count_keeps_the_strongest_unbent():
    lines = sl.estimate_frequencies(X + 0.5 * np.exp(2j * np.pi * 0.12 * np.arange(32)), max_count=1)
    np.testing.assert_allclose(lines.frequency, [0.1])


@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("method", ["ml", "auto"])
def test_exactly_the_count_comes_back(count, method):
    x = X + simulate.complex_noise((40, 32), 1)
    for band in (None, (0.05, 0.25)):
        assert np.all(sl.estimate_frequencies(x, count=count, band=band, method=method).count == count)


def test_a_band_may_lie_in_another_nyquist_zone():
    assert sl.estimate_frequencies(X, 100, band=(180, 230)).frequency == pytest.approx([210])


@pytest.mark.parametrize("start", [0, 1.7e9])
def test_even_times_need_no_band(start):
    lines = sl.estimate_frequencies(np.delete(X, [3, 4]), times=start + np.delete(np.arange(32), [3, 4]) / 50)
    assert lines.frequency == pytest.approx([5], rel=1e-5)


def test_an_ambiguous_array_needs_a_sector():
    wide = sl.LinearArray.uniform(8, spacing=1.0)
    y = wide.steering([50])[:, 0]
    with pytest.raises(sl.InputError, match=r"ambiguous.*\(-30, 30\)"):
        sl.estimate_directions(y, wide)
    assert sl.estimate_directions(y, wide, fov_deg=(20, 70)).angle_deg == pytest.approx([50])
    assert sl.estimate_directions(y, wide, fov_deg=(-30, 30)).angle_deg == pytest.approx([-13.53], abs=0.01)


def test_a_masked_element_is_left_out():
    y = np.ma.masked_array(np.where(np.arange(8) == 2, 99, Y), np.arange(8) == 2)
    assert sl.estimate_directions(y, ULA).angle_deg == pytest.approx([20])


def huge(*shape):
    return np.broadcast_to(np.complex64(1), shape)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sl.estimate_frequencies([]), "x is empty"),
        (lambda: sl.estimate_frequencies(3.0), "not a single number"),
        (lambda: sl.estimate_frequencies(["a", "b"]), "must hold numbers"),
        (lambda: sl.estimate_frequencies([[1, 2], [3]]), "rectangular"),
        (lambda: sl.estimate_frequencies(X[:, None]), r"axis=-1 of shape \(32, 1\) may be the wrong one"),
        (lambda: sl.estimate_frequencies(X, axis=2), "axis=2 does not exist"),
        (lambda: sl.estimate_frequencies(X * np.inf), "NaN or infinity"),
        (lambda: sl.estimate_frequencies(X * 1e200), "the limit is 1e"),
        (lambda: sl.estimate_frequencies(np.ma.masked_all(32)), "0 usable samples"),
        (lambda: sl.estimate_frequencies(X, method="fft"), "unknown method 'fft'.*periodogram"),
        (lambda: sl.estimate_frequencies(X, method="ldnadmm"), "directions only"),
        (lambda: sl.estimate_frequencies(X, 0), "fs must be positive"),
        (lambda: sl.estimate_frequencies(X, 1, times=np.arange(32)), "not both"),
        (lambda: sl.estimate_frequencies(X, times=np.arange(31)), "31 times for 32 samples"),
        (lambda: sl.estimate_frequencies(X, times=np.arange(32) ** 1.1), "give band"),
        (lambda: sl.estimate_frequencies(X, band=(0.3, 0.1)), "from low to high"),
        (lambda: sl.estimate_frequencies(X.real, 100, band=(10, 80)), "Nyquist frequency 50"),
        (lambda: sl.estimate_frequencies(X, count=1.5), "whole number"),
        (lambda: sl.estimate_frequencies(X, count=30), "too few to find 30"),
        (lambda: sl.estimate_frequencies(X, count=3, max_count=2), "max_count must be at least 3"),
        (lambda: sl.estimate_frequencies(X, false_alarm=1), "between 0 and 1"),
        (lambda: sl.estimate_frequencies(X, workers=0), "workers must be at least 1"),
        (lambda: sl.estimate_frequencies(X, device="cuda"), "CPU only"),
        (lambda: sl.estimate_directions(Y, [0, 1]), "must be a LinearArray"),
        (lambda: sl.estimate_directions(Y[:7], ULA), "has 8 elements"),
        (lambda: sl.estimate_directions(np.tile(Y, (5, 1)), ULA), "snapshot_axis=k.*snapshot_axis=None"),
        (lambda: sl.estimate_directions(np.tile(Y, (5, 1)).T, ULA, snapshot_axis=None), "pass axis=0"),
        (lambda: sl.estimate_directions(np.tile(Y, (5, 1)), ULA, snapshot_axis=1), "axis of the elements"),
        (lambda: sl.estimate_directions(Y, ULA, fov_deg=(0, 120)), "within -90 and 90"),
        (lambda: sl.estimate_directions(np.outer(Y, Y), ULA, covariance_snapshots=9), "Hermitian"),
        (lambda: sl.estimate_directions(-np.eye(8), ULA, covariance_snapshots=9), "negative eigenvalues"),
        (lambda: sl.LinearArray([0, 0], wavelength=1), "different positions"),
        (lambda: sl.LinearArray([0, 1], wavelength=-1), "must be positive"),
        (lambda: sl.estimate_frequencies(huge(limits.SAMPLES + 1)), "too many samples"),
        (lambda: sl.estimate_frequencies(X, count=10**9), "too many components"),
        (lambda: sl.estimate_frequencies(X, times=np.arange(32) ** 1.1, band=(0, 1e12)), "too many resolution cells"),
        (lambda: sl.spectrum(X, size=10**10), "too many spectrum points"),
        (lambda: sl.spectrum(huge(10**7, 32)), "too many spectrum values"),
        (lambda: sl.LinearArray.uniform(10**9), "too many elements"),
        (lambda: sl.estimate_directions(huge(10**8, 8), ULA, snapshot_axis=0), "too many values in one scene"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in multiply")
def test_bad_input_gets_one_clear_error(call, message):
    with pytest.raises(sl.InputError, match=message):
        call()
