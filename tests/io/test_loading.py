"""The binary formats, each written here by its own library or byte by byte."""

import hashlib
import io
import json
import struct
import subprocess
import sys
import tarfile
import wave
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import soundfile
from scipy.io import savemat, wavfile

from sharpline.errors import InputError
from sharpline.io import load

X = np.round(100 * np.cos(0.9 * np.arange(64) + 0.3))
Y = np.round(100 * np.sin(0.9 * np.arange(64) + 0.3))
Z = X + 1j * Y
PAIRS = np.column_stack([X, Y])
T = np.arange(64) / 250


def check(capture, samples, fs=None):
    np.testing.assert_array_equal(capture.samples, samples, strict=False)
    assert capture.samples.shape == np.shape(samples)
    assert capture.fs == fs


def write_wav(path, frames, width=2):
    with wave.open(str(path), "wb") as file:
        file.setparams((frames.shape[1], width, 8000, 0, "NONE", ""))
        file.writeframes(b"".join(int(v).to_bytes(width, "little", signed=width > 1) for v in frames.ravel()))
    return path


def write_mat73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, (matlab_class, values) in arrays.items():
            file.create_dataset(name, data=values.T).attrs["MATLAB_class"] = np.bytes_(matlab_class)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def write_sigmf(folder, data, captures=(), **settings):
    (folder / "a.sigmf-data").write_bytes(data)
    meta = {"global": {f"core:{name}": value for name, value in settings.items()}, "annotations": []}
    meta["captures"] = [{f"core:{name}": value for name, value in capture.items()} for capture in captures]
    (folder / "a.sigmf-meta").write_text(json.dumps(meta))
    return folder / "a.sigmf-meta"


def test_npy_is_memory_mapped(tmp_path):
    np.save(tmp_path / "a.npy", Z.reshape(4, 16))
    capture = load(tmp_path / "a.npy", fs=3)
    check(capture, Z.reshape(4, 16), 3)
    assert isinstance(capture.samples, np.memmap)


@pytest.mark.parametrize("stored", [np.column_stack([T, X]), np.stack([T, X]), np.rec.fromarrays([X, T], names="v,t")])
def test_stored_times_are_not_the_signal(tmp_path, stored):
    np.save(tmp_path / "a.npy", stored)
    check(load(tmp_path / "a.npy"), X, 250)


@pytest.mark.parametrize("stored", [PAIRS, PAIRS.T, PAIRS.ravel()])
def test_real_arrays_as_iq(tmp_path, stored):
    np.save(tmp_path / "a.npy", stored)
    check(load(tmp_path / "a.npy", iq=True), Z)
    check(load(tmp_path / "a.npy", iq=True, iq_order="qi"), Y + 1j * X)


def test_a_tall_matrix_that_begins_with_time_is_a_table(tmp_path):
    np.save(tmp_path / "a.npy", np.column_stack([T, X, Y, -X, -Y]))
    with pytest.raises(InputError, match="2, 3, 4, 5"):
        load(tmp_path / "a.npy")
    check(load(tmp_path / "a.npy", column="all"), [X, Y, -X, -Y], 250)


def test_nan_becomes_a_gap_only_on_request(tmp_path):
    np.save(tmp_path / "a.npy", [1.0, np.nan, 3.0])
    assert np.isnan(load(tmp_path / "a.npy").samples[1])
    assert load(tmp_path / "a.npy", nan_gaps=True).samples.tolist() == [1, None, 3]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_pickles_are_refused_unopened(tmp_path, save, name):
    save(tmp_path / name, np.array([Trap(tmp_path / "sprung"), 1], dtype=object))
    with pytest.raises(InputError, match="pickled"):
        load(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["a.npz", "a.mat"])
@pytest.mark.parametrize(
    "content", [{"x": Z, "Fs": 250}, {"x": Z, "dt": 0.004}, {"time": T, "x": Z}, {"I": X, "Q": Y, "t_ms": 1000 * T}]
)
def test_containers_give_the_signal_and_its_rate(tmp_path, name, content):
    savemat(tmp_path / "a.mat", content, do_compression=True)
    np.savez(tmp_path / "a.npz", **content)
    check(load(tmp_path / name), Z, 250)


def test_mat_structs_are_listed_and_keep_their_own_rate(tmp_path):
    savemat(tmp_path / "a.mat", {"one": {"x": X, "fs": 10}, "two": {"x": Z, "fs": 20}, "note": "text"})
    with pytest.raises(InputError, match=r"one\.x \(1 x 64\), two\.x \(1 x 64\).*--variable"):
        load(tmp_path / "a.mat")
    check(load(tmp_path / "a.mat", variable="two.x"), Z, 20)
    with pytest.raises(InputError, match="no single array is called 'x'"):
        load(tmp_path / "a.mat", variable="x")


