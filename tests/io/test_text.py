import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sharpline.errors import InputError
from sharpline.io import load

X = np.round(3 * np.cos(0.9 * np.arange(24) + 0.3), 4)
ROWS = [f"{k * 0.002:.3f},{x}" for k, x in enumerate(X)]
CLEAN = "\n".join(["Time (s),Voltage (V)", *ROWS]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "capture.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(path, **options)

    return read


def lines(header, rows):
    return "\n".join([*([header] if header else []), *rows]) + "\n"


SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", "\r\r\n"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: lines(
        "", ['"' + line.replace(",", '","').replace(".", ",") + '"' for line in text.splitlines()]
    ),
    "capitals": str.upper,
    "titles": lambda text: "sep=,\nBench 3, run 12\nPoints,24\n\n" + text,
    "comments": lambda text: "# 12 3\n# " + text,
    "units row": lambda text: text.replace("Time (s),Voltage (V)", "Time,Voltage\ns,V"),
    "empty rows": lambda text: text.replace(ROWS[3], f"\n{ROWS[3]}\n,\n  ") + "\n,\n\n",
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "footer": lambda text: text + "Mean,0.02\nEnd of record\n",
    "reversed columns": lambda text: lines("", [",".join(row.split(",")[::-1]) for row in text.splitlines()]),
    "newest first": lambda text: lines(text.splitlines()[0], ROWS[::-1]),
    "pandas index": lambda text: lines(",Time (s),V", [f"{k},{row}" for k, row in enumerate(ROWS)]),
    "remarks": lambda text: text.replace("\n", ",fine\n"),
    "typographic minus": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "no header": lambda text: lines("", ROWS),
    "legacy encoding": lambda text: text.replace("Voltage (V)", "T (°C)").encode("cp1252"),
}


@pytest.mark.parametrize("change", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, change):
    capture = read(SAVED_AS[change](CLEAN))
    assert not np.ma.isMaskedArray(capture.samples)
    np.testing.assert_array_equal(capture.samples, X)
    assert (capture.fs, capture.times) == (500, None)


@pytest.mark.parametrize(
    ("heading", "fs"), [("Time (ms)", 5e5), ("t [µs]", 5e8), ("time_min", 500 / 60), ("Zeit/ms", 5e5)]
)
def test_the_time_unit_comes_from_the_heading(read, heading, fs):
    assert read(lines(f"{heading},V", ROWS)).fs == pytest.approx(fs, rel=1e-12)


def test_an_assumed_time_unit_is_noted_and_an_unknown_one_is_refused(read):
    assert "taken as seconds" in read(lines("t,V", ROWS)).notes[0]
    with pytest.raises(InputError, match=r"'ticks'.*--time-unit"):
        read(lines("t (ticks),V", ROWS))
    assert read(lines("t (ticks),V", ROWS), time_unit="ms").fs == 5e5


@pytest.mark.parametrize("header", ["", "n,V", "Sample,V", ",0", "X,CH1\nSequence,Volt"])
def test_an_index_is_not_seconds(read, header):
    capture = read(lines(header, [f"{k},{x}" for k, x in enumerate(X)]))
    np.testing.assert_array_equal(capture.samples, X)
    assert capture.fs is None


@pytest.mark.parametrize(
    "header",
    [
        "X,CH1,Start,Increment\nSequence,Volt,-3e-3,5e-6",
        "Sample Interval,5.0e-06\nn,V",
        '"Sampling Frequency (kHz)=",200\nn,V',
        "# sample rate: 0.2 MSa/s\nn,V",
        "dt = 5 us\nn,V",
    ],
)
def test_the_rate_comes_from_a_setting(read, header):
    assert read(lines(header, [f"{k},{x}" for k, x in enumerate(X)])).fs == 200_000


def test_settings_beside_the_data_are_not_data(read):
    beside = ["Record Length,24,", "Sample Interval,2e-3,", "Source,CH2,"] + [",,"] * 21
    capture = read(lines("", [f"{left},  {row}," for left, row in zip(beside, ROWS, strict=True)]))
    np.testing.assert_array_equal(capture.samples, X)
    assert (capture.fs, capture.notes) == (500, ())


@pytest.mark.parametrize("row", ["0.010,", "0.010,NaN", "0.010,#N/A", "0.010", ",", ""])
def test_a_missing_value_or_row_is_a_gap_not_a_shift(read, row):
    capture = read(CLEAN.replace(ROWS[5], row))
    assert np.flatnonzero(capture.samples.mask).tolist() == [5]
    np.testing.assert_array_equal(capture.samples.compressed(), np.delete(X, 5))
    assert capture.fs == 500


def test_a_missing_time_stamp_on_an_even_grid_loses_nothing(read):
    np.testing.assert_array_equal(read(CLEAN.replace("0.010,", ",")).samples, X)


def test_an_empty_line_in_a_lone_column_needs_a_decision(read):
    text = lines("V", [*map(str, X[:5]), "", *map(str, X[5:])])
    with pytest.raises(InputError, match=r"line 7 is empty.*--empty-rows"):
        read(text)
    np.testing.assert_array_equal(read(text, empty_rows="skip").samples, X)
    assert np.flatnonzero(read(text, empty_rows="gap").samples.mask).tolist() == [5]
    assert np.flatnonzero(read(text.replace("\n\n", '\n""\n')).samples.mask).tolist() == [5]


