"""Elements that receive nothing. Coherent sources can cancel at one too, so the others must expect more of it."""

import numpy as np
from numpy.typing import NDArray

from sharpline.core.problem import MOST_DEAD, Components
from sharpline.core.sampling import Sampling

#: An element is suspected under this share of the usual power, and dead under that of the power expected there.
SUSPECT, DEAD = 0.15, 0.3
#: So many standard errors of a power make it significant.
ERRORS = 4.0


def suspects(rows: NDArray, snapshots: int, noise_power: NDArray) -> NDArray[np.bool_]:
    """(batch, elements), the weakest few, for each scene's `noise_power` (batch,)."""
    power = np.sum(np.abs(rows) ** 2, axis=1) / snapshots
    usual, noise = np.median(power, axis=1, keepdims=True), noise_power[:, None]
    has_signal = usual - noise > ERRORS * noise / snapshots**0.5
    weak = (power < SUSPECT * usual) | (has_signal & (power - noise < SUSPECT * (usual - noise)))
    return weak & (np.argsort(np.argsort(power, axis=1), axis=1) < min(MOST_DEAD, rows.shape[2] - 3))


def are_dead(rows: NDArray, snapshots: int, sampling: Sampling, others: Components) -> NDArray[np.bool_]:
    """(elements,) of one scene, by the fit to the `others`."""
    table, noise = others.table[0], others.summary["noise_power"][0]
    fitted = sampling.waves(table["location"], table["elevation"]) @ np.where(
        np.isnan(table["location"])[:, None], 0, others.coefficients[0]
    )
    expected, power = (np.sum(np.abs(each) ** 2, axis=0) / snapshots for each in (fitted.T, rows))
    margin = ERRORS * noise / snapshots**0.5
    return (power < SUSPECT * noise - margin * SUSPECT) | (
        (power - noise < DEAD * expected) & (expected > noise + 2 * margin)
    )
