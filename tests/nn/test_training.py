"""Training, checkpoints, export, and the files that they leave."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from safetensors import safe_open

import sharpline as sl
from sharpline import simulate
from sharpline.core import bumps
from sharpline.networks.card import METADATA_KEY, Card
from sharpline.networks.model import SHIPPED, open_model
from sharpline.nn import checkpoint
from sharpline.nn.export import export
from sharpline.nn.frequency import PRESETS, FrequencyNet
from sharpline.nn.frequency_task import POINTS_PER_CELL, draw_bumps
from sharpline.nn.optimiser import orthogonalise
from sharpline.nn.training import PUBLISHED, SAME_NETWORK, fit, make_task, train

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHECKPOINTS = Path(__file__).parents[2] / "checkpoints"
SMALL_ARRAY = sl.LinearArray([0, 1, 4, 6], wavelength=2)


def randomised(network):
    torch.manual_seed(0)
    for parameter in network.parameters():
        parameter.data += 0.03 * torch.randn_like(parameter)
    return network.eval()


@pytest.mark.parametrize(
    ("name", "preset"), [("swinfreq", "default"), ("cvswinfreq", "default"), ("cresfreq", "paper")]
)
def test_onnx_equals_pytorch_for_frequencies(name, preset, tmp_path):
    config = replace(PRESETS[name][preset], blocks=1, depth=2)
    network, path = randomised(FrequencyNet(config)), tmp_path / "model.onnx"
    export(network, torch.randn(3, 128 if config.tapered else 64, 2), Card(name, preset, vars(config)), path)
    inputs = torch.randn(5, 48 if config.tapered else 64, 2)
    (output,) = open_model(path).run(inputs.numpy(), "cpu", 4)
    np.testing.assert_allclose(output, network(inputs).detach(), atol=2e-4)
    assert sl.spectrum(np.exp(1j * np.arange(64)), method=path).values.shape == (4096,)
    assert str(Path(sl.__file__).parent).encode() not in path.read_bytes()


def test_onnx_equals_pytorch_for_directions(tmp_path):
    task, path = make_task("ldnadmm-paper"), tmp_path / "model.onnx"
    del task.network.stages[2:]
    network, inputs = randomised(task.network), torch.randn(5, 12, 2)
    as_trained = network.train()(inputs)
    export(network, inputs[:3], task.card, path)
    for output, expected in zip(open_model(path).run(inputs.numpy(), "cpu", 4), as_trained, strict=True):
        np.testing.assert_allclose(output, expected.detach(), atol=1e-4)


def test_training_and_inference_draw_the_same_bumps():
    values = torch.rand(2, 32, 3, generator=torch.Generator().manual_seed(0)) * torch.tensor([1, 0.5, 0.2])
    weight, offset, blur = values.double().numpy().transpose(2, 0, 1)
    grid = (np.arange(32 * POINTS_PER_CELL) / POINTS_PER_CELL - 0.5) / 32
    drawn = bumps.draw((np.arange(32) + offset) / 32, blur / 32, weight, 1 / 16, grid, 1.0)
    np.testing.assert_allclose(draw_bumps(values), drawn, atol=1e-3)


def test_orthogonalising_keeps_singular_vectors_and_evens_the_values():
    matrices = torch.randn(3, 40, 12, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalise(matrices) @ right.mT
    np.testing.assert_allclose(core, torch.eye(12).expand(3, 12, 12), atol=0.35)


@pytest.mark.parametrize(
    ("name", "preset"), [("ldnadmm-zero-phase", "paper"), ("deepfreq", None), ("cvswinfreq", None)]
)
def test_a_step_of_training_reaches_every_weight_that_it_should(name, preset):
    task = make_task(name, preset)
    task.recipe = replace(task.recipe, batch=4)
    before = torch.nn.utils.parameters_to_vector(randomised(task.network).parameters()).clone()
    fit(task, 1e-9)
    assert torch.mean((torch.nn.utils.parameters_to_vector(task.network.parameters()) != before).float()) > 0.8


def test_a_killed_run_resumes_and_its_model_serves_the_users_array(tmp_path):
    output, state = tmp_path / "mine.onnx", tmp_path / "mine.onnx.checkpoint"
    command = ["train", "admmnet", "--array", "0,1,4,6", "--minutes", "0.05", "--threads", "1", "--output", output]
    with subprocess.Popen([sys.executable, "-m", "sharpline", *command], stderr=subprocess.DEVNULL) as process:
        while not state.exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    with safe_open(state, "pt") as file:
        killed = Card.from_metadata(file.metadata(), state).training
    assert not output.exists()
    # A budget already spent trains no further, which shows that the steps were taken over.
    options = {"positions": SMALL_ARRAY.positions_wavelengths, "progress": False}
    task = make_task("admmnet", positions=options["positions"])
    assert fit(task, killed["seconds"], state_path=state).training == killed
    card = train("admmnet", output, minutes=0.05, **options)
    assert card.training["steps"] > killed["steps"]
    assert "--array 0,1,4,6" in card.training["command"]
    assert card.training["command_gives"] != SAME_NETWORK
    scenes = simulate.direction_scenes([[-25.0]] * 20, 25, positions=options["positions"], seed=1)
    sources = sl.estimate_directions(scenes.samples, SMALL_ARRAY, method=output, count=1, snapshot_axis=None)
    assert np.abs(sources.angle_deg + 25).max() < 5
    with pytest.raises(sl.InputError, match="another network or array"):
        train("ldnadmm", output, **options)


def test_files_of_format_version_1_still_open():
    """The fixtures hold a one-stage ADMM-Net for a four-element array, and a one-layer SwinFreq."""
    y = SMALL_ARRAY.steering([10])[:, 0]
    sources = sl.estimate_directions(y, SMALL_ARRAY, method=FIXTURES / "directions-v1.onnx", count=1)
    assert sources.angle_deg[0] == pytest.approx(10, abs=1)
    lines = sl.estimate_frequencies(np.exp(1j * np.arange(32)), method=FIXTURES / "frequencies-v1.onnx", count=1)
    assert lines.frequency[0] == pytest.approx(0.5 / np.pi, abs=0.005)

    task = make_task("admmnet", positions=SMALL_ARRAY.positions_wavelengths)
    del task.network.stages[1:]
    task.card.architecture["stages"] = 1
    card = fit(task, 1e-3, state_path=FIXTURES / "directions-v1.state")
    inputs = torch.randn(2, 4, 2)
    expected, _ = open_model(FIXTURES / "directions-v1.onnx").run(inputs.numpy(), "cpu", 2)
    np.testing.assert_allclose(task.network(inputs)[0].detach(), expected, atol=1e-5)
    assert card.training["steps"] > 0


def test_a_newer_or_damaged_file_gets_a_clear_error(tmp_path):
    model, path = onnx.load(FIXTURES / "frequencies-v1.onnx"), tmp_path / "model.onnx"
    (entry,) = (entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    card = json.loads(entry.value)
    for value, message in [
        (json.dumps(card | {"format_version": 99}), "version 99, newer than"),
        (json.dumps(card | {"architecture": {}}), "damaged"),
        ("{", "damaged"),
    ]:
        entry.value = value
        onnx.save(model, path)
        with pytest.raises(sl.InputError, match=message):
            sl.spectrum(np.ones(64), method=path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(sl.InputError, match="damaged"):
        sl.spectrum(np.ones(64), method=path)

    task, state = make_task("admmnet"), shutil.copy(FIXTURES / "directions-v1.state", tmp_path)
    Path(state).write_bytes(Path(state).read_bytes()[:-100])
    with pytest.raises(sl.InputError, match="damaged"):
        checkpoint.restore(Path(state), task.card, task.network, [])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", ["ldnadmm", "cvswinfreq"])
def test_training_on_cuda(name, tmp_path):
    assert train(name, tmp_path / "model.onnx", minutes=0.1, device="cuda", progress=False).training["steps"] > 1


@pytest.mark.parametrize("name", ["swinfreq-paper", "ldnadmm-paper"])
def test_a_budget_of_steps_gives_the_same_network_if_interrupted_and_another_if_extended(name, tmp_path):
    def trained(state, steps=3, batches=3):
        torch.manual_seed(0)
        task = make_task(name)
        draw, allowed = task.draw, iter(range(batches))
        task.draw = lambda size, rng: (next(allowed), draw(8, rng))[1]
        card = fit(task, 1e-9, state_path=tmp_path / state, steps=steps)
        return torch.nn.utils.parameters_to_vector(task.network.parameters()), card.training

    with pytest.raises(StopIteration):
        trained("broken", batches=2)
    (whole, _), (resumed, training) = trained("whole"), trained("broken", batches=1)
    assert torch.equal(whole, resumed)
    assert training["plan"]["steps"] == 3
    assert "plan" not in trained("whole", steps=4)[1]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_kept_checkpoint_is_the_shipped_network_and_trains_on(name, tmp_path):
    task, model = make_task(name), open_model(SHIPPED / f"{name}.onnx")
    state, steps = Path(shutil.copy(CHECKPOINTS / f"{name}.onnx.checkpoint", tmp_path)), model.card.training["steps"]
    task.recipe = replace(task.recipe, batch=8)
    assert state.stat().st_size < 5e6
    assert fit(task, 1, state_path=state, steps=steps).architecture == model.card.architecture
    inputs = task.draw(8, np.random.default_rng(0))[0]
    with torch.no_grad():
        expected = task.network(inputs)
    expected = expected[0] if model.card.geometry else expected
    np.testing.assert_allclose(model.run(inputs.numpy(), "cpu", 8)[0], expected, atol=1e-3 * float(expected.max()))
    assert fit(task, 1, state_path=state, steps=steps + 1).training["steps"] == steps + 1
