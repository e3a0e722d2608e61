"""A trained model file, running in ONNX Runtime."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from sharpline import limits
from sharpline.errors import InputError
from sharpline.networks.card import Card

SHIPPED = Path(__file__).parent / "weights"
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
#: Rows per run on a GPU, which wants far larger batches than a processor's cache does.
GPU_BATCH = 1024


class Model:
    """The file's bytes and card. It holds no session, so it can be sent to another process."""

    def __init__(self, path: Path) -> None:
        limits.require(f"bytes in the model {path}", path.stat().st_size, limits.MODEL_BYTES)
        self.source = str(path)
        # From bytes, a model cannot make the runtime read other files as its "external data".
        self.content = path.read_bytes()
        metadata = _session(self.content, "cpu", self.source).get_modelmeta().custom_metadata_map
        self.card = Card.from_metadata(metadata, path)

    def run(self, inputs: NDArray[np.float32], device: str, batch: int) -> list[NDArray[np.float32]]:
        """The network's outputs for `inputs` (rows, ...), taken `batch` rows at a time on the calling thread."""
        session = _session(self.content, device, self.source)
        batch = batch if device == "cpu" else GPU_BATCH
        parts = [session.run(None, {"input": inputs[n : n + batch]}) for n in range(0, len(inputs), batch)]
        return [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]


def open_model(path: Path) -> Model:
    status = path.stat()
    return _cached_model(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _cached_model(path: Path, modified: int, size: int) -> Model:
    return Model(path)


@lru_cache(maxsize=16)
def _session(content: bytes, device: str, source: str) -> onnxruntime.InferenceSession:
    missing = InputError("device='cuda' needs a GPU, and the onnxruntime-gpu package in place of onnxruntime")
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise missing
    options = onnxruntime.SessionOptions()
    # Our own threads take a piece of the batch each, which scales better and survives a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(content, options, [_PROVIDERS[device]], enable_fallback=False)
    except Exception as error:  # the runtime's errors share no narrower base
        if device != "cpu":
            raise missing from error
        raise InputError(f"{source} is damaged or is not a model written by `sharpline train`") from error
    if _PROVIDERS[device] not in session.get_providers():
        raise missing
    return session
