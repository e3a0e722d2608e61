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

import h5py
import numpy as np
import pytest
from scipy.io import savemat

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


def write_sigmf(folder, data, **settings):
    (folder / "a.sigmf-data").write_bytes(data)
    meta = {"global": {f"core:{name}": value for name, value in settings.items()}, "captures": []}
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


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "b.mat", "a.wav"])
def test_every_truncation_is_refused(tmp_path, name):
    np.save(tmp_path / "a.npy", Z)
    np.savez_compressed(tmp_path / "a.npz", x=Z)
    savemat(tmp_path / "a.mat", {"x": Z})
    write_mat73(tmp_path / "b.mat", {"x": ("double", X)})
    write_wav(tmp_path / "a.wav", PAIRS)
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
    wav[40:44] = struct.pack("<I", 2**32 - 8)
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
