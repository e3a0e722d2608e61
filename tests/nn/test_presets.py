"""The `paper` presets have the published sizes, and an untrained ADMM-Net is ADMM."""

from operator import attrgetter

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from sharpline.nn import admm, frequency
from sharpline.nn.training import make_task
from sharpline.simulate import PAPER_POSITIONS, complex_noise

DICTIONARY = np.exp(2j * np.pi * np.outer(PAPER_POSITIONS, np.sin(np.radians(np.linspace(-6, 6, 121)))))


@pytest.mark.parametrize(("name", "published"), [("swinfreq", 250_000), ("cvswinfreq", 260_000), ("cresfreq", 282_000)])
def test_published_parameter_counts(name, published):
    network = frequency.FrequencyNet(frequency.PRESETS[name]["paper"])
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(published, rel=0.015)


@pytest.mark.parametrize("name", frequency.PRESETS)
def test_published_input_and_output_sizes(name):
    samples, outputs = (50, 1000) if name == "deepfreq" else (64, 4096)
    network = frequency.FrequencyNet(frequency.PRESETS[name]["paper"])
    assert network(torch.randn(2, samples, 2)).shape == (2, outputs)


def test_the_papers_denoiser_has_fifteen_layers_of_64_kernels_of_length_three_in_ten_stages():
    stages = admm.AdmmNet(admm.PRESETS["ldnadmm"]["paper"], DICTIONARY).stages
    shapes = [layer.weight.shape for layer in stages[0].denoiser.modules() if isinstance(layer, torch.nn.Conv1d)]
    assert shapes == [(64, 2, 3), *[(64, 64, 3)] * 13, (2, 64, 3)]
    assert len(stages) == 10


@pytest.mark.parametrize("name", admm.PRESETS)
@pytest.mark.parametrize("preset", ["paper", "default"])
def test_an_untrained_network_is_ten_iterations_of_admm(name, preset):
    y = 3 * DICTIONARY[:, [30, 80]] + complex_noise((12, 2), 0)
    sparsity, rho = 0.05, 5.0

    def soft(part):
        return np.sign(part) * np.maximum(np.abs(part) - sparsity / rho, 0)

    z = u = np.zeros((121, 2))
    for _ in range(10):
        x = np.linalg.solve(
            DICTIONARY.conj().T @ DICTIONARY + rho * np.eye(121), DICTIONARY.conj().T @ y + rho * (z - u)
        )
        z = soft((x + u).real) + 1j * soft((x + u).imag)
        u = u + x - z

    parts = torch.view_as_real(torch.tensor(y.T, dtype=torch.complex64))
    with torch.no_grad():
        spectrum, denoised = admm.AdmmNet(admm.PRESETS[name][preset], DICTIONARY)(parts)
    assert np.abs(z).max() > 0.1
    assert_allclose(spectrum[:, 0].numpy() + 1j * spectrum[:, 1].numpy(), z.T, atol=1e-5)
    assert torch.equal(denoised, parts)


def test_the_trained_published_network_is_the_papers_with_one_denoiser_for_all_stages():
    def shapes(network, names):
        return [attrgetter(name)(network).shape for name in names]

    ours, papers = make_task("ldnadmm-paper"), make_task("ldnadmm-zero-phase", "paper")
    assert ours.card.geometry == papers.card.geometry
    assert ours.card.architecture.items() > papers.card.architecture.items()
    for stage in ours.network.stages:
        assert shapes(stage, ["w1_change", "w2_change"]) == [(2, 12, 121), (2, 121, 121)]
    denoiser = papers.network.stages[0].denoiser
    assert shapes(ours.network.denoiser, denoiser.state_dict()) == shapes(denoiser, denoiser.state_dict())
