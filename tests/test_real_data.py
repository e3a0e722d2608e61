"""Public measurements and fixed test sets, which lie beside the checkout."""

import numpy as np
import pytest
from scipy.io import loadmat

import sharpline as sl
from sharpline import metrics, simulate


@pytest.fixture(scope="module")
def reflectors(shared):
    return loadmat(shared / "radar-cascade/two_reflectors.mat")["bv_final"].ravel()


@pytest.mark.parametrize("count", [None, 2])
def test_the_cascade_radar_sees_two_reflectors(reflectors, count):
    sources = sl.estimate_directions(reflectors, sl.LinearArray.uniform(86), count=count)
    strong = sources.amplitude > 10 ** (-15 / 20) * sources.amplitude.max()
    np.testing.assert_allclose(sources.angle_deg[strong], [0, 7], atol=0.2)


def test_any_ten_adjacent_elements_resolve_them(reflectors):
    runs = np.lib.stride_tricks.sliding_window_view(reflectors, 10)
    sources = sl.estimate_directions(runs, sl.LinearArray.uniform(10), count=2, snapshot_axis=None)
    assert np.abs(sources.angle_deg - [0, 7]).max() < 1.5


def test_ldnadmm_resolves_them_on_the_papers_array(reflectors):
    y = reflectors[np.arange(67)[:, None] + (2 * simulate.PAPER_POSITIONS).astype(int)]
    array = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)
    sources = sl.estimate_directions(y, array, count=2, method="ldnadmm", snapshot_axis=None)
    assert np.mean(np.abs(sources.angle_deg - [0, 7]).max(axis=1) < 1.5) >= 0.9


def test_a_second_of_mains_is_one_line(shared):
    capture = sl.load(shared / "mains/mains.wav")
    x = capture.samples[:400]
    lines = sl.estimate_frequencies(x, capture.fs)
    near = (np.abs(lines.frequency - 50) < 20) & (lines.amplitude > 10 ** (-45 / 20) * lines.amplitude.max())
    np.testing.assert_allclose(lines.frequency[near], [50.033], atol=0.005)
    np.testing.assert_allclose(lines.amplitude[near], [np.sqrt(2) * np.std(x)], rtol=0.01)


def test_a_year_of_tides(shared):
    lines = sl.estimate_frequencies(loadmat(shared / "tides/HNL2010.mat")["h"].ravel())
    constituents = [0.0805114, 0.0833333, 0.0789992, 0.0835615, 0.0417807, 0.0387307, 0.0415526, 0.0372185]
    assert np.abs(lines.frequency[:, None] - constituents).min(axis=0).max() < 5e-5


def test_the_stars_period_is_not_an_alias(shared):
    days, magnitude = np.loadtxt(shared / "star/LINEAR_11375941.csv", delimiter=",", skiprows=1).T[:2]
    lines = sl.estimate_frequencies(magnitude, times=days, band=(0.1, 24), max_count=1)
    assert 24 / lines.frequency[0] == pytest.approx(2.58014, abs=1e-5)


@pytest.mark.parametrize(
    ("snr_db", "false_alarm", "most"),
    [(0, 0.2, 0.28), (10, 0.2, 0.057), (20, 0.01, 0.013), (30, 0.01, 0.005), (50, 0.01, 0.003)],
)
def test_chamfer_distance_on_deepfreqs_test_set(shared, snr_db, false_alarm, most):
    parts, truth = (np.load(shared / "deepfreq-test" / name) for name in (f"{snr_db}.0dB.npy", "f.npy"))
    lines = sl.estimate_frequencies(parts[:, 0] + 1j * parts[:, 1], false_alarm=false_alarm)
    assert metrics.chamfer(lines.frequency, np.where(truth < -1, np.nan, truth)).mean() <= most


@pytest.mark.parametrize(
    ("method", "least"),
    [
        ("auto", {10: 28.65, 20: 35.85, 40: 53.1}),
        ("swinfreq", {10: 28.1, 20: 33.2, 40: 37.5}),
        ("swinfreq-paper", {10: 27.84, 20: 32.7, 40: 37.5}),
        ("cvswinfreq-paper", {10: 26.81}),
        ("cvswinfreq", {20: 32.0}),
        ("cresfreq", {20: 30.24}),
    ],
)
def test_psnr_on_the_fixed_scenes(shared, method, least):
    scenes = np.load(shared / "swinfreq-scenes.npz")
    for label, samples, frequency in zip(*(scenes[name] for name in ("label_db", "samples", "frequency")), strict=True):
        if label in least:
            values = sl.spectrum(samples, method=method).values
            assert metrics.psnr(values, metrics.target_spectrum(frequency)).mean() >= least[label]


