"""What every method promises on both fronts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sharpline as sl
from sharpline import simulate
from sharpline.methods.registry import METHODS

PAPER = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)
ULA = sl.LinearArray.uniform(16)
FREQUENCY_METHODS = [name for name, entry in METHODS.items() if entry.frequencies and name != "bayes"]
DIRECTION_METHODS = [name for name, entry in METHODS.items() if entry.directions and name != "bayes"]
SHARED_METHODS = [name for name in FREQUENCY_METHODS if name in DIRECTION_METHODS]
seeds = st.integers(0, 10**6)
few = settings(max_examples=3)


class Front:
    """One method on one front, with locations in bins of its own aperture."""

    def __init__(self, method, directions):
        self.method, self.directions = method, directions
        self.array = PAPER if "admm" in method and method != "admm" else ULA
        self.positions = self.array.positions if directions else np.arange(64.0 if "-paper" in method else 32.0)
        self.zero_phase = "zero-phase" in method or method == "ldnadmm-paper"
        self.extent = np.ptp(self.positions)

    def scenes(self, seed, batch=3):
        rng = np.random.default_rng(seed)
        bins = rng.uniform(-4, -1, (batch, 1)) + np.array([0, 4.5])
        phases = 1 if self.zero_phase else simulate.random_phases(bins.shape, rng)
        return simulate.observe(self.positions, bins / self.extent, phases, 30, seed=rng).samples, bins

    def estimate(self, x, array=None, **options):
        if self.directions:
            result = sl.estimate_directions(x, array or self.array, method=self.method, snapshot_axis=None, **options)
            return result, np.sin(np.radians(result.angle_deg)) * self.extent
        result = sl.estimate_frequencies(x, method=self.method, **options)
        return result, result.frequency * self.extent

    def spectrum(self, x, **options):
        if self.directions:
            return sl.spatial_spectrum(x, self.array, method=self.method, snapshot_axis=None, size=512, **options)
        return sl.spectrum(x, method=self.method, size=512, **options)


FRONTS = [Front(name, False) for name in FREQUENCY_METHODS] + [Front(name, True) for name in DIRECTION_METHODS]


def each(fronts):
    return pytest.mark.parametrize("front", fronts, ids=lambda f: f"{f.method}-{'doa' if f.directions else 'freq'}")


@each(FRONTS)
@few
@given(seed=seeds)
def test_clear_components_are_found_and_a_batch_equals_its_rows(front, seed):
    x, truth = front.scenes(seed)
    result, bins = front.estimate(x, count=2, workers=2)
    np.testing.assert_allclose(bins, truth, atol=0.15)
    np.testing.assert_allclose(result.amplitude, 1, atol=0.1)
    assert np.all(result.residual_fraction < 0.06)
    free, spectra = front.estimate(x, workers=1), front.spectrum(x).values
    for n, row in enumerate(x):
        np.testing.assert_allclose(front.estimate(row, count=2)[1], bins[n], atol=1e-5)
        np.testing.assert_allclose(front.estimate(row)[1], free[1][n, : free[0].count[n]], atol=1e-5)
        np.testing.assert_allclose(front.spectrum(row).values, spectra[n], atol=1e-4 * spectra[n].max())


@each([front for front in FRONTS if not front.zero_phase])
@few
@given(seed=seeds, exponent=st.sampled_from([-20, -7, 9, 20]), phase=st.floats(-3, 3))
def test_scale_and_phase_change_only_the_coefficients(front, seed, exponent, phase):
    x, factor = front.scenes(seed)[0], 10.0**exponent * np.exp(1j * phase)
    (plain, bins), (scaled, scaled_bins) = front.estimate(x), front.estimate(x * factor)
    np.testing.assert_allclose(scaled_bins, bins, atol=1e-3)
    np.testing.assert_allclose(scaled.coefficients / factor, plain.coefficients, atol=1e-2)
    np.testing.assert_allclose(scaled.noise_power / abs(factor) ** 2, plain.noise_power, rtol=0.05)


def forms(x):
    read_only = x.copy()
    read_only.flags.writeable = False
    yield from (read_only, x.astype(x.dtype.newbyteorder(">")), np.repeat(x, 2, axis=-1)[:, ::2], np.asfortranarray(x))
    yield x.astype(np.complex64 if np.iscomplexobj(x) else np.int16)


@each(FRONTS)
def test_every_memory_layout_works_and_is_left_unchanged(front):
    x = front.scenes(1)[0]
    # Near the int16 limit, where squaring in the input's own type would overflow.
    for data in [x] if front.directions else [x, np.rint(x.real * 14000)]:
        expected = front.estimate(data, count=2)[1]
        for form in forms(data):
            before = form.copy()
            np.testing.assert_allclose(front.estimate(form, count=2)[1], expected, atol=1e-3)
            np.testing.assert_array_equal(form, before)


@each([front for front in FRONTS if front.directions])
@few
@given(seed=seeds)
def test_element_order_and_sign_convention_do_not_matter(front, seed):
    y, order = front.scenes(seed)[0], np.random.default_rng(seed).permutation(len(front.array))
    expected = front.estimate(y, count=2)[1]
    shuffled = sl.LinearArray(4 * front.positions[order], wavelength=4)
    np.testing.assert_allclose(front.estimate(y[:, order], shuffled, count=2)[1], expected, atol=1e-6)
    flipped = sl.LinearArray(front.positions, wavelength=1, sign=-1)
    np.testing.assert_allclose(front.estimate(y, flipped, count=2)[1], -expected[:, ::-1], atol=5e-3)


@pytest.mark.parametrize("method", SHARED_METHODS)
@few
@given(seed=seeds)
def test_the_fronts_agree_on_a_half_wavelength_array(method, seed):
    y = Front(method, True).scenes(seed)[0]
    sources = sl.estimate_directions(y, ULA, count=2, method=method, snapshot_axis=None)
    lines = sl.estimate_frequencies(y, count=2, method=method)
    np.testing.assert_allclose(np.sin(np.radians(sources.angle_deg)) / 2, lines.frequency, atol=1e-5)
    np.testing.assert_allclose(sources.coefficients, lines.coefficients, atol=1e-3)


@each(FRONTS)
def test_zeros_and_noise_give_nothing(front):
    zeros = np.zeros(len(front.positions), complex)
    assert front.estimate(zeros)[0].count == 0
    assert np.isfinite(front.spectrum(zeros).values).all()
    assert np.mean(front.estimate(simulate.complex_noise((60, len(zeros)), 1))[0].count > 0) <= 0.07


@each(FRONTS)
def test_nan_is_refused(front):
    x = front.scenes(1)[0]
    x[1, 5] = np.nan
    with pytest.raises(sl.InputError, match="NaN or infinity at index 5 of signal 1"):
        front.estimate(x)


@pytest.mark.parametrize("method", FREQUENCY_METHODS)
class TestFaultsOfOtherTools:
    @pytest.mark.parametrize("frequency", [0.0, 0.499, -0.499])
    def test_a_line_at_zero_or_at_the_wrap_is_found(self, method, frequency):
        x = simulate.observe(np.arange(64), [[frequency]], 1, 40, seed=2).samples[0]
        np.testing.assert_allclose(sl.estimate_frequencies(x, method=method).frequency, [frequency], atol=1e-3)

    def test_a_real_tone_is_one_line_of_full_amplitude(self, method):
        x = 5 + 3 * np.cos(2 * np.pi * 0.21 * np.arange(64) + 1) + 0.01 * np.random.default_rng(1).normal(size=64)
        lines = sl.estimate_frequencies(x, 1000, method=method)
        np.testing.assert_allclose([lines.frequency / 210, lines.amplitude / 3], [[1], [1]], rtol=5e-3)
        assert lines.offset == pytest.approx(5, abs=0.02)

    def test_the_axis_is_not_a_step_off(self, method):
        x = simulate.observe(np.arange(64), [[0.25]], 1, 50, seed=1).samples[0]
        spectrum = sl.spectrum(x, 8, method=method, size=256)
        np.testing.assert_array_equal(spectrum.frequency, (np.arange(256) / 256 - 0.5) * 8)
        assert spectrum.frequency[spectrum.values.argmax()] == 2

    def test_the_end_of_a_long_record_is_read_or_the_record_refused(self, method):
        n = np.arange(16000)
        x = np.exp(0.4j * np.pi * n) * (n >= 8000) + 0.01 * simulate.complex_noise((16000,), 1)
        try:
            lines = sl.estimate_frequencies(x, method=method, count=1)
        except sl.InputError as error:
            assert "'auto'" in str(error)
        else:
            assert lines.frequency[0] == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize("method", ["music", "root-music", "esprit", "capon"])
def test_a_method_for_even_spacing_refuses_one_snapshot_of_a_sparse_array(method):
    with pytest.raises(sl.InputError, match=f"method '{method}' needs evenly spaced"):
        sl.estimate_directions(PAPER.steering([3])[:, 0], PAPER, method=method)


@pytest.mark.parametrize("method", SHARED_METHODS)
def test_coherent_sources_are_counted_apart(method):
    y = simulate.complex_noise((100, 1), 1) * (ULA.steering([-20, 15]) @ [1, 0.8j])
    sources = sl.estimate_directions(y + 0.1 * simulate.complex_noise(y.shape, 2), ULA, snapshot_axis=0, method=method)
    np.testing.assert_allclose(sources.angle_deg, [-20, 15], atol=0.7)


@pytest.mark.parametrize("method", SHARED_METHODS)
def test_endfire_is_not_read_as_the_other_end(method):
    array = sl.LinearArray.uniform(16, spacing=0.45)
    y = array.steering([90])[:, 0] + 1e-3 * simulate.complex_noise((16,), 1)
    assert sl.estimate_directions(y, array, count=1, method=method).angle_deg[0] > 85
    y = ULA.steering([90])[:, 0] + 1e-3 * simulate.complex_noise((16,), 1)
    assert sl.estimate_directions(y, ULA, count=1, method=method, fov_deg=(0, 90)).angle_deg[0] > 85
