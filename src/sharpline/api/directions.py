"""Directions of arrival on a linear array: the front that knows about wavelengths and degrees."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.arrays import LinearArray
from sharpline.api.results import Sources, SpatialSpectrum
from sharpline.batch import run
from sharpline.batch.signals import Signals
from sharpline.core import checks
from sharpline.core.sampling import Interval, Sampling, lattice_step
from sharpline.errors import InputError
from sharpline.methods.registry import MethodLike, resolve


def estimate_directions(
    y: ArrayLike,
    array: LinearArray,
    *,
    count: int | None = None,
    max_count: int | None = None,
    fov_deg: Interval | None = None,
    noise_power: float | None = None,
    method: MethodLike = "auto",
    false_alarm: float = 0.01,
    axis: int = -1,
    snapshot_axis: Any = ...,
    covariance_snapshots: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> Sources:
    """Find the plane waves in `y[m] = sum_k c_k exp(+j 2 pi p[m] sin(angle_k)) + noise`, `p` in wavelengths.

    Args:
        y: one value per element along `axis`. Masked elements are left out.
        count: the number of sources in the field of view, or None to find it.
        max_count: report at most this many, the strongest, and pad a batch to this width.
        fov_deg: (low, high), where the wanted sources lie. Sources outside are fitted but not reported.
        noise_power: per element and snapshot, where it is known from elsewhere.
        method: a name from `sharpline methods`, a configured method or the path of a trained model.
        false_alarm: the chance that noise alone gives a source.
        snapshot_axis: an axis of repeated looks at one scene, or None if every snapshot is a scene of its
            own. Needed when `y` has more than one axis; the remaining axes are a batch.
        covariance_snapshots: if given, the last two axes of `y` are the mean of `y y^H` over so many snapshots.
        workers: threads for a batch; all cores by default.
        device: "cuda" runs a network on a GPU.
    """
    signals, sampling, snapshots = _scenes(y, array, fov_deg, axis, snapshot_axis, covariance_snapshots)
    chosen = resolve(method, directions=True)
    problem = run.pose(sampling, snapshots, count, max_count, false_alarm, device, "steady", noise_power)
    found = run.estimate(signals, problem, chosen, workers)
    # Half the angle spanned by one standard error each way: the usual std / cos, but finite at endfire.
    sines = found.location + _SIDES * found.table["std"]
    sines[3] = sampling.folded(found.table["rival"])
    low, angle, high, rival = np.degrees(np.arcsin(np.minimum(np.maximum(sines, -1), 1)))
    own = {"angle_deg": angle.copy(), "angle_std_deg": (high - low) / 2, "rival_angle_deg": rival.copy()}
    fields = run.shared_fields(found, signals, problem, **own)
    return Sources(**fields, method=chosen.name, resolution=1 / sampling.extent, array=array)


_SIDES = np.array([-1.0, 0.0, 1.0, 0.0])[:, None, None]


def spatial_spectrum(
    y: ArrayLike,
    array: LinearArray,
    *,
    method: MethodLike = "auto",
    fov_deg: Interval | None = None,
    size: int = 1801,
    count: int | None = None,
    axis: int = -1,
    snapshot_axis: Any = ...,
    covariance_snapshots: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> SpatialSpectrum:
    """A method's spectrum at `size` evenly spaced angles across the field of view, ends included.

    The other arguments are those of `estimate_directions`.
    """
    signals, sampling, snapshots = _scenes(y, array, fov_deg, axis, snapshot_axis, covariance_snapshots)
    chosen = resolve(method, directions=True)
    limits.require("spectrum points", checks.whole_number("size", size, 2), limits.GRID)
    low, high = (-90.0, 90.0) if fov_deg is None else fov_deg
    angles = np.linspace(low, high, size)
    problem = run.pose(sampling, snapshots, count, None, 0.01, device)
    values = run.spectrum(signals, problem, chosen, np.sin(np.radians(angles)), workers)
    return SpatialSpectrum(angle_deg=angles, values=values, kind=chosen.kind, method=chosen.name)


def denoise(
    y: ArrayLike,
    array: LinearArray,
    *,
    method: MethodLike = "ldnadmm",
    fov_deg: Interval | None = None,
    axis: int = -1,
    workers: int | None = None,
    device: str = "cpu",
) -> NDArray[np.complex128]:
    """LDnADMM-Net's denoiser on its own: each snapshot in `y` with the noise taken out, calibrated, in `y`'s shape.

    Sources outside `fov_deg` are taken out too. Each snapshot is taken to hold at least one source.
    """
    signals, sampling, _ = _scenes(y, array, fov_deg, axis, None, None)
    chosen = resolve(method, directions=True)
    if not getattr(chosen, "has_denoiser", False):
        raise InputError(f"method {chosen.name!r} has no denoiser; 'ldnadmm' has")
    return np.moveaxis(run.denoised(signals, run.pose(sampling, 1, 1, None, 0.01, device), chosen, workers), -1, axis)


def _scenes(
    y: Any, array: LinearArray, fov_deg: Any, axis: Any, snapshot_axis: Any, covariance_snapshots: Any
) -> tuple[Signals, Sampling, int]:
    """The scenes in `y`, the array's sampling and the number of snapshots per scene."""
    if not isinstance(array, LinearArray):
        raise InputError(f"array must be a LinearArray, such as LinearArray.uniform(8), not {type(array).__name__}")
    y = checks.numbers("y", y)
    shape, elements = y.shape, len(array)
    axes: tuple[int, ...] = (checks.axis_of("axis", axis, shape),)
    snapshots = 1
    if covariance_snapshots is not None:
        snapshots = checks.whole_number("covariance_snapshots", covariance_snapshots, 1)
        if shape[-2:] != (elements, elements):
            raise InputError(f"a covariance of {elements} elements ends in two axes of that length, not {shape}")
        axes = (len(shape) - 2, len(shape) - 1)
    elif shape[axes[0]] != elements:
        hint = f"; pass axis={shape.index(elements)}" if elements in shape else ""
        raise InputError(f"the array has {elements} elements, but axis {axis} of shape {shape} has not{hint}")
    elif snapshot_axis is ... and len(shape) > 1:
        raise InputError(
            f"y has shape {shape}, so say what its other axes are: snapshot_axis=k if axis k holds repeated "
            "looks at one scene, or snapshot_axis=None if each snapshot is an independent scene"
        )
    elif snapshot_axis is not ... and snapshot_axis is not None:
        axes = (checks.axis_of("snapshot_axis", snapshot_axis, shape), *axes)
        if axes[0] == axes[1]:
            raise InputError(f"snapshot_axis={snapshot_axis} is the axis of the elements")
        snapshots = shape[axes[0]]
        limits.require("values in one scene", snapshots * elements, limits.SNAPSHOT_VALUES)
    sampling, order = _array_sampling(array, None if fov_deg is None else checks.interval("fov_deg", fov_deg))
    gains = None if array.calibration is None else array.calibration.gains
    return (
        Signals(y, axes, order=order, gains=gains, covariance=covariance_snapshots is not None),
        sampling,
        snapshots,
    )


