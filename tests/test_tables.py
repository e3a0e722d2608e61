import numpy as np
import pytest

import sharpline as sl
from sharpline.report.notes import doubts
from sharpline.report.text import with_error

ULA = sl.LinearArray.uniform(12)


def sources(angles, snr_db, **options):
    return sl.estimate_directions(sl.simulate_snapshots(angles, ULA, snr_db=snr_db, seed=1), ULA, **options)


@pytest.mark.parametrize(
    ("value", "std", "text"),
    [
        (50.033126, 0.000412, "50.03313 ± 0.00041"),
        (123456.7, 234, "123460 ± 230"),
        (1.23456, 0.0996, "1.23 ± 0.10"),
        (-0.001, 0.5, "0.00 ± 0.50"),
        (2.4412341e9, 1.2e4, "(2.441234 ± 0.000012)e9"),
        (2.23642e-5, 3e-10, "(22.36420 ± 0.00030)e-6"),
        (0.25, 1e-30, "0.25000000000000 ± 0.00000000000025"),
        (0.25, np.nan, "0.25"),
        (np.nan, np.nan, "not found"),
    ],
)
def test_values_are_rounded_to_their_error(value, std, text):
    assert with_error(value, std) == text


@pytest.mark.parametrize(
    ("scene", "options", "tags"),
    [
        (([-20, 30], 30), {}, []),
        (([10], -30), {}, ["nothing"]),
        (([40], 30), {"fov_deg": (-10, 10)}, ["much outside"]),
        (([1, 3], 5), {"count": 2, "fov_deg": (-5, 9)}, ["barely separated"]),
        (([1], -2), {"count": 1, "fov_deg": (-5, 5)}, ["may be a pair"]),
        (([-78], 40), {}, ["near endfire"]),
    ],
)
def test_doubts_are_put_in_words(scene, options, tags):
    result = sources(*scene, **options)
    assert list(doubts(result)) == tags
    assert [line.removeprefix("Note: ") for line in str(result).splitlines() if "Note" in line] == list(result.notes)


def test_a_batch_has_the_notes_of_its_signals():
    x = sl.simulate_tones([0.1, 0.108], 48, snr_db=0, rows=60, seed=0) * np.linspace(0, 1, 60)[:, None] ** 2
    lines = sl.estimate_frequencies(x + sl.simulate_tones(0, 48, amplitude=0, snr_db=10, rows=60, seed=1))
    assert lines.notes.tolist() == [lines[n].notes for n in range(60)]
    assert len(set(lines.notes)) > 2


def test_a_table_shows_only_the_shapes_that_occur():
    def heading(**shape):
        return str(sl.estimate_frequencies(sl.simulate_tones(100, 200, 1000, snr_db=60, seed=0, **shape), 1000))

    assert not any(word in heading() for word in ("decay", "chirp", "width"))
    assert "chirp (Hz/s)" in heading(chirp=80)
    names, row = (line.split() for line in heading(decay=10 * np.pi).splitlines()[1:3])
    assert (names[-2], row[-2]) == ("Q", "10")


def test_data_frames_have_a_row_per_component():
    x = sl.simulate_tones([0.1, 0.3], 64, rows=3, seed=0) * [[1], [0], [1]]
    lines = sl.estimate_frequencies(x)
    frame = lines.to_dataframe()
    assert frame["signal"].tolist() == [0, 0, 2, 2]
    np.testing.assert_array_equal(frame["frequency"], lines.frequency[[0, 2]].ravel())
    assert list(lines[0].to_dataframe().columns[:2]) == ["frequency", "frequency_std"]
    assert sl.track_frequencies(x.ravel(), frame=64).to_dataframe()["time"].tolist() == [31.5, 31.5, 159.5, 159.5]
    assert sources([-20, 30], 30).to_dataframe()["angle_deg"].round().tolist() == [-20, 30]
