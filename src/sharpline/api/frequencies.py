"""Frequencies in a time series: the front that knows about seconds and hertz."""

from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sharpline import limits
from sharpline.api.clock import Clock, even_clock, stamped_clock, weighted
from sharpline.api.objects import epoch_of, in_hertz, unwrap
from sharpline.api.results import Lines, Spectrum
from sharpline.batch import run
from sharpline.batch.fields import Fields
from sharpline.batch.signals import Signals
from sharpline.core import checks
from sharpline.core.problem import Components, Shape
from sharpline.core.progress import counting
from sharpline.core.sampling import Interval, Sampling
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
    shape: Shape = "auto",
    sigma: ArrayLike | None = None,
    noise_power: float | None = None,
    method: MethodLike = "auto",
    false_alarm: float = 0.01,
    axis: int = -1,
    snapshot_axis: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool = False,
) -> Lines:
    """Find the components of `x(t) = trend + sum_k c_k exp(-decay_k t + j 2 pi (f_k t + chirp_k t (t - T) / 2)) + ...`.

    The rest is broad components and noise of any colour. Real input is the real part; only it has a trend.

    Args:
        x: samples along `axis`; other axes are a batch. Masked samples are gaps. A pandas, xarray or astropy
            object brings its own times.
        fs: the sample rate in Hz. Without it or `times`, frequencies are in cycles per sample.
        times: the instant of each sample, in seconds or as dates. Irregular times need `band`.
        count: the number of components in the band, or None to find it.
        max_count: report at most this many, the strongest, and pad a batch to this width.
        band: (low, high), where the wanted lines lie. Lines outside are fitted but not reported.
        shape: "auto" makes a line steady unless the data call for a decay or a chirp. "steady", "decaying" and
            "chirping" say so for all lines.
        sigma: each sample's standard deviation, up to a common factor. Misfit adds a floor to it.
        noise_power: per sample, where it is known from elsewhere.
        method: a name from `sharpline methods`, a configured method or the path of a trained model.
        false_alarm: the chance that noise alone gives a line.
        snapshot_axis: an axis of channels or repeats that share their frequencies.
        workers: threads for a batch; all cores by default.
        device: "cuda" runs a network on a GPU.
        progress: on a terminal, count the subbands of one long record as they are searched.
    """
    signals, sampling, clock, unit, _ = _time_series(x, fs, times, band, sigma, axis, snapshot_axis)
    chosen = resolve(method, directions=False)
    problem = run.pose(sampling, signals.rows, count, max_count, false_alarm, device, shape, noise_power)
    own_fields = partial(_own_fields, clock, len(signals.axes) == 2)
    with counting("subbands") if progress else nullcontext():
        fields = run.estimate(signals, problem, chosen, workers, own_fields)
    return Lines(**fields, method=chosen.name, resolution=clock.rate / sampling.extent, unit=unit, clock=clock)


def _own_fields(clock: Clock, has_snapshots: bool, found: Components) -> Fields:
    table, rate = found.table, clock.rate
    if first := clock.first:
        turns = table["location"] * first + table["chirp"] * first * (first - clock.length) / 2
        found.coefficients[...] *= np.exp(2j * np.pi * turns - table["decay"] * first)[..., None]
    return {
        "frequency": table["location"] * rate,
        "frequency_std": table["std"] * rate,
        "decay": table["decay"] * rate,
        "decay_std": table["decay_std"] * rate,
        "chirp": table["chirp"] * rate**2,
        "chirp_std": table["chirp_std"] * rate**2,
        "bandwidth": table["bandwidth"] * rate,
        "rival_frequency": table["rival"] * rate,
        "offset": found.trend[:, 0, 0].copy() if clock.real else np.zeros(len(table)),
        "trend": found.trend if has_snapshots else found.trend[..., 0],
    }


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
    shape: Shape = "auto",
    sigma: ArrayLike | None = None,
    noise_power: float | None = None,
    snapshot_axis: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> Spectrum:
    """A method's spectrum of `x`; the arguments are those of `estimate_frequencies`.

    The frequencies are `(arange(size) / size - 0.5) * fs` for complex input, `arange(size // 2 + 1) / size * fs`
    for real input, and `size` points from one end of `band` to the other if that is given.
    """
    signals, sampling, clock, unit, band = _time_series(x, fs, times, band, sigma, axis, snapshot_axis)
    chosen = resolve(method, directions=False)
    limits.require("spectrum points", checks.whole_number("size", size, 2), limits.GRID)
    if band is not None:
        grid = np.linspace(band[0] / clock.rate, band[1] / clock.rate, size)
    else:
        grid = np.arange(size // 2 + 1) / size if sampling.real else np.arange(size) / size - 0.5
    problem = run.pose(sampling, signals.rows, count, None, 0.01, device, shape, noise_power)
    values = run.spectrum(signals, problem, chosen, grid, workers)
    return Spectrum(frequency=grid * clock.rate, values=values, kind=chosen.kind, method=chosen.name, unit=unit)


class _TimeSeries(NamedTuple):
    signals: Signals
    sampling: Sampling
    clock: Clock
    unit: str
    band: Interval | None


def _time_series(x: Any, fs: Any, times: Any, band: Any, sigma: Any, axis: Any, snapshot_axis: Any) -> _TimeSeries:
    if fs is not None and times is not None:
        raise InputError("give fs or times, not both")
    epoch = epoch_of(x, times)
    x, fs, times, axis = unwrap(x, fs, times, axis)
    x = checks.numbers("x", x)
    axes: tuple[int, ...] = (checks.axis_of("axis", axis, x.shape),)
    if snapshot_axis is not None:
        axes = (checks.axis_of("snapshot_axis", snapshot_axis, x.shape), *axes)
        if axes[0] == axes[1]:
            raise InputError(f"snapshot_axis={snapshot_axis} is the axis of the samples")
        limits.require("values in one signal", x.shape[axes[0]] * x.shape[axes[1]], limits.SNAPSHOT_VALUES)
    signals = Signals(x, axes, real=x.dtype.kind != "c")
    length, real = signals.samples, signals.real
    limits.require("samples", length, limits.SAMPLES)
    if length < (5 if real else 2):
        hint = f"; axis={axis} of shape {x.shape} may be the wrong one" if len(x.shape) > 1 else ""
        raise InputError(f"{length} sample{'s' * (length > 1)} per signal cannot determine a frequency{hint}")
    band = None if band is None else checks.interval("band", in_hertz("band", band))
    if times is None:
        clock, sampling = even_clock(length, real, fs, band)
    else:
        instants = checks.real_vector("times", times)
        if len(instants) != length:
            raise InputError(f"there are {len(instants)} times for {length} samples")
        if (np.diff(instants) < 0).any():
            signals.order = np.argsort(instants, kind="stable")
        clock, sampling = stamped_clock(instants, real, band, epoch)
    if sigma is not None:
        sampling = weighted(sampling, sigma, signals.order)
    return _TimeSeries(signals, sampling, clock, "cycles/sample" if fs is None and times is None else "Hz", band)
