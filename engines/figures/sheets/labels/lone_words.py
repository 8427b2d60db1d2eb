"""Finding the words that could be labels without OCR, since the detector often misses ornate lettering."""

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown
from engines.layout.boxes import Mask, Numbers, enclosing_box, heights
from engines.ocr.pixels import component_boxes, connected_components, dilated

_MIN_HEIGHT_UNITS = 0.8
_MAX_HEIGHT_UNITS = 6
_LARGE_HEIGHT_UNITS = 2.5
"""The height beyond which a word is no likelier to be a label for being taller."""
_MAX_WIDTH_UNITS = 24
_LETTER_GAPS_UNITS = (0.4, 0.9, 2.2)
"""The widest gaps within a word: for crowded, ordinary and spaced-out lettering."""
_CELL_UNITS = 0.15
_MIN_ASPECT_RATIO = 1.3
_MAX_ASPECT_RATIO = 10
_MIN_INK_SHARE = 0.05
_MAX_INK_SHARE = 0.65
_CLEARANCE_LINE_HEIGHTS = 0.3
_MIN_CHARACTER_LINE_HEIGHTS = 0.25
_MAX_WORDS_WEIGHED = 200


def find_lone_words(components: Components, ignored: Mask) -> list[Numbers]:
    """Return the boxes of groups of marks in the shape of a word, the largest and most isolated first.

    The groups may overlap. The `ignored` components are in none.
    """
    unit = components.unit
    marks = (
        components.drawn
        & ~ignored
        & (heights(components.boxes) < _MAX_HEIGHT_UNITS * unit)
        & (components.sizes < _MAX_WIDTH_UNITS * unit)
    )
    step = max(round(_CELL_UNITS * unit), 1)
    grid = components.coarse_grid(marks, step)
    scored: dict[tuple[float, ...], float] = {}
    for gap in _LETTER_GAPS_UNITS:
        ids, stats = connected_components(dilated(grid, 3, gap * unit / step))
        groups = np.where(marks, components.sample_grid(ids, step), 0)
        boxes = component_boxes(stats) * step
        is_tall = (heights(boxes) > _MIN_HEIGHT_UNITS * unit) & (heights(boxes) < _MAX_HEIGHT_UNITS * unit)
        for group in np.flatnonzero(is_tall)[:_MAX_WORDS_WEIGHED] + 1:
            if (own := groups == group).any():
                box = enclosing_box(components.boxes[own])
                scored[tuple(box)] = _score(components, box, own)
    return [np.array(box) for box in sorted(scored, key=lambda box: -scored[box]) if scored[box]]


def without_last_characters(components: Components, box: Numbers) -> Numbers | None:
    """Return the box of a word up to its widest late gap, which parts "Fig" from the number, or else None."""
    boxes = components.boxes[components.within(box, 1.0)]
    boxes = boxes[heights(boxes) > _MIN_CHARACTER_LINE_HEIGHTS * (box[3] - box[1])]
    boxes = boxes[np.argsort(boxes[:, 0])]
    ends = np.maximum.accumulate(boxes[:-1, 2])
    is_late = (ends - box[0] > _MIN_ASPECT_RATIO * (box[3] - box[1])) & (ends > (box[0] + box[2]) / 2)
    gaps = (boxes[1:, 0] - ends) * is_late
    return enclosing_box(boxes[: gaps.argmax() + 1]) if gaps.max(initial=0) > 0 else None


def _score(components: Components, box: Numbers, own: Mask) -> float:
    """Return how large and how isolated a group is, or 0 if it does not have the shape of a word."""
    width, height = box[2:] - box[:2]
    ink = components.areas[own].sum()
    if not (
        _MIN_ASPECT_RATIO < width / height < _MAX_ASPECT_RATIO
        and _MIN_INK_SHARE < ink / (width * height) < _MAX_INK_SHARE
        and heights(components.boxes[own]).max() > 0.4 * height
    ):
        return 0.0
    nearby = np.count_nonzero(components.ids_in(grown(box, _CLEARANCE_LINE_HEIGHTS * height)))
    return float(min(height / components.unit, _LARGE_HEIGHT_UNITS) * ink / nearby)
