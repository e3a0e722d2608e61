"""The scores of both papers. Locations are (batch, K), NaN-padded; each score is per signal."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import uniform_filter1d
from scipy.optimize import linear_sum_assignment

from sharpline.core.sampling import BUMP_WIDTH_BINS
from sharpline.core.steering import wrap


def target_spectrum(frequency: NDArray, length: int = 64, size: int = 4096) -> NDArray[np.float64]:
    """`sum_k exp(-(d_k / w)^2)` on `arange(size) / size - 0.5`: `d_k` the wrapped distance, `w = 0.12 / length`."""
    width = BUMP_WIDTH_BINS / length
    reach = min(int(6 * width * size) + 1, (size - 1) // 2)
    target = np.zeros((len(frequency), size))
    for column in frequency.T:
        (rows,) = np.nonzero(~np.isnan(column))
        centre = (column[rows, None] + 0.5) * size
        cells = np.rint(centre).astype(int) + np.arange(-reach, reach + 1)
        target[rows[:, None], cells % size] += np.exp(-(((cells - centre) / (width * size)) ** 2))
    return target


def psnr(output: NDArray, target: NDArray) -> NDArray[np.float64]:
    """`10 log10(max(target) / mse)` in dB, as the SwinFreq paper defines it."""
    return 10 * np.log10(target.max(axis=-1) / np.mean((output - target) ** 2, axis=-1))


def ssim(output: NDArray, target: NDArray) -> NDArray[np.float64]:
    """One-dimensional structural similarity: a uniform window of 7, constants 0.01 and 0.03 of the peak."""

    def local(values: NDArray) -> NDArray:
        return uniform_filter1d(values, 7, axis=-1)[..., 3:-3]

    output = np.asarray(output, dtype=float)
    peak = target.max(axis=-1, keepdims=True)
    c1, c2 = (0.01 * peak) ** 2, (0.03 * peak) ** 2
    a, b = local(output), local(target)
    variances = 7 / 6 * (local(output**2 + target**2) - a**2 - b**2)
    covariance = 7 / 6 * (local(output * target) - a * b)
    return np.mean((2 * a * b + c1) * (2 * covariance + c2) / ((a**2 + b**2 + c1) * (variances + c2)), axis=-1)


def dip_resolved(output: NDArray, pair: NDArray) -> NDArray[np.bool_]:
    """Whether `output` midway between two lines is under 1 / sqrt(2) of the lower peak.

    Each peak is the maximum over cells -5..+4 around the true frequency in `pair` (batch, 2).
    """
    size = output.shape[-1]
    rows = np.arange(len(output))
    cells = (pair + 0.5) * size
    around = (np.rint(cells).astype(int)[..., None] + np.arange(-5, 5)) % size
    peaks = output[rows[:, None, None], around].max(axis=-1)
    return output[rows, np.rint(cells.mean(axis=1)).astype(int) % size] < peaks.min(axis=1) / np.sqrt(2)


def pair_resolved(estimate: NDArray, pair: NDArray) -> NDArray[np.bool_]:
    """Whether there are exactly two estimates, each within half the separation of its own target."""
    estimate = np.pad(estimate, ((0, 0), (0, 3)), constant_values=np.nan)
    near = np.abs(estimate[:, :2] - pair) < np.abs(np.diff(pair, axis=1)) / 2
    return near.all(axis=1) & np.isnan(estimate[:, 2])


def rmse(estimate: NDArray, truth: NDArray, counted: NDArray) -> float:
    """Root mean square error over the trials marked in `counted`; NaN if there are none."""
    if not counted.any():
        return np.nan
    return float(np.sqrt(np.mean((estimate[counted, : truth.shape[1]] - truth[counted]) ** 2)))


def _distances(estimate: NDArray, truth: NDArray) -> NDArray[np.float64]:
    """Wrapped distances (batch, estimates, truths), 0.5 where either is padding."""
    return np.nan_to_num(np.abs(wrap(estimate[:, :, None] - truth[:, None, :])), nan=0.5)


def chamfer(estimate: NDArray, truth: NDArray) -> NDArray[np.float64]:
    """The wrapped distances from each true line to its nearest estimate and back, summed; 0.5 with no match."""
    distance = _distances(estimate, truth)
    missed = np.sum(distance.min(axis=1, initial=0.5), axis=1, where=~np.isnan(truth))
    return missed + np.sum(distance.min(axis=2, initial=0.5), axis=1, where=~np.isnan(estimate))


def missed_lines(estimate: NDArray, truth: NDArray, tolerance: float) -> NDArray[np.int64]:
    """How many true lines have no estimate within `tolerance` cycles per sample."""
    return np.sum((_distances(estimate, truth).min(axis=1, initial=0.5) > tolerance) & ~np.isnan(truth), axis=1)


def matched(estimate: NDArray, truth: NDArray, tolerance: float) -> NDArray[np.bool_]:
    """Which estimates have a true line of their own within `tolerance`, when as many as possible are paired."""
    paired = np.zeros(estimate.shape, bool)
    for row, far in zip(paired, _distances(estimate, truth) > tolerance, strict=True):
        chosen, partners = linear_sum_assignment(far)
        row[chosen] = ~far[chosen, partners]
    return paired


def mean_interval(scores: ArrayLike) -> tuple[float, float]:
    """The mean of per-signal scores and the half width of its 95% confidence interval."""
    values = np.asarray(scores, dtype=float)
    return float(values.mean()), float(1.96 * values.std(ddof=1) / np.sqrt(values.size))
