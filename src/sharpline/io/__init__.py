"""Reading captures and writing files. Importing this package imports no reader."""

from typing import TYPE_CHECKING

from sharpline.core.lazy import lazy_exports

if TYPE_CHECKING:
    from sharpline.io.capture import Capture as Capture
    from sharpline.io.loading import load as load

__all__, __getattr__, __dir__ = lazy_exports(__name__, {"capture": ["Capture"], "loading": ["load"]})