@pytest.mark.parametrize(("fs", "style"), [(1000, ".2f"), (300, ".3f"), (800, ".3f"), (44100, ".6f"), (48000, ".4g")])
def test_rounded_time_stamps_give_the_true_rate(read, fs, style):
    capture = read(lines("Time (s),V", [f"{k / fs + 1e-9:{style}},{np.sin(k):.3f}" for k in range(700)]))
    assert (capture.fs, capture.samples.shape) == (fs, (700,))


def test_uneven_times_are_kept_and_sorted(read):
    times = np.round(np.random.default_rng(1).uniform(0, 9, X.size), 5)
    capture = read(lines("time (h),V", [f"{t},{x}" for t, x in zip(times, X, strict=True)]))
    assert capture.fs is None
    np.testing.assert_allclose(capture.times, np.sort(times) * 3600)
    np.testing.assert_array_equal(capture.samples, X[np.argsort(times)])


@pytest.mark.parametrize(
    "mark", ["9.9e+37", "-9.90000E+37", "9.91E37", "∞", "-∞", "inf", "Infinity", "OVLD", "Overload", "-9999"]
)
def test_an_overload_or_a_code_for_no_reading_is_a_gap(read, mark):
    capture = read(CLEAN.replace(ROWS[5], f"0.010,{mark}"))
    assert capture.samples.tolist() == [None if k == 5 else x for k, x in enumerate(X)]


@pytest.mark.parametrize("values", [1e38 * X, np.r_[-999, np.round(300 * X)], np.where(X > 0, 999, -999)])
def test_readings_that_resemble_such_marks_are_kept(read, values):
    assert read(lines("V", map(str, values))).samples.tolist() == values.tolist()


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize(("timed", "channels", "step"), [(False, 1, "0.002"), (False, 2, "0.002"), (True, 1, "0.0021")])
def test_labview_files(read, timed, channels, step, decimal):
    """The time column outranks Delta_X, which LabVIEW rounds."""
    settings = {"Channels": "1", "Samples": "24", "Date": "2022/02/02", "X0": "0.0E+0", "Delta_X": step}
    head = ["LabVIEW Measurement\t", "Writer_Version\t2", "Time\t10:00:00.25", "***End_of_Header***\t", "\t"]
    head += [name + f"\t{value}" * channels + "\t" for name, value in settings.items()]
    head += ["***End_of_Header***\t\t", "\t".join(["X_Value", *"AB"[:channels], "Comment"])]
    rows = [(f"{k * 0.002:.6f}" if timed else "") + f"\t{x}" * channels for k, x in enumerate(X)]
    capture = read(lines("", head + rows).replace(".", decimal), column="A")
    assert (capture.samples.tolist(), capture.fs) == (X.tolist(), 500)


@pytest.mark.parametrize("title", ["Sample Rate: 1000 Hz. Sample values on dB scale.", "Amplitude (dBFS)", "Units: dB"])
def test_a_waveform_in_decibels_is_refused(read, title):
    with pytest.raises(InputError, match=r"in dB.*linear"):
        read(lines(title, map(str, X)))
    np.testing.assert_array_equal(read(lines(title, map(str, X)), column=1).samples, X)


@pytest.mark.parametrize("title", ["Time (s),RSSI (dBm)", "Sample rate 500 Hz; gain 20 dB\nt,V"])
def test_a_level_or_a_gain_in_decibels_is_not(read, title):
    np.testing.assert_array_equal(read(lines(title, ROWS)).samples, X)


def test_a_table_over_frequency_gives_a_positive_delay(read):
    sweep = np.exp(-2j * np.pi * 1e6 * np.arange(1, 30) * 40e-9)
    capture = read(lines("Frequency (MHz),re,im", [f"{k},{z.real},{z.imag}" for k, z in enumerate(sweep, 1)]))
    assert capture.unit == "s"
    assert np.angle(capture.samples[1] / capture.samples[0]) / (2 * np.pi) * capture.fs == pytest.approx(40e-9)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_long_table_keeps_its_rows_and_line_numbers(read, ending):
    values = np.arange(120_000) % 7 - 3.5
    text = lines("Run 3\n\nTime (s),V", [f"{k / 8000:.6f},{x}" for k, x in enumerate(values)]) + "End\n"
    capture = read(text.replace("\n", ending))
    assert (capture.samples.tolist(), capture.fs) == (values.tolist(), 8000)
    with pytest.raises(InputError, match=r"line 80004: 'x0\.5'"):
        read(text.replace("\n10.000000,", "\n10.000000,x").replace("\n", ending))


def test_a_stray_quote_swallows_no_rows(read):
    remarks = ['"big' if k in (4, 9) else "fine" for k in range(len(X))]
    np.testing.assert_array_equal(read(lines("V,Remark", map("{},{}".format, X, remarks))).samples, X)


