"""pandas, xarray and astropy objects bring their own time axis, unit and gaps."""

import subprocess
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from astropy.table import MaskedColumn, Table
from astropy.time import Time
from astropy.timeseries import TimeSeries
from astropy.utils.masked import Masked

from sharpline.api.objects import in_hertz, unwrap
from sharpline.errors import InputError

N = np.arange(48)
X = np.cos(0.9 * N)
HOURS = np.datetime64("2024-11-02T12") + N.astype("m8[h]")
LOCAL = pd.DatetimeIndex(HOURS, tz="UTC").tz_convert("America/New_York")  # the clocks go back on the way
KEPT = np.delete(N, [5, 6, 20])


def test_a_plain_array_passes_untouched_and_imports_nothing():
    script = """if True:
        import sys, numpy
        from sharpline.api.objects import unwrap
        x = numpy.ones(9)
        assert unwrap(x, 2.0, None, -1)[0] is x and unwrap(x, None, x, -1)[2] is x
        unwrap([1, 2], None, numpy.arange(2).astype("M8[D]"), -1)
        sys.exit(sorted({"pandas", "xarray", "astropy", "pyarrow"} & set(sys.modules)) or None)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "times",
    [
        HOURS,
        list(HOURS),
        HOURS - HOURS[0],
        LOCAL,
        pd.Series(LOCAL),
        [stamp.astimezone(ZoneInfo("America/New_York")) for stamp in LOCAL.to_pydatetime()],
        [datetime(2024, 1, 1) + timedelta(hours=k) for k in range(48)],
        pd.period_range("2024", periods=48, freq="h"),
        xr.DataArray(HOURS),
        xr.DataArray(N, attrs={"units": "hours since 2024-01-01"}),
        N * u.hour,
        Time(HOURS.astype("M8[s]")),
        Table({"t": N * 60 * u.min})["t"],
    ],
    ids=lambda times: type(times).__name__,
)
def test_times_become_seconds(times):
    np.testing.assert_allclose(unwrap(X, None, times, -1)[2], 3600 * N, atol=1e-6)


@pytest.mark.parametrize(
    "x",
    [
        pd.Series(X, HOURS),
        pd.Series(X, LOCAL),
        pd.Series(X, pd.Index(N, name="time_h")),
        pd.Series(X, 3600.0 * N),
        pd.DataFrame({"level": X}, HOURS),
        pd.DataFrame({"when": HOURS, "level": X}),
        pd.DataFrame({"Time (min)": 60 * N, "level": X}),
        pd.DataFrame([X], columns=HOURS),
        xr.DataArray(X[:, None], {"time": HOURS}, ("time", "station")),
        xr.DataArray(X, {"lag": ("lag", N, {"units": "h"})}, "lag"),
        xr.DataArray(X, {"taken": ("row", HOURS)}, "row"),
        TimeSeries(time=Time(HOURS.astype("M8[s]")), data={"flux": X * u.mJy}),
        Table({"time": N * u.hour, "flux": X}),
    ],
    ids=lambda x: type(x).__name__,
)
def test_an_even_time_axis_gives_the_rate_and_the_axis(x):
    values, fs, times, axis = unwrap(x, None, None, -1)
    assert (type(values), fs, times) == (np.ndarray, pytest.approx(1 / 3600), None)
    assert np.moveaxis(values, axis, -1).reshape(-1, 48).tolist() == [X.tolist()]


@pytest.mark.parametrize("fs", [None, 1 / 3600])
def test_rows_dropped_from_a_time_axis_keep_their_times(fs):
    values, fs, times, _ = unwrap(pd.Series(X, HOURS).iloc[KEPT], fs, None, -1)
    assert (values.tolist(), fs) == (X[KEPT].tolist(), None)
    np.testing.assert_allclose(times, 3600 * KEPT)


GAPPY = np.where(np.isin(N, KEPT), X, np.nan)


@pytest.mark.parametrize(
    "x",
    [
        pd.Series(GAPPY),
        pd.Series(GAPPY).dropna(),
        pd.Series(GAPPY).astype("Float64"),
        xr.DataArray(GAPPY),
        Masked(X * u.V, np.isnan(GAPPY)),
        MaskedColumn(X, mask=np.isnan(GAPPY)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_missing_values_are_gaps(x):
    values, fs, _, _ = unwrap(x, 2 * u.kHz, None, -1)
    assert (values.tolist(), fs) == ([X[k] if k in KEPT else None for k in N], 2000)


def test_the_callers_own_rate_times_and_axis_come_first():
    monthly = pd.Series(X, pd.date_range("2020", periods=48, freq="MS"))
    assert unwrap(monthly, 12, None, -1)[1:] == (12, None, -1)
    assert unwrap(monthly, None, N, -1)[2] is N
    cube = xr.DataArray(np.ones((48, 9, 2)), {"time": HOURS}, ("time", "x", "y"))
    assert unwrap(cube, None, None, "x")[1:] == unwrap(cube, None, None, 1)[1:] == (None, None, 1)


def test_named_columns_are_signals_and_a_bare_matrix_stays_one():
    assert unwrap(pd.DataFrame({"a": X, "b": X}), None, None, -1)[1:] == (None, None, 0)
    assert unwrap(pd.DataFrame([X, X]), None, None, -1)[1:] == (None, None, -1)


def test_a_band_may_have_a_unit():
    assert in_hertz("band", (0, 86400 * u.cycle / u.day)) == pytest.approx((0, 1))
    np.testing.assert_allclose(in_hertz("band", [1, 2] * u.kHz), [1000, 2000])


@pytest.mark.parametrize(
    ("x", "fs", "times", "message"),
    [
        (X, 3 * u.s, None, "fs must be a frequency"),
        (X, np.timedelta64(1, "h"), None, "fs must be a frequency"),
        (X, None, N * u.m, "unit of time, not 'm'"),
        (X, None, np.where(N == 4, np.datetime64("NaT", "h"), HOURS), "NaT"),
        (X, None, N.astype("m8[M]"), "cannot be turned into seconds"),
        (pd.Series(X, HOURS).iloc[KEPT], 24, None, "fs=24 disagrees"),
        (pd.Series(X, HOURS.astype(str)), None, None, "'2024-11-02T12', which is no time"),
        (pd.Series(X, pd.Index(16 * 10**11 + 20 * N, name="timestamp")), None, None, "1600000000000"),
        (pd.DataFrame({"level": X, "place": "pier"}), None, None, "must hold numbers"),
        (xr.DataArray(X, {"x": ("x", N, {"units": "m"})}, "x"), None, None, "in 'm'"),
        (xr.Dataset({"level": ("t", X)}), None, None, "choose one of its variables: level"),
        (Table({"time": N * u.s, "flux": X, "error": X}), None, None, "several columns"),
    ],
)
def test_what_cannot_be_honoured_is_refused(x, fs, times, message):
    with pytest.raises(InputError, match=message):
        unwrap(x, fs, times, -1)
