"""Other packages' estimators as functions from one signal to locations, and our `paper` presets in eager PyTorch."""

import shutil
import subprocess
import warnings
from types import SimpleNamespace

import numpy as np
import scipy.linalg
import torch
from scipy.ndimage import maximum_filter
from scipy.signal import find_peaks

from benchmarks.measure import seconds
from sharpline.nn.training import make_task

with warnings.catch_warnings(action="ignore"):
    import doa_py.algorithm as doa
    import pyestimate
    import pyroomacoustics
    import spectrum
    from doa_py.arrays import Array

CARRIER = 3e8  # doa-py's speed of light, so that its positions are in wavelengths
NFFT = 1024


def _peaks(values, grid, count):
    (cells, _) = find_peaks(values)
    return np.sort(grid[cells[np.argsort(-values[cells])[:count]]])


def _doa_py(positions, count, sines):
    """Its methods on (elements, snapshots), giving sines. Its sign convention is the opposite of ours."""
    array, angles = Array(0 * positions, np.asarray(positions), 0 * positions), np.degrees(np.arcsin(-sines))
    options = (count, array, CARRIER)

    def sine(angle_deg):
        return np.sort(-np.sin(np.radians(angle_deg)))

    return {
        "music": lambda y: _peaks(doa.music(y, *options, angles), sines, count),
        "root-music": lambda y: sine(doa.root_music(y, *options)),
        "esprit": lambda y: sine(doa.esprit(y, *options)),
        "omp": lambda y: sine(doa.omp(y, *options, angles)),
    }


def for_frequencies(length, count):
    """{(package, method): function of one complex signal}"""
    grid = np.linspace(-1, 1, 8 * length)
    fft_grid = np.fft.fftshift(np.fft.fftfreq(NFFT))
    smoothed, whole = _doa_py(np.arange(20) / 2, count, grid), _doa_py(np.arange(length) / 2, count, grid)

    def on_hankel(method):
        return lambda x: smoothed[method](scipy.linalg.hankel(x[:20], x[19:])) / 2

    def on_fft_grid(values):
        return _peaks(np.fft.fftshift(values), fft_grid, count)

    peers = {("doa-py", method): on_hankel(method) for method in ("music", "root-music", "esprit")}
    peers["doa-py", "omp"] = lambda x: whole["omp"](x[:, None]) / 2
    peers["spectrum", "periodogram"] = lambda x: on_fft_grid(
        spectrum.speriodogram(x, NFFT=NFFT, detrend=False, window="rectangular")
    )
    peers["spectrum", "capon"] = lambda x: on_fft_grid(spectrum.minvar(x, 20, NFFT=NFFT)[0])
    peers["spectrum", "music"] = lambda x: _peaks(spectrum.music(x, 20, NSIG=count, NFFT=NFFT)[0], fft_grid, count)
    if shutil.which("harminv"):
        peers["harminv", "filter diagonalisation"] = lambda x: harminv(x, count)
    return peers


def harminv(x, count):
    text = "\n".join(f"{z.real:.17g}{z.imag:+.17g}i" for z in x)
    command = ["harminv", "-n", "-Q", "0", "-e", "1e9", "-f", str(len(x) // 2), "--", "-0.5-0.5"]
    rows = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.splitlines()[1:]
    modes = np.array([row.split(",") for row in rows], float).reshape(-1, 6)
    energy = modes[:, 3] ** 2 * np.exp(-2 * np.outer(modes[:, 1], np.arange(len(x)))).sum(axis=1)
    return np.sort(modes[np.argsort(-energy)[:count], 0])


def for_real_tones(count):
    return {("pyestimate", "ml"): lambda x: np.sort(pyestimate.multiple_sin_param_estimate(x, count)[1])}


def for_directions(positions, count, snapshots):
    """{(package, method): function of (snapshots, elements) giving sines}"""
    sines = np.sin(np.radians(np.linspace(-60, 60, 480)))
    methods = _doa_py(positions, count, sines)
    peers = {("doa-py", name): lambda y, f=methods[name]: f(y.T) for name in (methods if snapshots > 1 else ["omp"])}
    if snapshots > 1:
        room = pyroomacoustics.doa.MUSIC(
            np.array([positions, 0 * positions]), 4, 4, c=1, num_src=count, azimuth=np.arccos(sines)[::-1]
        )

        def locate(y):
            room.locate_sources(np.repeat(y.T[:, None], 3, axis=1), freq_bins=[1])
            return np.sort(np.cos(room.azimuth_recon))

        peers["pyroomacoustics", "music"] = locate
    return peers


def in_space(positions, count):
    """{name: function of (snapshots, elements) giving unit vectors}, for a flat array that looks along y or z."""
    axes = [0, 1, 2] if np.ptp(positions[:, 1]) else [0, 2, 1]  # into the plane z = 0, and back
    azimuth, colatitude = np.radians(np.arange(0, 360, 2)), np.radians(np.arange(1, 90, 2))
    grid = np.stack(np.meshgrid(azimuth, colatitude))

    def unit(azimuth, colatitude):
        level = np.sin(colatitude)
        found = np.stack([np.cos(azimuth) * level, np.sin(azimuth) * level, np.cos(colatitude)], axis=-1)[:, axes]
        return np.resize(found, (count, 3))

    # Its methods take one list of angles, so they get the cells' numbers, and their steering vectors are kept.
    vectors = Array(*-positions[:, axes].T).steering_vector(
        CARRIER, np.array([grid[0], np.pi / 2 - grid[1]]).reshape(2, -1), "rad"
    )
    options = count, SimpleNamespace(steering_vector=lambda *_, **__: vectors), CARRIER, np.arange(grid[0].size)

    def music(y):
        values = doa.music(y.T, *options).reshape(grid[0].shape)
        (cells,) = np.nonzero((values == maximum_filter(values, 3, mode=("nearest", "wrap"))).ravel())
        return unit(*grid.reshape(2, -1)[:, cells[np.argsort(-values.ravel()[cells])[:count]]])

    def room(kind):
        finder = kind(positions[:, axes].T, 4, 4, c=1, num_src=count, azimuth=azimuth, colatitude=colatitude, dim=3)

        def locate(y):
            finder.locate_sources(np.repeat(y.T[:, None], 3, axis=1), num_src=count, freq_bins=[1])
            return unit(finder.azimuth_recon, finder.colatitude_recon)

        return locate

    return {
        "doa-py music": music,
        "doa-py omp": lambda y: unit(*grid.reshape(2, -1)[:, doa.omp(y.T, *options)]),
        "pyroomacoustics music": room(pyroomacoustics.doa.MUSIC),
        "pyroomacoustics srp": room(pyroomacoustics.doa.SRP),
    }


def paper_preset_rate(name):
    """Signals per second through the published network in eager PyTorch, at its best batch size."""
    task = make_task(name, "paper")
    task.network.eval()
    rates = []
    for batch in (8, 32, 256) if "freq" in name else (256, 2048):
        inputs = task.draw(batch, np.random.default_rng(0))[0]
        with torch.inference_mode():
            rates.append(batch / seconds(lambda inputs=inputs: task.network(inputs), 0.3))
    return max(rates)
