import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sharpline.api.calibration import Calibration
from sharpline.errors import InputError

VERSION_1 = Path(__file__).parent / "fixtures" / "calibration-v1.json"


def test_version_1_still_opens():
    calibration = Calibration.load(VERSION_1)
    assert calibration.gains.tolist() == [1, 0.5 + 0.5j, -2j]
    assert calibration.positions.tolist() == [0, 0.5, 1.5]


def test_version_2_still_opens():
    calibration = Calibration.load(VERSION_1.with_name("calibration-v2.json"))
    assert calibration.gains.tolist() == [1, 0.5 + 0.5j, -2j]
    assert calibration.positions.tolist() == [[0, 0, 0], [0.5, 0, 0], [0, 0.25, 1]]


def test_gains_survive_a_file_exactly(tmp_path):
    gains = np.exp(np.arange(5) * (0.1 + 1j))
    Calibration(gains).save(tmp_path / "c.json")
    np.testing.assert_array_equal(Calibration.load(tmp_path / "c.json").gains, gains)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "newer"),
        ("gains_imag", "other", "damaged.*gains_imag"),
        ("0.5", "NaN", "damaged.*finite"),
        ("}", "", "damaged"),
        ("sharpline-calibration", "model", "not a calibration"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "c.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Calibration.load(tmp_path / "c.json")


def test_another_array_is_refused():
    calibration = Calibration.load(VERSION_1)
    calibration.check_fits([2, 2.51, 3.53])
    with pytest.raises(InputError, match="other element positions"):
        calibration.check_fits([0, 1.5, 0.5])
    with pytest.raises(InputError, match="3 elements but the array has 2"):
        calibration.check_fits([0, 0.5])


JSON = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=2), st.lists, max_leaves=5)


@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["version", "gains_real", "gains_imag", "positions_wavelengths"]), JSON)
def test_any_field_gives_usable_gains_or_a_reason(tmp_path, key, value):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | {key: value}))
    try:
        assert np.isfinite(1 / Calibration.load(tmp_path / "c.json").gains).all()
    except InputError as error:
        assert "c.json" in str(error)
