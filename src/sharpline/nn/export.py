"""A trained network as one ONNX file that carries its card."""

import logging
import warnings
from pathlib import Path

import torch
from torch.nn.utils import parametrize

from sharpline.io.atomic import atomic_path
from sharpline.networks.card import Card


def export(network: torch.nn.Module, example: torch.Tensor, card: Card, path: Path) -> None:
    """Write `network`, which takes inputs like `example` in any batch, and at any length if it is tapered."""
    for module in list(network.modules()):  # the file holds plain weights, however they were trained
        for name in list(getattr(module, "parametrizations", ())):
            parametrize.remove_parametrizations(module, name)
    free_axes = {0: torch.export.Dim("batch")}
    if card.architecture.get("filter") == "tapered":
        free_axes[1] = card.architecture["window"] * torch.export.Dim("windows", min=2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes are not for our users
        program = torch.onnx.export(
            network.cpu().eval(), (example,), input_names=["input"], dynamic_shapes=(free_axes,), verbose=False
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the trainer's file paths
    program.model.metadata_props.update(card.to_metadata())
    with atomic_path(path) as partial:
        program.save(partial, external_data=False)