def test_the_mains_track_stays_on_the_mains(shared):
    capture = sl.load(shared / "mains/mains.wav")
    lines = sl.track_frequencies(capture.samples, fs=capture.fs, frame=400).lines
    strong = lines.amplitude > 0.1 * np.nanmax(lines.amplitude)
    # At 90 dB over the noise, a dip of the voltage within a frame can read as a pair a few hundredths of a bin apart.
    assert np.mean(strong.sum(axis=1) == 1) > 0.99
    assert np.all((lines.frequency[strong] > 49.96) & (lines.frequency[strong] < 50.07))


def test_climate_cycles_in_any_stretch(shared):
    spots = np.loadtxt(shared / "climate/sunspots.csv", delimiter=",", skiprows=1)[:, 1]
    lines = sl.estimate_frequencies(np.lib.stride_tricks.sliding_window_view(spots, 180)[::20])
    assert (np.nanmin(np.abs(lines.frequency - 1 / 11), axis=1) < 0.015).all()
    weeks = np.ma.masked_invalid(np.genfromtxt(shared / "climate/co2.csv", delimiter=",", skip_header=1)[:, 1])
    for start in range(0, 2000, 500):
        assert np.abs(sl.estimate_frequencies(weeks[start : start + 400], 365.25 / 7).frequency - 1).min() < 0.02


def test_the_modes_of_a_kepler_star(shared):
    days, flux = np.loadtxt(shared / "kepler/kic11754974.txt")[3000:4200].T
    found = sl.estimate_frequencies(flux, times=days, band=(2, 24)).frequency
    assert np.abs(found[:, None] - [16.34474, 21.39898, 20.9074]).min(axis=0).max() < 0.01


def test_rr_lyrae_periods_are_right_or_doubted(shared):
    table, right, certain = np.loadtxt(shared / "rr-lyrae/stripe82.csv", delimiter=",", skiprows=1), [], []
    for star in np.unique(table[:, 0])[::4]:
        _, period, days, magnitude, _ = table[table[:, 0] == star].T
        lines = sl.estimate_frequencies(magnitude, times=days, band=(0.8, 5), max_count=1)
        right += list(np.abs(lines.frequency - 1 / period[0]) < 1e-3)
        certain += list(lines.probability > 0.99)
    assert sum(right) >= 13 and np.sum(np.greater(certain, right)) <= 1


def test_a_hammer_test_has_one_line_per_mode(shared):
    lines = sl.estimate_frequencies(loadmat(shared / "decays/hammer.mat")["Time_chan_2"].ravel()[20:1200], 1280)
    strong = lines.amplitude > 0.1 * lines.amplitude.max()
    assert lines.frequency[strong] == pytest.approx([212.09, 579.0], abs=0.1)
    assert lines.decay[strong][1] == pytest.approx(7.0, abs=0.5)


def test_free_induction_decays(shared):
    lines = sl.estimate_frequencies(np.loadtxt(shared / "decays/phosphorus_fid.txt").view(complex).ravel(), 1e4)
    tallest = lines.amplitude.argmax()
    assert (lines.frequency[tallest], lines.decay[tallest] / np.pi) == pytest.approx((0, 15.8), abs=0.8)
    assert 9 <= lines.count <= 17
    lines = sl.estimate_frequencies(np.load(shared / "decays/proton_fid.npy"), 1 / 256e-6)
    assert np.abs(lines.frequency).min() < 5 and lines.residual_fraction < 0.05


def test_the_delay_of_a_microstrip(shared):
    table = np.loadtxt(shared / "vna/thru_100mm.s2p", comments=("!", "#"))[::8]
    lines = sl.estimate_frequencies(table[:, 3] - 1j * table[:, 4], 1 / 8e-3, max_count=1)
    assert lines.frequency == pytest.approx([0.712], abs=0.015)


def test_the_aircraft_keeps_its_energy_and_is_sharper(shared):
    profiles = sl.range_profiles(loadmat(shared / "range-profiles/plane.mat")["x"][135:165])
    ours, plain = (image.reshape(30, 16, -1).sum(axis=2) for image in (profiles.values, profiles.fft))
    assert np.mean((ours < 0.1 * plain)[plain > 0.01 * plain.max()]) < 0.1
    assert np.median(np.sum(profiles.values**2, axis=1) / np.sum(profiles.fft**2, axis=1)) > 1.3
