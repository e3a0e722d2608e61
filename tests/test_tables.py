import numpy as np
import pytest

from sharpline.api.results import Sources
from sharpline.report.estimates import remarks
from sharpline.report.text import with_error


def sources(angles, stds, residual=0.01):
    ones = np.ones(len(angles))
    return Sources(
        angle_deg=np.array(angles, float),
        angle_std_deg=np.array(stds, float),
        amplitude=ones,
        phase=ones,
        probability=ones,
        coefficients=ones + 0j,
        count=len(angles),
        noise_power=0.1,
        residual_fraction=residual,
        method="ml",
        resolution=1 / 6,
    )


@pytest.mark.parametrize(
    ("value", "std", "text"),
    [
        (50.033126, 0.000412, "50.03313 ± 0.00041"),
        (123456.7, 234, "123460 ± 230"),
        (1.23456, 0.0996, "1.23 ± 0.10"),
        (-0.001, 0.5, "0.00 ± 0.50"),
        (2.4412341e9, 1.2e4, "(2.441234 ± 0.000012)e9"),
        (2.23642e-5, 3e-10, "(22.36420 ± 0.00030)e-6"),
        (0.25, 1e-30, "0.25000000000000 ± 0.00000000000025"),
        (0.25, np.nan, "0.25"),
        (np.nan, np.nan, "not found"),
    ],
)
def test_values_are_rounded_to_their_error(value, std, text):
    assert with_error(value, std) == text


@pytest.mark.parametrize(
    ("result", "tags"),
    [
        (sources([-2, 3], [0.2, 0.2]), []),
        (sources([], [], residual=1), []),
        (sources([10], [0.2], residual=0.7), ["poor fit"]),
        (sources([1, 3], [0.8, 0.8]), ["barely separated"]),
        (sources([1], [2]), ["may be a pair"]),
        (sources([-80], [1]), ["near endfire"]),
    ],
)
def test_doubts_are_put_in_words(result, tags):
    assert list(remarks(result)) == tags
    assert str(result).count("Note: ") == len(tags)
