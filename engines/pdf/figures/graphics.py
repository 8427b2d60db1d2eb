"""What is drawn on a page, typeset or scanned, and the part that each thing could play in a figure."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Indices,
    Numbers,
    as_boxes,
    centres,
    clusters,
    heights,
    hull,
    middles,
    widths,
)
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import gaps, padded, within

# In ems.
_WIDEST_GAP = 5
_MOST_CAPTIONS = 40


class Role(IntEnum):
    RASTER = auto()
    DRAWING = auto()
    """What only a figure would hold."""
    ARROW = auto()
    BOX = auto()
    TEXT = auto()
    """A table or a box of text, which is part of a figure only if an arrow or a caption says so."""
    RULE = auto()
    PART = auto()


class Mark(NamedTuple):
    box: Numbers
    role: Role


def vouched_for(marks: Sequence[Mark], phrases: Phrases) -> Iterator[Mark]:
    """What is drawn between a caption and the paragraph above is one drawing, whatever it looks like."""
    boxes, roles = as_boxes(mark.box for mark in marks), np.array([mark.role for mark in marks])
    for caption in np.flatnonzero(phrases.captions)[:_MOST_CAPTIONS]:
        room = _room_above(int(caption), phrases)
        if room is None:
            continue
        inside = np.flatnonzero(within(boxes, padded(room, phrases.em / 2)) & (roles != Role.RULE))
        bands = clusters(boxes[inside, 1], boxes[inside, 3], _WIDEST_GAP * phrases.em)
        if bands and _is_drawn(boxes[lowest := inside[bands[-1]]], roles[lowest], phrases.em):
            whole = hull(boxes[lowest])
            if gaps(phrases.boxes[[caption]], whole)[0] < _WIDEST_GAP * phrases.em:
                yield Mark(_with_titles(whole, room, phrases), Role.DRAWING)


def _room_above(caption: int, phrases: Phrases) -> Numbers | None:
    """Up to the text, and sideways to the next column or caption. None if that room is a table's."""
    (x0, bottom, x1, _), em = phrases.boxes[caption], phrases.em
    walls = np.flatnonzero(phrases.paragraphs | phrases.captions | phrases.table_titles)
    walls = walls[walls != caption]
    boxes = phrases.boxes[walls]
    over = walls[(middles(boxes) < bottom) & (boxes[:, 0] < x1) & (boxes[:, 2] > x0)]
    top = phrases.boxes[over, 3].max(initial=0.06 * phrases.height)
    if (phrases.table_titles & (phrases.boxes[:, 3] > top - 5 * em))[over].any():
        return None
    level = (middles(boxes) > top) & (boxes[:, 1] < bottom + 3 * em)
    left = boxes[level & (centres(boxes) < x0), 2]
    right = boxes[level & (centres(boxes) > x1), 0]
    return np.array(
        [left[left < x0].max(initial=0), top, right[right > x1].min(initial=phrases.width), bottom]
    )


def _with_titles(drawing: Numbers, room: Numbers, phrases: Phrases) -> Numbers:
    """A chart's title, or the name of one part of a figure, is as long as a line of prose."""
    lines = phrases.boxes[phrases.prose & within(phrases.boxes, room)]
    return hull(np.vstack([drawing, lines[within(lines, padded(drawing, 2 * phrases.em))]]))


def _is_drawn(boxes: Boxes, roles: Indices, em: float) -> bool:
    """Rasters are figures already, with or without frames, and a table stays a table."""
    rasters = boxes[roles == Role.RASTER][:_MOST_CAPTIONS]
    is_own = roles != Role.RASTER
    for raster in rasters:
        is_frame = (boxes[:, :2] <= raster[:2] + 2).all(axis=1) & (boxes[:, 2:] >= raster[2:] - 2).all(axis=1)
        is_own &= ~within(boxes, padded(raster, 2)) & ~(is_frame & (roles != Role.DRAWING))
    for table in boxes[roles == Role.TEXT][:_MOST_CAPTIONS]:
        is_own &= ~within(boxes, table) | (roles == Role.TEXT) | (roles == Role.DRAWING)
    is_large = (np.minimum(widths(boxes), heights(boxes)) > 2 * em) & (roles != Role.TEXT)
    return bool((is_large & is_own).any() or is_own.sum() >= 3)
