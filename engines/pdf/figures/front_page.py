"""Finds the drawing on a patent's front page: all that stands in the room which the text leaves for it."""

import re
from collections.abc import Sequence

import numpy as np

from domain.content import Box, Line, LineRole
from engines.layout.boxes import Boxes, Numbers, as_boxes, centred_in, centres, heights, hull, widths
from engines.ocr.page.ink import Ink
from engines.pdf.geometry import gaps, hulls, padded, sizes, touching, within

_MASTHEAD_DEPTH = 0.2
_WORDY = re.compile(r"[^\W\d]{3}.{14}|.{14}[^\W\d]{3}|[\u3040-\u9fff]{6}|.{30}")


def largest_below_masthead(figures: Boxes, page_height: float) -> Boxes:
    """One or none. What stands in the masthead is an emblem or a bar code."""
    below = figures[figures[:, 3] > _MASTHEAD_DEPTH * page_height]
    return below[np.argsort(sizes(below))[-1:]]


def find_cover_drawing(ink: Ink, lines: Sequence[Line]) -> tuple[Box, ...]:
    """One or none."""
    (height, width), unit = ink.image.shape, ink.writing.unit
    wordy = [line for line in lines if _WORDY.search(line.text)]
    text = ink.levelled(as_boxes(line.box for line in wordy) * ((width, height) * 2))
    columns = _columns(text, width, height)
    graphics = _drawn_graphics(ink, text, columns)
    if not len(graphics):
        return ()
    largest = graphics[sizes(graphics).argmax()]
    # Labels that were read stand within a graphic, or far apart on their line.
    is_spread = np.array([line.role is LineRole.TABLE_ROW for line in wordy], dtype=bool)
    is_label = np.any([within(text, padded(graphic, unit)) for graphic in graphics], axis=0)
    room = _room(largest, text[~is_label & ~(is_spread & (text[:, 1] > largest[1]))], columns)
    marks = np.vstack([ink.writing.boxes, ink.graphics, ink.rules])
    drawn = _without_strays(marks[within(marks, padded(room, unit / 3))], unit, width)
    if not len(drawn) or min(np.ptp(hull(drawn).reshape(2, 2), axis=0)) < 8 * unit:
        return ()
    box = padded(hull(drawn), unit)
    return (ink.on_page([*np.maximum(box[:2], room[:2]), *np.minimum(box[2:], room[2:])]),)


def _drawn_graphics(ink: Ink, text: Boxes, columns: Numbers) -> Boxes:
    graphics = ink.graphics[(widths(ink.graphics) > 3 * ink.writing.unit) & centred_in(ink.graphics, columns)]
    graphics = graphics[graphics[:, 1] > _MASTHEAD_DEPTH * len(ink.image)]
    # The rules between the fields are one graphic too, but run round much text.
    return graphics[[centred_in(text, graphic).sum() < 0.3 * len(text) for graphic in graphics]]


def _columns(text: Boxes, width: float, height: float) -> Numbers:
    """The page between its side margins, where some offices print a bar code, and above a Bates number."""
    if not len(text):
        return np.zeros(4)
    long = text[widths(text) > 0.5 * widths(text).max()]
    left, right = min(np.percentile(text[:, 0], 15), long[:, 0].min()), text[:, 2].max()
    return np.array([left - 0.002 * height, 0, max(right, width - left), 0.97 * height])


def _room(drawing: Numbers, text: Boxes, page: Numbers) -> Numbers:
    """The free space round the drawing: sideways to any text that is level with it, then up and down."""
    x0, y0, x1, y1 = drawing
    level = text[(text[:, 1] > y0) & (text[:, 3] < y1)]
    left = level[level[:, 2] <= x0, 2].max(initial=min(page[0], x0))
    right = level[level[:, 0] >= x1, 0].min(initial=max(page[2], x1))
    column = text[(text[:, 2] > left) & (text[:, 0] < right)]
    top = column[column[:, 1] < y0, 3].max(initial=0)
    # The short lines of a key to the numerals may run on below the drawing.
    bottom = column[(column[:, 3] > y1) & (widths(column) > (right - left) / 3), 1].min(initial=page[3])
    return np.array([left, min(top, y0), right, max(bottom, y1)])


def _without_strays(marks: Boxes, unit: float, page_width: float) -> Boxes:
    """Without dust, or a bar code in the margin. A broken line is all specks, but they keep together."""
    groups = touching(padded(marks, 1.5 * unit))
    boxes = hulls(marks, groups)
    is_upright_strip = heights(boxes) > 4 * widths(boxes)
    in_margin = is_upright_strip & (np.abs(centres(boxes) / page_width - 0.5) > 0.36)
    is_solid = np.array([len(group) >= 8 for group in groups], dtype=bool) | (
        np.minimum(widths(boxes), heights(boxes)) > 4 * unit
    )
    is_solid &= ~in_margin
    if not is_solid.any():
        return boxes[:0]
    is_label = (heights(boxes) > 0.7 * unit) & (gaps(boxes, hull(boxes[is_solid])) < 8 * unit)
    return np.asarray(boxes[is_solid | (is_label & ~in_margin)])
