"""Estimated components with their error bars: over the data's spectrum, along a batch, or over time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines, Sources, SpatialSpectrum, Spectrum
from sharpline.api.tracking import Track
from sharpline.report.estimates import located
from sharpline.report.plot import sky
from sharpline.report.plot.fit import FitCurves, fit_curves
from sharpline.report.plot.spectra import Curves
from sharpline.report.plot.style import ESTIMATE, ORDINARY, RESIDUAL, decibels

MOST_PANELS = 4
_MOST_ERROR_BARS, _MOST_POINTS = 5000, 8192


def draw_estimates(
    figure: Figure, result: Estimates, over: Spectrum | SpatialSpectrum | None = None, data: Any = None
) -> None:
    signals = np.size(result.count)
    if signals > MOST_PANELS:
        _scatter(figure, result, np.arange(signals), "signal")
        return
    if data is not None and result.batch_shape and result.axes is not None:
        data = np.moveaxis(data, result.axes, range(-len(result.axes), 0))
    if isinstance(result, Sources) and sky.is_wanted(result):
        sky.draw_sources(figure, result, over, data)
        return
    curves = None if over is None else Curves.of(over)

    def paint(axes: Axes, row: int, index: tuple, band: tuple[float, float] | None = None) -> None:
        one = result[index] if index else result
        if data is None:
            _stems(axes, one, curves and curves._replace(values=curves.values[row : row + 1]))
        else:
            _fit(axes, one, fit_curves(one, data[index] if index else data, band))

    panels: Any
    if result.batch_shape:
        panels = figure.subplots(signals, sharex=True, squeeze=False)[:, 0]
        figure.set_size_inches(8, 1.5 + 2.2 * len(panels))
        for row, (axes, index) in enumerate(zip(panels, np.ndindex(result.batch_shape), strict=True)):
            paint(axes, row, index)
            axes.set_title(f"signal {row}")
            axes.label_outer()
    else:
        zoom = _close_up(result) if curves is not None or data is not None else None
        panels = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2)) if zoom else [figure.subplots()]
        paint(panels[0], 0, ())
        if zoom:
            limits = panels[0].get_ylim()
            paint(panels[1], 0, (), zoom)
            panels[0].axvspan(*zoom, color=ORDINARY, alpha=0.15, linewidth=0)
            panels[1].set(xlim=zoom, ylim=limits, ylabel="", title="close-up")
            panels[1].locator_params(axis="x", nbins=4)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def draw_track(figure: Figure, track: Track) -> None:
    _scatter(figure, track.lines, track.time, track.time_label)


def _fit(axes: Axes, result: Estimates, curves: FitCurves) -> None:
    """A steady line stands at its amplitude. Any other component is marked on the data's spectrum."""
    grid, (data, fit, left) = _thinned(curves.grid, [decibels(each) for each in curves[1:]])
    level = 2 * decibels(result.amplitude)
    if isinstance(result, Lines):
        is_steady = (result.decay == 0) & (result.chirp == 0) & (result.bandwidth == 0)
        level = np.where(is_steady, level, np.interp(result.frequency, grid, data))
    top = np.nanmax([data.max(), *level])
    floor = max(float(np.percentile(left, 20)) - 15, np.nanmin([top, *level]) - 80)
    axes.plot(grid, data, color=ORDINARY, linewidth=1.6, alpha=0.6, label="data")
    axes.plot(grid, left, color=RESIDUAL, linewidth=0.7, label="what the fit leaves")
    axes.plot(grid, fit, color=ESTIMATE, linewidth=0.7, alpha=0.7, label="fit")
    axes.set_xlim(grid[0], grid[-1])
    _marks(axes, result, level, min(floor, top - 20), top)


def _thinned(grid: NDArray, levels: list[NDArray]) -> tuple[NDArray, list[NDArray]]:
    """By maxima, so that no peak is lost."""
    starts = np.arange(0, len(grid), -(-len(grid) // _MOST_POINTS))
    return grid[starts], [np.maximum.reduceat(each, starts) for each in levels]


def _stems(axes: Axes, result: Estimates, curves: Curves | None) -> None:
    level = 2 * decibels(result.amplitude)
    known = level[np.isfinite(level)]
    top, floor = (known.max(), known.min() - 20) if known.size else (0.0, -40.0)
    if curves is not None:
        # A cosine puts half its amplitude at each sign of frequency.
        ordinary = decibels(curves.values[0] * (4 if isinstance(result, Lines) and result.clock.real else 1))
        axes.plot(curves.grid, ordinary, color=ORDINARY, linewidth=1, label=curves.method)
        axes.set_xlim(curves.grid[0], curves.grid[-1])
        top = max(ordinary.max(), known.max(initial=-np.inf))
        floor = min(max(float(np.median(ordinary)) - 10, top - 100), known.min(initial=top) - 20)
    _marks(axes, result, level, floor, top)


def _marks(axes: Axes, result: Estimates, level: NDArray, floor: float, top: float) -> None:
    location, std, label = located(result)
    axes.vlines(location, floor, level, color=ESTIMATE, linewidth=1, alpha=0.5)
    name = f"{result.method}, ± one standard error"
    axes.errorbar(location, level, xerr=std, fmt="o", color=ESTIMATE, markersize=4, capsize=3, label=name)
    axes.set(xlabel=label, ylabel="amplitude (dB)", ylim=(floor, top + 4))
    axes.grid()


def _close_up(result: Estimates) -> tuple[float, float] | None:
    """A window on the strongest pair that the FFT cannot part, if the whole axis is too wide to show it."""
    location = located(result)[0]
    width = float(np.degrees(result.resolution)) if isinstance(result, Sources) else result.resolution
    close = np.flatnonzero(np.diff(location) < 1.5 * width)
    whole = np.ptp(result.clock.band) * result.clock.rate if isinstance(result, Lines) else 180
    if not close.size or whole < 20 * width:
        return None
    first = close[np.minimum(result.amplitude[close], result.amplitude[close + 1]).argmax()]
    return location[first] - 2.5 * width, location[first + 1] + 2.5 * width


def _scatter(figure: Figure, result: Estimates, along: NDArray, along_label: str) -> None:
    location, std, label = located(result)
    location, std, amplitude = (
        values.reshape(len(along), values.shape[-1]) for values in (location, std, result.amplitude)
    )
    found = np.isfinite(location)
    x = along[found.nonzero()[0]]
    axes = figure.subplots()
    if x.size <= _MOST_ERROR_BARS:
        axes.errorbar(x, location[found], std[found], fmt="none", ecolor=ORDINARY, elinewidth=0.6, zorder=1)
    level = 2 * decibels(amplitude[found])
    top = level.max() if x.size else 0.0
    bottom = min(level.min(initial=top), top - 10)
    dots = axes.scatter(
        x, location[found], c=level, s=6, cmap="viridis_r", vmin=bottom, vmax=top, rasterized=x.size > 5000
    )
    axes.set(xlabel=along_label, ylabel=label, title=f"{result.method}, ± one standard error")
    axes.grid()
    figure.colorbar(dots, ax=axes, label="amplitude (dB)")
