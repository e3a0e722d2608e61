"""Estimated components with their error bars: over the data's spectrum, along a batch, or over time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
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
        _scatter(figure, figure.subplots(), result, np.arange(signals), "signal")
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
    """A chirp is drawn as a stroke across its frame. A close-up follows the strongest line, if that moves little."""
    lines = track.lines
    level = np.nan_to_num(lines.amplitude, nan=-1)
    frames = np.flatnonzero(lines.count)
    top = frames, level[frames].argmax(axis=1) if frames.size else frames
    strongest, shown = lines.frequency[top], lines.frequency[level > 0]
    has_close_up = len(frames) > 1 and 0 < np.ptp(np.quantile(strongest, [0.01, 0.99])) < np.ptp(shown) / 10
    figure.set_size_inches(9, 7 if has_close_up else 4.5)
    panels = figure.subplots(1 + has_close_up, sharex=True, squeeze=False)[:, 0]
    _scatter(figure, panels[0], lines, track.time, track.time_label)
    if (chirps := np.abs(lines.chirp) > 0).sum() <= _MOST_ERROR_BARS:
        half = np.array([-0.5, 0.5]) / lines.resolution
        ends = (
            track.time[chirps.nonzero()[0], None] + half,
            lines.frequency[chirps, None] + lines.chirp[chirps, None] * half,
        )
        panels[0].add_collection(
            LineCollection(list(np.stack(ends, axis=-1)), colors=ORDINARY, linewidths=0.7, zorder=1)
        )
    if has_close_up:
        low, high = np.quantile(strongest, [0.01, 0.99])
        panels[1].plot(track.time[frames], strongest, ".", color=ESTIMATE, markersize=2)
        panels[1].set(xlabel=track.time_label, ylabel=panels[0].get_ylabel(), title="the strongest line")
        panels[1].set_ylim(1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low)
        panels[1].grid()
        panels[0].label_outer()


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


def _scatter(figure: Figure, axes: Axes, result: Estimates, along: NDArray, along_label: str) -> None:
    """The strongest on top, and the doubtful faint."""
    location, std, label = located(result)
    present = ~np.isnan(location)
    x = along[present.reshape(len(along), -1).nonzero()[0]]
    location, std, level = location[present], std[present], 2 * decibels(result.amplitude[present])
    if x.size <= _MOST_ERROR_BARS:
        axes.errorbar(x, location, std, fmt="none", ecolor=ORDINARY, elinewidth=0.6, zorder=1)
    top, order = level.max() if x.size else 0.0, np.argsort(level)
    colours = {
        "c": level[order],
        "cmap": "viridis_r",
        "vmin": np.clip(level.min(initial=top), top - 80, top - 10),
        "vmax": top,
    }
    alpha: Any = np.clip(result.probability[present][order], 0.2, 1) if x.size else None
    size = np.clip(3000 / len(along), 2, 8)
    dots = axes.scatter(
        x[order], location[order], s=size, linewidths=0, alpha=alpha, rasterized=x.size > 5000, **colours
    )
    axes.set(xlabel=along_label, ylabel=label, title=f"{result.method}, ± one standard error")
    axes.grid()
    figure.colorbar(dots, ax=axes, label="amplitude (dB)")
