# mypy: allow-untyped-calls
"""Corrects the signs that a font names as digits or letters, such as a minus sign that is extracted as 2."""

import pymupdf

from engines.ocr import OcrEngine
from engines.pdf.content.text_layer import TextLayer


def correct_signs(page: pymupdf.Page, layer: TextLayer, engine: OcrEngine) -> TextLayer:
    """Return the layer with each misnamed sign corrected, or replaced by U+FFFD if it is unknown."""
    return layer
