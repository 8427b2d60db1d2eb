"""The graphics on a typeset or scanned page, their roles, and the drawings that captions point to."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Indices,
    Numbers,
    as_boxes,
    centre_xs,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import gaps, padded, within

# Between the parts of a drawing, and between a drawing and its caption.
_MAX_GAP_EMS = 5
# A limit on the captions, rasters and tables that are examined.
_MAX_EXAMINED = 40


class Role(IntEnum):
    """The part that a graphic could play in a figure."""

    RASTER = auto()
    DRAWING = auto()
    """Something that only a figure would contain, such as a curve or a chart."""
    ARROW = auto()
    BOX = auto()
    """A frame with little or no text, such as a step of a flowchart."""
    TEXT_BOX = auto()
    """A table or a text box. It is part of a figure only if an arrow or a caption points to it."""
    RULE = auto()
    FRAGMENT = auto()
    """A small or unclassified shape, which may join a figure nearby."""


class Graphic(NamedTuple):
    """Something on a page other than text, with its box in points."""

    box: Numbers
    role: Role


def find_captioned_drawings(graphics: Sequence[Graphic], phrases: Phrases) -> Iterator[Graphic]:
    """Yield a drawing for each caption that has graphics just above it.

    The caption is the evidence, so the graphics need not look like a drawing in themselves.
    """
    boxes = as_boxes(graphic.box for graphic in graphics)
    roles = np.array([graphic.role for graphic in graphics])
    for caption in np.flatnonzero(phrases.captions)[:_MAX_EXAMINED]:
        space = _free_space_above(int(caption), phrases)
        if space is None:
            continue
        inside = np.flatnonzero(within(boxes, padded(space, phrases.em / 2)) & (roles != Role.RULE))
        bands = cluster_intervals(boxes[inside, 1], boxes[inside, 3], _MAX_GAP_EMS * phrases.em)
        if bands and _form_a_drawing(boxes[lowest := inside[bands[-1]]], roles[lowest], phrases.em):
            whole = enclosing_box(boxes[lowest])
            if gaps(phrases.boxes[[caption]], whole)[0] < _MAX_GAP_EMS * phrases.em:
                yield Graphic(_extend_over_titles(whole, space, phrases), Role.DRAWING)


def _free_space_above(caption: int, phrases: Phrases) -> Numbers | None:
    """Return the box of the space above a caption, in which its figure would be.

    The space reaches up to the body text, and sideways to the next column or caption. Return None if a
    table's title is at the top of it.
    """
    (x0, bottom, x1, _), em = phrases.boxes[caption], phrases.em
    obstacles = np.flatnonzero(phrases.paragraphs | phrases.captions | phrases.table_titles)
    obstacles = obstacles[obstacles != caption]
    boxes = phrases.boxes[obstacles]
    above = obstacles[(centre_ys(boxes) < bottom) & (boxes[:, 0] < x1) & (boxes[:, 2] > x0)]
    top = phrases.boxes[above, 3].max(initial=0.06 * phrases.height)
    if (phrases.table_titles & (phrases.boxes[:, 3] > top - 5 * em))[above].any():
        return None
    is_beside = (centre_ys(boxes) > top) & (boxes[:, 1] < bottom + 3 * em)
    left = boxes[is_beside & (centre_xs(boxes) < x0), 2]
    right = boxes[is_beside & (centre_xs(boxes) > x1), 0]
    return np.array(
        [left[left < x0].max(initial=0), top, right[right > x1].min(initial=phrases.width), bottom]
    )


def _extend_over_titles(drawing: Numbers, space: Numbers, phrases: Phrases) -> Numbers:
    """Extend a drawing's box over the lines of prose just around it, which are taken to be its titles.

    Only lines that lie within the box `space` count.
    """
    lines = phrases.boxes[phrases.prose & within(phrases.boxes, space)]
    return enclosing_box(np.vstack([drawing, lines[within(lines, padded(drawing, 2 * phrases.em))]]))


def _form_a_drawing(boxes: Boxes, roles: Indices, em: float) -> bool:
    """Return whether some graphics are large or numerous enough to be a drawing.

    Rasters and their frames are not counted, because a raster is a figure already. Nor are the small graphics
    inside a table, because a table must stay text.
    """
    rasters = boxes[roles == Role.RASTER][:_MAX_EXAMINED]
    is_independent = roles != Role.RASTER
    for raster in rasters:
        is_frame = (boxes[:, :2] <= raster[:2] + 2).all(axis=1) & (boxes[:, 2:] >= raster[2:] - 2).all(axis=1)
        is_independent &= ~within(boxes, padded(raster, 2)) & ~(is_frame & (roles != Role.DRAWING))
    for table in boxes[roles == Role.TEXT_BOX][:_MAX_EXAMINED]:
        is_independent &= ~within(boxes, table) | (roles == Role.TEXT_BOX) | (roles == Role.DRAWING)
    is_large = (np.minimum(widths(boxes), heights(boxes)) > 2 * em) & (roles != Role.TEXT_BOX)
    return bool((is_large & is_independent).any() or is_independent.sum() >= 3)
