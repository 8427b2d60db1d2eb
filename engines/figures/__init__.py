"""What can be learned from one picture. The libraries load on first use."""

from pathlib import Path

from domain.content import Line, OcrName
from domain.likeness import Fingerprint

__all__ = ["fingerprint", "read_text"]


def fingerprint(png_path: Path) -> Fingerprint:
    """Raises `BadInput` for a blank, huge or corrupt picture."""
    from engines.figures.hashes import hash_picture
    from engines.figures.loading import load_picture

    return hash_picture(load_picture(png_path))


def read_text(png_path: Path, ocr: OcrName = OcrName.RAPIDOCR) -> list[Line]:
    """The numerals, labels and words in a picture, whichever way up it is."""
    import numpy as np

    from engines.figures.loading import load_picture
    from engines.ocr import load_engine
    from engines.ocr.scattered import read_scattered

    return read_scattered(np.asarray(load_picture(png_path).convert("L")), load_engine(ocr))
