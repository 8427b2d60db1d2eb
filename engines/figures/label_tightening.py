"""Tightening of a label's box, when OCR has included a nearby stroke of the drawing in it.

The label is erased before comparing, so such a stroke would otherwise hide a real difference.
"""

import re
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork, extract_artwork
from engines.figures.pixels import Pixels, Rect, find_components, threshold
from engines.ocr import OcrEngine

_MIN_GLYPH_SIZE = 0.35
"""The size of the smallest character, as a share of the label's height. Less is a full stop or dust."""
_MIN_UNDERLINE_LENGTH = 0.5
"""The length of the shortest underline, as a share of the label's length."""


def tighten_label_boxes(artwork: Artwork, engine: OcrEngine) -> Artwork:
    """Return the artwork with each label box shrunk to exclude strokes that are not part of the label.

    Return the same object if no box changes, or if the artwork is not line art.
    """
    if artwork.medium is not Medium.INK:
        return artwork
    grey, boxes = artwork.pixels, artwork.specimen.label_boxes
    labels = [Rect.of(box, grey).clipped_to(grey) for box in boxes]
    tight = [_tighten(label, grey, engine) for label in labels]
    if tight == labels:
        return artwork
    specimen = replace(artwork.specimen, label_boxes=tuple(label.as_box(grey) for label in tight))
    return extract_artwork(specimen, Image.fromarray(grey))


def _tighten(label: Rect, grey: Pixels, engine: OcrEngine) -> Rect:
    """Trim glyphs from either end of a label's box for as long as OCR reads the same without them."""

    def read(region: Rect, turns: int) -> tuple[float, tuple[str, bool]]:
        reading = engine.read_line(np.rot90(grey[region.slices], turns))
        return reading.confidence, _comparison_key(reading.text)

    is_horizontal = label.width > label.height
    if not (shorter := _trim_each_end(label, grey, is_horizontal)):
        return label
    (_, text), turns = max((read(label, n), n) for n in ((0, 2) if is_horizontal else (1, 3)))
    while text[0] and (same := next((each for each in shorter if read(each, turns)[1] == text), None)):
        label, shorter = same, _trim_each_end(same, grey, is_horizontal)
    return label


def _comparison_key(text: str) -> tuple[str, bool]:
    """Return a key by which to compare two OCR readings of a label.

    It holds the letters and digits, and whether there is a pair of brackets. Other punctuation is ignored,
    because a stray stroke may be read as any single sign.
    """
    return re.sub(r"[\W_]", "", text).casefold(), bool(re.search(r"[(\[【].*[)\]】]", text))


def _trim_each_end(label: Rect, grey: Pixels, is_horizontal: bool) -> list[Rect]:
    """Return two shorter versions of a label's box: one without the first glyph, one without the last.

    Each is cut in the middle of the gap between glyphs. Return an empty list if the box has fewer than three
    glyphs.
    """
    window = grey[label.slices] if is_horizontal else np.ascontiguousarray(grey[label.slices].T)
    if len(glyphs := _glyph_spans(window)) < 3:
        return []
    height, length = window.shape
    spans = ((glyphs[0][1] + glyphs[1][0]) // 2, length), (0, (glyphs[-2][1] + glyphs[-1][0] + 1) // 2)
    parts = (
        Rect(start, 0, end, height) if is_horizontal else Rect(0, start, height, end) for start, end in spans
    )
    return [part.shifted(label.x0, label.y0) for part in parts]


def _glyph_spans(window: Pixels) -> list[tuple[int, int]]:
    """Return the column range of each letter or stroke in a horizontal line, ignoring underlines."""
    if not window.size:
        return []
    min_size, ink = _MIN_GLYPH_SIZE * len(window), threshold(window.max() - window, int(np.ptp(window)) // 4)
    for component, contour in find_components(ink):
        if component.height < min_size and component.width > _MIN_UNDERLINE_LENGTH * window.shape[1]:
            cv2.drawContours(ink, [contour], -1, (0,), cv2.FILLED)
    runs = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    return [
        (start, end)
        for start, end in runs
        if max(end - start, ink[:, start:end].any(axis=1).sum()) > min_size
    ]
