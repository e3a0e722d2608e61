"""The data's windowed spectrum, beside those of the fit and of what it leaves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline.api.arrays import LinearArray
from sharpline.api.objects import unwrap
from sharpline.api.results import Estimates, Lines, Sources
from sharpline.core.fourier import fourier
from sharpline.errors import InputError

POINTS_PER_BIN, FEWEST_POINTS, MOST_POINTS = 8, 2048, 2**21
#: Samples times points, where no FFT applies.
MOST_DIRECT_WORK = 2**30


class FitCurves(NamedTuple):
    """Each is the squared amplitude that a steady line at that point of `grid` would need to show so.

    Over both angles they are (elevations, azimuths).
    """

    grid: NDArray[np.float64]
    data: NDArray[np.float64]
    fit: NDArray[np.float64]
    left: NDArray[np.float64]


def fit_curves(result: Estimates, data: ArrayLike, band: tuple[float, float] | None = None) -> FitCurves:
    """Of one signal's result and the `data` that it came from, across `band` or all that the samples tell apart."""
    assert isinstance(result, Lines | Sources)
    values: Any
    values, model = np.ma.asarray(unwrap(data, None, None, -1)[0]), result.model()
    if values.shape != model.shape:
        raise InputError(f"the data have shape {values.shape}, but this result is of data of shape {model.shape}")
    if result.axes is not None:
        values, model = (np.moveaxis(each, result.axes, range(-len(result.axes), 0)) for each in (values, model))
    present = ~np.ma.getmaskarray(values).reshape(-1, values.shape[-1])[0]
    rows = np.array([values.filled(0), model]).reshape(2, -1, values.shape[-1])
    if isinstance(result, Sources):
        array = result.array
        rows = rows if array.calibration is None else rows / array.calibration.gains
        present[result.dead[result.dead >= 0]] = False
        azimuth, elevation = (np.degrees(each) for each in result.sight.grid(None))
        if isinstance(array, LinearArray) or band:
            low, high = band or (-90, 90)
            azimuth = np.linspace(low, high, 1801)
        # The triangular factor has the snapshots' beam power, in few rows.
        sides = np.array([rows[0], rows[1], rows[0] - rows[1]])[..., present] / (present.sum() * rows.shape[1] ** 0.5)
        sides = np.linalg.qr(sides, mode="r")
        powers = [np.sum(np.abs(sides @ array.steering(azimuth, up).conj()[present]) ** 2, axis=1) for up in elevation]
        return FitCurves(azimuth, *(np.stack(powers, axis=1) if result.has_elevation else powers[0]))

    clock = result.clock
    order = np.flatnonzero(present)[np.argsort(clock.positions()[present])]
    positions, rows = clock.positions()[order] - clock.positions()[order[0]], rows[..., order]
    window = _window(result, positions / positions[-1])
    if clock.real:  # a cosine shows half its amplitude at each sign of frequency
        rows = 2 * (rows - np.average(rows[:1], axis=-1, weights=window, keepdims=True))
    step = 1.0 if np.array_equal(positions, np.rint(positions)) else None
    grid = _grid(result, positions, step, band)
    return _curves(grid * clock.rate, fourier(rows * (window / window.sum()), positions, step, grid))


def _curves(grid: NDArray, transforms: NDArray) -> FitCurves:
    data, fit = transforms
    return FitCurves(grid, *(np.mean(np.abs(each) ** 2, axis=0) for each in (data, fit, data - fit)))


def _window(lines: Lines, time: NDArray) -> NDArray[np.float64]:
    """Hann's; but only its falling half for a ring-down, most of which lies at the start."""
    rings = lines.count and lines.decay[np.nanargmax(lines.amplitude)] > 2 * lines.resolution
    return np.cos(np.pi / 2 * time) ** 2 if rings else np.sin(np.pi * time) ** 2


def _grid(
    lines: Lines, positions: NDArray, step: float | None, band: tuple[float, float] | None
) -> NDArray[np.float64]:
    clock = lines.clock
    low, high = clock.band if band is None else (band[0] / clock.rate, band[1] / clock.rate)
    if step:  # the points of one FFT
        size = int(
            np.clip(
                2 ** np.ceil(np.log2(POINTS_PER_BIN * positions[-1])),
                FEWEST_POINTS,
                max(MOST_POINTS, 2 * positions[-1]),
            )
        )
        if (high - low) * size > FEWEST_POINTS / 8:
            return np.arange(np.ceil(low * size), np.floor(high * size) + 1) / size
    points = min(POINTS_PER_BIN * (high - low) * positions[-1], MOST_POINTS, MOST_DIRECT_WORK / len(positions))
    return np.linspace(low, high, int(max(points, FEWEST_POINTS / 4)))
