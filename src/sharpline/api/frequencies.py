"""Frequencies in a time series: the front that knows about seconds and hertz."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.results import Lines, Spectrum
from sharpline.batch import run
from sharpline.batch.signals import Signals
from sharpline.core import checks
from sharpline.core.sampling import DRIFT_CYCLES, Interval, Sampling, lattice_step
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike, resolve


def estimate_frequencies(
    x: ArrayLike,
    fs: float | None = None,
    *,
    times: ArrayLike | None = None,
    count: int | None = None,
    max_count: int | None = None,
    band: Interval | None = None,
    method: MethodLike = "auto",
    false_alarm: float = 0.01,
    axis: int = -1,
    workers: int | None = None,
    device: str = "cpu",
) -> Lines:
    """Find the sinusoids in `x[n] = sum_k c_k exp(+j 2 pi f_k t[n]) + noise`; cosines and an offset if real.

    Args:
        x: samples along `axis`; other axes are a batch. Masked samples are gaps.
        fs: the sample rate in Hz. Without it or `times`, frequencies are in cycles per sample.
        times: the instant of each sample in seconds. Irregular times need `band`.
        count: the number of lines in the band, or None to find it.
        max_count: report at most this many, the strongest, and pad a batch to this width.
        band: (low, high), where the wanted lines lie. Lines outside are fitted but not reported.
        method: a name from `sharpline methods`, a configured method or the path of a trained model.
        false_alarm: the chance that noise alone gives a line.
        workers: threads for a batch; all cores by default.
        device: "cuda" runs a network on a GPU.
    """
    signals, sampling, rate, first = _time_series(x, fs, times, band, axis)
    chosen = resolve(method, directions=False)
    problem = run.pose(sampling, 1, count, max_count, false_alarm, device)
    found = run.estimate(signals, problem, chosen, workers)
    if first:
        found.coefficients[..., 0] *= np.exp(2j * np.pi * first * found.location)
    own = {"frequency": found.location * rate, "frequency_std": found.std * rate, "offset": found.offset}
    fields = run.shared_fields(found, signals, problem, **own)
    return Lines(**fields, method=chosen.name, resolution=rate / sampling.extent, unit=_unit(fs, times))


def spectrum(
    x: ArrayLike,
    fs: float | None = None,
    *,
    method: MethodLike = "auto",
    size: int = 4096,
    axis: int = -1,
    times: ArrayLike | None = None,
    band: Interval | None = None,
    count: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> Spectrum:
    """A method's spectrum of `x`; the arguments are those of `estimate_frequencies`.

    The frequencies are `(arange(size) / size - 0.5) * fs` for complex input, `arange(size // 2 + 1) / size * fs`
    for real input, and `size` points from one end of `band` to the other if that is given.
    """
    signals, sampling, rate, _ = _time_series(x, fs, times, band, axis)
    chosen = resolve(method, directions=False)
    limits.require("spectrum points", checks.whole_number("size", size, 2), limits.GRID)
    if band is not None:
        grid = np.linspace(band[0] / rate, band[1] / rate, size)
    else:
        grid = np.arange(size // 2 + 1) / size if sampling.real else np.arange(size) / size - 0.5
    values = run.spectrum(signals, run.pose(sampling, 1, count, None, 0.01, device), chosen, grid, workers)
    return Spectrum(frequency=grid * rate, values=values, kind=chosen.kind, method=chosen.name, unit=_unit(fs, times))


def _unit(fs: float | None, times: ArrayLike | None) -> str:
    return "cycles/sample" if fs is None and times is None else "Hz"


def _time_series(x: Any, fs: Any, times: Any, band: Any, axis: Any) -> tuple[Signals, Sampling, float, float]:
    """The signals, their sampling, hertz per unit of location, and the position of the caller's first sample."""
    x = checks.numbers("x", x)
    signals = Signals(x, (checks.axis_of("axis", axis, x.shape),), real=x.dtype.kind != "c")
    length, real = signals.samples, signals.real
    limits.require("samples", length, limits.SAMPLES)
    if length < (5 if real else 2):
        hint = f"; axis={axis} of shape {x.shape} may be the wrong one" if len(x.shape) > 1 else ""
        raise InputError(f"{length} sample{'s' * (length > 1)} per signal cannot determine a frequency{hint}")
    if fs is not None and times is not None:
        raise InputError("give fs or times, not both")
    rate = 1.0 if fs is None else checks.real_number("fs", fs)
    if rate <= 0:
        raise InputError(f"fs must be positive, not {fs}")
    band = None if band is None else checks.interval("band", band)
    if times is None:
        make = _even_sampling if length <= 2**14 else _even_sampling.__wrapped__  # keep no long axis alive
        return signals, make(length, real, band, rate), rate, 0.0

    instants = checks.real_vector("times", times)
    if len(instants) != length:
        raise InputError(f"there are {len(instants)} times for {length} samples")
    if (np.diff(instants) < 0).any():
        signals.order = np.argsort(instants, kind="stable")
    ascending = np.sort(instants)
    if ascending[0] == ascending[-1]:
        raise InputError("all times are the same")
    # Large time stamps, such as seconds since 1970, are only as even as their rounding allows.
    rounding = 4 * np.spacing(np.abs(instants).max()) * length / np.ptp(instants)
    step = lattice_step(ascending, min(max(1e-7, rounding), 0.01))
    if step is not None and np.ptp(ascending) / step <= 16 * length:
        positions = np.rint((ascending - ascending[0]) / step)
        sampling = _lattice_sampling(positions, real, band, 1 / step)
        return signals, sampling, 1 / step, round((instants[0] - ascending[0]) / step)
    if band is None:
        raise InputError("irregular times have no Nyquist frequency: give band=(low, high) to say where to search")
    return signals, _irregular_sampling(ascending - ascending[0], real, band), 1.0, instants[0] - ascending[0]


