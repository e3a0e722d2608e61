"""Write samples in a form that `load` reads back."""

import os
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path
from sharpline.io.capture import Array


def save(path: str | os.PathLike[str], samples: Array, fs: float | None = None) -> None:
    """Write a .csv, .npy, .npz or .mat file. All but .npy keep the sample rate."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".npy", ".npz", ".mat"):
        raise InputError(f"samples can be saved as .csv, .npy, .npz or .mat, not as {suffix!r}")
    variables: dict[str, Any] = {"x": samples} | ({} if fs is None else {"fs": fs})
    with atomic_path(path) as temporary, temporary.open("w" if suffix == ".csv" else "wb") as file:
        if suffix == ".csv":
            write_csv(file, samples, fs)  # type: ignore[arg-type]
        elif suffix == ".npy":
            np.save(file, samples)
        elif suffix == ".npz":
            np.savez(file, **variables)
        else:
            from scipy.io import savemat

            savemat(file, variables)


def write_csv(file: TextIO, samples: Array, fs: float | None = None) -> None:
    """One signal as columns (time, and the value or I and Q); a matrix as it stands, one row per line."""
    if samples.ndim > 2:
        raise InputError(f"CSV cannot hold shape {samples.shape}; write a .npy, .npz or .mat file")
    if samples.ndim == 2:
        file.write("" if fs is None else f"# sample rate: {fs!r} Hz\n")
        file.writelines(",".join(f"{value:.7g}" for value in row) + "\n" for row in samples.tolist())
        return
    columns = {} if fs is None else {"Time (s)": np.arange(len(samples)) / fs}
    columns |= {"I": samples.real, "Q": samples.imag} if np.iscomplexobj(samples) else {"Signal": samples}
    formats = ["%.12g" if name == "Time (s)" else "%.7g" for name in columns]
    np.savetxt(file, np.column_stack(list(columns.values())), formats, ",", header=",".join(columns), comments="")
