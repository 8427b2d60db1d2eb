"""Fingerprinting, comparing and reading the pictures of figures.

Start with the four functions below. They import OpenCV, NumPy and OCR on first use, so importing this package
is cheap. The rest, in the order in which a picture meets it:

- `extraction` finds the pictures of a page or a file, and `sheets` splits a drawing sheet into its figures.
- `ornaments` detects logos, barcodes and borders.
- `artwork` separates a drawing from its paper, margins and label.
- `hashes` fingerprints it, and `shortlist` looks up similar fingerprints.
- `comparing` verifies whether two pictures show the same figure.
"""

from pathlib import Path

from domain.documents.content import Line, OcrName
from domain.figures.comparison import Comparison, Fingerprint
from engines.figures.specimen import Specimen

__all__ = ["MAX_CANDIDATES_COMPARED", "Specimen", "compare", "fingerprint", "overlay", "read_text"]

MAX_CANDIDATES_COMPARED = 4
"""How many of the pictures with the most similar fingerprints to `compare` with a new picture."""


def fingerprint(specimen: Specimen) -> Fingerprint:
    """Return the hashes and the embedding by which a picture is recognised.

    Raises `BadInput` for a blank, huge or corrupt picture, as do `compare` and `overlay`.
    """
    from engines.figures.hashes import compute_fingerprint

    return compute_fingerprint(specimen)


def compare(specimen: Specimen, other: Specimen, ocr: OcrName = OcrName.RAPIDOCR) -> Comparison:
    """Return how similar two pictures are, how they align, and where they differ.

    Their figure labels, such as "FIG. 2", are ignored.
    """
    from engines.figures.comparing.similarity import compare_specimens

    return compare_specimens(specimen, other, ocr)


def overlay(specimen: Specimen, other: Specimen, comparison: Comparison) -> bytes:
    """Return a PNG that shows a reviewer what `compare` found.

    The second picture is drawn over the first, with a box around each difference. If they could not be
    aligned, they are drawn side by side.
    """
    from engines.figures.comparing.overlay import draw_overlay

    return draw_overlay(specimen, other, comparison)


def read_text(png_path: Path, ocr: OcrName = OcrName.RAPIDOCR) -> list[Line]:
    """Read the reference numerals, labels and words in a picture, whichever way up it is."""
    import numpy as np

    from engines.figures.loading import load_picture
    from engines.ocr import load_engine
    from engines.ocr.scattered import read_scattered

    return read_scattered(np.asarray(load_picture(png_path).convert("L")), load_engine(ocr))
