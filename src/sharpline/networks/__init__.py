"""What training and inference share, in NumPy: inputs, decoding, model files and their execution."""

import os

# ONNX Runtime reports usage to its makers unless told otherwise before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
