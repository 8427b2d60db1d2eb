"""Detection of the drawing on a patent's front page: everything in the space that the text leaves free."""

import re
from collections.abc import Sequence

import numpy as np

from domain.documents.content import Box, Line, LineRole
from engines.layout.boxes import (
    Boxes,
    Numbers,
    as_boxes,
    centre_xs,
    centred_in,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr.page.ink import Ink
from engines.pdf.geometry import areas, gaps, group_hulls, group_touching, padded, within

_MASTHEAD_PAGE_SHARE = 0.2
_MIN_DRAWING_SIDE_X_HEIGHTS = 8
_MAX_LABEL_GAP_X_HEIGHTS = 8
_MIN_CLUSTER_COMPONENTS = 8
# A line that is too long to be a numeral or a short label.
_TEXT_LINE = re.compile(r"[^\W\d]{3}.{14}|.{14}[^\W\d]{3}|[\u3040-\u9fff]{6}|.{30}")


def largest_below_masthead(figures: Boxes, page_height: float) -> Boxes:
    """Return the largest figure on a patent's front page, as an array of one box or none.

    Figures in the masthead, the top fifth of the page, are ignored because they are emblems or bar codes.
    """
    below = figures[figures[:, 3] > _MASTHEAD_PAGE_SHARE * page_height]
    return below[np.argsort(areas(below))[-1:]]


def find_front_page_drawing(ink: Ink, lines: Sequence[Line]) -> tuple[Box, ...]:
    """Return the box of a scanned front page's drawing, as a tuple of one box or none."""
    (height, width), x_height = ink.picture.shape, ink.writing.unit
    text_lines = [line for line in lines if _TEXT_LINE.search(line.text)]
    text = ink.deskew_boxes(as_boxes(line.box for line in text_lines) * ((width, height) * 2))
    text_area = _find_text_area(text, width, height)
    graphics = _candidate_graphics(ink, text, text_area)
    if not len(graphics):
        return ()
    largest = graphics[areas(graphics).argmax()]
    # A line is a label if it lies within a graphic, or if its words are far apart, like a table row's.
    is_spread = np.array([line.role is LineRole.TABLE_ROW for line in text_lines], dtype=bool)
    is_label = np.any([within(text, padded(graphic, x_height)) for graphic in graphics], axis=0)
    space = _free_space_around(largest, text[~is_label & ~(is_spread & (text[:, 1] > largest[1]))], text_area)
    components = np.vstack([ink.writing.boxes, ink.graphics, ink.rules])
    drawn = _without_strays(components[within(components, padded(space, x_height / 3))], x_height, width)
    if (
        not len(drawn)
        or min(np.ptp(enclosing_box(drawn).reshape(2, 2), axis=0)) < _MIN_DRAWING_SIDE_X_HEIGHTS * x_height
    ):
        return ()
    box = padded(enclosing_box(drawn), x_height)
    return (ink.to_page_box([*np.maximum(box[:2], space[:2]), *np.minimum(box[2:], space[2:])]),)


def _candidate_graphics(ink: Ink, text: Boxes, text_area: Numbers) -> Boxes:
    """Return the boxes of the graphics that could be part of a front page's drawing."""
    graphics = ink.graphics[
        (widths(ink.graphics) > 3 * ink.writing.unit) & centred_in(ink.graphics, text_area)
    ]
    graphics = graphics[graphics[:, 1] > _MASTHEAD_PAGE_SHARE * len(ink.picture)]
    # The rules between the fields also form one graphic, but it encloses much of the text.
    return graphics[[centred_in(text, graphic).sum() < 0.3 * len(text) for graphic in graphics]]


def _find_text_area(text: Boxes, width: float, height: float) -> Numbers:
    """Return the box of the page without its side margins and its foot.

    Some offices print a bar code in a side margin, and a Bates number may be stamped at the foot.
    """
    if not len(text):
        return np.zeros(4)
    long = text[widths(text) > 0.5 * widths(text).max()]
    left, right = min(np.percentile(text[:, 0], 15), long[:, 0].min()), text[:, 2].max()
    return np.array([left - 0.002 * height, 0, max(right, width - left), 0.97 * height])


def _free_space_around(drawing: Numbers, text: Boxes, page: Numbers) -> Numbers:
    """Return the box of the text-free space around a drawing.

    The drawing's box is widened until it meets text, and is then extended up and down in the same way.
    """
    x0, y0, x1, y1 = drawing
    beside = text[(text[:, 1] > y0) & (text[:, 3] < y1)]
    left = beside[beside[:, 2] <= x0, 2].max(initial=min(page[0], x0))
    right = beside[beside[:, 0] >= x1, 0].min(initial=max(page[2], x1))
    column = text[(text[:, 2] > left) & (text[:, 0] < right)]
    top = column[column[:, 1] < y0, 3].max(initial=0)
    # The short lines of a key to the numerals may run on below the drawing.
    bottom = column[(column[:, 3] > y1) & (widths(column) > (right - left) / 3), 1].min(initial=page[3])
    return np.array([left, min(top, y0), right, max(bottom, y1)])


def _without_strays(components: Boxes, x_height: float, page_width: float) -> Boxes:
    """Cluster a drawing's components, and return the clusters' boxes without dust or marginal bar codes.

    Clustering comes first because a dashed line is made of specks as small as dust.
    """
    groups = group_touching(padded(components, 1.5 * x_height))
    boxes = group_hulls(components, groups)
    is_vertical_strip = heights(boxes) > 4 * widths(boxes)
    in_margin = is_vertical_strip & (np.abs(centre_xs(boxes) / page_width - 0.5) > 0.36)
    has_many_parts = np.array([len(group) >= _MIN_CLUSTER_COMPONENTS for group in groups], dtype=bool)
    is_substantial = has_many_parts | (np.minimum(widths(boxes), heights(boxes)) > 4 * x_height)
    is_substantial &= ~in_margin
    if not is_substantial.any():
        return boxes[:0]
    is_label = (heights(boxes) > 0.7 * x_height) & (
        gaps(boxes, enclosing_box(boxes[is_substantial])) < _MAX_LABEL_GAP_X_HEIGHTS * x_height
    )
    return np.asarray(boxes[is_substantial | (is_label & ~in_margin)])
