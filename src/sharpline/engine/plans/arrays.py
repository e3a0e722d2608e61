"""The parts of a plan that only arrays have: places in space, the beams that scan them, and errors of channels."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.aperture import Aperture
from sharpline.core.sampling import Sampling
from sharpline.engine import state
from sharpline.engine.model.score import UNIT_BALL
from sharpline.engine.plans.window import ALIAS_POWER

CELLS_PER_BIN = 3
#: The dimensions that hold a place.
PLACES = (state.LOCATION, state.FURTHER, state.RANGE, state.SPEED)
#: Of the variance of a MIMO channel's gain, the share that its transmitter has, and so has its receiver.
SHARED_ERROR = 0.4
#: More channels than this average their errors out well enough, and would make them slow to fit.
MOST_STRUCTURED = 256


def blank_table(samples: int) -> NDArray[np.float64]:
    table = np.zeros((state.LATTICE + 1, -(-samples // 16) * 16))
    table[state.VARIANCE], table[state.PRESENT, :samples] = 1.0, 1.0
    return table


def element_table(aperture: Aperture) -> NDArray[np.float64]:
    table = blank_table(len(aperture))
    table[list(PLACES[: len(aperture.radius)]), : len(aperture)] = (aperture.positions / aperture.radius).T
    return table


def space_values(aperture: Aperture) -> dict:
    view, axes = aperture.view, len(aperture.radius)
    return {
        "is_spatial": True,
        "is_curved": view.is_curved,
        "is_banded": aperture.banded,
        "axes": axes,
        "places": axes - view.is_curved,
        "dimensions": state.DIMENSIONS,
        "fixed_shape": sum(1 << d for d in PLACES[:axes]),
        "radius": np.pad(aperture.radius, (0, 3 - axes), constant_values=1),
        "frame": np.vstack([view.frame, np.zeros((3 - axes, 3)), view.normal]),
        "lift": view.lift,
        "box": (*aperture.band, *aperture.elevation),
        "period": 0.0,
        "spread": 12**-0.5,
    }


def beam_tables(aperture: Aperture, values: dict) -> tuple[NDArray, NDArray]:
    """Fills in the scan's `values`; returns `State.cells` and the beams."""
    n, axes = aperture.cells(CELLS_PER_BIN), len(aperture.radius)
    wanted = aperture.wants(aperture.view.outward(n))
    if aperture.banded:  # a narrow field of view may hold no cell
        middle = aperture.view.inward(aperture.centre)
        n, wanted = np.vstack([n, middle]), np.append(wanted, True)
    cells = np.zeros((state.WANTED + 1, len(n)))
    cells[:axes], cells[state.WANTED] = (n * aperture.radius).T, wanted
    phase = 2 * np.pi * (aperture.positions.astype(np.float32) @ n.T.astype(np.float32))
    beams = np.zeros((len(aperture), 2, -(-len(n) // 8) * 8), np.float32)
    beams[:, 0, : len(n)], beams[:, 1, : len(n)] = np.cos(phase), np.sin(phase)
    volume = len(n) / CELLS_PER_BIN ** values["places"]
    if not aperture.view.is_curved:
        volume = min(volume, UNIT_BALL[axes] * math.prod(aperture.radius))
    values |= {"cells": len(n), "search_bins": max(volume, 1.0), "aliased": _has_high_sidelobes(cells, beams)}
    return cells, beams


def _has_high_sidelobes(cells: NDArray, beams: NDArray) -> bool:
    """As seen from a few directions; those at the rim, which meet their opposites, are left out."""
    waves = (beams[:, 0] + 1j * beams[:, 1])[:, : cells.shape[1]]
    places = cells[: state.WANTED].T
    inner = np.flatnonzero(np.linalg.norm(places, axis=1) <= np.quantile(np.linalg.norm(places, axis=1), 0.3) + 1e-9)
    tried = inner[:: max(len(inner) // 8, 1)]
    power = np.abs(waves[:, tried].conj().T @ waves / len(waves)) ** 2
    return bool(power.max(where=np.linalg.norm(places[tried, None] - places, axis=-1) > 1, initial=0) > ALIAS_POWER)


def channel_errors(sampling: Sampling, values: dict) -> NDArray[np.float64]:
    """The covariance of the gains' errors on a MIMO array, otherwise nothing. Fills in their `values`."""
    values |= {"channels": 0, "run": 1, "structure": 1.0}
    if sampling.elements is None or sampling.elements[0, 1] < 0 or len(sampling) > MOST_STRUCTURED:
        return np.zeros((0, 0))
    shared = np.sum(sampling.elements[:, None, 1:] == sampling.elements[:, 1:], axis=-1)
    covariance = SHARED_ERROR * shared + (1 - 2 * SHARED_ERROR) * np.eye(len(sampling))
    # A source's phase and direction take some of the errors; the misfit shows only the rest.
    fitted = np.linalg.qr(np.column_stack([np.ones(len(sampling)), sampling.positions]))[0]
    taken = np.einsum("mk,mn,nk->k", fitted, covariance, fitted)
    left = (len(sampling) - taken[0] - taken[1:].sum() / 2) / (len(sampling) - 0.5 - len(taken) / 2)
    values |= {"channels": len(sampling) * (values["rows"] == 1), "structure": max(taken[1:].mean() / left, 1.0)}
    return covariance
