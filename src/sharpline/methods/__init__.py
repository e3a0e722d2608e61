"""The estimators, one file per family. `registry` lists them by name; the classes here take settings."""

from typing import TYPE_CHECKING

from sharpline.core.lazy import lazy_exports

if TYPE_CHECKING:
    from sharpline.methods.networks import network as network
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

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "networks": ["network"],
        "omp": ["Omp"],
        "periodogram": ["Bartlett", "Periodogram"],
        "sparse": ["Admm", "Ista", "Sbl"],
        "subspace": ["Capon", "Esprit", "Music", "RootMusic"],
    },
)
