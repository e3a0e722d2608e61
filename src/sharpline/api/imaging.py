"""Range profiles of a matrix of pulses, super-resolved and by the FFT."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.frequencies import spectrum
from sharpline.api.results import Result
from sharpline.batch.progress import blocks
from sharpline.core import checks
from sharpline.core.steering import SPEED_OF_LIGHT
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike


@dataclass(frozen=True, eq=False)
class RangeProfiles(Result):
    """`values` (the method's spectrum, of this `kind`) and `fft` (power) are (pulses, len(range))."""

    range: NDArray[np.float64]
    unit: str  #: "m" or "bins"
    values: NDArray[np.float64]
    fft: NDArray[np.float64]
    kind: str
    method: str


def range_profiles(
    pulses: ArrayLike,
    *,
    bandwidth: float | None = None,
    method: MethodLike = "auto",
    size: int = 1024,
    progress: bool = False,
    **options: Any,
) -> RangeProfiles:
    """The range profile of each row of `pulses` (pulses, samples), on `size` points.

    A scatterer `r` bins from the reference range is `exp(+j 2 pi r n / samples)`. One bin is
    `c / (2 bandwidth)` metres, given the swept `bandwidth` in Hz. `options` are those of `spectrum`.
    """
    data = checks.numbers("pulses", pulses)
    if len(data.shape) != 2:
        raise InputError(f"range profiles need a matrix of pulses by samples, not shape {data.shape}")
    if bandwidth is not None and checks.real_number("bandwidth", bandwidth) <= 0:
        raise InputError(f"bandwidth must be positive, not {bandwidth}")
    limits.require("image points", data.shape[0] * checks.whole_number("size", size, 2), limits.GRID * 4)
    span = data.shape[1] * (1 if bandwidth is None else SPEED_OF_LIGHT / (2 * bandwidth))
    sharp, plain = [], []
    for block in blocks(data.shape[0], "pulses", largest=1024, show=progress):
        sharp.append(spectrum(data[block], span, method=method, size=size, **options))
        plain.append(spectrum(data[block], span, method="periodogram", size=size, band=options.get("band")))
    return RangeProfiles(
        range=sharp[0].frequency,
        unit="bins" if bandwidth is None else "m",
        values=np.concatenate([part.values for part in sharp]),
        fft=np.concatenate([part.values for part in plain]),
        kind=sharp[0].kind,
        method=sharp[0].method,
    )
