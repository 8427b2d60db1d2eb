"""OCR of text that the text detector missed. It often misses single digits, and large or ornate labels."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, share_inside
from engines.figures.sheets.text_runs import (
    MIN_SURE_CONFIDENCE,
    TextRun,
    min_char_confidence,
    read_components,
)
from engines.layout.boxes import Indices, cluster_intervals, enclosing_box, heights
from engines.ocr import OcrEngine
from engines.ocr.pixels import crop

_MAX_GROUPS_READ = 24
_MIN_TRUSTED_CONFIDENCE = 0.8
"""The confidence above which a run is not read again. A doubtful run may be two lines in one box."""
_UNMISTAKABLE_TEXT = re.compile(r"(?!1+$)[A-Z]?[1-9]\d{1,3}[A-Za-z]?['′]?|[2-79]|.*[A-HJ-NP-Za-km-np-z]{3}.*")
"""A pattern for text that cannot be a misreading of the drawing's lines.

It excludes, for example, a lone 1, I or l, which any stroke resembles, and a lone 0, 8 or O, which any ring
does.
"""
_MIN_CHARACTER_HEIGHT_UNITS = 0.6
_MAX_CHARACTER_HEIGHT_UNITS = 6
_MAX_CHARACTER_SIDE_UNITS = 12
_MIN_WORD_ASPECT_RATIO = 0.45
_MAX_WORD_ASPECT_RATIO = 8
_MIN_WORD_INK_SHARE = 0.12
_MAX_WORD_INK_SHARE = 0.7


def read_missed_text(components: Components, runs: Sequence[TextRun], engine: OcrEngine) -> list[TextRun]:
    """Find character-sized ink that OCR has not yet read confidently, group it into words, and read those.

    Only the largest groups are read. The results may be parts of the drawing, which `is_new_text` filters
    out.
    """
    unit_heights = heights(components.boxes) / components.unit
    unread = (
        components.drawn
        & (unit_heights > _MIN_CHARACTER_HEIGHT_UNITS)
        & (unit_heights < _MAX_CHARACTER_HEIGHT_UNITS)
        & (components.sizes < _MAX_CHARACTER_SIDE_UNITS * components.unit)
    )
    for run in runs:
        if run.reading.confidence > _MIN_TRUSTED_CONFIDENCE:
            unread &= ~components.within(run.box)
    groups = [
        group
        for group in _group_into_words(components, np.flatnonzero(unread))
        if _looks_like_word(components, group)
    ]
    groups.sort(key=lambda group: -components.areas[group].sum())
    return [
        read_components(components, components.mask_of(group), engine) for group in groups[:_MAX_GROUPS_READ]
    ]


def is_new_text(runs: Sequence[TextRun], missed: TextRun) -> bool:
    """Return whether a run from `read_missed_text` is certainly text, and is not already among `runs`."""
    is_sure = (
        _UNMISTAKABLE_TEXT.fullmatch(missed.text)
        and min_char_confidence(missed.reading) >= MIN_SURE_CONFIDENCE
    )
    return bool(is_sure) and not any(share_inside(missed.box, run.box) > 0.5 for run in runs)


def _group_into_words(components: Components, chosen: Indices) -> list[Indices]:
    """Group the chosen components into words, by horizontal proximity."""
    step = max(round(components.unit / 6), 1)
    grid = np.zeros([side // step + 1 for side in components.ids.shape], np.uint8)
    boxes = components.boxes[chosen]
    for box, height in zip(boxes, heights(boxes), strict=True):
        crop(grid, grown(box, 0.35 * height, -0.3 * height) / step)[:] = 1
    columns, rows = ((boxes[:, :2] + boxes[:, 2:]) / 2 // step).astype(np.intp).T
    words = cv2.connectedComponents(grid)[1][rows, columns].astype(np.float64)
    return [chosen[group] for group in cluster_intervals(words, words, 0) if words[group[0]]]


def _looks_like_word(components: Components, group: Indices) -> bool:
    """Return whether a group of components has the shape and the ink density of a word."""
    box = enclosing_box(components.boxes[group])
    width, height = box[2:] - box[:2]
    return bool(
        _MIN_WORD_ASPECT_RATIO < width / height < _MAX_WORD_ASPECT_RATIO
        and _MIN_WORD_INK_SHARE < components.areas[group].sum() / (width * height) < _MAX_WORD_INK_SHARE
    )
