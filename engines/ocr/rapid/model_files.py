"""Finds the models in the rapidocr package."""

from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from domain.errors import Unavailable

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"


def model_path(name: str) -> Path:
    """Return where a model is. Raise `Unavailable` if the installed release does not carry it."""
    path = Path(str(files("rapidocr"))) / "models" / name
    if not path.is_file():
        raise unknown_model(f"it has no {name}")
    return path


def unknown_model(cause: str) -> Unavailable:
    return Unavailable(
        f"rapidocr {version('rapidocr')} cannot be used: {cause}. "
        "Install Leadline again, to get the release that it requires."
    )