def test_mat73_complex_integers_keep_matlab_axes(tmp_path):
    stored = np.rec.fromarrays([X.reshape(4, 16), Y.reshape(4, 16)], dtype=[("real", "<i2"), ("imag", "<i2")])
    arrays = {
        "run/x": ("int16", stored),
        "run/fs": ("double", np.array([[8.0]])),
        "label": ("char", np.array([[104, 105]], "u2")),
    }
    check(load(write_mat73(tmp_path / "a.mat", arrays)), Z.reshape(4, 16), 8)


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_hdf5_rate_in_an_attribute(tmp_path, compression):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("run/trace", data=Z, compression=compression)
        file["run"].attrs["sample_rate"] = 1e6
        file["other"] = X
    check(load(tmp_path / "a.h5", variable="/run/trace"), Z, 1e6)


def test_wav_channels_and_iq(tmp_path):
    path = write_wav(tmp_path / "a.wav", PAIRS)
    check(load(path), PAIRS.T, 8000)
    assert "--iq" in load(path).notes[0]
    check(load(path, column=2), Y, 8000)
    assert isinstance(load(path, column=2).samples, np.memmap)
    check(load(path, iq=True), Z, 8000)
    np.testing.assert_array_equal(load(path, iq=True).source[..., 5:9], Z[5:9])


def test_wav_of_8_and_24_bits(tmp_path):
    check(load(write_wav(tmp_path / "a.wav", X[:, None] + 128, 1)), X, 8000)
    check(load(write_wav(tmp_path / "b.wav", X[:, None], 3)), 256 * X, 8000)


@pytest.mark.parametrize(("whole", "data"), [(2**32 - 1, 2**32 - 1), (0x7FFFF024, 0x7FFFF000), (36, 0), (0, 0)])
def test_a_wav_written_to_a_pipe_has_no_true_length(tmp_path, whole, data):
    raw = bytearray(write_wav(tmp_path / "a.wav", PAIRS).read_bytes())
    raw[4:8], raw[40:44] = struct.pack("<I", whole), struct.pack("<I", data)
    (tmp_path / "a.wav").write_bytes(raw)
    check(load(tmp_path / "a.wav"), PAIRS.T, 8000)


@pytest.mark.parametrize(
    ("format", "subtype", "scale"),
    [
        ("FLAC", "PCM_16", 1),
        ("FLAC", "PCM_24", 2**16),
        ("RF64", "PCM_32", 2**16),
        ("AIFF", "PCM_16", 1),
        ("W64", "PCM_16", 1),
    ],
)
def test_audio_keeps_its_stored_scale(tmp_path, format, subtype, scale):
    soundfile.write(tmp_path / "sound", PAIRS.astype("i2"), 8000, subtype, format=format)
    check(load(tmp_path / "sound"), scale * PAIRS.T, 8000)


def test_a_flac_written_to_a_pipe_has_no_length(tmp_path):
    soundfile.write(tmp_path / "a.flac", PAIRS.astype("i2"), 8000)
    raw = bytearray((tmp_path / "a.flac").read_bytes())
    raw[22:26] = bytes(4)
    (tmp_path / "a.flac").write_bytes(raw)
    check(load(tmp_path / "a.flac"), PAIRS.T, 8000)


@pytest.mark.parametrize("dtype", ["i8", "f4", "f8"])
def test_every_wav_that_scipy_writes(tmp_path, dtype):
    wavfile.write(tmp_path / "a.wav", 8000, X.astype(dtype))
    check(load(tmp_path / "a.wav", format="wav"), X, 8000)


@pytest.mark.parametrize(
    "attributes",
    [
        {"_FillValue": np.int16(-32767)},
        {"missing_value": [-1000, -32767]},
        {"valid_range": [-200, 200]},
        {"valid_min": -200},
    ],
)
def test_netcdf_packing_and_missing_values(tmp_path, attributes):
    with h5py.File(tmp_path / "a.nc", "w") as file:
        file["level"] = np.where(np.arange(64) == 5, -32767, X).astype("i2")
        file["level"].attrs.update(attributes | {"scale_factor": [0.5], "add_offset": 7.0})
        file["time"] = np.arange(64)
        file["time"].attrs["units"] = "minutes since 2020-01-01"
        file.create_dataset("station", (9,), "f4").make_scale("This is a netCDF dimension but not a netCDF variable.")
    capture = load(tmp_path / "a.nc")
    assert capture.samples.tolist() == [None if k == 5 else x / 2 + 7 for k, x in enumerate(X)]
    assert capture.fs == pytest.approx(1 / 60)


