"""Opens a model on onnxruntime: on one thread, and on a GPU if one has been asked for."""

import os
from pathlib import Path
from typing import Any

from domain.errors import Unavailable

Session = Any

# Through the environment, so that subprocesses inherit it.
_GPU_SWITCH = "LEADLINE_ON_GPU"
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def use_gpu() -> None:
    if _GPU not in _library().get_available_providers():
        raise Unavailable(
            "LEADLINE_GPU is set, but this onnxruntime has no CUDA. Install onnxruntime-gpu in its place."
        )
    os.environ[_GPU_SWITCH] = "1"


def is_on_gpu() -> bool:
    return _GPU_SWITCH in os.environ


def open_model(model: Path | bytes) -> Session:
    onnxruntime = _library()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # Every input has its own shape, so plans made for one would only pile up.
    options.enable_mem_pattern = False
    providers = [(_GPU, {"cudnn_conv_algo_search": "HEURISTIC"}), _CPU] if is_on_gpu() else [_CPU]
    return onnxruntime.InferenceSession(model, options, providers)


def _library() -> Any:
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]

    return onnxruntime
