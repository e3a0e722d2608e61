import numpy as np
import pytest

import sharpline as sl


@pytest.mark.parametrize("real", [False, True])
def test_tones_have_the_stated_frequency_and_snr(real):
    x = sl.simulate_tones(125, 8000, 1000, snr_db=10, real=real, seed=0)
    power = np.abs(np.fft.fft(x)) ** 2
    tone = power[[1000, -1000] if real else [1000]].sum()
    assert tone / (power.sum() - tone) == pytest.approx(10, rel=0.05)


def test_snapshots_follow_the_arrays_sign():
    y = sl.simulate_snapshots(30, sl.LinearArray.uniform(4, sign=-1), snr_db=100, rows=2, seed=0)
    np.testing.assert_allclose(y[:, 1:] / y[:, :-1], -1j, atol=1e-3)
