import numpy as np
import pytest
from numpy.testing import assert_allclose

from sharpline.core.bounds import cramer_rao, cramer_rao_deg
from sharpline.simulate import PAPER_POSITIONS


@pytest.mark.parametrize("snapshots", [1, 9])
def test_one_tone_has_rife_and_boorstyns_bound(snapshots):
    n, snr = 64, 2**2 / 0.5
    expected = np.sqrt(6 / (snr * snapshots * n * (n**2 - 1))) / (2 * np.pi)
    assert_allclose(cramer_rao(np.arange(n), [0.2], [2j], 0.5, snapshots), expected)


def test_one_angle_depends_on_the_spread_of_the_elements_and_the_cosine():
    spread = np.sum((PAPER_POSITIONS - PAPER_POSITIONS.mean()) ** 2)
    expected = np.degrees(np.sqrt(0.1 / (2 * spread)) / (2 * np.pi)) * np.array([[1], [2]])
    assert_allclose(cramer_rao_deg(PAPER_POSITIONS, [[0.0], [60.0]], [1], [0.1, 0.1]), expected)


def test_a_close_pair_has_the_inverse_of_the_numerical_fisher_information():
    def model(theta):
        return np.exp(2j * np.pi * np.outer(PAPER_POSITIONS, theta[:2])) @ (theta[2:4] + 1j * theta[4:])

    theta = np.array([0.1, 0.14, 1, -0.3, 0.2, 0.6])
    slopes = np.array([(model(theta + step) - model(theta - step)) / 2e-6 for step in 1e-6 * np.eye(6)])
    expected = np.sqrt(np.diag(np.linalg.inv(2 * (slopes.conj() @ slopes.T).real / 0.2))[:2])
    assert_allclose(cramer_rao(PAPER_POSITIONS, theta[:2], theta[2:4] + 1j * theta[4:], 0.2), expected, rtol=1e-6)
