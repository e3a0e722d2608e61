"""Frequencies and directions of arrival from short, noisy data, beyond the FFT's resolution."""

from typing import TYPE_CHECKING

from sharpline.core.lazy import lazy_exports

__version__ = "0.1.0"

if TYPE_CHECKING:
    from sharpline.api.arrays import LinearArray as LinearArray
    from sharpline.api.arrays import SensorArray as SensorArray
    from sharpline.api.calibration import Calibration as Calibration
    from sharpline.api.directions import denoise as denoise
    from sharpline.api.directions import estimate_directions as estimate_directions
    from sharpline.api.directions import spatial_spectrum as spatial_spectrum
    from sharpline.api.frequencies import estimate_frequencies as estimate_frequencies
    from sharpline.api.frequencies import spectrum as spectrum
    from sharpline.api.gains import calibrate as calibrate
    from sharpline.api.imaging import range_profiles as range_profiles
    from sharpline.api.resolution import resolution_limits as resolution_limits
    from sharpline.api.results import Lines as Lines
    from sharpline.api.results import Sources as Sources
    from sharpline.api.results import SpatialSpectrum as SpatialSpectrum
    from sharpline.api.results import Spectrum as Spectrum
    from sharpline.api.synthesis import simulate_snapshots as simulate_snapshots
    from sharpline.api.synthesis import simulate_tones as simulate_tones
    from sharpline.api.tracking import track_frequencies as track_frequencies
    from sharpline.errors import InputError as InputError
    from sharpline.io import load as load

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "api.arrays": ["LinearArray", "SensorArray"],
        "api.calibration": ["Calibration"],
        "api.directions": ["denoise", "estimate_directions", "spatial_spectrum"],
        "api.frequencies": ["estimate_frequencies", "spectrum"],
        "api.gains": ["calibrate"],
        "api.imaging": ["range_profiles"],
        "api.resolution": ["resolution_limits"],
        "api.results": ["Lines", "Sources", "SpatialSpectrum", "Spectrum"],
        "api.synthesis": ["simulate_snapshots", "simulate_tones"],
        "api.tracking": ["track_frequencies"],
        "errors": ["InputError"],
        "io": ["load"],
    },
)
