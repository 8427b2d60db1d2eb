"""Gives back to a drawing the mark beside its label that OCR took into the label's box, and did not read."""

import re
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork, as_artwork
from engines.figures.planes import Pixels, Rect, above, patches
from engines.ocr import OcrEngine

_LEAST_MARK = 0.35
"""Of the label's height. Anything smaller is its full stop, or dust."""
_LEAST_UNDERLINE = 0.5
"""Of the label's length."""


def with_tight_labels(artwork: Artwork, engine: OcrEngine) -> Artwork:
    if artwork.medium is not Medium.INK:
        return artwork
    grey, boxes = artwork.pixels, artwork.specimen.label_boxes
    labels = [Rect.of(box, grey).within(grey) for box in boxes]
    tight = [_tightened(label, grey, engine) for label in labels]
    if tight == labels:
        return artwork
    specimen = replace(artwork.specimen, label_boxes=tuple(label.as_box(grey) for label in tight))
    return as_artwork(specimen, Image.fromarray(grey))


def _tightened(label: Rect, grey: Pixels, engine: OcrEngine) -> Rect:
    """A mark at either end is no part of the label if that reads the same without it."""

    def read(place: Rect, turns: int) -> tuple[float, tuple[str, bool]]:
        reading = engine.read_line(np.rot90(grey[place.slices], turns))
        return reading.confidence, _telling(reading.text)

    is_level = label.width > label.height
    if not (shorter := _without_each_end(label, grey, is_level)):
        return label
    (_, text), turns = max((read(label, n), n) for n in ((0, 2) if is_level else (1, 3)))
    while text[0] and (same := next((each for each in shorter if read(each, turns)[1] == text), None)):
        label, shorter = same, _without_each_end(same, grey, is_level)
    return label


def _telling(text: str) -> tuple[str, bool]:
    """A stray stroke may be read as any sign, but not as a pair of brackets."""
    return re.sub(r"[\W_]", "", text).casefold(), bool(re.search(r"[(\[【].*[)\]】]", text))


def _without_each_end(label: Rect, grey: Pixels, is_level: bool) -> list[Rect]:
    """Each is cut in the middle of the gap beside the mark that it leaves out."""
    window = grey[label.slices] if is_level else np.ascontiguousarray(grey[label.slices].T)
    if len(marks := _marks(window)) < 3:
        return []
    height, length = window.shape
    spans = ((marks[0][1] + marks[1][0]) // 2, length), (0, (marks[-2][1] + marks[-1][0] + 1) // 2)
    parts = (Rect(start, 0, end, height) if is_level else Rect(0, start, height, end) for start, end in spans)
    return [part.shifted(label.x0, label.y0) for part in parts]


def _marks(window: Pixels) -> list[tuple[int, int]]:
    """Where each letter or stroke of a level line starts and ends."""
    if not window.size:
        return []
    least, ink = _LEAST_MARK * len(window), above(window.max() - window, int(np.ptp(window)) // 4)
    for piece, outline in patches(ink):
        if piece.height < least and piece.width > _LEAST_UNDERLINE * window.shape[1]:
            cv2.drawContours(ink, [outline], -1, (0,), cv2.FILLED)
    runs = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    return [
        (start, end) for start, end in runs if max(end - start, ink[:, start:end].any(axis=1).sum()) > least
    ]
