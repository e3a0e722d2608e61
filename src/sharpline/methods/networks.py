"""From a shipped name or a model file to the method that runs it."""

import os
from pathlib import Path

from sharpline.errors import InputError
from sharpline.methods.base import Method
from sharpline.methods.direction_network import DirectionNetwork
from sharpline.methods.frequency_network import FrequencyNetwork
from sharpline.networks.model import SHIPPED, open_model


def network(name: str | os.PathLike[str], assisted: bool = True) -> Method:
    """The shipped network of that name, or else the one in that file. If not `assisted`, it does without `ml`."""
    shipped = SHIPPED / f"{name}.onnx"
    path = shipped if shipped.parent == SHIPPED and shipped.is_file() else Path(name)
    if not path.is_file():
        raise InputError(f"{str(name)!r} is neither a shipped network nor a model file")
    model = open_model(path)
    return (FrequencyNetwork if model.card.geometry is None else DirectionNetwork)(model, assisted=assisted)