def test_numbers_alone_do_not_wait_for_pandas(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN.replace(ROWS[5], "0.010,\n"))
    script = "import sys, sharpline; sharpline.load(sys.argv[1]); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.csv"], check=True)


@pytest.mark.parametrize(
    ("header", "style"),
    [
        ("", "{}{:+}j"),
        ("z", "{}{:+}i"),
        ("", " ({}{:+}j)"),
        ("I,Q", "{},{}"),
        ("I,Q\n-,-", "{},{}"),
        ("ch1_im;ch1_re", "{1};{0}"),
    ],
)
def test_complex_values(read, header, style):
    capture = read(lines(header, [style.format(a, b) for a, b in zip(X, X[::-1], strict=True)]))
    np.testing.assert_array_equal(capture.samples, X + 1j * X[::-1])


def test_a_rising_in_phase_part_is_not_an_axis(read):
    z = np.round(np.exp(1j * (4 + 0.1 * np.arange(12))), 4)
    rows = [f"{value.real},{value.imag}" for value in z]
    np.testing.assert_array_equal(read(lines("re,im", rows)).samples, z)
    np.testing.assert_array_equal(read(lines("", rows), iq=True).samples, z)


def test_several_columns_are_listed_and_can_be_chosen(read):
    text = lines(
        "Channel,CH 1,CH 2\nTime (s),Voltage (V),Voltage (V)", [f"{r},{-x}" for r, x in zip(ROWS, X, strict=True)]
    )
    with pytest.raises(InputError, match=r"'CH 1', 'CH 2'.*--column"):
        read(text)
    for key in ("ch2", 3, "3"):
        np.testing.assert_array_equal(read(text, column=key).samples, -X)
    both = read(text, column="all")
    assert (both.channels, both.samples.shape, both.fs) == (("CH 1", "CH 2"), (2, 24), 500)
    np.testing.assert_array_equal(read(text, iq=True).samples, X - 1j * X)
    with pytest.raises(InputError, match="no single column is called 'CH3'"):
        read(text, column="CH3")


def test_one_column_with_decimal_commas_or_two_of_whole_numbers(read):
    np.testing.assert_array_equal(read(lines("V", [str(x).replace(".", ",") for x in X])).samples, X)
    text = "5,25\n1,5\n7,75\n2,5\n"
    with pytest.raises(InputError, match=r"one number or two.*--decimal"):
        read(text)
    assert read(text, decimal=",").samples.tolist() == [5.25, 1.5, 7.75, 2.5]
    assert read(text, decimal=".", column=2).samples.tolist() == [25, 5, 75, 5]


def test_one_long_row_is_one_signal(read):
    np.testing.assert_array_equal(read(",".join(map(str, X))).samples, X)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(ROWS[5], "0.010,broken"), "line 7: 'broken'"),
        (CLEAN.replace(ROWS[0], "0.000,about 3"), "line 2: 'about 3'"),
        (CLEAN.replace(ROWS[5], "0.010,1,234.5"), "line 7 has 3 cells"),
        (CLEAN + lines("", ROWS), "line 26: '0.000' repeats"),
        (lines("Time (s)", [row.split(",")[0] for row in ROWS]), "no signal"),
        ("Time,V\n", "no numbers"),
        ("", "empty"),
        (CLEAN.encode("utf-16"), "--encoding"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_absurd_stated_rate_is_ignored(read):
    assert read(lines("fs = 1e-320\nt,V", ROWS)).fs == 500


FUZZ = settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
CELLS = st.sampled_from(["10:00", "2024-01-31", "1/2/24", "20240131"]) | st.sampled_from(
    re.split(
        r"\|",
        '|0|1|2|3|-1.5|1,5|1e308|-1e308|1e-320|nan|1+2j|t|Time (s)|I|Q|s|n|fs|"|#|10:00:01|\0|()',
    )
)


@FUZZ
@given(st.lists(st.lists(CELLS, max_size=4), max_size=9), st.sampled_from(",;\t "), st.sampled_from([None, "all", 1]))
@pytest.mark.filterwarnings("error")
def test_any_text_gives_finite_samples_or_a_reason(read, rows, separator, column):
    try:
        capture = read(lines("", [separator.join(row) for row in rows]), column=column)
    except InputError as error:
        assert error.__cause__ is None, "a refusal must be deliberate, not a caught crash"
    else:
        assert np.isfinite(np.ma.filled(capture.samples, 0)).all()
        assert capture.fs is None or 0 < capture.fs < np.inf


@settings(FUZZ, max_examples=100)
@given(
    st.lists(st.floats(-1e6, 1e6), min_size=8, max_size=30),
    st.sampled_from([1, 50, 400, 44100, 2.5e9]),
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " ."]),
    st.sets(st.integers(1, 6), max_size=2),
)
def test_written_values_come_back(read, values, fs, marks, lost):
    rows = [f"{k / fs:.16e}|{x:.16e}" for k, x in enumerate(values) if k not in lost]
    capture = read(lines("Time (s)|V", rows).replace(".", marks[1]).replace("|", marks[0]))
    assert capture.fs == fs
    assert np.ma.asarray(capture.samples).tolist() == [None if k in lost else x for k, x in enumerate(values)]
