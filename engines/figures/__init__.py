"""What can be learned from one picture, or from two side by side. The libraries load on first use."""

from pathlib import Path

from domain.documents.content import Line, OcrName
from domain.figures.comparison import Comparison, Fingerprint
from engines.figures.specimen import Specimen

__all__ = ["WORTH_VERIFYING", "Specimen", "compare", "fingerprint", "overlay", "read_text"]

WORTH_VERIFYING = 4
"""How many of a shortlist's best to `compare`."""


def fingerprint(specimen: Specimen) -> Fingerprint:
    """Raises `BadInput` for a blank, huge or corrupt picture, as do `compare` and `overlay`."""
    from engines.figures.hashes import take_fingerprint

    return take_fingerprint(specimen)


def compare(specimen: Specimen, other: Specimen, ocr: OcrName = OcrName.RAPIDOCR) -> Comparison:
    """Whether they are the same figure, how they line up, and where they differ."""
    from engines.figures.comparing.verdict import compare_specimens

    return compare_specimens(specimen, other, ocr)


def overlay(specimen: Specimen, other: Specimen, comparison: Comparison) -> bytes:
    """A PNG that shows a reviewer what `compare` found, in the frame of the first picture."""
    from engines.figures.comparing.overlay import draw_overlay

    return draw_overlay(specimen, other, comparison)


def read_text(png_path: Path, ocr: OcrName = OcrName.RAPIDOCR) -> list[Line]:
    """The numerals, labels and words in a picture, whichever way up it is."""
    import numpy as np

    from engines.figures.loading import load_picture
    from engines.ocr import load_engine
    from engines.ocr.scattered import read_scattered

    return read_scattered(np.asarray(load_picture(png_path).convert("L")), load_engine(ocr))
