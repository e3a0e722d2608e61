import numpy as np
import pytest

import sharpline as sl

pytestmark = pytest.mark.filterwarnings("error")
X = sl.simulate_tones([100, 108], 64, 1000, snr_db=40, rows=6, seed=0)


def test_estimates_are_drawn_with_error_bars_over_the_spectrum(tmp_path):
    lines = sl.estimate_frequencies(X[0], 1000, count=2, method="ml")
    whole, close_up = lines.plot(tmp_path / "a.png", over=sl.spectrum(X[0], 1000, method="periodogram")).axes
    assert whole.get_xlabel() == "frequency (Hz)"
    bars = np.array(whole.containers[0].lines[2][0].get_segments())
    np.testing.assert_allclose(np.ptp(bars[:, :, 0], axis=1), 2 * lines.frequency_std)
    assert 50 < close_up.get_xlim()[0] < 100 < 108 < close_up.get_xlim()[1] < 160


@pytest.mark.parametrize("real", [False, True])
def test_a_lone_line_sits_on_the_peak_of_the_ordinary_spectrum(tmp_path, real):
    x = sl.simulate_tones(0.2, 64, amplitude=5, snr_db=40, real=real, seed=0)
    axes = (
        sl.estimate_frequencies(x, count=1).plot(tmp_path / "a.png", over=sl.spectrum(x, method="periodogram")).axes[0]
    )
    assert axes.containers[0].lines[0].get_ydata()[0] == pytest.approx(axes.lines[0].get_ydata().max(), abs=0.3)


@pytest.mark.parametrize(
    ("make", "label"),
    [
        (lambda: sl.estimate_frequencies(np.zeros(16)), "frequency (cycles/sample)"),
        (lambda: sl.estimate_frequencies(np.zeros((6, 16))), "signal"),
        (lambda: sl.estimate_frequencies(X[:2], 1000, method="ml"), ""),
        (lambda: sl.spectrum(X[0], 1000, method="ml"), "frequency (Hz)"),
        (lambda: sl.spectrum(X, 1000, method="periodogram"), "frequency (Hz)"),
        (lambda: sl.spatial_spectrum(X[0], sl.LinearArray.uniform(64), method="bartlett"), "angle (deg)"),
    ],
)
def test_every_kind_of_result_can_be_drawn(tmp_path, make, label):
    assert make().plot(tmp_path / "a.svg").axes[0].get_xlabel() == label
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_a_small_scene_across_the_wrap_is_drawn_whole_and_close_up(tmp_path):
    signals = np.zeros((100, 64), complex)
    signals[40:50] = sl.simulate_tones([-0.47, 0.47], 64, snr_db=40, rows=10, seed=0)
    close_up = sl.spectrum(signals, method="periodogram", size=256).plot(tmp_path / "a.png").axes[1]
    assert 0.3 < close_up.get_xlim()[0] < 0.47 < 0.53 < close_up.get_xlim()[1] < 0.7
    assert 30 < close_up.get_ylim()[0] < 40 < 49 < close_up.get_ylim()[1] < 60