@lru_cache(maxsize=32)
def _even_sampling(length: int, real: bool, band: Interval | None, rate: float) -> Sampling:
    return _lattice_sampling(np.arange(length, dtype=float), real, band, rate)


def _lattice_sampling(positions: NDArray, real: bool, band: Interval | None, rate: float) -> Sampling:
    """Whole-numbered `positions`, so locations are in cycles per step."""
    low, high = (0.0 if real else -0.5, 0.5) if band is None else (band[0] / rate, band[1] / rate)
    if real:
        if low < 0 or low >= 0.5 or high > 0.5 * (1 + 1e-9):
            raise InputError(f"band must lie between 0 and the Nyquist frequency {rate / 2:g} for real input")
        return Sampling(positions, 1.0, (0.0, 0.5), _above_drift(low, min(high, 0.5), positions), real=True)
    if high - low > 1 + 1e-9:
        raise InputError(f"band is wider than the sample rate {rate:g}, so frequencies in it are ambiguous")
    # The circle of frequencies is cut opposite the band, which may then lie in any Nyquist zone.
    domain = ((low + high) / 2 - 0.5, (low + high) / 2 + 0.5)
    return Sampling(positions, 1.0, domain, domain if high - low > 1 - 1e-9 else (low, high))


def _irregular_sampling(seconds: NDArray, real: bool, band: Interval) -> Sampling:
    if real and band[0] < 0:
        raise InputError(f"band must start at 0 or above for real input, not at {band[0]:g}")
    # Strong lines beside the band must be fitted too: look as far as the mean sample rate can tell.
    margin = len(seconds) / seconds[-1] / 2
    domain = (max(band[0] - margin, 0.0) if real else band[0] - margin, band[1] + margin)
    limits.require("resolution cells in band", (domain[1] - domain[0]) * seconds[-1], limits.SEARCH_BINS)
    return Sampling(seconds, None, domain, _above_drift(*band, seconds) if real else band, real)


def _above_drift(low: float, high: float, positions: NDArray) -> Interval:
    return max(low, min(DRIFT_CYCLES / positions[-1], high / 2)), high
