"""Planar and circular arrays, beside the bound and the peers, which are told the count."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import sharpline as sl
from benchmarks import peers
from benchmarks.measure import RNG, seconds, table
from sharpline import simulate
from sharpline.core.bounds import cramer_rao_in_space
from sharpline.core.view import bearings, unit_vectors

GRID, RING = sl.SensorArray.rectangular(4, 4), sl.SensorArray.circular(12, 0.9)
ELL = sl.SensorArray([(k / 2, 0, 0) for k in range(7)] + [(0, 0, k / 2) for k in range(1, 7)], wavelength=1)
TRIALS, PAIRS = 4000, 200


def _observed(array, azimuth, elevation, snr_db, snapshots=1):
    """(scenes, snapshots, elements), from angles (scenes, sources)."""
    y = simulate.random_phases((len(azimuth), snapshots, azimuth.shape[1]), RNG) @ array.steering(azimuth, elevation).mT
    return y + 10 ** (-snr_db / 20) * simulate.complex_noise(y.shape, RNG)


def _directions(azimuth_deg, elevation_deg):
    return unit_vectors(np.radians(azimuth_deg), np.radians(elevation_deg))


def one_source():
    places = {"4 x 4": (GRID, 25, -20), "L of 13": (ELL, -30, 15), "Ring of 12, across the wrap": (RING, 180, 40)}
    for label, (array, *angles) in (places | {"The same near the pole": (RING, -70, 78)}).items():
        for snr_db in (5, 30):
            y = _observed(array, *np.full((TRIALS, 1, 2), angles).transpose(2, 0, 1), snr_db)
            found = sl.estimate_directions(y, array, snapshot_axis=1, max_count=1)
            errors = (found.angle_deg - angles[0] + 180) % 360 - 180, found.elevation_deg - angles[1]
            bounds = cramer_rao_in_space(array.positions, angles[:1], angles[1:], [1], 10 ** (-snr_db / 10))
            ratios = [np.sqrt(np.nanmean(error**2)) / bound[0] for error, bound in zip(errors, bounds, strict=True)]
            yield [label, f"{snr_db}", found.count.mean(), *ratios]


def mirrored():
    for label, array in {"12 on a line": sl.LinearArray.uniform(12), "4 x 4": GRID}.items():
        elevation = RNG.uniform(-40, 40, (TRIALS, 3)) * (array is GRID)
        y = _observed(array, RNG.uniform(-60, 60, (TRIALS, 3)), elevation, 15)
        one, other = (sl.estimate_directions(each, array, snapshot_axis=1, max_count=8) for each in (y, y.conj()))
        moved = np.abs(one.angle_deg - np.sort(-other.angle_deg)) > 0.5 * one.angle_std_deg
        yield [label, np.mean(moved.any(axis=1) | (one.count != other.count))]


def close_pairs(array, azimuths, elevations, apart_deg, snapshots, snr_db):
    """A source is missed if no estimate lies within half the pair's separation of it."""
    middle = _directions(RNG.uniform(*azimuths, PAIRS), RNG.uniform(*elevations, PAIRS))
    side = np.cross(middle, RNG.normal(size=middle.shape))
    half = np.radians(RNG.uniform(*apart_deg, (PAIRS, 1))) / 2
    side *= np.sin(half) / np.linalg.norm(side, axis=1, keepdims=True)
    truth = (np.cos(half) * middle)[:, None] + side[:, None] * [[-1], [1]]
    y = _observed(array, *np.degrees(bearings(truth)), snr_db, snapshots)

    def missed(found):
        return 1 - np.mean((truth @ found.mT > np.cos(half)[..., None]).any(axis=2))

    ours = (sl.estimate_directions(y, array, snapshot_axis=1, count=count) for count in (None, 2))
    shares = {
        f"`auto`{told}": missed(_directions(each.angle_deg, each.elevation_deg))
        for told, each in zip(("", ", told"), ours, strict=True)
    }
    for name, locate in peers.in_space(array.positions, 2).items():
        shares[name] = (
            missed(np.array([locate(scene) for scene in y])) if snapshots > 1 or "music" not in name else None
        )
    return shares


def against_a_beamformer():
    y = _observed(GRID, RNG.uniform(-50, 50, (2048, 2)), RNG.uniform(-30, 30, (2048, 2)), 20)[:, 0]
    beams = GRID.steering(*(each.ravel() for each in np.meshgrid(*[np.linspace(-90, 90, 64)] * 2))).conj()
    ours = partial(sl.estimate_directions, array=GRID, snapshot_axis=None, workers=1)
    calls = {
        "A plain beamformer on a 64 x 64 grid that is made beforehand": lambda y: np.abs(y @ beams).argmax(-1),
        "`auto`, told the count": partial(ours, count=2),
        "`auto`": ours,
    }
    with threadpool_limits(1):
        for label, call in calls.items():
            alone = seconds(lambda call=call: [call(row) for row in y[:100]], 0.3) / 100
            yield [label, 1e6 * seconds(partial(call, y), 0.5) / len(y), 1e6 * alone]


def run(folder):
    header = ["Array", "SNR, dB", "Found", "RMSE over the bound: azimuth", "elevation"]
    yield table("One source in one snapshot", header, one_source())
    title = "Three sources at 15 dB: a mirror image moves an answer by half a standard error"
    yield table(title, ["Array", "Share"], mirrored())
    scenes = {
        "4 x 4, 8° to 20°, one snapshot at 20 dB": (GRID, (-40, 40), (-30, 30), (8, 20), 1, 20),
        "4 x 4, 4° to 14°, 50 snapshots at 0 dB": (GRID, (-40, 40), (-30, 30), (4, 14), 50, 0),
        "Ring of 12, 8° to 20°, one snapshot at 20 dB": (RING, (-180, 180), (35, 70), (8, 20), 1, 20),
        "Ring of 12, 4° to 14°, 50 snapshots at 0 dB": (RING, (-180, 180), (35, 70), (4, 14), 50, 0),
    }
    shares = {label: close_pairs(*scene) for label, scene in scenes.items()}
    rows = [[label, *own.values()] for label, own in shares.items()]
    note = f"{PAIRS} pairs each. {close_pairs.__doc__} The peers search a grid of 2°."
    yield table("Close pairs: the share of sources missed", ["Scene", *next(iter(shares.values()))], rows, note)
    header = ["Method", "In a batch, µs", "One call, µs"]
    yield table("Two sources in one snapshot of 4 x 4 elements, on one core", header, against_a_beamformer())