def test_stored_dates_are_the_time_axis(tmp_path):
    stamps = np.datetime64("2024-01-31") + np.arange(64) * np.timedelta64(4, "ms")
    np.savez(tmp_path / "a.npz", x=X, time=stamps)
    np.save(tmp_path / "a.npy", np.rec.fromarrays([stamps, X], names="when,x"))
    check(load(tmp_path / "a.npz"), X, 250)
    check(load(tmp_path / "a.npy"), X, 250)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"\x1f\x8b\x08", "gzip"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"CDF\x01", "netCDF"),
        (b"SIMPLE  =" + b"T".rjust(21), "FITS"),
        (b"\x80\x04\x95", "pickle"),
        (b"\x0f\x0f:WFM#003", "Tektronix"),
        (b"%PDF-1.7", "PDF"),
    ],
)
def test_other_binary_formats_are_named(tmp_path, start, name):
    (tmp_path / "a.csv").write_bytes(start + b"\n1,2\n3,4\n")
    with pytest.raises(InputError, match=f"it is .*{name}"):
        load(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("cf32", PAIRS.astype("<f4"), Z),
        ("ci16", PAIRS.astype("<i2"), Z),
        ("cu8", (PAIRS + 128).astype("u1"), Z + 0.5 + 0.5j),
    ],
)
def test_raw_iq(tmp_path, name, stored, expected):
    for suffix in (name, "bin"):
        stored.tofile(tmp_path / f"a.{suffix}")
    check(load(tmp_path / f"a.{name}", fs=5), expected, 5)
    check(load(tmp_path / "a.bin", format=name), expected)
    with pytest.raises(InputError, match=r"--input-format.*cf32"):
        load(tmp_path / "a.bin")


def test_sigmf_pair_and_archive(tmp_path):
    data = np.column_stack([X, Y, Y, X]).astype(">i2").tobytes()
    checksum = hashlib.sha512(data).hexdigest()
    meta = write_sigmf(tmp_path, data, datatype="ci16_be", num_channels=2, sample_rate=1e3, sha512=checksum)
    with tarfile.open(tmp_path / "a.sigmf", "w") as archive:
        for suffix in ("meta", "data"):
            archive.add(tmp_path / f"a.sigmf-{suffix}", f"a/a.sigmf-{suffix}")
    for path in (meta, tmp_path / "a.sigmf-data", tmp_path / "a.sigmf"):
        check(load(path), [Z, Y + 1j * X], 1e3)
    (tmp_path / "a.sigmf-data").write_bytes(data[:-8])
    with pytest.raises(InputError, match="truncated"):
        load(meta)


def segments(folder, first, second):
    captures = [{"sample_start": 0} | first, {"sample_start": 40} | second]
    return write_sigmf(folder, Z.astype("c8").tobytes(), captures, datatype="cf32_le", sample_rate=1000)


@pytest.mark.parametrize(
    ("first", "second", "lost"),
    [
        ({}, {}, 0),
        ({"global_index": 500}, {"global_index": 550}, 10),
        ({}, {"global_index": 43}, 3),
        ({"datetime": "2024-01-31T10:00:00.000Z"}, {"datetime": "2024-01-31T10:00:00.047Z"}, 7),
        ({"datetime": "2024-01-31T10:00:00Z"}, {"datetime": "2024-01-31T10:00:00Z"}, 0),
    ],
)
def test_samples_that_sigmf_lost_are_gaps(tmp_path, first, second, lost):
    assert load(segments(tmp_path, first, second)).samples.tolist() == [*Z[:40], *[None] * lost, *Z[40:]]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"frequency": 1e9}, {"frequency": 2e9}, "tuning"),
        ({"global_index": 0}, {"global_index": 10**12}, "time"),
        ({"global_index": 90}, {"global_index": 0}, "time"),
        ({"datetime": "2024-01-31T10:00:00Z"}, {"datetime": "2024-01-31T10:00:02Z"}, "time"),
    ],
)
def test_sigmf_segments_that_do_not_join_are_read_singly(tmp_path, first, second, cause):
    with pytest.raises(InputError, match=f"{cause} jumps.*--variable"):
        load(path := segments(tmp_path, first, second))
    check(load(path, variable="2"), Z[40:], 1000)


@pytest.mark.parametrize(
    "settings",
    [{}, {"datatype": "cf16"}, {"datatype": "cu8", "num_channels": 0}, {"datatype": "cu8", "sample_rate": "fast"}],
)
def test_bad_sigmf_metadata_is_named(tmp_path, settings):
    with pytest.raises(InputError, match=list(settings or ["datatype"])[-1].replace("datatype", "type")):
        load(write_sigmf(tmp_path, bytes(64), **settings))


