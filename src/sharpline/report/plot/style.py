"""The look that all pictures share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ESTIMATE, ORDINARY, RESIDUAL = "#c4342b", "#6b7a8f", "#1f77b4"
LEVELS = {"power": "power (dB)", "pseudo": "pseudo-spectrum (dB)", "lines": "line strength"}
STYLE: dict[Any, Any] = {
    "figure.figsize": (8, 4.2),
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "image.cmap": "magma",
}


def decibels(power: ArrayLike) -> NDArray[np.float64]:
    return 10 * np.log10(np.maximum(power, 1e-300, dtype=np.float64))
