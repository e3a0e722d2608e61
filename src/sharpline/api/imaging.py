"""Range profiles of a matrix of pulses, super-resolved and by the FFT."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.frequencies import estimate_frequencies, spectrum
from sharpline.api.results import Result, Spectrum
from sharpline.core import bumps, checks
from sharpline.core.adaptive import adaptive_power
from sharpline.core.progress import blocks
from sharpline.core.steering import SPEED_OF_LIGHT
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike, resolve
from sharpline.methods.sticks import HEADROOM

#: Rows of more samples keep the periodogram of what their lines leave, as sharpening it costs their cube.
MOST_ADAPTIVE = 128


@dataclass(frozen=True, eq=False)
class RangeProfiles(Result):
    """`values` (of this `kind`; see `sharp_spectrum`) and `fft` (power) are (pulses, len(range))."""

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
        sharp.append(sharp_spectrum(data[block], span, method=method, size=size, **options))
        plain.append(spectrum(data[block], span, method="periodogram", size=size, band=options.get("band")))
    return RangeProfiles(
        range=sharp[0].frequency,
        unit="bins" if bandwidth is None else "m",
        values=np.concatenate([part.values for part in sharp]),
        fft=np.concatenate([part.values for part in plain]),
        kind=sharp[0].kind,
        method=sharp[0].method,
    )


def sharp_spectrum(x: Any, fs: float | None, *, method: MethodLike, size: int, **options: Any) -> Spectrum:
    """For a picture of signals (rows, samples): the method's `spectrum`, unless that only marks where lines are.

    Then it is a narrow bump for each line, over the spectrum of what the lines leave. Each part has the area that
    it has in the periodogram, so a row keeps its energy, however dense it is.
    """
    chosen = resolve(method, directions=False)
    if chosen.kind != "lines":
        return spectrum(x, fs, method=chosen, size=size, **options)
    options.setdefault("shape", "steady")
    lines = estimate_frequencies(x, fs, method=chosen, **options)
    where: dict[str, Any] = {name: options.get(name) for name in ("times", "band")}
    model = lines.model()
    left, fitted = (spectrum(part, fs, method="periodogram", size=size, **where) for part in (x - model, model))
    grid, rate, is_even = left.frequency, lines.clock.rate, where["times"] is None and not np.ma.is_masked(x)
    dense = left.values
    if is_even and model.shape[1] <= min(MOST_ADAPTIVE, size // 4):
        rows = np.asarray(x - model)
        pieces = np.array_split(rows, -(-rows.size * rows.shape[1] // 2**20))
        power = np.concatenate([adaptive_power(piece) for piece in pieces])
        own = np.arange(power.shape[1]) / power.shape[1]
        dense = _with_area([np.interp(grid / rate, own, row, period=1) for row in power], left.values)
    share = np.where(lines.bandwidth == 0, lines.amplitude, 0) ** 2
    share /= share.sum(axis=1, keepdims=True) + 1e-300
    period = rate if is_even and not lines.clock.real else 0.0
    marks = bumps.draw(lines.frequency, lines.frequency_std, HEADROOM * share, lines.resolution, grid, period)
    return replace(left, values=dense + _with_area(marks, fitted.values), method=chosen.name)


def _with_area(shapes: ArrayLike, periodograms: NDArray) -> NDArray[np.float64]:
    return shapes * periodograms.sum(axis=1, keepdims=True) / (np.sum(shapes, axis=1, keepdims=True) + 1e-300)
