"""What every classical method promises, through both fronts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sharpline as sl
from sharpline import methods
from sharpline.simulate import PAPER_POSITIONS, complex_noise

COVARIANCE = ["capon", "music", "root-music", "esprit"]
SPARSE = ["ista", "admm", "sbl"]
ANY_SPACING = ["periodogram", "omp", *SPARSE]
every_method = pytest.mark.parametrize("method", COVARIANCE + ANY_SPACING)
N = 48
BIN = 1 / N


def tones(frequency, coefficients, noise=0.02, times=None, seed=0):
    times = np.arange(N) if times is None else times
    clean = np.exp(2j * np.pi * np.outer(times, frequency)) @ np.asarray(coefficients, complex)
    return clean + noise * complex_noise(clean.shape, seed)


def snapshots(array, angles, amplitudes=1.0, count=60, coherent=False):
    waves = complex_noise((count, 1 if coherent else len(angles)), 1) * amplitudes * np.ones(len(angles))
    delays = np.outer(np.sin(np.radians(angles)), array.positions)
    return waves @ np.exp(2j * np.pi * delays) + 0.05 * complex_noise((count, len(array)), 2)


@every_method
@pytest.mark.parametrize("count", [None, 3])
def test_lines_are_found_at_zero_and_at_the_wrap(method, count):
    lines = sl.estimate_frequencies(tones([0, 0.21, 0.499], [1, 0.6j, -0.8]), count=count, method=method)
    assert_allclose(lines.frequency, [0, 0.21, 0.499], atol=0.04 * BIN)
    assert_allclose(lines.amplitude, [1, 0.6, 0.8], atol=0.03)
    assert lines.method == method


@every_method
@pytest.mark.parametrize("count", [None, 2])
def test_a_cosine_is_one_line_and_the_offset_is_none(method, count):
    x = 30 + tones([0.13, 0.31], [2, 1j]).real
    lines = sl.estimate_frequencies(x, count=count, method=method)
    assert_allclose(lines.frequency, [0.13, 0.31], atol=0.12 * BIN)  # the periodogram's leakage
    assert_allclose([*lines.amplitude, lines.offset], [2, 1, 30], atol=0.05)


@every_method
@pytest.mark.parametrize("count", [None, 1])
def test_a_strong_line_outside_the_band_is_neither_reported_nor_felt(method, count):
    x = tones([0.15, 0.23], [1, 300])
    lines = sl.estimate_frequencies(x, band=(0.05, 0.2), count=count, method=method)
    assert_allclose(lines.frequency, [0.15], atol=0.03 * BIN)
    assert_allclose(lines.amplitude, [1], atol=0.03)


@every_method
def test_a_counted_line_just_past_the_edge_is_put_on_it(method):
    x = tones([0.2002], [1], noise=0.3, seed=3)
    assert sl.estimate_frequencies(x, count=1, method="ml").frequency > 0.2
    lines = sl.estimate_frequencies(x, band=(0.05, 0.2), count=1, method=method)
    assert_allclose(lines.frequency, [0.2], atol=0.05 * BIN)


@every_method
def test_zeros_hold_nothing_and_noise_seldom_does(method):
    for zeros in (np.zeros(N), np.zeros(N, complex)):
        assert sl.estimate_frequencies(zeros, method=method).count == 0
        assert np.isnan(sl.estimate_frequencies(zeros, count=2, method=method).frequency).all()
        assert np.isfinite(sl.spectrum(zeros, method=method).values).all()
    assert (sl.estimate_frequencies(complex_noise((100, 12), 0), method=method).count > 0).sum() <= 4


@every_method
def test_noise_free_lines_are_counted_exactly(method):
    lines = sl.estimate_frequencies(tones([-0.3, 0.1], [1, 1], noise=0), method=method)
    assert_allclose(lines.frequency, [-0.3, 0.1], atol=1e-7 if method in COVARIANCE else 0.07 * BIN)


@every_method
def test_a_batch_equals_its_rows_at_any_scale(method):
    rows = np.stack([tones([0.1], [1]), np.zeros(N), tones([-0.2, 0.1, 0.3], [1, 1, 1], seed=1)])
    batch = sl.estimate_frequencies(rows, method=method, workers=1)
    for k, row in enumerate(rows):
        assert_array_equal(sl.estimate_frequencies(row, method=method).frequency, batch[k].frequency)
    for scale in (1e-20, 1e20):
        assert_allclose(sl.estimate_frequencies(scale * rows[2], method=method).frequency, batch[2].frequency)


@every_method
@pytest.mark.parametrize("real", [False, True])
def test_the_spectrum_peaks_at_the_line(method, real):
    x = tones([0.25], [3], noise=0.01)
    result = sl.spectrum(5 + 2 * x.real if real else x, method=method)
    assert result.frequency[result.values.argmax()] == pytest.approx(0.25, abs=0.07 * BIN)
    if result.kind == "power" and method != "capon":
        assert result.values.max() == pytest.approx(9, rel=0.02)


@every_method
@pytest.mark.parametrize("count", [None, 3])
def test_coherent_sources_on_a_uniform_array_are_parted(method, count):
    array = sl.LinearArray.uniform(16)
    y = snapshots(array, [-40, 3, 30], coherent=True)
    found = sl.estimate_directions(y, array, snapshot_axis=0, count=count, method=method)
    assert_allclose(found.angle_deg, [-40, 3, 30], atol=0.8)


@pytest.mark.parametrize("method", ["capon", "music", "root-music", "bartlett", "omp", *SPARSE])
@pytest.mark.parametrize("jitter", [0, 0.1])
@pytest.mark.parametrize("count", [None, 2])
def test_an_uneven_array_with_a_strong_source_outside_the_view(method, jitter, count):
    array = sl.LinearArray(PAPER_POSITIONS + jitter * np.sin(np.arange(12) ** 2), wavelength=1)
    y = snapshots(array, [-12, 9, 35], [1, 1, 30])
    found = sl.estimate_directions(y, array, snapshot_axis=0, fov_deg=(-25, 25), count=count, method=method)
    assert_allclose(found.angle_deg, [-12, 9], atol=0.4)


@every_method
def test_endfire_keeps_its_side_on_a_dense_array(method):
    array = sl.LinearArray.uniform(16, spacing=0.4)
    found = sl.estimate_directions(snapshots(array, [90], count=1)[0], array, count=1, method=method)
    assert found.angle_deg[0] > 84


@pytest.mark.parametrize("method", ANY_SPACING)
def test_irregular_times(method):
    times = np.sort(np.random.default_rng(0).uniform(0, 10, 32))
    x = tones([1.3, 2.45], [1, 1], times=times)
    lines = sl.estimate_frequencies(x, times=times, band=(0.5, 3), method=method)
    assert_allclose(lines.frequency, [1.3, 2.45], atol=0.015)


@pytest.mark.parametrize("method", ["periodogram", "omp", *COVARIANCE])
def test_a_long_record_is_read_to_its_end(method):
    times = np.arange(16_000)
    x = tones([0.1234], [1], noise=0.1, times=times)
    x[:8000] = 0
    assert_allclose(sl.estimate_frequencies(x, count=1, method=method).frequency, [0.1234], atol=2e-5)


def test_a_line_does_not_fall_between_the_points_of_a_coarse_spectrum():
    x = tones([0.1234], [2], noise=0, times=np.arange(16_000))
    assert sl.spectrum(x, method="periodogram", size=256).values.max() == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("counting", ["aic", "mdl", "sorte"])
@pytest.mark.parametrize("family", [methods.Music, methods.Omp])
def test_rules_count_clear_lines_and_no_noise(family, counting):
    method = family(counting=counting)
    rows = [tones([-0.3, 0.1, 0.2], [1, 1, 1], 0.1, np.arange(64), seed) for seed in range(20)]
    assert np.median(sl.estimate_frequencies(rows, method=method).count) == 3
    assert (sl.estimate_frequencies(complex_noise((100, 64), 1), method=method).count > 0).sum() <= 4


@pytest.mark.parametrize("method", COVARIANCE)
def test_one_snapshot_of_an_uneven_array_is_refused_by_name(method):
    with pytest.raises(sl.InputError, match=f"'{method}' needs evenly spaced elements"):
        sl.estimate_directions(np.ones(12, complex), sl.LinearArray(PAPER_POSITIONS, wavelength=1), method=method)


@pytest.mark.parametrize(
    ("method", "length", "count", "message"),
    [
        ("sbl", 257, 1, "at most 256 samples"),
        ("ista", 513, 1, "at most 512 samples"),
        (methods.Music(subarray=4), 32, 4, "needs more samples"),
        (methods.Music(subarray=40), 32, 1, "at most 32 samples"),
        (methods.Omp(counting="sorte"), 5, None, "needs more samples"),
        (methods.Periodogram(window="hann"), 2, 1, "too few samples under the window"),
    ],
)
def test_refusals(method, length, count, message):
    with pytest.raises(sl.InputError, match=message):
        sl.estimate_frequencies(np.ones(length, complex), count=count, method=method)


@pytest.mark.parametrize(
    ("family", "setting", "value"),
    [
        (methods.Periodogram, "window", "bay"),
        (methods.Music, "counting", "bic"),
        (methods.Esprit, "subarray", 1),
        (methods.Capon, "loading", -1),
        (methods.Ista, "sparsity", 1),
        (methods.Admm, "penalty", 0),
        (methods.Sbl, "iterations", 0),
    ],
)
def test_bad_settings_are_named(family, setting, value):
    with pytest.raises(sl.InputError, match=setting):
        family(**{setting: value})


@every_method
@pytest.mark.parametrize("length", [2, 3, 5, 8])
def test_tiny_and_degenerate_input_is_answered_or_refused(method, length):
    impulse = np.eye(length)[0]
    for x in (impulse, impulse + 0j, np.ones(length), np.ones(length, complex), (-1.0) ** np.arange(length)):
        for count in (None, 1, 2):
            try:
                lines = sl.estimate_frequencies(x, count=count, method=method)
            except sl.InputError as error:
                assert "samples" in str(error)
            else:
                assert not (np.abs(lines.frequency) > 0.5).any()
