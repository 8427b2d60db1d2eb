"""Gives back to a drawing the mark beside its label that OCR took into the label's box, and did not read."""

import re
from dataclasses import replace

import numpy as np
from PIL import Image

from domain.likeness import Medium
from engines.figures.artwork import Artwork, as_artwork
from engines.figures.planes import Pixels, Rect
from engines.ocr import OcrEngine

_INK_BELOW = 128
_LEAST_MARK = 0.35
"""Of the label's height. Anything smaller is its full stop."""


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

    def read(place: Rect, turns: int) -> tuple[float, str]:
        reading = engine.read_line(np.rot90(grey[place.slices], turns))
        return reading.confidence, _telling(reading.text)

    if not (shorter := _without_each_end(label, grey)):
        return label
    (_, text), turns = max((read(label, n), n) for n in ((0, 2) if label.width > label.height else (1, 3)))
    for each in shorter:
        if text and read(each, turns)[1] == text:
            label = label.common(each)
    return label


def _telling(text: str) -> str:
    """A stray stroke may be read as any sign, but not as a pair of brackets."""
    return re.sub(r"\W", "", re.sub(r"[(\[【](.*)[)\]】]", r"_\1_", text)).casefold()


def _without_each_end(label: Rect, grey: Pixels) -> list[Rect]:
    """Each is cut in the middle of the gap beside the mark that it leaves out."""
    is_level = label.width > label.height
    ink = grey[label.slices] < _INK_BELOW
    ink = ink if is_level else ink.T
    marks = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    if len(marks) < 3:
        return []

    def is_large(start: int, end: int) -> bool:
        return bool(max(end - start, ink[:, start:end].any(axis=1).sum()) > _LEAST_MARK * len(ink))

    height, length = ink.shape
    spans = [((marks[0][1] + marks[1][0]) // 2, length)] if is_large(*marks[0]) else []
    spans += [(0, (marks[-2][1] + marks[-1][0] + 1) // 2)] if is_large(*marks[-1]) else []
    parts = (Rect(start, 0, end, height) if is_level else Rect(0, start, height, end) for start, end in spans)
    return [part.shifted(label.x0, label.y0) for part in parts]
