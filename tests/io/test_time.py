"""Time columns as loggers, phones and spreadsheets write them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from sharpline.errors import InputError
from sharpline.io import load

X = np.round(3 * np.cos(0.9 * np.arange(60) + 0.3), 4)


@pytest.fixture
def read(tmp_path):
    def read(header, stamps, values=X, **options):
        rows = [f"{stamp},{value}" for stamp, value in zip(stamps, values, strict=False)]
        (tmp_path / "log.csv").write_text("\n".join([header, *rows]) + "\n")
        return load(tmp_path / "log.csv", **options)

    return read


def written(style, seconds, start=datetime(2024, 2, 3, 11, 30), count=60):
    return [(start + timedelta(seconds=k * seconds)).strftime(style) for k in range(count)]


@pytest.mark.parametrize(
    ("header", "style", "seconds"),
    [
        ("when", "%Y-%m-%d %H:%M:%S", 60),
        ("when", "%Y-%m-%dT%H:%M:%S.%fZ", 0.004),
        ("when", "%Y/%m/%d %H:%M:%S UTC", 3600),
        ("when", "%H:%M:%S", 1800),
        ("when", "%I:%M:%S %p", 1800),
        ("Date", "%Y-%m-%d", 86400),
        ("Date", "%d/%m/%Y", 86400),
        ("Date", "%m/%d/%y", 86400),
        ("Date", "%d.%m.%Y %H:%M", 600),
        ("Date", "%m/%d/%Y %I:%M %p", 3600),
        ("Date", "%d/%m/%Y %H:%M", 3600),
        ("Date", "%d-%b-%Y %H:%M:%S", 10),
        ("Date", '"%B %d, %Y"', 86400),
        ("Date,Time", "%Y-%m-%d,%H:%M:%S", 3600),
        ("Time,Date", "%H:%M,%d.%m.%Y", 3600),
        ("Date,Time", "%d/%m/%Y,%H:%M:%S", 1),
        ("date", "%Y%m%d", 7 * 86400),
        ("stamp", "%Y%m%d%H", 3600),
        ("time", "%Y%m%d%H%M%S", 20),
        ("time", "%Y%m%dT%H%M%S", 20),
    ],
)
def test_dates_and_times_of_day(read, header, style, seconds):
    capture = read(f"{header},V", written(style, seconds))
    assert capture.samples.tolist() == X.tolist()
    assert capture.fs == pytest.approx(1 / seconds, rel=1e-12)


def test_elapsed_time_outranks_a_wall_clock(read):
    stamps = [f"{clock},{k / 8}" for k, clock in enumerate(written("%d/%m/%Y %H:%M:%S", 1 / 8))]
    assert read("Timestamp,Time (s),V", stamps).fs == 8


def test_the_day_of_a_measurement_is_no_time_axis(read):
    assert read("Day,V", ["17/10/2021"] * 60).samples.tolist() == X.tolist()


def test_years(read):
    assert read("YEAR,V", range(1900, 1960)).fs * 365.25 * 86400 == pytest.approx(1)


def test_a_change_of_the_clocks_is_read_with_offsets_and_named_without(read):
    stamps = written("%Y-%m-%d %H:%M-04:00", 3600, datetime(2021, 11, 6, 20), 6)
    stamps += written("%Y-%m-%d %H:%M-05:00", 3600, datetime(2021, 11, 7, 1), 54)
    assert read("Datetime,MW", stamps).fs == pytest.approx(1 / 3600)
    with pytest.raises(InputError, match=r"line 8: '2021-11-07 01:00' repeats.*clocks"):
        read("Datetime,MW", [stamp[:-6] for stamp in stamps])


@pytest.mark.parametrize(
    ("header", "stamps", "message"),
    [
        ("Date", written("%d/%m/%Y", 86400, count=9), "line 2: '03/02/2024' could have the day or the month first"),
        ("Time", written("%H:%M", 60), "line 2: '11:30' could be hours and minutes"),
        ("Date", ["2024-02-28", "2024-02-29", "2024-02-30", "2024-03-01"], "line 4: '2024-02-30' is not a date"),
        ("Time", ["dawn", "noon", "dusk"], "line 2: 'dawn' is not a date"),
        (
            "[s]",
            [f"{k // 2 / 1000:.4E}" for k in range(60)],
            r"line 2: '0.0000E\+00' starts 2 rows to every time stamp",
        ),
        ("t", [k // 3 for k in range(59)], "3 rows to every time stamp"),
        ("t", [f"{(k - (k > 30)) / 1000:.3f}" for k in range(60)], "line 33: '0.030' repeats"),
    ],
)
def test_doubtful_times_are_shown_as_the_file_has_them(read, header, stamps, message):
    with pytest.raises(InputError, match=f"{message}.*--fs"):
        read(f"{header},V", stamps)
    assert read(f"{header},V", stamps, fs=2).samples.tolist() == X[: len(stamps)].tolist()


@pytest.mark.parametrize(
    ("header", "start", "step", "unit", "fs"),
    [
        ("timestamp", 16 * 10**11, 20, "ms", 50),
        ("time", 16 * 10**17, 2 * 10**7, "ns", 50),
        ("Date", 738000, 0.25, "d", 4 / 86400),
        ("Timestamp", 45000, 0.25, "d", 4 / 86400),
    ],
)
def test_stamps_that_cannot_be_seconds_need_their_unit(read, header, start, step, unit, fs):
    stamps = [start + k * step for k in range(60)]
    with pytest.raises(InputError, match=f"line 2: '{start}.*--time-unit"):
        read(f"{header},V", stamps)
    assert read(f"{header},V", stamps, time_unit=unit).fs == pytest.approx(fs)


def test_seconds_since_1970_need_none(read):
    assert read("timestamp,V", [1_701_010_100 + 2 * k for k in range(60)]).fs == 0.5
