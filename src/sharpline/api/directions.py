"""Directions of arrival: the front that knows about wavelengths and degrees."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.api.arrays import AnyArray, LinearArray
from sharpline.api.results import Sources, SpatialSpectrum
from sharpline.api.sight import Sight, sight_of
from sharpline.batch import run
from sharpline.batch.fields import Fields
from sharpline.batch.signals import Signals
from sharpline.core import checks
from sharpline.core.aperture import Aperture
from sharpline.core.problem import Components
from sharpline.core.sampling import Interval
from sharpline.errors import InputError
from sharpline.methods.base import Method
from sharpline.methods.registry import MethodLike, resolve


def estimate_directions(
    y: ArrayLike,
    array: AnyArray,
    *,
    count: int | None = None,
    max_count: int | None = None,
    fov_deg: Interval | None = None,
    elevation_deg: Interval | None = None,
    noise_power: float | None = None,
    method: MethodLike = "auto",
    false_alarm: float = 0.01,
    axis: int = -1,
    snapshot_axis: Any = ...,
    covariance_snapshots: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> Sources:
    """Find the plane waves in `y[m] = sum_k c_k exp(+j 2 pi p[m] . u_k) + noise`, `p` in wavelengths.

    `u = (sin az cos el, cos az cos el, sin el)`. A `LinearArray` lies along x, and its angle is the azimuth.

    Args:
        y: one complex value per element along `axis`. Masked elements are left out.
        count: the number of sources in the field of view, or None to find it.
        max_count: report at most this many, the strongest, and pad a batch to this width.
        fov_deg: (low, high), where the wanted sources lie. Sources outside are fitted but not reported.
            For a `SensorArray` it may cross 180, and by default takes in all that the geometry can tell apart.
        elevation_deg: the same in elevation. Equal ends, such as (0, 0), fix it.
        noise_power: per element and snapshot, where it is known from elsewhere.
        method: a name from `sharpline methods`, a configured method or the path of a trained model.
        false_alarm: the chance that noise alone gives a source.
        snapshot_axis: an axis of repeated looks at one scene, or None if every snapshot is a scene of its
            own. Needed when `y` has more than one axis; the remaining axes are a batch.
        covariance_snapshots: if given, the last two axes of `y` are the mean of `y y^H` over so many snapshots.
        workers: threads for a batch; all cores by default.
        device: "cuda" runs a network on a GPU.
    """
    sight = sight_of(array, fov_deg, elevation_deg)
    signals, snapshots = _scenes(y, array, sight, axis, snapshot_axis, covariance_snapshots)
    chosen = _method(method, sight)
    problem = run.pose(sight.sampling, snapshots, count, max_count, false_alarm, device, "steady", noise_power)
    fields = run.estimate(signals, problem, chosen, workers, partial(_own_fields, sight))
    return Sources(**fields, method=chosen.name, resolution=1 / sight.sampling.extent, array=array, sight=sight)


def _own_fields(sight: Sight, found: Components) -> Fields:
    own = sight.angles(found.table)
    if sight.offset:
        found.coefficients[...] *= sight.phase_at_origin(own["angle_deg"], own["elevation_deg"])[..., None]
    return own | {"dead": found.summary["dead"].copy()}


def spatial_spectrum(
    y: ArrayLike,
    array: AnyArray,
    *,
    method: MethodLike = "auto",
    fov_deg: Interval | None = None,
    elevation_deg: Interval | None = None,
    size: int | None = None,
    count: int | None = None,
    axis: int = -1,
    snapshot_axis: Any = ...,
    covariance_snapshots: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> SpatialSpectrum:
    """A method's spectrum at `size` evenly spaced angles across the field of view, ends included.

    The default is 1801. Over both angles it is 181, and the values are (..., elevations, azimuths), with half as many
    elevations. The other arguments are those of `estimate_directions`.
    """
    sight = sight_of(array, fov_deg, elevation_deg)
    signals, snapshots = _scenes(y, array, sight, axis, snapshot_axis, covariance_snapshots)
    chosen = _method(method, sight)
    azimuth, elevation = sight.grid(None if size is None else checks.whole_number("size", size, 2))
    grid = sight.locations(*(each.ravel() for each in np.meshgrid(azimuth, elevation)))
    order = np.argsort(grid, kind="stable") if grid.ndim == 1 else np.arange(len(grid))
    values = run.spectrum(
        signals, run.pose(sight.sampling, snapshots, count, None, 0.01, device), chosen, grid[order], workers
    )
    values = values if (np.diff(order) > 0).all() else values[..., np.argsort(order)]
    is_image = len(elevation) > 1
    return SpatialSpectrum(
        angle_deg=np.degrees(azimuth),
        elevation_deg=np.degrees(elevation) if is_image else None,
        values=values.reshape(*signals.batch_shape, len(elevation), -1) if is_image else values,
        kind=chosen.kind,
        method=chosen.name,
    )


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
    sight = sight_of(array, fov_deg, None)
    signals, chosen, sampling = _scenes(y, array, sight, axis, None, None)[0], _method(method, sight), sight.sampling
    if not getattr(chosen, "has_denoiser", False):
        raise InputError(f"method {chosen.name!r} has no denoiser; 'ldnadmm' has")
    return np.moveaxis(run.denoised(signals, run.pose(sampling, 1, 1, None, 0.01, device), chosen, workers), -1, axis)


def _scenes(
    y: Any, array: AnyArray, sight: Sight, axis: Any, snapshot_axis: Any, covariance_snapshots: Any
) -> tuple[Signals, int]:
    """The scenes in `y`, and the number of snapshots per scene."""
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
    if y.dtype.kind != "c" and covariance_snapshots is None:
        raise InputError(
            "y holds real numbers, which cannot tell a direction from its mirror image; an array needs complex (I/Q) "
            "samples, such as one bin of each channel's FFT, or scipy.signal.hilbert of a narrow band"
        )
    return Signals(
        y, axes, order=sight.order, gains=sight.gains, covariance=covariance_snapshots is not None
    ), snapshots


def _method(method: MethodLike, sight: Sight) -> Method:
    chosen = resolve(method, directions=True)
    if isinstance(sight.sampling, Aperture):
        from sharpline.methods.spatial import in_space  # SciPy is slow to import, and a line needs none of this

        return in_space(chosen)
    return chosen
