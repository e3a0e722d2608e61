"""What gaps and irregular times do to a periodogram, from the transform of the sampling itself."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.fourier import fourier
from sharpline.core.jit import kernel
from sharpline.core.sampling import Sampling

#: A sidelobe with this share of the main lobe's power can be mistaken for it.
ALIAS_POWER = 0.3
#: Samples times cells, past which the exact least-squares scan is not worth its tables.
MOST_EXACT_WORK = 2**26


def spread(values: NDArray, cells: NDArray, length: int) -> NDArray:
    """Share each of `values` (samples,) between the two points of a circular lattice that lie around its `cells`."""
    parts = np.ascontiguousarray(values, np.result_type(values, float))
    lattice = np.zeros(length, parts.dtype)
    _share_out(
        parts.view(float).reshape(len(parts), -1), np.array(cells, float), lattice.view(float).reshape(length, -1)
    )
    return lattice


@kernel
def _share_out(values: NDArray, cells: NDArray, lattice: NDArray) -> None:
    for m in range(len(cells)):
        below = math.floor(cells[m])
        share, index = cells[m] - below, below % len(lattice)
        for part in range(values.shape[1]):
            lattice[index, part] += (1 - share) * values[m, part]
            lattice[index + 1 if index + 1 < len(lattice) else 0, part] += share * values[m, part]


def equaliser(bins: NDArray, length: int) -> NDArray:
    """What undoes the fall of a spread signal's transform."""
    return np.sinc(bins.astype(np.float32) / length) ** -2


def highest_sidelobe(sampling: Sampling) -> float:
    """The largest share of a line's power that shows at another place in the domain, beyond its own skirts."""
    if sampling.uniform:
        return 0.0
    from scipy.fft import rfft  # slow to import, and even samples need none

    # The two ends of a Nyquist zone are the same place, and no sidelobe of each other.
    width = (sampling.domain[1] - sampling.domain[0]) * (2 if sampling.real else 1) * 0.98
    step = sampling.step if sampling.step and sampling.step * width > 0.25 else 1 / (3 * width)
    unit = 1 << max(int(math.log2(least := 2 * sampling.extent / step + 16)) - 2, 0)
    length = unit * math.ceil(least / unit)  # a few times a power of two
    ones = spread(np.ones(len(sampling)), (sampling.positions - sampling.positions[0]) / step, length)
    size = np.abs(rfft(ones.astype(np.float32))[: int(width * step * length) + 1]) / len(sampling)
    size *= 1 if step == sampling.step else equaliser(np.arange(len(size)), length)
    is_rising = size[1:] > size[:-1]
    if not is_rising.any():
        return 0.0
    top = (first := int(is_rising.argmax()) + 1) + int(size[first:].argmax())
    left, here, right = size[top - 1], size[top], size[min(top + 1, len(size) - 1)]
    return float(here + (right - left) ** 2 / (8 * (2 * here - left - right) + 1e-30) * (right < here)) ** 2


def is_aliased(sampling: Sampling) -> bool:
    return highest_sidelobe(sampling) > ALIAS_POWER


def least_squares_weights(sampling: Sampling, grid: NDArray) -> tuple[NDArray[np.float64], ...]:
    """`a`, `b` and `c` such that a real sinusoid at each point of `grid` gains `a |Z|^2 + b Re(Z^2) + c Im(Z^2)`.

    That is Lomb and Scargle's periodogram with a floating mean, in units of the plain one, `|Z|^2`. Returns nothing
    where the plain one is as good.
    """
    plain = sampling.uniform or sampling.variance is not None or len(sampling) * len(grid) > MOST_EXACT_WORK
    if plain or not sampling.has_trend or (sampling.step and sampling.positions[0] % sampling.step):
        return ()
    ones = np.full((1, 1, len(sampling)), 1 / len(sampling))
    once, twice = (fourier(ones, sampling.positions, sampling.step, n * grid)[0, 0] for n in (1, 2))
    own, mirror = 1.001 - np.abs(once) ** 2, twice - once**2
    determinant = own**2 - np.abs(mirror) ** 2
    return own / determinant, -mirror.real / determinant, -mirror.imag / determinant
