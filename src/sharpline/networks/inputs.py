"""Network inputs: what cannot matter to the answer (scale, phase, a frequency shift) is taken out first."""

import numpy as np
import scipy.fft
from numpy.typing import NDArray

#: Cells of a tapered network's frequency axis per FFT bin.
CELLS_PER_BIN = 2


def as_parts(z: NDArray) -> NDArray[np.float32]:
    """Complex (...) to real and imaginary parts (..., 2) in single precision."""
    return np.ascontiguousarray(z, dtype=np.complex64)[..., None].view(np.float32)


def unit_power(x: NDArray) -> NDArray[np.complex128]:
    """Scale each row of (batch, samples) to a mean power of one; zeros stay zeros."""
    rms = np.sqrt(np.mean(np.abs(x) ** 2, axis=-1, keepdims=True))
    return x / np.where(rms > 0, rms, 1)


def centred_spectrum(x: NDArray) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Oversampled FFT of `x` (batch, N) about its spectral centroid, with unit mean power per cell.

    Returns parts (batch, 2N, 2) and the centroid (batch,) in cycles per sample: cell `i` lies at
    `centroid + i / 2N`. Time runs from the record's middle, so a line's main lobe has constant phase.
    """
    length = x.shape[-1]
    x = unit_power(x)
    centroid = np.angle(np.vecdot(x[:, :-1], x[:, 1:])) / (2 * np.pi)
    time = np.arange(length) - length // 2
    padded = np.zeros((len(x), CELLS_PER_BIN * length), np.complex64)
    padded[:, time] = x * np.exp(-2j * np.pi * centroid[:, None] * time) / np.sqrt(length)
    return as_parts(scipy.fft.fft(padded, overwrite_x=True)), centroid


def snapshot_gain(y: NDArray, beams: NDArray) -> NDArray[np.complex128]:
    """The complex factor (batch, 1) that brings snapshots to unit power and their strongest beam to phase 0.

    `y` is (batch, elements); `beams` (elements, G) are steering vectors across the sector.
    """
    # Row by row: one large product would wake BLAS's threads, which then compete with ours.
    output = (y[:, None] @ beams.conj())[:, 0]
    strongest = np.take_along_axis(output, np.abs(output).argmax(axis=1)[:, None], axis=1)
    rms = np.sqrt(np.mean(np.abs(y) ** 2, axis=-1, keepdims=True))
    return np.exp(-1j * np.angle(strongest)) / np.where(rms > 0, rms, 1)