@pytest.mark.parametrize("order", ["iq", "qi"])
@pytest.mark.parametrize("lanes", [2, 4])
def test_dca1000_layouts(tmp_path, lanes, order):
    cube = Z[:48].reshape(3, 2, 8)
    first, second = (cube.real, cube.imag) if order == "iq" else (cube.imag, cube.real)
    words = []
    for chirp in range(3):
        if lanes == 2:
            for receiver, n in np.ndindex(2, 4):
                words += [*first[chirp, receiver, 2 * n : 2 * n + 2], *second[chirp, receiver, 2 * n : 2 * n + 2]]
        else:
            for n in range(8):
                words += [*first[chirp, :, n], 0, 0, *second[chirp, :, n], 0, 0]
    np.array(words, "<i2").tofile(tmp_path / "a.bin")
    options = {"format": "dca1000", "receivers": 2, "lanes": lanes, "iq_order": order}
    capture = load(tmp_path / "a.bin", samples_per_chirp=8, **options)
    check(capture, cube)
    np.testing.assert_array_equal(capture.source[1:], cube[1:])
    with pytest.raises(InputError, match="whole number of chirps"):
        load(tmp_path / "a.bin", samples_per_chirp=10, **options)


@pytest.mark.parametrize("write", [np.save, np.savetxt, lambda file, x: savemat(file, {"x": x})])
def test_standard_input(monkeypatch, write):
    buffer = io.BytesIO()
    write(buffer, Z)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(buffer.getvalue())))
    check(load("-"), Z)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings")
@pytest.mark.parametrize("format", [None, "ci16"])
def test_the_copy_of_a_pipe_is_not_mapped_when_it_is_deleted(monkeypatch, format):
    np.save(buffer := io.BytesIO(), Z)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(buffer.getvalue())))
    capture = load("-", format=format)
    assert "/input (deleted)" not in Path("/proc/self/maps").read_text()
    assert capture.samples.size >= Z.size


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "b.mat", "a.wav", "a.flac"])
def test_every_truncation_is_refused(tmp_path, name):
    np.save(tmp_path / "a.npy", Z)
    np.savez_compressed(tmp_path / "a.npz", x=Z)
    savemat(tmp_path / "a.mat", {"x": Z})
    write_mat73(tmp_path / "b.mat", {"x": ("double", X)})
    write_wav(tmp_path / "a.wav", PAIRS)
    soundfile.write(tmp_path / "a.flac", PAIRS.astype("i2"), 8000)
    whole = (tmp_path / name).read_bytes()
    for size in np.linspace(0, len(whole) - 1, 25, dtype=int):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(InputError, match=name):
            load(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_huge_claims_are_refused_under_a_memory_cap(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**11,)})
    (tmp_path / "a.npy").write_bytes(header.getvalue() + bytes(64))
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.write(tmp_path / "a.npy", "x.npy")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", (10**11,), "f8", chunks=(1024,))[:9] = 1
    wav = bytearray(write_wav(tmp_path / "a.wav", PAIRS).read_bytes())
    wav[4:8] = wav[40:44] = struct.pack("<I", 2**30)
    (tmp_path / "a.wav").write_bytes(wav)
    (tmp_path / "a.mat").write_bytes(struct.pack("<5i", 0, 10**5, 10**4, 0, 2) + b"x\0" + bytes(200))
    script = """if True:
        import resource, sys
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        from sharpline.io import load
        for path in sys.argv[1:]:
            try:
                load(path)
            except ValueError as error:
                print(error)
    """
    paths = sorted(map(str, tmp_path.iterdir()))
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert [line.split(": ")[0] for line in done.stdout.splitlines()] == paths


@pytest.mark.parametrize(
    ("name", "options", "shape", "fs", "first"),
    [
        ("scope/keysight_scope_1.csv", {}, (2000,), 1e5, -5.56959809),
        ("scope/rigol_DS1052E.csv", {"column": "CH2"}, (8192,), 5e8, 9.92),
        ("scope/rigol_DS2072A-1.csv", {"column": "CH1"}, (1400,), 2e5, 0.024),
        ("scope/tek_TDS_TEK0000.CSV", {}, (2500,), 5e5, -0.0092),
        ("scope/tek_tek0000.csv", {}, (10000,), 1e3, 0),
        ("sigmf/sigmf_logo.sigmf-meta", {}, (2, 288000), 48000, -1),
        ("mat/testcomplex_4.2c_SOL2.mat", {}, (9,), None, 1),
        ("mat/testhdf5_7.4_GLNX86.mat", {}, (9,), None, 0),
        ("mat/mat73_testfile1.mat", {"variable": "data.arr_two_three"}, (3, 2), None, 1),
        ("wav/test-44100Hz-2ch-32bit-float-be.wav", {}, (2, 441), 44100, 0),
        ("wav/test-44100Hz-le-1ch-4bytes-rf64.wav", {}, (4410,), 44100, 9538171),
    ],
)
def test_files_from_real_instruments(shared, name, options, shape, fs, first):
    capture = load(shared / "formats" / name, **options)
    assert (capture.samples.shape, capture.fs, capture.samples.flat[0]) == (shape, fs, first)
