"""Train a network for a time budget, resumably, and export it."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from tqdm import tqdm

from sharpline.errors import InputError
from sharpline.networks.card import Card
from sharpline.nn import admm, checkpoint, frequency
from sharpline.nn.direction_task import DirectionTask
from sharpline.nn.export import export
from sharpline.nn.frequency_task import FrequencyTask
from sharpline.nn.optimiser import Muon
from sharpline.nn.published_admm import PublishedAdmmTask
from sharpline.nn.published_swin import PublishedSwinTask
from sharpline.nn.task import Task
from sharpline.simulate import PAPER_POSITIONS

#: The published architectures, under recipes of our own.
PUBLISHED: dict[str, Callable[[str], Task]] = {
    "swinfreq-paper": PublishedSwinTask,
    "cvswinfreq-paper": PublishedSwinTask,
    "ldnadmm-paper": PublishedAdmmTask,
}
NETWORKS = [*frequency.PRESETS, *admm.PRESETS, *(f"{name}-zero-phase" for name in admm.PRESETS), *PUBLISHED]
CHECKPOINT_SECONDS = 20
WARM_UP_STEPS = 50
#: Streams spawned from the seed, which no plain integer seed of a test or a user can coincide with.
TRAINING_STREAM, SCORING_STREAM = 1, 2
SAME_NETWORK = "this network, with the same PyTorch on the same kind of processor"
LIKE_NETWORK = "a like network only: this one was trained by the clock, in several phases or on a GPU"


def make_task(name: str, preset: str | None = None, positions: ArrayLike | None = None) -> Task:
    if name not in NETWORKS:
        raise InputError(f"unknown network {name!r}; choose from {', '.join(NETWORKS)}")
    if name in PUBLISHED:
        if preset not in (None, "paper") or positions is not None:
            raise InputError(f"{name} is the published network, and takes no other preset and no array")
        return PUBLISHED[name](name)
    preset = preset or ("default" if "default" in frequency.PRESETS.get(name, ["default"]) else "paper")
    if name not in frequency.PRESETS:
        return DirectionTask(name, preset, PAPER_POSITIONS if positions is None else positions)
    if positions is not None:
        raise InputError(f"{name} is a frequency network and takes no array")
    return FrequencyTask(name, preset)


def train(
    name: str,
    output: str | Path,
    *,
    minutes: float = 10.0,
    steps: int | None = None,
    preset: str | None = None,
    positions: ArrayLike | None = None,
    device: str = "cpu",
    threads: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Card:
    """Train the network `name` and write it, with its card, to the ONNX file `output`.

    `positions` are a direction network's elements in wavelengths. State is kept in `output` + ".checkpoint":
    the same call resumes from it, and `minutes` counts the time already spent. `steps` takes the place of
    `minutes`, and gives the same network however fast the machine is.
    """
    if not minutes > 0:
        raise InputError(f"the time budget must be positive, not {minutes} minutes")
    if steps is not None and steps < 1:
        raise InputError(f"steps must be 1 or more, not {steps}")
    if device != "cpu" and not (device.startswith("cuda") and torch.cuda.is_available()):
        raise InputError(f"device {device!r} is not available to PyTorch here; use 'cpu'")
    output = Path(output)
    if not output.parent.is_dir():
        raise InputError(f"the folder {output.parent} does not exist")
    if threads:
        torch.set_num_threads(threads)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        task = make_task(name, preset, positions)
    task.network.to(device)
    card = fit(task, 60 * minutes, seed, output.with_name(output.name + ".checkpoint"), progress, steps)

    rng = _stream(seed, SCORING_STREAM)
    with torch.no_grad():
        scores = {name: round(value, 3) for name, value in task.score(rng).items()}
    command = f"sharpline train {name} --preset {card.preset} --steps {card.training['steps']} --seed {seed}"
    if positions is not None and card.geometry:
        command += " --array " + ",".join(f"{2 * p:g}" for p in card.geometry.positions)
    command += f" --threads {torch.get_num_threads()}" if device == "cpu" else f" --device {device}"
    gives = SAME_NETWORK if card.training.get("plan") and device == "cpu" else LIKE_NETWORK
    training = {**card.training, "scenes": task.scenes, "command": command, "command_gives": gives}
    card = replace(card, training=training, scores=scores)
    export(task.network, task.draw(3, rng)[0].cpu(), card, output)
    return card


def fit(
    task: Task,
    seconds: float,
    seed: int = 0,
    state_path: Path | None = None,
    progress: bool = False,
    steps: int | None = None,
) -> Card:
    """Optimise `task.network` for `steps`, or else `seconds`, the rate falling linearly to zero over the last 80%."""
    network, card = task.network, task.card
    optimisers = _optimisers(task)
    peak_rates = [optimiser.param_groups[0]["lr"] for optimiser in optimisers]
    if state_path and state_path.exists():
        card = checkpoint.restore(state_path, card, network, optimisers)
    step, spent = card.training.get("steps", 0), card.training.get("seconds", 0.0)
    # One command repeats a run only if every step of it was taken under the same plan.
    plan = {"steps": steps, "seed": seed, "threads": torch.get_num_threads()}
    planned = {"plan": plan} if steps and (not step or card.training.get("plan") == plan) else {}
    started, saved, average = time.monotonic() - spent, spent, None

    def done() -> float:
        return min(step / steps if steps else spent / seconds, 1.0)

    network.train()
    layout = "{l_bar}{bar}| {remaining} left{postfix}"
    with tqdm(desc=card.name, total=1.0, initial=done(), bar_format=layout, disable=not progress) as bar:
        while done() < 1:
            network.zero_grad()
            loss = task.loss(task.draw(task.recipe.batch, _stream(seed, TRAINING_STREAM, step)))
            loss.backward()
            if torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
                for optimiser, peak in zip(optimisers, peak_rates, strict=True):
                    optimiser.param_groups[0]["lr"] = peak * min(1, (step + 1) / WARM_UP_STEPS, (1 - done()) / 0.8)
                    optimiser.step()
                average = loss.item() if average is None else 0.995 * average + 0.005 * loss.item()
                bar.set_postfix_str(f"loss {average:.4f}, {step * task.recipe.batch:,} examples", refresh=False)
            step, spent = step + 1, time.monotonic() - started
            bar.update(done() - bar.n)
            taken = {"steps": step, "seconds": spent, "examples": step * task.recipe.batch}
            card = replace(card, training=taken | planned)
            if state_path and (spent - saved > min(CHECKPOINT_SECONDS, seconds / 20) or done() == 1):
                checkpoint.save(state_path, card, network, optimisers)
                saved = spent
    network.zero_grad()
    network.eval()
    return card


def _optimisers(task: Task) -> list[torch.optim.Optimizer]:
    def is_hidden_matrix(name: str, weight: torch.Tensor) -> bool:
        name = name.removesuffix(".original")  # of a parametrized weight
        is_matrix = name.endswith(("weight", "change")) and sum(size >= 8 for size in weight.shape) >= 2
        return task.recipe.muon_rate is not None and is_matrix and "taps" not in name

    named = list(task.network.named_parameters())
    rest = [weight for name, weight in named if not is_hidden_matrix(name, weight)]
    adam = torch.optim.AdamW(rest, task.recipe.adam_rate, betas=(0.9, 0.99), weight_decay=0, fused=True)
    if task.recipe.muon_rate is None:
        return [adam]
    matrices = [weight for name, weight in named if is_hidden_matrix(name, weight)]
    return [adam, Muon(matrices, task.recipe.muon_rate, weight_decay=0.02)]


def _stream(seed: int, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
