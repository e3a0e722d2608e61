"""Frequencies and directions of arrival from short, noisy data, beyond the FFT's resolution."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names are imported on first use, so that `sharpline --help` does not wait for NumPy.
if TYPE_CHECKING:
    from sharpline.arrays import LinearArray as LinearArray
    from sharpline.calibration import Calibration as Calibration
    from sharpline.errors import InputError as InputError
    from sharpline.imaging import range_profiles as range_profiles
    from sharpline.io import load as load
    from sharpline.radar.calibrate import calibrate as calibrate
    from sharpline.resolution import resolution_limits as resolution_limits
    from sharpline.results import Lines as Lines
    from sharpline.results import Sources as Sources
    from sharpline.results import SpatialSpectrum as SpatialSpectrum
    from sharpline.results import Spectrum as Spectrum
    from sharpline.spatial import denoise as denoise
    from sharpline.spatial import estimate_directions as estimate_directions
    from sharpline.spatial import spatial_spectrum as spatial_spectrum
    from sharpline.synthesis import simulate_snapshots as simulate_snapshots
    from sharpline.synthesis import simulate_tones as simulate_tones
    from sharpline.temporal import estimate_frequencies as estimate_frequencies
    from sharpline.temporal import spectrum as spectrum
    from sharpline.tracking import track_frequencies as track_frequencies

_EXPORTS = {
    "arrays": ["LinearArray"],
    "calibration": ["Calibration"],
    "errors": ["InputError"],
    "imaging": ["range_profiles"],
    "io": ["load"],
    "radar.calibrate": ["calibrate"],
    "resolution": ["resolution_limits"],
    "results": ["Lines", "Sources", "SpatialSpectrum", "Spectrum"],
    "spatial": ["denoise", "estimate_directions", "spatial_spectrum"],
    "synthesis": ["simulate_snapshots", "simulate_tones"],
    "temporal": ["estimate_frequencies", "spectrum"],
    "tracking": ["track_frequencies"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
