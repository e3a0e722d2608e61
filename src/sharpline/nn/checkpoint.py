"""Training state on disk, as safetensors: nothing in a checkpoint is executed when it is opened."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path
from sharpline.networks.card import Card


def save(path: Path, card: Card, network: torch.nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser{number}/{index}/{name}": value for name, value in state.items()}
    with atomic_path(path) as partial:
        save_file({name: value.contiguous() for name, value in tensors.items()}, partial, card.to_metadata())


def restore(path: Path, expected: Card, network: torch.nn.Module, optimisers: list[torch.optim.Optimizer]) -> Card:
    """Load the state in `path`, which must be that of the network `expected` describes; return its card."""
    try:
        with safe_open(path, "pt") as file:
            card = Card.from_metadata(file.metadata() or {}, path)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except SafetensorError as error:
        raise InputError(f"the checkpoint {path} is damaged; delete it to start again") from error
    if (card.name, card.architecture, card.geometry) != (expected.name, expected.architecture, expected.geometry):
        raise InputError(f"{path} is a checkpoint of another network or array; choose another --output")

    def under(prefix: str) -> dict[str, torch.Tensor]:
        return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}

    network.load_state_dict(under("network/"))
    for number, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in under(f"optimiser{number}/").items():
            index, name = key.split("/")
            state.setdefault(int(index), {})[name] = value
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return card
