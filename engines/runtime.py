"""Opens ONNX models on onnxruntime, with one thread each, and on a GPU if that is configured."""

import os
from pathlib import Path
from typing import Any

from domain.errors import Unavailable

Session = Any

# The choice is kept in the environment, so that subprocesses inherit it.
_GPU_VARIABLE = "LEADLINE_ON_GPU"
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def use_gpu() -> None:
    """Make every model that is opened after this call run on the GPU, in new subprocesses too.

    Raise `Unavailable` if onnxruntime has no CUDA.
    """
    if _GPU not in _import_onnxruntime().get_available_providers():
        raise Unavailable(
            "LEADLINE_GPU is set, but this onnxruntime has no CUDA. Install onnxruntime-gpu in its place."
        )
    os.environ[_GPU_VARIABLE] = "1"


def is_on_gpu() -> bool:
    return _GPU_VARIABLE in os.environ


def open_model(model: Path | bytes) -> Session:
    """Return an inference session for a model, given as a file or as its bytes."""
    onnxruntime = _import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # Every input has its own shape, so cached memory plans would pile up unused.
    options.enable_mem_pattern = False
    providers = [(_GPU, {"cudnn_conv_algo_search": "HEURISTIC"}), _CPU] if is_on_gpu() else [_CPU]
    return onnxruntime.InferenceSession(model, options, providers)


def _import_onnxruntime() -> Any:
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]

    return onnxruntime
