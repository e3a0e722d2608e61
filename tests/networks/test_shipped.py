"""The shipped weights, through the public functions."""

import numpy as np
import pytest

import sharpline as sl
from sharpline import metrics, simulate
from sharpline.networks.intensity import equal_mass_medians
from sharpline.networks.model import SHIPPED, open_model

PAPER = sl.LinearArray(simulate.PAPER_POSITIONS, wavelength=1)
FREQUENCY_NETWORKS = pytest.mark.parametrize("method", ["swinfreq", "cvswinfreq", "cresfreq"])


def resolved(method, separation, snr_db, **options):
    angles = simulate.paper_angles(1000, separation, seed=41)
    scenes = simulate.direction_scenes(angles, snr_db, zero_phase=method != "ldnadmm", seed=42)
    sources = sl.estimate_directions(scenes.samples, PAPER, count=2, method=method, snapshot_axis=None, **options)
    return metrics.pair_resolved(sources.angle_deg, angles).mean()


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.onnx")), ids=lambda path: path.stem)
def test_each_file_is_small_and_carries_its_card(path):
    card = open_model(path).card
    assert path.stat().st_size < 5e6
    assert card.name == path.stem
    assert card.scores
    assert card.training["command"].startswith(f"sharpline train {path.stem}")
    assert f"--steps {card.training['steps']} " in card.training["command"]
    assert card.training["command_gives"].startswith("this network" if "plan" in card.training else "a like network")


@FREQUENCY_NETWORKS
def test_psnr_on_fresh_scenes(method):
    scenes = simulate.frequency_scenes(200, 20 + simulate.LABEL_OFFSET_DB, seed=43)
    values = sl.spectrum(scenes.samples, method=method).values
    assert metrics.psnr(values, metrics.target_spectrum(scenes.location)).mean() > 30.5


@FREQUENCY_NETWORKS
@pytest.mark.parametrize("length", [16, 21, 50, 200, 512])
def test_any_length_resolves_a_pair_inside_one_bin(method, length):
    scenes = simulate.line_pairs(20, 0.8, 25, length=length, seed=length)
    lines = sl.estimate_frequencies(scenes.samples, method=method, count=2)
    assert np.median(np.abs(lines.frequency - scenes.location)) * length < 0.05


@FREQUENCY_NETWORKS
def test_a_shift_across_the_wrap_only_rolls_the_spectrum(method):
    x = simulate.frequency_scenes(8, 20, seed=44).samples
    x[:, 0] = 0  # nothing may be divided by the first sample
    shifted = sl.spectrum(x * np.exp(2j * np.pi * 1901 / 4096 * np.arange(64)), method=method).values
    np.testing.assert_allclose(shifted, np.roll(sl.spectrum(x, method=method).values, 1901, axis=1), atol=2e-3)


@pytest.mark.parametrize("length", [15, 513])
def test_other_lengths_are_refused(length):
    with pytest.raises(sl.InputError, match=r"takes 16 to 512 samples.*'auto'"):
        sl.spectrum(np.ones(length, complex), method="swinfreq")


@pytest.mark.parametrize(
    ("method", "separation", "snr_db", "least"),
    [
        ("ldnadmm-paper", 2, 0, 0.95),
        ("ldnadmm-zero-phase", 2, 0, 0.95),
        ("admmnet-zero-phase", 4, 0, 0.9),
        ("ldnadmm", 4, 0, 0.7),
        ("ldnadmm", 2, 10, 0.6),
    ],
)
def test_resolution_in_the_sector(method, separation, snr_db, least):
    assert resolved(method, separation, snr_db, fov_deg=(-6, 6)) >= least


def test_the_spatial_filter_serves_several_sectors():
    angles = np.array([[-55, -49, 40]] * 200)
    y = simulate.direction_scenes(angles, 25, seed=45).samples
    sources = sl.estimate_directions(y, PAPER, method="ldnadmm", count=3, snapshot_axis=None)
    assert np.mean(np.abs(sources.angle_deg - angles).max(axis=1) < 1) > 0.9
    inside = sl.estimate_directions(y, PAPER, method="ldnadmm", fov_deg=(30, 50), snapshot_axis=None)
    assert np.mean((inside.count == 1) & (np.abs(inside.angle_deg[:, 0] - 40) < 1)) > 0.9


def test_another_array_is_refused_with_the_command_that_trains_for_it():
    with pytest.raises(sl.InputError, match="sharpline train ldnadmm --array 0,1,2,3 "):
        sl.estimate_directions(np.ones(4, complex), sl.LinearArray.uniform(4), method="ldnadmm")


def test_the_denoiser_works_alone_in_any_element_order():
    scenes = simulate.direction_scenes(simulate.paper_angles(300, seed=46) + 30, 3, seed=47)
    order = np.random.default_rng(0).permutation(12)
    denoised = sl.denoise(5 * scenes.samples[:, order], sl.LinearArray(PAPER.positions[order], wavelength=1)) / 5
    assert np.mean(np.abs(denoised - scenes.clean[:, order]) ** 2) < 0.5 * scenes.noise_power[0]


def test_equal_mass_medians_are_the_quartiles_of_a_flat_intensity():
    found = equal_mass_medians(np.ones((2, 100)), np.arange(100) + 0.5, np.array([2, 1]), False)
    np.testing.assert_allclose(found, [[25, 75], [50, np.nan]])


def test_cuda_is_used_or_refused_but_never_ignored():
    import onnxruntime

    x = simulate.frequency_scenes(2, 20, seed=1).samples
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        on_gpu = sl.spectrum(x, method="swinfreq", device="cuda").values
        np.testing.assert_allclose(on_gpu, sl.spectrum(x, method="swinfreq").values, atol=0.02)
    else:
        with pytest.raises(sl.InputError, match="onnxruntime-gpu"):
            sl.spectrum(x, method="swinfreq", device="cuda")
