"""The locations of the ONNX models in the rapidocr package."""

from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from domain.errors import Unavailable

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"


def model_path(name: str) -> Path:
    """Return a model's path. Raise `Unavailable` if the installed release does not include it."""
    path = Path(str(files("rapidocr"))) / "models" / name
    if not path.is_file():
        raise unsupported_release(f"it has no {name}")
    return path


def unsupported_release(cause: str) -> Unavailable:
    """Return the error to raise when the installed release lacks the model that is expected."""
    return Unavailable(
        f"rapidocr {version('rapidocr')} cannot be used: {cause}. "
        "Install Leadline again, to get the release that it requires."
    )
