"""The classical methods against closed forms, SciPy and doa-py."""

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose

import sharpline as sl
from sharpline import methods
from sharpline.simulate import PAPER_POSITIONS, complex_noise, random_phases

TEXTBOOK = {"subarray": 10, "forward_backward": False}
ARRAY = sl.LinearArray.uniform(10, sign=-1)  # doa-py's convention
ANGLES = np.linspace(-90, 90, 1801)


@pytest.fixture(scope="module")
def y():
    y = ARRAY.steering([-20, 5, 14]) @ complex_noise((3, 80), 0) + 0.3 * complex_noise((10, 80), 1)
    return y - y.mean(axis=1, keepdims=True)  # as doa-py's covariance does


@pytest.fixture(scope="module")
def peer(y):
    """Calls one of doa-py's algorithms on `y`."""
    from doa_py import algorithm, arrays

    array = arrays.UniformLinearArray(m=10, dd=0.5)
    return lambda name, *more: getattr(algorithm, name)(y, 3, array, 3e8, *more)


def angles(y, method):
    return sl.estimate_directions(y, ARRAY, axis=0, snapshot_axis=1, count=3, method=method).angle_deg


def values(y, method):
    return sl.spatial_spectrum(y, ARRAY, axis=0, snapshot_axis=1, count=3, method=method).values


def test_music_is_doa_pys(y, peer):
    assert_allclose(values(y, methods.Music(**TEXTBOOK)), peer("music", ANGLES), rtol=1e-8)


def test_smoothed_music_is_doa_pys(y, peer):
    assert_allclose(values(y, methods.Music(subarray=7)), peer("smoothed_music", ANGLES, 7), rtol=1e-8)


def test_root_music_is_doa_pys(y, peer):
    assert_allclose(angles(y, methods.RootMusic(**TEXTBOOK)), peer("root_music"), atol=1e-6)


def test_esprit_is_close_to_doa_pys_total_least_squares(y, peer):
    assert_allclose(angles(y, methods.Esprit(**TEXTBOOK)), peer("esprit"), atol=0.02)


@pytest.mark.parametrize(("family", "theirs"), [(methods.RootMusic, "root_music"), (methods.Esprit, "esprit")])
def test_independent_sources_get_the_whole_aperture_and_coherent_ones_the_smoothing(family, theirs):
    from doa_py import algorithm, arrays

    array, rng = sl.LinearArray.uniform(8, sign=-1), np.random.default_rng(5)
    truth = rng.uniform(-30, 20, (200, 1)) + np.array([0, 5])
    waves, noise = random_phases((200, 100, 2), rng), complex_noise((200, 100, 8), rng)

    def error(y, method):
        if callable(method):
            found = [np.sort(method(scene.T, 2, arrays.UniformLinearArray(m=8, dd=0.5), 3e8)) for scene in y]
        else:
            found = sl.estimate_directions(y, array, snapshot_axis=1, count=2, method=method).angle_deg
        return np.median(np.abs(found - truth).max(axis=1))

    y = waves @ array.steering(truth).mT + noise
    assert error(y, family()) < 1.05 * error(y, getattr(algorithm, theirs)) < error(y, family(subarray=6))
    y = waves[..., :1] * waves[:, :1] @ array.steering(truth).mT + 0.1 * noise
    assert error(y, family()) < 0.3 < 2 < error(y, getattr(algorithm, theirs))


def test_omp_is_doa_pys(y, peer):
    assert_allclose(angles(y, "omp"), peer("omp", np.linspace(-60, 60, 12001)), atol=0.02)


def test_capon_and_bartlett_are_their_formulas(y):
    covariance, a = y @ y.conj().T / 80, ARRAY.steering(ANGLES)
    capon = 1 / np.sum(a.conj() * np.linalg.solve(covariance, a), axis=0).real
    assert_allclose(values(y, methods.Capon(loading=0, **TEXTBOOK)), capon, rtol=1e-8)
    assert_allclose(values(y, "bartlett"), np.sum(a.conj() * (covariance @ a), axis=0).real / 100, rtol=1e-8)


@pytest.mark.parametrize("window", [None, "hann", ("kaiser", 8)])
def test_the_periodogram_is_scipys(window):
    x = complex_noise((50,), 0)
    taper = scipy.signal.get_window(window or "boxcar", 50, fftbins=False)
    _, power = scipy.signal.periodogram(x, 1, taper, 256, False, return_onesided=False, scaling="spectrum")
    ours = sl.spectrum(x, size=256, method=methods.Periodogram(window=window))
    assert_allclose(ours.values, np.fft.fftshift(power), rtol=1e-9)


def test_music_on_64_samples_is_that_of_a_20_row_hankel_matrix():
    x = np.exp(2j * np.pi * np.outer(np.arange(64), [0.1, 0.11])).sum(axis=1) + 0.1 * complex_noise((64,), 0)
    noise = np.linalg.svd(scipy.linalg.hankel(x[:20], x[19:]))[0][:, 2:]
    ours = sl.spectrum(x, count=2, method=methods.Music(forward_backward=False))
    a = np.exp(2j * np.pi * np.outer(np.arange(20), ours.frequency))
    assert_allclose(ours.values, 1 / np.linalg.norm(noise.conj().T @ a, axis=0) ** 2, rtol=1e-7)


def test_fourier_domain_root_music_is_exact_without_noise():
    array = sl.LinearArray(PAPER_POSITIONS + 0.1 * np.sin(np.arange(12) ** 2), wavelength=1)
    y = complex_noise((20, 3), 0) @ array.steering([-50, 1, 2]).T
    found = sl.estimate_directions(y, array, snapshot_axis=0, method="root-music")
    assert_allclose(found.angle_deg, [-50, 1, 2], atol=1e-3)


@pytest.mark.parametrize("family", [methods.Ista, methods.Admm])
def test_the_lasso_on_an_orthogonal_dictionary_is_a_soft_threshold(family):
    x = complex_noise((128,), 0)
    size = np.abs(np.fft.fftshift(np.fft.fft(x))) / 128
    ours = sl.spectrum(x, size=128, method=family(points_per_bin=1, sparsity=0.4)).values
    expected = np.maximum(size - 0.4 * size.max(), 0)
    assert_allclose(ours / ours.max(), expected / expected.max(), atol=1e-5)


@pytest.mark.parametrize("method", ["capon", "music", "root-music", "esprit", "sbl"])
def test_half_a_bin_is_resolved_where_the_periodogram_sees_one_line(method):
    pair = np.array([0.2, 0.2 + 0.5 / 32])
    x = np.exp(2j * np.pi * np.outer(np.arange(32) - 15.5, pair)) @ [1, np.exp(0.5j)]
    x += 0.003 * complex_noise((32,), 0)
    assert sl.estimate_frequencies(x, method="periodogram").count == 1
    assert_allclose(sl.estimate_frequencies(x, count=2, method=method).frequency, pair, atol=0.1 / 32)
