"""What gaps and irregular times do to a periodogram, from the transform of the sampling itself."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.fourier import fourier
from sharpline.core.sampling import Sampling

#: A sidelobe with this share of the main lobe's power can be mistaken for it.
ALIAS_POWER = 0.3
#: Samples times cells, past which the exact least-squares scan is not worth its tables.
MOST_EXACT_WORK = 2**26


def spread(values: NDArray, cells: NDArray, length: int) -> NDArray:
    """Share each of `values` (samples,) between the two points of a circular lattice that lie around its `cells`."""
    below = np.floor(cells)
    index, share = below.astype(np.intp) % length, cells - below
    parts = [
        np.bincount(index, part * (1 - share), length) + np.bincount((index + 1) % length, part * share, length)
        for part in ((values.real, values.imag) if np.iscomplexobj(values) else (values,))
    ]
    return parts[0] if len(parts) == 1 else parts[0] + 1j * parts[1]


def highest_sidelobe(sampling: Sampling) -> float:
    """The largest share of a line's power that shows at another place in the domain, beyond its own skirts."""
    if sampling.uniform:
        return 0.0
    # The two ends of a Nyquist zone are the same place, and no sidelobe of each other.
    width = (sampling.domain[1] - sampling.domain[0]) * (2 if sampling.real else 1) * 0.98
    step = sampling.step if sampling.step and sampling.step * width > 0.25 else 0.25 / width
    length = 1 << math.ceil(math.log2(3 * sampling.extent / step + 8))
    ones = spread(
        np.full(len(sampling), 1 / len(sampling)), (sampling.positions - sampling.positions[0]) / step, length
    )
    power = np.abs(np.fft.rfft(ones)[: int(width * step * length) + 1]) ** 2
    power /= 1.0 if step == sampling.step else np.sinc(np.arange(len(power)) / length) ** 4
    rising = np.flatnonzero(np.diff(power) > 0)
    return float(power[rising[0] :].max()) if rising.size else 0.0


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
