"""Roots of trigonometric polynomials that are nowhere negative, as root-MUSIC's is."""

import math

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import kernel


def inner_roots(lags: NDArray) -> NDArray[np.complex128]:
    """The n roots in the unit disc of `sum_{|d| <= n} c[d] z^-d`, given `c[0..n]` (batch, n + 1).

    `c[-d] = conj(c[d])`, so the other n roots are their mirror images `1 / conj(z)`. Aberth's iteration on
    one half takes O(n^2) steps, where the eigenvalues of the companion matrix take O((2n)^3).
    """
    degree = lags.shape[1] - 1
    start = (1 - 1 / (degree + 1)) * np.exp(2j * np.pi * (np.arange(degree) + 0.37) / degree)
    roots = np.tile(start, (len(lags), 1))
    _aberth(np.concatenate([lags[:, :0:-1].conj(), lags], axis=1), roots, np.empty(degree, bool))
    return roots


@kernel
def _aberth(coefficients: NDArray, roots: NDArray, moving: NDArray) -> None:
    degree = roots.shape[1]
    for signal in range(len(roots)):
        c, z = coefficients[signal], roots[signal]
        for k in range(degree):
            moving[k] = True
        for _ in range(100):
            for k in range(degree):
                if not moving[k]:
                    continue
                value = slope = pull = 0j
                radius, bound = abs(z[k]), 0.0
                for term in c:
                    slope = slope * z[k] + value
                    value = value * z[k] + term
                    bound = bound * radius + abs(term.real) + abs(term.imag)
                if abs(value) <= 2e-15 * bound:  # no more than the rounding error of the sum
                    moving[k] = False
                    continue
                for other in range(degree):
                    gap, mirror = z[k] - z[other], z[other].conjugate()
                    far = z[k] * mirror - 1
                    pull += gap.conjugate() * (1 / (gap.real**2 + gap.imag**2 + 1e-300))
                    pull += mirror * far.conjugate() * (1 / (far.real**2 + far.imag**2 + 1e-300))
                divisor = slope - value * pull
                size = divisor.real**2 + divisor.imag**2
                if not 0 < size < math.inf:
                    moving[k] = False
                    continue
                move = value * divisor.conjugate() * (1 / size)
                moving[k] = abs(move) > 1e-10
                z[k] -= move
                square = z[k].real ** 2 + z[k].imag ** 2
                if square > 1:
                    z[k] *= 1 / square
