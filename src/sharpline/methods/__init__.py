"""The estimators, one file per family. `registry` lists them by name; the classes here take settings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Classes are imported on first use, since listing the methods needs none of them.
if TYPE_CHECKING:
    from sharpline.methods.omp import Omp as Omp
    from sharpline.methods.periodogram import Bartlett as Bartlett
    from sharpline.methods.periodogram import Periodogram as Periodogram
    from sharpline.methods.sparse import Admm as Admm
    from sharpline.methods.sparse import Ista as Ista
    from sharpline.methods.sparse import Sbl as Sbl
    from sharpline.methods.subspace import Capon as Capon
    from sharpline.methods.subspace import Esprit as Esprit
    from sharpline.methods.subspace import Music as Music
    from sharpline.methods.subspace import RootMusic as RootMusic

_EXPORTS = {
    "omp": ["Omp"],
    "periodogram": ["Bartlett", "Periodogram"],
    "sparse": ["Admm", "Ista", "Sbl"],
    "subspace": ["Capon", "Esprit", "Music", "RootMusic"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
