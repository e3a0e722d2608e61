"""The methods that the frequency paper's experiments compare, and their spectra on one scale."""

import numpy as np
from numpy.typing import NDArray

from sharpline.api.frequencies import spectrum
from sharpline.methods import Music, Omp, network
from sharpline.methods.registry import MethodLike
from sharpline.papers.settings import Settings

NETWORKS = ("swinfreq", "cvswinfreq", "cresfreq")
#: The published architectures, which take 64 samples only.
PUBLISHED = ("swinfreq-paper", "cvswinfreq-paper")


def contenders(length: int = 64) -> dict[str, MethodLike]:
    """As in the paper, no network or baseline has help from `ml`, but for the periodogram's count."""
    return {
        **{name: network(name, assisted=False) for name in PUBLISHED * (length == 64) + NETWORKS},
        **{name: name for name in ("auto", "ml", "periodogram")},
        "music, AIC": Music(counting="aic", assisted=False),
        "music, SORTE": Music(counting="sorte", assisted=False),
        "omp, AIC": Omp(counting="aic", assisted=False),
        "omp, SORTE": Omp(counting="sorte", assisted=False),
    }


def unit_spectrum(samples: NDArray, method: MethodLike, settings: Settings, size: int = 4096) -> NDArray[np.float64]:
    """A "lines" spectrum as it is; any other with its floor taken off and its peak scaled to about 1."""
    result = spectrum(samples, method=method, size=size, workers=settings.workers)
    if result.kind == "lines":
        return result.values
    peak = result.values.max(axis=-1, keepdims=True)
    return (result.values - result.values.min(axis=-1, keepdims=True)) / np.where(peak > 0, peak, 1)
