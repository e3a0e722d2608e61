"""From one frame to detections: range and Doppler FFTs, CFAR, and an array snapshot for each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.engine.plans.patches import FEWEST_WINDOWED, window
from sharpline.errors import InputError
from sharpline.radar.cfar import find_peaks, noise_floor
from sharpline.radar.config import SPEED_OF_LIGHT
from sharpline.radar.optics import Optics

# Of the range axis.
_SKIRT = 0.05
# Correlation of the noise in three neighbouring bins under a Hann window.
_HANN_CORRELATION = np.array([[1, 2 / 3, 1 / 6], [2 / 3, 1, 2 / 3], [1 / 6, 2 / 3, 1]])


@dataclass(frozen=True, eq=False)
class RangeDopplerMap:
    """Mean power per element, (speeds, ranges), scaled so that an echo of amplitude A peaks at A**2."""

    speed_mps: NDArray[np.float64]
    range_m: NDArray[np.float64]
    power: NDArray[np.floating]
    frame: int = 0


@dataclass(frozen=True, eq=False)
class Detections:
    """The detected cells of a frame, strongest first. Ranges and speeds are interpolated between bins."""

    bins: NDArray[np.intp]  #: (cells, 2), Doppler and range
    floor: NDArray[np.float64]  #: the noise's power per channel at each cell's range, on the scale of `snapshots`
    spectrum: NDArray[np.complex64]  #: (Doppler, channels, range), not calibrated, and divided by `scale`
    scale: float
    range_m: NDArray[np.float64]
    range_std_m: NDArray[np.float64]
    speed_mps: NDArray[np.float64]
    speed_std_mps: NDArray[np.float64]
    snr_db: NDArray[np.float64]
    snapshots: NDArray[np.complex128]  #: (cells, channels), calibrated, and as if taken at one instant
    map: RangeDopplerMap


def detect(
    frame: NDArray[Any], optics: Optics, *, cfar_false_alarm: float = 1e-6, remove_static: bool = False
) -> Detections:
    """Detect the echoes in a frame shaped (loops, virtual elements, samples). Speed is positive away."""
    if not 1e-30 <= cfar_false_alarm < 1:
        raise InputError(f"the CFAR false-alarm rate must lie between 1e-30 and 1, got {cfar_false_alarm}")
    loops, _, samples = frame.shape
    config, row = optics.config, optics.channels
    spectrum, scale = _range_doppler(frame if row.size == frame.shape[1] else frame[:, row], remove_static)
    power = np.einsum("der,der->dr", spectrum.real, spectrum.real)
    power += np.einsum("der,der->dr", spectrum.imag, spectrum.imag)
    floor = noise_floor(power, row.size)
    dopplers, ranges, noise = find_peaks(power, row.size, cfar_false_alarm, floor)
    range_bins = samples if np.iscomplexobj(frame) and not config.image_band else samples // 2
    # Bin 0 holds the ADC's offset, and the last bin its leakage.
    is_offset = (ranges == 0) | (ranges >= min(range_bins, samples - 1))
    # The antennas' coupling, which is still, has a skirt at negative ranges.
    is_offset |= (dopplers == 0) & (ranges >= (1 - _SKIRT) * samples) & (power[0, ranges] < power[0, :3].max())
    inside = np.flatnonzero(~is_offset)
    inside = inside[np.argsort(-power[dopplers[inside], ranges[inside]])]
    dopplers, ranges, noise = dopplers[inside], ranges[inside], noise[inside]

    sides = np.arange(-1, 2)
    range_shift, range_std = _between_bins(power[dopplers[:, None], ranges[:, None] + sides], noise, row.size)
    doppler_shift, doppler_std = np.zeros(ranges.size), np.full(ranges.size, 12**-0.5)
    if loops >= FEWEST_WINDOWED:
        around = power[(dopplers[:, None] + sides) % loops, ranges[:, None]]
        doppler_shift, doppler_std = _between_bins(around, noise, row.size)
    doppler = (dopplers + doppler_shift + loops / 2) % loops - loops / 2

    # A mover's phase also turns between the transmitters' turns, which would read as a false angle.
    turned = np.exp(-2j * np.pi * np.outer(doppler / loops, optics.turns))
    snapshots = scale * spectrum[dopplers, :, ranges] * turned / optics.gains

    range_bin, speed_bin = config.range_bin(samples), config.speed_bin(samples, loops)
    # Doppler also shifts the beat frequency, by speed * carrier / slope in range.
    coupling = SPEED_OF_LIGHT / config.wavelength(samples) / (1e12 * config.slope_mhz_per_us)
    return Detections(
        bins=np.column_stack([dopplers, ranges]),
        floor=floor[ranges] * (scale**2 / row.size * np.mean(np.abs(optics.gains) ** -2)),
        spectrum=spectrum,
        scale=float(scale),
        range_m=(ranges + range_shift) * range_bin - coupling * doppler * speed_bin,
        range_std_m=range_std * range_bin,
        speed_mps=doppler * speed_bin,
        speed_std_mps=doppler_std * speed_bin,
        snr_db=10 * np.log10(power[dopplers, ranges] / np.maximum(noise, 1e-30), dtype=np.float64),
        snapshots=snapshots,
        map=RangeDopplerMap(
            speed_mps=(np.arange(loops) - loops // 2) * speed_bin,
            range_m=np.arange(range_bins, dtype=np.float64) * range_bin,
            power=np.fft.fftshift(power[:, :range_bins], axes=0) * np.float64(scale**2 / row.size),
        ),
    )


def _range_doppler(frame: NDArray[Any], remove_static: bool) -> tuple[NDArray[np.complex64], np.float64]:
    """Windowed FFTs over loops and samples in single precision, and the factor that restores their scale."""
    from scipy.fft import fft2

    loops, _, samples = frame.shape
    cube = frame.astype(np.result_type(frame.dtype, np.complex64), order="C")
    scale = np.float64(np.abs(cube.view(cube.real.dtype)).max() or 1)
    slow = window(loops)
    if remove_static:
        cube -= np.tensordot(slow.astype(cube.dtype), cube, 1)
    cube *= (np.outer(slow, window(samples))[:, None] / scale).astype(cube.real.dtype)
    return fft2(cube.astype(np.complex64, copy=False), axes=(0, 2), overwrite_x=True), scale


def _between_bins(
    power: NDArray[np.floating], noise: NDArray[np.floating], channels: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A peak's offset in bins and its standard error, from the power (peaks, 3) around it.

    Under a Hann window, magnitudes a, b, c give the offset exactly: 2 (c - a) / (a + 2 b + c).
    """
    a, b, c = np.sqrt(np.maximum(power - noise[:, None], 1e-3 * power, dtype=np.float64)).T
    total = a + 2 * b + c
    shift = 2 * (c - a) / total
    gradient = np.stack([-2 - shift, -2 * shift, 2 - shift]) / total
    variance = np.einsum("ip,ij,jp->p", gradient, _HANN_CORRELATION, gradient) * noise / (2 * channels)
    return shift, np.sqrt(variance)
