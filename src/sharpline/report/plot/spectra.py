"""Spectra as curves and, for many signals, as images."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sharpline.api.imaging import RangeProfiles
from sharpline.api.resolution import Limits
from sharpline.api.results import SpatialSpectrum, Spectrum
from sharpline.report.plot import sky
from sharpline.report.plot.style import ESTIMATE, LEVELS, ORDINARY, decibels
from sharpline.report.units import axis_label

_IMAGE_RANGE_DB = 35
_CURVE_RANGE_DB = 80
_IMAGE_COLUMNS = 700


class Curves(NamedTuple):
    grid: NDArray[np.float64]
    label: str
    values: NDArray[np.float64]  # (signals, grid)
    kind: str
    method: str

    @classmethod
    def of(cls, spectrum: Spectrum | SpatialSpectrum) -> "Curves":
        if isinstance(spectrum, Spectrum):
            grid, label = spectrum.frequency, axis_label(spectrum.unit)
        else:
            grid, label = spectrum.angle_deg, "angle (deg)"
        return cls(grid, label, spectrum.values.reshape(-1, len(grid)), spectrum.kind, spectrum.method)

    @property
    def levels(self) -> NDArray[np.float64]:
        return self.values if self.kind == "lines" else decibels(self.values)


def draw_spectrum(
    figure: Figure, spectrum: Spectrum | SpatialSpectrum, over: Spectrum | SpatialSpectrum | None = None
) -> None:
    shown = [each for each in (over, spectrum) if each is not None]
    if isinstance(spectrum, SpatialSpectrum) and spectrum.elevation_deg is not None:
        sky.draw_spectra(figure, shown)
    else:
        _panels(figure, [Curves.of(each) for each in shown], "signal")


def draw_profiles(figure: Figure, profiles: RangeProfiles) -> None:
    label = f"range ({profiles.unit})"
    sharp = Curves(profiles.range, label, profiles.values, profiles.kind, profiles.method)
    _panels(figure, [Curves(profiles.range, label, profiles.fft, "power", "FFT"), sharp], "pulse")


def draw_limits(figure: Figure, limits: Limits) -> None:
    axes = figure.subplots()
    axes.plot(limits.offset, limits.pattern_db, color=ORDINARY, label="beam pattern")
    if limits.elevation:
        axes.plot(limits.elevation.offset, limits.elevation.pattern_db, "--", color=ORDINARY, label="in elevation")
    if np.isfinite(limits.separation):
        pair = np.array([-0.5, 0.5]) * limits.separation
        label = f"closest pair that {limits.method} resolves at {limits.snr_db:g} dB"
        axes.vlines(pair, -40, 0, color=ESTIMATE, linewidth=1, label=label)
    reach = min(limits.offset[-1], 20 * limits.beamwidth)
    axes.set(xlabel=f"offset ({limits.unit})", ylabel="power (dB)", xlim=(-reach, reach), ylim=(-40, 2))
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2)


def _panels(figure: Figure, panels: list[Curves], row_label: str) -> None:
    if len(panels[0].values) == 1:
        stacked = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, curves in zip(stacked, panels, strict=True):
            levels = curves.levels[0]
            axes.plot(curves.grid, levels, color=ESTIMATE if curves is panels[-1] else ORDINARY, linewidth=1)
            axes.set(ylabel=LEVELS[curves.kind], title=curves.method, xlim=curves.grid[[0, -1]])
            axes.set_ylim(bottom=max(levels.min(), levels.max() - _CURVE_RANGE_DB))
            axes.grid()
        stacked[-1].set_xlabel(panels[-1].label)
        return
    panels = [_with_power(curves, panels[0]) for curves in panels]
    if _straddles_the_wrap(panels[0]):
        panels = [_from_zero(curves) for curves in panels]
    window = _close_up(panels[0])
    figure.set_size_inches(5.5 * len(panels), 8 if window else 5.5)
    rows = figure.subplots(2 if window else 1, len(panels), sharex="row", sharey="row", squeeze=False)
    for beside in rows:
        for axes, curves in zip(beside, panels, strict=True):
            _image(figure, axes, curves)
        beside[0].set_ylabel(row_label)
    for axes in rows[1] if window else ():
        axes.set(**window, title=f"{axes.get_title()}, close-up")


def _with_power(curves: Curves, ordinary: Curves) -> Curves:
    """Unit bumps scaled by the ordinary spectrum beneath them, so that faint signals do not outshine the scene."""
    if curves.kind != "lines" or ordinary.kind != "power" or ordinary.values.shape != curves.values.shape:
        return curves
    return curves._replace(values=curves.values * ordinary.values, kind="power")


def _straddles_the_wrap(curves: Curves) -> bool:
    """Whether the axis is a whole circle of frequencies, cut through the middle of the scene."""
    grid, eighth = curves.grid, len(curves.grid) // 8
    if len(grid) % 2 or not eighth or not np.isclose(-grid[0] / (2 * grid[-1] - grid[-2]), 1, rtol=1e-9):
        return False
    profile = curves.values.sum(axis=0)
    return bool(min(profile[:eighth].sum(), profile[-eighth:].sum()) > profile[3 * eighth : 5 * eighth].sum())


def _from_zero(curves: Curves) -> Curves:
    return curves._replace(grid=curves.grid - curves.grid[0], values=np.fft.fftshift(curves.values, axes=1))


def _close_up(curves: Curves) -> dict[str, tuple[float, float]]:
    """Axis limits around the bulk of the power, if that fills little of the image."""
    if curves.kind != "power" or len(curves.values) < 50 or not curves.values.any():
        return {}
    bright = curves.values * (curves.values > curves.values.max() / 300)
    spans = []
    for profile in (bright.sum(axis=0), bright.sum(axis=1)):
        low, high = np.searchsorted(np.cumsum(profile) / profile.sum(), [0.02, 0.98])
        margin = max((high - low) // 3, len(profile) // 50)
        spans.append((max(low - margin, 0), min(high + margin, len(profile) - 1)))
    (left, right), (bottom, top) = spans
    if (right - left) * (top - bottom) > curves.values.size / 4:
        return {}
    return {"xlim": (curves.grid[left], curves.grid[right]), "ylim": (bottom - 0.5, top + 0.5)}


def _image(figure: Figure, axes: Axes, curves: Curves) -> None:
    # Shrink by maxima, since averaging down to screen pixels would dim the narrowest peaks most.
    starts = np.arange(0, len(curves.grid), -(-len(curves.grid) // _IMAGE_COLUMNS))
    levels = np.maximum.reduceat(curves.levels, starts, axis=1)
    if curves.kind == "pseudo":
        levels -= levels.max(axis=1, keepdims=True)
    low, high = (0, 1) if curves.kind == "lines" else (levels.max() - _IMAGE_RANGE_DB, levels.max())
    extent = (curves.grid[0], curves.grid[-1], -0.5, len(levels) - 0.5)
    image = axes.imshow(levels, extent=extent, origin="lower", aspect="auto", vmin=low, vmax=high)
    axes.set(xlabel=curves.label, title=curves.method)
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    figure.colorbar(image, ax=axes, label=LEVELS[curves.kind])
