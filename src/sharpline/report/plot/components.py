"""Estimated components with their error bars: over a spectrum, along a batch, or over time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Sources, SpatialSpectrum, Spectrum
from sharpline.api.tracking import Track
from sharpline.report.estimates import located
from sharpline.report.plot.spectra import Curves
from sharpline.report.plot.style import ESTIMATE, ORDINARY, decibels

MOST_PANELS = 4
_MOST_ERROR_BARS = 5000


def draw_estimates(figure: Figure, result: Estimates, over: Spectrum | SpatialSpectrum | None = None) -> None:
    curves = None if over is None else Curves.of(over)
    if not result.batch_shape:
        zoom = _close_up(result, curves)
        panels = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2)) if zoom else [figure.subplots()]
        for axes in panels:
            _stems(axes, result, curves)
        if zoom:
            panels[0].axvspan(*zoom, color=ORDINARY, alpha=0.15, linewidth=0)
            panels[1].set(xlim=zoom, ylabel="", title="close-up")
            panels[1].locator_params(axis="x", nbins=4)
    elif np.size(result.count) <= MOST_PANELS:
        panels = figure.subplots(np.size(result.count), sharex=True, squeeze=False)[:, 0]
        figure.set_size_inches(8, 1.5 + 2.2 * len(panels))
        for row, (axes, index) in enumerate(zip(panels, np.ndindex(result.batch_shape), strict=True)):
            _stems(axes, result[index], curves and curves._replace(values=curves.values[row : row + 1]))
            axes.set_title(f"signal {row}")
            axes.label_outer()
    else:
        _scatter(figure, result, np.arange(np.size(result.count)), "signal")
        return
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def draw_track(figure: Figure, track: Track) -> None:
    _scatter(figure, track.lines, track.time, track.time_label)


def _stems(axes: Axes, result: Estimates, curves: Curves | None) -> None:
    location, std, label = located(result)
    level = 2 * decibels(result.amplitude)
    known = level[np.isfinite(level)]
    top, floor = (known.max(), known.min() - 20) if known.size else (0.0, -40.0)
    if curves is not None:
        # Only real input has an offset, and there a cosine puts half its amplitude at each sign of frequency.
        ordinary = decibels(curves.values[0] * (4 if getattr(result, "offset", 0) else 1))
        axes.plot(curves.grid, ordinary, color=ORDINARY, linewidth=1, label=curves.method)
        axes.set_xlim(curves.grid[0], curves.grid[-1])
        top = max(ordinary.max(), known.max(initial=-np.inf))
        floor = min(max(float(np.median(ordinary)) - 10, top - 100), known.min(initial=top) - 20)
    axes.vlines(location, floor, level, color=ESTIMATE, linewidth=1)
    name = f"{result.method}, ± one standard error"
    axes.errorbar(location, level, xerr=std, fmt="o", color=ESTIMATE, markersize=4, capsize=3, label=name)
    axes.set(xlabel=label, ylabel="amplitude (dB)", ylim=(floor, top + 4))
    axes.grid()


def _close_up(result: Estimates, curves: Curves | None) -> tuple[float, float] | None:
    """A window on the strongest pair that the FFT cannot part, if the whole axis is too wide to show it."""
    location = located(result)[0]
    width = float(np.degrees(result.resolution)) if isinstance(result, Sources) else result.resolution
    close = np.flatnonzero(np.diff(location) < 1.5 * width)
    if curves is None or not close.size or np.ptp(curves.grid) < 20 * width:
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
