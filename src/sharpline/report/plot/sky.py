"""Pictures over azimuth and elevation: a map, or for an array that looks all round, a polar one."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sharpline.api.results import Sources
from sharpline.report.plot.fit import fit_curves
from sharpline.report.plot.style import ESTIMATE, LEVELS, ORDINARY, RESIDUAL, decibels

RANGE_DB = 25


def is_wanted(sources: Sources) -> bool:
    return sources.has_elevation or _is_polar(np.degrees(sources.sight.grid(3)[0]), np.zeros(1))


def draw_sources(figure: Figure, sources: Sources, over: Any, data: Any) -> None:
    """A few scenes, each over its beamformer or the spectrum `over`."""
    azimuth, elevation = (np.degrees(each) for each in sources.sight.grid(None))
    indices = list(np.ndindex(sources.batch_shape))
    for index, axes in zip(indices, _panels(figure, len(indices), azimuth, elevation), strict=True):
        one = sources[index] if index else sources
        curves = None if data is None else fit_curves(one, data[index] if index else data)
        if not sources.has_elevation:
            _round(axes, one, curves, None if over is None else (over.angle_deg, over.values[index]))
            continue
        if curves is not None:
            _image(figure, axes, azimuth, elevation, curves.data, "power")
        elif over is not None:
            _image(figure, axes, over.angle_deg, over.elevation_deg, over.values[index], over.kind)
        turn = np.radians if axes.name == "polar" else np.asarray
        where = turn(one.angle_deg), one.elevation_deg, one.elevation_std_deg, turn(one.angle_std_deg)
        axes.errorbar(*where, fmt="o", color="#19c3d6", markeredgecolor="k", markersize=5, clip_on=False)
        axes.set_title(f"signal {','.join(map(str, index))}" if index else f"{one.method}, ± one standard error")


def draw_spectra(figure: Figure, spectra: list) -> None:
    """Side by side; of a batch, its mean."""
    azimuth, elevation = spectra[0].angle_deg, spectra[0].elevation_deg
    for axes, spectrum in zip(_panels(figure, len(spectra), azimuth, elevation), spectra, strict=True):
        values = spectrum.values.reshape(-1, *spectrum.values.shape[-2:])
        _image(figure, axes, spectrum.angle_deg, spectrum.elevation_deg, values.mean(axis=0), spectrum.kind)
        axes.set_title(spectrum.method + f", mean of {len(values)} signals" * (len(values) > 1))


def _is_polar(azimuth: NDArray, elevation: NDArray) -> bool:
    return bool(np.ptp(azimuth) > 270 and elevation.min() * elevation.max() >= 0)


def _panels(figure: Figure, number: int, azimuth: NDArray, elevation: NDArray) -> list[Any]:
    is_polar, columns = _is_polar(azimuth, elevation), min(number, 2)
    rows = -(-number // columns)
    figure.set_size_inches(6.2 * columns, 5.2 * rows)
    panels: list[Any] = [figure.add_subplot(rows, columns, n + 1, polar=is_polar) for n in range(number)]
    for axes in panels:
        if is_polar:  # as on a map, with the pole in the middle
            axes.set(theta_zero_location="N", theta_direction=-1)
            axes.set_thetagrids(range(0, 360, 45), [f"{180 - (180 - turn) % 360}°" for turn in range(0, 360, 45)])
            if len(elevation) > 1:
                axes.set_rlim(*((elevation[-1], elevation[0]) if elevation[-1] > 0 else elevation[[0, -1]]))
                axes.tick_params(axis="y", colors=ORDINARY)
        else:
            axes.set(xlabel="azimuth (deg)", ylabel="elevation (deg)", xlim=azimuth[[0, -1]], ylim=elevation[[0, -1]])
    return panels


def _image(figure: Figure, axes: Any, azimuth: NDArray, elevation: NDArray, values: NDArray, kind: str) -> None:
    level = values if kind == "lines" else decibels(values)
    across = np.radians(azimuth) if axes.name == "polar" else azimuth
    floor = 0 if kind == "lines" else level.max() - RANGE_DB
    mesh = axes.pcolormesh(across, elevation, level, vmin=floor, rasterized=True)
    figure.colorbar(mesh, ax=axes, label=LEVELS[kind], shrink=0.8)


def _round(axes: Any, sources: Sources, curves: Any, ordinary: Any) -> None:
    """At a fixed elevation the radius is power."""
    level = 2 * decibels(sources.amplitude)
    drawn = [] if ordinary is None else [(*ordinary, ORDINARY)]
    drawn += [] if curves is None else [(curves.grid, curves.data, ORDINARY), (curves.grid, curves.left, RESIDUAL)]
    for grid, power, colour in drawn:
        axes.plot(np.radians(grid), decibels(power), color=colour, linewidth=1)
    top = max([*level, *(decibels(power).max() for _, power, _ in drawn)], default=0.0) + 2
    floor = min([top - RANGE_DB, *(level - 5)])
    axes.vlines(np.radians(sources.angle_deg), floor, level, color=ESTIMATE, linewidth=1)
    axes.errorbar(np.radians(sources.angle_deg), level, xerr=np.radians(sources.angle_std_deg), fmt="o", color=ESTIMATE)
    axes.set(rlim=(floor, top), title=f"{sources.method}, ± one standard error; power (dB)")
