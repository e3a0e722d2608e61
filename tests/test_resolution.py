import numpy as np
import pytest

import sharpline as sl

QUICK = {"method": "ml", "trials": 10}


@pytest.mark.parametrize("length", [32, 100_000])
def test_a_record_matches_the_textbook(length):
    limits = sl.resolution_limits(length, 10, fs=1000, **QUICK)
    assert limits.beamwidth == pytest.approx(0.886 * 1000 / length, rel=0.01)
    assert limits.sidelobe_db == pytest.approx(-13.26, abs=0.1)
    assert limits.unambiguous == 500
    assert limits.accuracy == pytest.approx(1000 * np.sqrt(6 / (10 * length**3)) / (2 * np.pi), rel=0.01)


def test_a_sparse_array_matches_its_published_pattern():
    array = sl.LinearArray([0, 3, 5, 6, 9, 10, 11, 13, 14, 15, 17, 19], wavelength=2)
    limits = sl.resolution_limits(array, 2, **QUICK)
    assert limits.accuracy == pytest.approx(0.531, abs=0.005)
    assert limits.beamwidth == pytest.approx(array.beamwidth_deg)


def test_the_separation_holds_on_fresh_scenes():
    array = sl.LinearArray.uniform(12)
    separation = sl.resolution_limits(array, 20, method="ml").separation

    def share_resolved(gap):
        y = sl.simulate_snapshots([-gap / 2, gap / 2], array, snr_db=20, rows=300, seed=7)
        found = sl.estimate_directions(y, array, snapshot_axis=None, max_count=3, method="ml")
        return np.mean((found.count == 2) & (np.abs(np.abs(found.angle_deg[:, :2]) - gap / 2) < gap / 2).all(axis=1))

    assert share_resolved(1.25 * separation) > 0.9 > share_resolved(0.75 * separation)


def test_nothing_is_resolved_far_below_the_noise():
    limits = sl.resolution_limits(16, -20, **QUICK)
    assert np.isnan(limits.separation)
    assert str(limits).endswith("none")
