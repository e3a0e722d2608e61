"""Test scenes and pulses that the caller brings."""

import os
import zipfile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sharpline import limits
from sharpline.core import checks
from sharpline.errors import InputError


def read_scenes(path: str | os.PathLike[str]) -> dict[float, tuple[NDArray, NDArray]]:
    """Samples (scenes, N) and true frequencies (scenes, K) for each SNR label in a .npz file."""
    layout = "label_db (L), complex samples (L, scenes, N) and frequency (L, scenes, K)"
    try:
        with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream) as file:
            labels, samples, frequency = file["label_db"], file["samples"], file["frequency"]
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a .npz file of {layout}") from error
    labels = checks.real_vector("label_db", labels)
    fits = samples.ndim == frequency.ndim == 3 and samples.shape[:2] == frequency.shape[:2]
    if not (fits and len(labels) == len(samples) and samples.dtype.kind + frequency.dtype.kind == "cf"):
        raise InputError(f"{path} must hold {layout}, not shapes {labels.shape}, {samples.shape}, {frequency.shape}")
    if samples.shape[1] < 2 or not np.isfinite(frequency).any(axis=-1).all() or np.isinf(frequency).any():
        raise InputError(f"{path} must hold at least two scenes per label, each with a true frequency")
    return {
        float(label): pair
        for label, pair in zip(labels, zip(samples, frequency.astype(float), strict=True), strict=True)
    }


def checked_pulses(pulses: ArrayLike) -> NDArray:
    data = checks.numbers("pulses", pulses)
    if len(data.shape) != 2:
        raise InputError(f"pulses must be a matrix of pulses by samples, not of shape {data.shape}")
    limits.require("pulses", data.shape[0], 2**13)
    return data