@lru_cache(maxsize=32)
def _array_sampling(array: LinearArray, fov_deg: Interval | None) -> tuple[Sampling, NDArray[np.intp] | None]:
    """The sampling, with locations as sines, and the order that sorts the elements if they need it."""
    low_deg, high_deg = fov_deg or (-90.0, 90.0)
    if low_deg < -90 or high_deg > 90:
        raise InputError(f"fov_deg must lie within -90 and 90 degrees, not {fov_deg}")
    low, high = math.sin(math.radians(low_deg)), math.sin(math.radians(high_deg))
    # A half-wavelength array confuses only the two endfire directions; allow for a nominal half wavelength.
    if high - low > array.ambiguity * (1.002 if array.ambiguity > 1.99 else 1 + 1e-9):
        safe = math.floor(array.safe_fov_deg * 10 + 1e-6) / 10
        raise InputError(
            f"this array's spacing makes angles ambiguous between {low_deg:g} and {high_deg:g} degrees: choose a "
            f"sector with fov_deg (--fov); the widest about broadside is ({-safe:g}, {safe:g})"
        )
    signed = array.sign * array.positions_wavelengths
    order = np.argsort(signed, kind="stable")
    positions = signed[order]
    step = lattice_step(positions)
    period = 1 / step if step and step >= 0.5 * (1 - 1e-9) else math.inf
    width = period if period <= array.ambiguity * (1 + 1e-6) else array.ambiguity
    domain = (-1.0, 1.0) if width > 2 + 1e-8 else ((low + high - width) / 2, (low + high + width) / 2)
    band = domain if high - low >= domain[1] - domain[0] - 1e-9 else (low, high)
    sampling = Sampling(positions, step if step and step >= 0.1 else None, domain, band, is_array=True)
    return sampling, None if (np.diff(order) > 0).all() else order
