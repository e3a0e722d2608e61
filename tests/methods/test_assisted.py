"""A method that is not assisted runs no search of the engine's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sharpline as sl
from sharpline import methods, simulate
from sharpline.engine import routing

PAPER = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)


@pytest.fixture(autouse=True)
def no_search(monkeypatch):
    def refuse(*arguments):
        raise RuntimeError("the engine searched")

    monkeypatch.setattr(routing, "solve", refuse)


@pytest.mark.parametrize(
    "make",
    [
        lambda **options: methods.network("swinfreq", **options),
        lambda **options: methods.Music(counting="sorte", **options),
        lambda **options: methods.Omp(counting="sorte", **options),
    ],
)
@pytest.mark.parametrize("real", [False, True])
def test_lines_are_counted_and_found_alone(make, real):
    x = simulate.observe(np.arange(64), [[0.1, 0.3]], 1, 25, seed=0).samples[0]
    x = 7 + x.real if real else x
    assert_allclose(sl.estimate_frequencies(x, method=make(assisted=False)).frequency, [0.1, 0.3], atol=1e-3)
    with pytest.raises(RuntimeError, match="searched"):
        sl.estimate_frequencies(x, method=make())


@pytest.mark.parametrize("angles", [[1.0], [-2.0, 2.0]])
def test_the_published_network_counts_and_places_targets_alone(angles):
    y = simulate.direction_scenes([angles], 15, zero_phase=True, seed=0).samples[0]
    method = methods.network("ldnadmm-paper", assisted=False)
    assert_allclose(sl.estimate_directions(y, PAPER, fov_deg=(-6, 6), method=method).angle_deg, angles, atol=0.4)


def test_what_only_the_survey_could_tell_is_asked_for():
    y = PAPER.steering([1])[:, 0]
    with pytest.raises(sl.InputError, match="field of view within 6°"):
        sl.estimate_directions(y, PAPER, method=methods.network("ldnadmm", assisted=False))
    with pytest.raises(sl.InputError, match="needs a count"):
        sl.estimate_directions(y, PAPER, method=methods.Omp(assisted=False))
    with pytest.raises(sl.InputError, match="neither a shipped network nor a model file"):
        methods.network("music")
