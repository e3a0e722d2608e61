"""The sampling of an array that is no line. A location is an azimuth, and has an elevation beside it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sharpline.core.beam import GRATING_LEVEL
from sharpline.core.sampling import Interval, Sampling
from sharpline.core.view import THIN, View, bearings, gratings, unit_vectors

#: An axis along which the array is thinner than this counts as this wide, in bins per unit of `n`.
LEAST_RADIUS = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Aperture(Sampling):
    """`positions` are (elements, axes), so that `y[m] = sum_k c_k exp(j 2 pi positions[m] . n_k)`.

    `domain` is a whole turn, and `band` and `elevation` are the field of view, in radians.
    """

    view: View
    elevation: Interval

    @staticmethod
    def of(places: NDArray, view: View, azimuth: Interval, elevation: Interval) -> "Aperture":
        domain = sum(azimuth) / 2 - math.pi, sum(azimuth) / 2 + math.pi
        band = domain if azimuth[1] - azimuth[0] > math.tau - 1e-9 else azimuth
        return Aperture(places @ view.frame.T, None, domain, band, is_array=True, view=view, elevation=elevation)

    @cached_property
    def radius(self) -> NDArray[np.float64]:
        """Bins per unit of `n`, along each axis."""
        return np.maximum(12**0.5 * self.positions.std(axis=0), LEAST_RADIUS)

    @cached_property
    def extent(self) -> float:
        return float(self.radius.max())

    @property
    def span(self) -> float:
        return self.extent

    @cached_property
    def period(self) -> float:
        return math.tau

    @cached_property
    def banded(self) -> bool:
        return not self.wants(self.view.outward(self.lattice(12 / self.radius))).all()

    @property
    def centre(self) -> NDArray[np.float64]:
        """The direction in the middle of the field of view."""
        return unit_vectors(sum(self.band) / 2, sum(self.elevation) / 2)

    @property
    def search_size(self) -> float:
        """About how many values it takes to search all directions, at three cells to a bin."""
        sides = np.sort(6 * self.radius + 1)
        cells = np.pi * sides[1:].prod() if self.view.is_curved else np.pi / 4 * sides.prod()
        return float(max(len(self) * cells, 4 * sides.prod()))

    @cached_property
    def _distinct(self) -> int:
        return len(np.unique(self.positions.round(9), axis=0))

    def identifiable(self, snapshots: int = 1) -> int:
        angles = len(self.radius) - self.view.is_curved
        return max(0, min((2 * self._distinct * snapshots - 1) // (2 * snapshots + angles), self._distinct - 1))

    def wants(self, u: NDArray) -> NDArray[np.bool_]:
        """Which of the directions (..., 3) lie in the field of view."""
        azimuth, elevation = bearings(u, sum(self.domain) / 2)
        beyond = np.maximum(self.band[0] - azimuth, azimuth - self.band[1])
        return np.maximum(beyond, np.maximum(self.elevation[0] - elevation, elevation - self.elevation[1])) <= 1e-7

    def waves(self, azimuth: NDArray, elevation: NDArray | None = None) -> NDArray[np.complex128]:
        assert elevation is not None
        n = self.view.inward(unit_vectors(np.nan_to_num(azimuth), np.nan_to_num(elevation)))
        return np.exp(2j * np.pi * self.positions @ n.swapaxes(-1, -2)) * ~np.isnan(azimuth)[..., None, :]

    def lattice(self, per_bin: NDArray | float) -> NDArray[np.float64]:
        """Values of `n` (cells, axes) that cover all directions, about `per_bin` to a bin along each axis."""
        density = self.radius * per_bin
        steps = [np.arange(-(most := math.ceil(own)), most + 1) / own for own in density]
        n = np.stack(np.meshgrid(*steps, indexing="ij"), axis=-1).reshape(-1, len(steps))
        size = np.linalg.norm(n, axis=1) + 1e-300
        outside = (size - 1) * size / (np.linalg.norm(n / density, axis=1) + 1e-300)  # in cells, about
        kept = (outside <= 0.5) & ((outside > -0.5) & n.any(axis=1) | (not self.view.is_curved))
        return self.view.inward(self.view.outward(n[kept]))

    def cells(self, per_bin: float) -> NDArray[np.float64]:
        """The lattice, less those cells outside the field of view that look like a direction in it."""
        n = self.lattice(per_bin)
        return n[self.wants(self.view.outward(n)) | ~self.has_wanted_twin(n, 0.5 / (per_bin * self.extent))]

    def has_wanted_twin(self, n: NDArray, slack: float) -> NDArray[np.bool_]:
        """Whether another direction in the field of view looks the same as each `n`, to within `slack` of it."""
        view, found = self.view, np.zeros(len(n), bool)
        for grating in self._gratings:
            past = np.linalg.norm(n + grating, axis=1) - 1
            found |= (np.abs(past) < slack if view.is_curved else past < 0) & self.wants(view.outward(n + grating))
        if (thin := self.mirror_axis) is not None:
            mirrored = n * np.where(np.arange(n.shape[1]) == thin, -1, 1)
            found |= (np.abs(n[:, thin]) > 0.02) & self.wants(view.outward(mirrored))
        return found

    @cached_property
    def mirror_axis(self) -> int | None:
        """The axis of an array that is almost flat, along which it cannot tell its two sides apart."""
        alike = np.abs(np.exp(4j * np.pi * self.positions).mean(axis=0)) ** 2 > GRATING_LEVEL
        thin = np.flatnonzero(alike & (self.positions.std(axis=0) < THIN))
        return int(thin[0]) if self.view.is_curved and thin.size else None

    @cached_property
    def _gratings(self) -> NDArray[np.float64]:
        return gratings(self.positions)
