"""The formats of the `files` extra."""

import json
import pickle
import sys
import tarfile
import zipfile
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest
from nptdms import ChannelObject, TdmsWriter

from sharpline.errors import InputError
from sharpline.io import load

X = np.round(3 * np.cos(0.9 * np.arange(40) + 0.3), 4)


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_tdms(path, *channels):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject(*channel) for channel in channels])
    return path


def write_touchstone(path, form="RI"):
    """Two ports: reflections after 3 ns, and transmission after 20 ns one way and 30 ns the other."""
    rows = [f"# MHz S {form} R 50"]
    for megahertz in range(10, 400, 5):
        parts = 0.5 * np.exp(-2j * np.pi * megahertz * np.array([3, 20, 30, 3]) / 1000)
        pairs = (parts.real, parts.imag) if form == "RI" else (20 * np.log10(abs(parts)), np.angle(parts, deg=True))
        rows.append(" ".join(map(str, [megahertz, *np.transpose(pairs).ravel()])))
    path.write_text("! a cable\n" + "\n".join(rows) + "\n")
    return path


def write_sigmf(path, names=("a",)):
    settings = {"core:datatype": "ri32_le", "core:version": "1.2.0", "core:sample_rate": 250}
    meta = {"global": settings, "captures": [{"core:sample_start": 0}], "annotations": []}
    (path.parent / "meta").write_text(json.dumps(meta))
    (np.arange(40) + 2**30).astype("<i4").tofile(path.parent / "data")
    zipped = path.suffix == ".zip"
    with zipfile.ZipFile(path, "w") if zipped else tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for name in names:
            for part in ("meta", "data"):
                (archive.write if zipped else archive.add)(path.parent / part, f"{name}/{name}.sigmf-{part}")
    return path


@pytest.mark.parametrize(
    ("heading", "stamp", "fs"),
    [
        ("Time (ms)", lambda k: 4 * k, 250),
        ("When", lambda k: datetime(2024, 1, 31, 20) + timedelta(hours=k), 1 / 3600),
        ("Clock", lambda k: (datetime(2024, 1, 31) + timedelta(seconds=k / 4)).time(), 4),
        ("Elapsed", lambda k: timedelta(hours=2 * k), 1 / 7200),
    ],
)
def test_a_sheet_reads_as_its_table(tmp_path, heading, stamp, fs):
    rows = [[None, stamp(k), "#N/A" if k == 5 else x] for k, x in enumerate(X)]
    path = write_workbook(tmp_path / "a.xlsx", Notes=[["Bench 3"]], Run=[["Run 12"], [], [None, heading, "V"], *rows])
    capture = load(path)
    assert capture.samples.tolist() == [None if k == 5 else x for k, x in enumerate(X)]
    assert capture.fs == pytest.approx(fs)


def test_sheets_are_listed_and_a_bad_cell_is_named_by_its_row(tmp_path):
    rows = [[x] for x in X]
    path = write_workbook(tmp_path / "a.xlsx", One=rows, Two=[[], ["V"], *rows[:9], ["broken"], *rows[9:]])
    with pytest.raises(InputError, match=r"--variable.*One, Two"):
        load(path)
    assert load(path, variable="one").samples.tolist() == X.tolist()
    with pytest.raises(InputError, match="line 12: 'broken'"):
        load(path, variable="Two")


def test_text_that_is_only_named_as_a_workbook_is_text(tmp_path):
    np.savetxt(tmp_path / "a.xls", X)
    assert load(tmp_path / "a.xls").samples.tolist() == X.tolist()


def test_tdms_channels_bring_their_rate(tmp_path):
    fast, slow = {"wf_increment": 0.004}, {"wf_increment": 0.5}
    path = write_tdms(tmp_path / "a.tdms", ("Run", "A", X, fast), ("Run", "B", -X, fast), ("Room", "C", X[:9], slow))
    with pytest.raises(InputError, match=r"--variable.*Run/A, Run/B"):
        load(path)
    for choice in ({"variable": "Run", "column": "B"}, {"variable": "Run/B"}, {"variable": "Run.B"}, {"column": "B"}):
        capture = load(path, **choice)
        assert (capture.samples.tolist(), capture.fs) == ((-X).tolist(), 250)
    assert load(path, variable="Room").fs == 2


def test_a_tdms_channel_of_dates_is_the_time_axis(tmp_path):
    stamps = np.datetime64("2024-01-31T10:00:00", "us") + np.arange(40) * np.timedelta64(2, "s")
    assert load(write_tdms(tmp_path / "a.tdms", ("Log", "When", stamps), ("Log", "V", X))).fs == 0.5


@pytest.mark.parametrize("form", ["RI", "DB"])
@pytest.mark.parametrize(("column", "delay"), [(None, 20e-9), ("s12", 30e-9), ("S11", 3e-9)])
def test_touchstone_gives_delays_in_seconds(tmp_path, form, column, delay):
    capture = load(write_touchstone(tmp_path / "a.S2P", form), column=column)
    turns = np.angle(capture.samples[1:] / capture.samples[:-1]) / (2 * np.pi)
    assert capture.unit == "s"
    np.testing.assert_allclose(turns * capture.fs, delay)


def test_a_touchstone_file_is_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    (tmp_path / "a.s2p").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError):
        load(tmp_path / "a.s2p")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("suffix", ["gz", "xz", "zip"])
def test_compressed_sigmf_keeps_its_integers(tmp_path, suffix):
    capture = load(write_sigmf(tmp_path / f"a.sigmf.{suffix}"))
    assert (capture.samples.tolist(), capture.fs) == ([*range(2**30, 2**30 + 40)], 250)
    with pytest.raises(InputError, match="2 recordings"):
        load(write_sigmf(tmp_path / f"b.sigmf.{suffix}", "ab"))


@pytest.mark.parametrize(
    ("name", "write", "library", "format"),
    [
        ("a.xlsx", write_workbook, "python_calamine", "Excel"),
        ("a.tdms", lambda path: write_tdms(path, ("Run", "A", X)), "nptdms", "TDMS"),
        ("a.s2p", write_touchstone, "skrf.io.touchstone", "Touchstone"),
        ("a.sigmf.gz", write_sigmf, "sigmf", "SigMF"),
    ],
)
def test_without_the_extra_the_format_and_the_extra_are_named(tmp_path, monkeypatch, name, write, library, format):
    path = write(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"{format}.*sharpline\[files\]"):
        load(path)
