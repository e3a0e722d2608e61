import numpy as np
import pytest
from scipy.signal import find_peaks

import sharpline as sl


def test_two_scatterers_in_one_range_cell_are_parted():
    bandwidth, ranges = 500e6, np.array([1.0, 1.18])  # the cell is 0.3 m
    carrier = bandwidth * (np.arange(64) - 31.5) / 64
    echo = np.exp(4j * np.pi * np.outer(carrier, ranges) / 299792458).sum(axis=1)
    pulses = echo + 0.01 * np.random.default_rng(0).normal(size=(3, 128)).view(complex)
    profiles = sl.range_profiles(pulses, bandwidth=bandwidth, size=4096)
    for sharp, plain in zip(profiles.values, profiles.fft, strict=True):
        assert profiles.range[find_peaks(sharp, height=0.3)[0]] == pytest.approx(ranges, abs=0.01)
        assert len(find_peaks(plain, height=plain.max() / 3)[0]) == 1


def test_a_dense_row_keeps_its_energy_and_is_sharpened():
    rng = np.random.default_rng(1)
    places = rng.uniform(-15, 15, (8, 60, 1)) / 64
    pulses = np.sum(rng.normal(size=(8, 60, 2)).view(complex) * np.exp(2j * np.pi * places * np.arange(64)), axis=1)
    profiles = sl.range_profiles(pulses + 0.5 * rng.normal(size=(8, 128)).view(complex))
    assert profiles.kind == "power"
    np.testing.assert_allclose(profiles.values.sum(axis=1), profiles.fft.sum(axis=1), rtol=0.15)
    assert np.median(np.sum(profiles.values**2, axis=1) / np.sum(profiles.fft**2, axis=1)) > 1.3
