"""Make a figure for any result, and save it."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from sharpline.api.imaging import RangeProfiles
from sharpline.api.resolution import Limits
from sharpline.api.results import Lines, Sources, SpatialSpectrum, Spectrum
from sharpline.api.tracking import Track
from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path
from sharpline.radar.points import PointCloud
from sharpline.report.plot import components, radar, spectra
from sharpline.report.plot.style import STYLE

_PAINTERS: dict[type, Callable[..., None]] = {
    Lines: components.draw_estimates,
    Sources: components.draw_estimates,
    Track: components.draw_track,
    Spectrum: spectra.draw_spectrum,
    SpatialSpectrum: spectra.draw_spectrum,
    RangeProfiles: spectra.draw_profiles,
    Limits: spectra.draw_limits,
    PointCloud: radar.draw_points,
}


def draw(
    result: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    over: Spectrum | SpatialSpectrum | None = None,
    data: Any = None,
    title: str | None = None,
) -> Figure:
    """Draw a result, and save it if `path` is given; otherwise the figure is pyplot's, ready for `show()`.

    With the `data` that estimates came from, it shows their windowed spectrum, the fit and what that leaves.
    `over` is an ordinary spectrum of the same data. Estimates are drawn over it, and a spectrum beside it.
    """
    if type(result) not in _PAINTERS:
        raise InputError(f"cannot draw a {type(result).__name__}")
    if over is not None and not isinstance(result, Lines | Sources | Spectrum | SpatialSpectrum):
        raise InputError(f"a {type(result).__name__} is not drawn over a spectrum")
    if data is not None and not isinstance(result, Lines | Sources):
        raise InputError(f"a {type(result).__name__} is not drawn over its data")
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a title in another script
        if path is None:
            from matplotlib import pyplot

            figure = pyplot.figure()
        else:
            figure = Figure()
        _PAINTERS[type(result)](
            figure, result, **{name: given for name, given in [("over", over), ("data", data)] if given is not None}
        )
        if title:
            figure.suptitle("".join(filter(str.isprintable, title)), parse_math=False)
        if path is not None:
            with atomic_path(path) as temporary:
                figure.savefig(temporary, format=Path(path).suffix[1:].lower() or "png")
    return figure
