"""Sources that are spread in angle, as scattering near a transmitter makes them.

Such a source has a covariance of several ranks, which the search fits as a row of points. A chain of points
is one broad component instead, if a Gaussian spread of the same moments explains the covariance about as well.
"""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.problem import Components, Problem
from sharpline.core.view import bearings, unit_vectors

#: Points chained by gaps under so many bins may be one source, if they are at least so many.
CHAIN_BINS, FEWEST = 1.0, 3
#: The spread may misfit by this many nats per snapshot, as no real one is quite Gaussian, on top of chance.
TOLERATED = 0.03
HALF_POWER = 2.355  # widths per standard deviation


def merge_spread(found: Components, rows: NDArray, problem: Problem) -> Components:
    from scipy.sparse.csgraph import connected_components  # slow to import

    sampling = problem.sampling
    for n in np.flatnonzero(np.sum(~np.isnan(found.location), axis=1) >= FEWEST).tolist():
        present = np.flatnonzero(~np.isnan(found.location[n]))
        table, coefficients = found.table[n, present], found.coefficients[n, present]
        places = table["location"][:, None]
        if isinstance(sampling, Aperture):
            places = sampling.view.inward(unit_vectors(table["location"], table["elevation"]))
        positions = sampling.positions.reshape(len(sampling), -1)
        gaps = np.linalg.norm((places[:, None] - places) * 12**0.5 * positions.std(axis=0), axis=-1)
        chains = connected_components(gaps < CHAIN_BINS, directed=False)[1]
        for chain in np.flatnonzero(np.bincount(chains) >= FEWEST):
            own, noise = chains == chain, found.summary["noise_power"][n]
            waves = sampling.waves(table["location"], table["elevation"])
            if merged := _spread(own, waves, coefficients, places, positions, rows[n], noise, problem.snapshots):
                _replace(found, n, present[own], problem, *merged)
    return found


def _spread(
    own: NDArray,
    waves: NDArray,
    coefficients: NDArray,
    places: NDArray,
    positions: NDArray,
    rows: NDArray,
    noise: float,
    snapshots: int,
) -> tuple[NDArray, NDArray, float] | None:
    """The centre, the covariance of places and the power of the points `own`, if they are one source."""
    inverse = np.linalg.pinv(waves)
    sources = coefficients @ coefficients.conj().T / snapshots - noise * inverse @ inverse.conj().T
    powers = np.maximum(sources[np.ix_(own, own)].sum(axis=1).real, 1e-300)
    centre = powers @ places[own] / powers.sum()
    scatter = (places[own] - centre).T * powers @ (places[own] - centre) / powers.sum()
    lags = positions[:, None] - positions
    rest = waves[:, ~own] @ sources[np.ix_(~own, ~own)] @ waves[:, ~own].conj().T + noise * np.eye(len(waves))
    sample = rows.T @ rows.conj() / snapshots

    def misfit(model: NDArray) -> float:
        return float(np.linalg.slogdet(model)[1] + np.trace(np.linalg.solve(model, sample)).real)

    taper = np.exp(-2 * np.pi**2 * np.einsum("mni,ij,mnj->mn", lags, scatter, lags))
    as_spread = misfit(rest + powers.sum() * taper * np.exp(2j * np.pi * lags @ centre))
    as_points = misfit(waves @ sources @ waves.conj().T + noise * np.eye(len(waves)))
    chance = own.sum() ** 2 * np.log(snapshots) / (2 * snapshots)
    return (centre, scatter, powers.sum()) if as_spread - as_points < chance + TOLERATED * own.sum() else None


def _replace(
    found: Components, n: int, members: NDArray, problem: Problem, centre: NDArray, scatter: NDArray, power: float
) -> None:
    sampling, kept = problem.sampling, found.table[n, members[0]]
    variance, axes = np.linalg.eigh(scatter)
    width = HALF_POWER * np.sqrt(variance[-1])
    kept["location"], kept["bandwidth"] = centre[0], width
    if isinstance(sampling, Aperture):
        middle, *edges = sampling.view.outward(centre + np.outer([0, -0.5, 0.5], width * axes[:, -1]))
        kept["location"], kept["elevation"] = bearings(middle, sum(sampling.domain) / 2)
        kept["bandwidth"] = 2 * np.arcsin(np.linalg.norm(edges[1] - edges[0]) / 2)
    kept["std"] = kept["elevation_std"] = kept["bandwidth"] / HALF_POWER / np.sqrt(2 * problem.snapshots)
    kept["power"], kept["amplitude_std"] = power, np.sqrt(power / problem.snapshots) / 2
    kept["probability"], kept["rival"] = found.table["probability"][n, members].max(), np.nan
    found.coefficients[n, members[0]] = np.sqrt(power * problem.snapshots / found.coefficients.shape[2])
    found.table["location"][n, members[1:]] = np.nan
