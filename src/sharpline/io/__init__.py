"""Reading captures and writing files. Importing this package imports no reader."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sharpline.io.capture import Capture
    from sharpline.io.loading import load

__all__ = ["Capture", "load"]

_MODULES = {"Capture": "capture", "load": "loading"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
