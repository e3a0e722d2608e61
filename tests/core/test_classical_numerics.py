"""The pieces under the classical methods, each against its plain definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sharpline.core import counting
from sharpline.core.fourier import fourier
from sharpline.core.roots import inner_roots
from sharpline.simulate import complex_noise

IRREGULAR = np.append(0, np.sort(np.random.default_rng(0).uniform(0, 300, 299)))


@pytest.mark.parametrize(
    ("offsets", "step", "grid"),
    [
        (np.arange(50.0), 1.0, np.arange(256) / 256 - 0.5),
        (np.arange(50.0), 1.0, np.linspace(-0.5, 0.5, 33)),
        (np.array([0, 1, 1, 4, 9, 10, 11, 15]) / 2, 0.5, np.linspace(-1, 1, 129)),
        (np.arange(50.0), 1.0, np.sin(np.linspace(-1, 1, 99))),
        (IRREGULAR, None, np.linspace(0.1, 2, 1001)),
        (IRREGULAR, None, np.geomspace(0.1, 2, 1001)),
    ],
    ids=["padded", "folded", "gaps and repeats", "uneven grid", "factored", "in blocks"],
)
def test_every_route_of_the_transform_is_the_plain_sum(offsets, step, grid):
    x = complex_noise((2, 3, len(offsets)), 0)
    assert_allclose(fourier(x, offsets, step, grid), x @ np.exp(-2j * np.pi * np.outer(offsets, grid)), atol=1e-9)


@pytest.mark.parametrize("degree", [1, 7, 40])
def test_the_roots_of_an_autocorrelation_are_those_it_was_made_from(degree):
    rng = np.random.default_rng(degree)
    roots = rng.uniform(0.8, 0.999, degree) * np.exp(2j * np.pi * (np.arange(degree) + rng.random(degree)) / degree)
    taps = np.poly(roots)
    found = inner_roots(np.correlate(taps, taps, "full")[None, degree:])[0]
    assert_allclose(np.sort_complex(found), np.sort_complex(roots), atol=1e-7)


def test_the_rules_are_their_formulas():
    looks, size = 40, 8
    data = complex_noise((200, size, looks), 0) * np.array([3, 1.6, 1.4, 1, 1, 1, 1, 1])[:, None]
    eigenvalues = np.linalg.svd(data, compute_uv=False) ** 2
    for row, aic, mdl, sorte in zip(
        eigenvalues, *(rule(eigenvalues, looks) for rule in counting.RULES.values()), strict=True
    ):
        k = np.arange(size)
        likelihood = looks * np.array([np.sum(np.log(row[i:] / row[i:].mean())) for i in k])
        assert aic == np.argmin(-2 * likelihood + 2 * k * (2 * size - k))
        assert mdl == np.argmin(-likelihood + 0.5 * k * (2 * size - k) * np.log(looks))
        gaps = -np.diff(row)
        assert sorte == 1 + np.argmin([gaps[i + 1 :].var() / gaps[i:].var() for i in range(size - 3)])
