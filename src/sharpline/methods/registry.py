"""The one table of method names."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

from sharpline.errors import InputError
from sharpline.methods.base import Method


class Entry(NamedTuple):
    factory: str  #: "module:callable" under `sharpline.methods`, imported on first use
    frequencies: bool
    directions: bool
    summary: str
    arguments: tuple = ()


def _network(name: str, directions: bool, summary: str) -> Entry:
    return Entry("networks:network", not directions, directions, summary, (name,))


METHODS: dict[str, Entry] = {
    "auto": Entry("likelihood:Bayes", True, True, "the default, which is bayes"),
    "bayes": Entry("likelihood:Bayes", True, True, "posterior over count and locations; any sampling"),
    "ml": Entry("likelihood:MaximumLikelihood", True, True, "likelihood fit; any sampling; the fastest"),
    "periodogram": Entry("periodogram:Periodogram", True, True, "the FFT's peaks; any sampling"),
    "bartlett": Entry("periodogram:Bartlett", True, True, "the same, as arrays call it: a plain beamformer"),
    "capon": Entry("subspace:Capon", True, True, "minimum variance; even spacing or several snapshots"),
    "music": Entry("subspace:Music", True, True, "noise subspace search; likewise"),
    "root-music": Entry("subspace:RootMusic", True, True, "the same by polynomial roots; likewise"),
    "esprit": Entry("subspace:Esprit", True, True, "shift invariance; even spacing"),
    "omp": Entry("omp:Omp", True, True, "orthogonal matching pursuit; any sampling"),
    "ista": Entry("sparse:Ista", True, True, "lasso by iterative thresholding; up to 512 samples"),
    "admm": Entry("sparse:Admm", True, True, "lasso by ADMM; up to 512 samples"),
    "sbl": Entry("sparse:Sbl", True, True, "sparse Bayesian learning; up to 256 samples"),
    "swinfreq": _network("swinfreq", False, "Swin transformer; 16 to 512 evenly spaced samples"),
    "cvswinfreq": _network("cvswinfreq", False, "complex-valued Swin transformer; likewise"),
    "cresfreq": _network("cresfreq", False, "residual convolutional network; likewise"),
    "swinfreq-paper": _network("swinfreq-paper", False, "SwinFreq as published; 64 evenly spaced samples"),
    "cvswinfreq-paper": _network("cvswinfreq-paper", False, "CVSwinFreq as published; likewise"),
    "ldnadmm": _network("ldnadmm", True, "unfolded ADMM with a denoiser; one snapshot of the paper's array"),
    "admmnet": _network("admmnet", True, "the same without the denoiser"),
    "ldnadmm-zero-phase": _network("ldnadmm-zero-phase", True, "assumes unit targets of phase 0, as the paper"),
    "admmnet-zero-phase": _network("admmnet-zero-phase", True, "the same without the denoiser"),
    "ldnadmm-paper": _network("ldnadmm-paper", True, "LDnADMM-Net as published; unit targets of phase 0"),
}

MethodLike = str | os.PathLike[str] | Method


def resolve(method: MethodLike, directions: bool) -> Method:
    """The method for a name, a configured method or the path of a trained model."""
    if isinstance(method, Method):
        return method
    entry = METHODS.get(method.lower()) if isinstance(method, str) else None
    if entry is None:
        if isinstance(method, str | os.PathLike) and os.path.isfile(method):
            entry = Entry("networks:network", True, True, "", (method,))
        else:
            known = [name for name, e in METHODS.items() if (e.directions if directions else e.frequencies)]
            raise InputError(f"unknown method {str(method)!r}: it is not a model file, nor one of {', '.join(known)}")
    if not (entry.directions if directions else entry.frequencies):
        raise InputError(f"method {method!r} estimates {'frequencies' if directions else 'directions'} only")
    return _factory(entry.factory)(*entry.arguments) if entry.arguments else _with_defaults(entry.factory)


@cache
def _with_defaults(path: str) -> Method:
    return _factory(path)()


@cache
def _factory(path: str) -> Callable[..., Method]:
    module, name = path.split(":")
    return getattr(import_module(f"sharpline.methods.{module}"), name)
