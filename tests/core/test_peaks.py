import numpy as np
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sharpline.core.peaks import highest_peaks, prominences


def test_peaks_are_scipys_highest_first():
    values = np.random.default_rng(0).random((20, 60))
    values[:, [0, -1]] = 0
    peaks = highest_peaks(values, np.arange(60.0), 40)
    for row, location, height in zip(values, *peaks, strict=True):
        found = ~np.isnan(location)
        assert sorted(np.rint(location[found])) == list(scipy.signal.find_peaks(row)[0])
        assert (np.diff(height[found]) <= 0).all()
    assert_allclose(highest_peaks(values, np.arange(60.0), 3).location, peaks.location[:, :3])


def test_the_top_of_a_parabola_is_exact():
    grid = np.linspace(2, 4, 11)
    assert_allclose(highest_peaks(5 - (grid[None] - 3.137) ** 2, grid, 1), [[[3.137]], [[5]]])


def test_a_peak_across_the_wrap_is_one_peak_on_a_circle_and_two_ends_on_a_line():
    grid = np.arange(100) / 100 - 0.5
    values = np.cos(2 * np.pi * (grid[None] - 0.497))
    assert_allclose(highest_peaks(values, grid, 2, period=1).location, [[0.497, np.nan]], atol=1e-5)
    assert_allclose(highest_peaks(values, grid, 2).location, [[-0.5, 0.49]])


def test_a_constant_has_no_peak():
    assert np.isnan(highest_peaks(np.ones((1, 9)), np.arange(9.0), 2).location).all()


@given(st.integers(0, 10**6), st.integers(3, 60))
def test_prominences_are_scipys(seed, length):
    values = np.random.default_rng(seed).normal(size=length).cumsum()
    expected, peaks = np.zeros(length), scipy.signal.find_peaks(values)[0]
    expected[peaks] = scipy.signal.peak_prominences(values, peaks)[0]
    np.testing.assert_allclose(prominences(values), expected)
