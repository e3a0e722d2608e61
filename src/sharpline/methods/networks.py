"""From a shipped name or a model file to the method that runs it."""

import os
from pathlib import Path

from sharpline.methods.base import Method
from sharpline.methods.direction_network import DirectionNetwork
from sharpline.methods.frequency_network import FrequencyNetwork
from sharpline.networks.model import SHIPPED, open_model


def shipped(name: str) -> Method:
    return from_file(SHIPPED / f"{name}.onnx")


def from_file(path: str | os.PathLike[str]) -> Method:
    model = open_model(Path(path))
    return FrequencyNetwork(model) if model.card.geometry is None else DirectionNetwork(model)
