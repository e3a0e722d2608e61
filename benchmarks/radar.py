"""The radar chain: a crowded cluster against its truth, and the rate on a real frame."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import RNG, command, seconds, table
from sharpline import radar, simulate

CUBE = Path(__file__).parents[2] / "shared/data/radar-cube/cube.npy"
CUBE_CONFIG = """
start_frequency_ghz = 77.4201
slope_mhz_per_us = 60.0
sample_rate_msps = 2.5
chirp_period_us = 92.0
samples = 128
loops = 128
tx = [0, 4]
rx = [0, 1, 2, 3]
"""
RAISED = radar.RadarConfig(
    start_frequency_ghz=77,
    slope_mhz_per_us=30,
    sample_rate_msps=2,
    chirp_period_us=60,
    samples=64,
    loops=32,
    tx=(0, 2, 4),
    tx_height=(0, 1, 0),
    rx=(0, 1, 2, 3),
)
FRAMES = 100
FIELDS = ("range_m", "speed_mps", "angle_deg", "elevation_deg")
ERRORS = ("range_std_m", "speed_std_mps", "angle_std_deg", "elevation_std_deg")


def six_targets(fastest, gain_error=0.0, method="auto"):
    """Placed means within a fifth of a range bin, 0.2 m/s, 2 degrees in azimuth and 5 in elevation."""
    bin_m, scores, extra = RAISED.range_bin(64), [], 0
    tolerance = [0.2 * bin_m, 0.2, 2, 5 if method == "auto" else np.inf]
    for _ in range(FRAMES):
        truth = RNG.uniform([4, -fastest, -45, -15], [4 + 3 * bin_m, fastest, 45, 15], (6, 4))
        amplitudes = 10 ** RNG.uniform(-1, 0, 6) * simulate.random_phases((6,), RNG)
        scene = [radar.Reflector(r, v, a, size, e) for (r, v, a, e), size in zip(truth, amplitudes, strict=True)]
        gains = 1 + gain_error * simulate.complex_noise((12,), RNG)
        cloud = radar.point_cloud(
            radar.simulate_cube(RAISED, scene, snr_db=10, gains=gains, seed=RNG), RAISED, method=method
        )
        found, std = (np.column_stack([getattr(cloud, name) for name in names]) for names in (FIELDS, ERRORS))
        off = np.abs(found[:, None] - truth)
        misfit = (off / tolerance).max(axis=2)
        nearest = misfit.argmin(axis=0)
        placed = (misfit.min(axis=0) < 1) & (misfit.argmin(axis=1)[nearest] == np.arange(6))  # a point serves once
        scores += list((off[nearest, np.arange(6)] < 2 * std[nearest])[placed])
        extra += len(cloud) - placed.sum()
    return [len(scores) / (6 * FRAMES), extra / FRAMES, *np.mean(scores, axis=0)]


def run(folder):
    header = ["Scene", "Placed", "Extra points a frame", "Within two errors: range", "speed", "azimuth", "elevation"]
    rows = [
        ["Speeds within ±1 m/s", *six_targets(1)],
        ["Within ±5 m/s", *six_targets(5)],
        ["Within ±15 m/s, of which two thirds wrap", *six_targets(15)],
        ["Within ±5 m/s, channel errors of 5%", *six_targets(5, 0.05)],
        ["Control: ±5 m/s, `bartlett` in each detected cell", *six_targets(5, method="bartlett")[:-1], None],
    ]
    title = "Six targets within three range bins and 20 dB, at 10 dB per sample, on 64 x 32 x 12 samples"
    yield table(title, header, rows, f"{FRAMES} frames each. {six_targets.__doc__}")

    (folder / "radar.toml").write_text(CUBE_CONFIG)
    config = radar.RadarConfig.load(folder / "radar.toml")
    movers = [radar.Reflector(*RNG.uniform([1, -3, -50], [5, 3, 50])) for _ in range(20)]
    frame, rows = np.load(CUBE) if CUBE.exists() else radar.simulate_cube(config, movers, snr_db=0, seed=RNG), []
    for count in (20, 200):
        np.save(folder / "frames.npy", frames := np.array([frame] * count))
        by_command = command(
            "radar", folder / "frames.npy", "--config", folder / "radar.toml", "-o", folder / "points.csv", repeats=1
        )
        rows.append([f"{count}", 1e3 * seconds(partial(radar.point_cloud, frames, config)) / count, *by_command])
    title = f"{'A real' if CUBE.exists() else 'A simulated'} frame of 128 x 8 x 128 samples, repeated"
    yield table(
        title,
        ["Frames", "API, ms a frame", "Command, s", "Its resident MB"],
        rows,
        "The mapped file counts as resident.",
    )
