"""Picks out the pieces that number the lines, in the margin or the gutter.

Distances are in units of the height of a small letter.
"""

import re
from collections.abc import Callable
from itertools import compress

import numpy as np

from engines.layout.boxes import Indices, centres, hull, middles, widths
from engines.layout.order.gutter import Gutter, crossings
from engines.layout.order.pieces import Pieces

_LINE_NUMBER = re.compile(r"[1-9]?[05]")


def margin_numbers(pieces: Pieces, read: Callable[[Indices], str]) -> Indices:
    """Line numbers left of all the prose: in fives as in European patents, or every line as in pleadings."""
    boxes = pieces.boxes
    rows = pieces.rows(np.arange(len(boxes)))
    runs = [run for row in rows for run in pieces.runs(row, 2)]
    edge = min((boxes[run[0], 0] for run in runs if pieces.is_prose(run)), default=0)
    marks = pieces.rows(np.flatnonzero(boxes[:, 2] < edge - pieces.unit))
    marks = [mark for mark in marks if pieces.width(mark) < 4 * pieces.unit]
    texts = [read(mark) for mark in marks] if len(marks) >= 3 else []
    in_fives = [mark for mark, text in zip(marks, texts, strict=False) if _LINE_NUMBER.fullmatch(text)]
    if len(in_fives) >= max(3, 0.7 * len(marks)):
        return np.concatenate(in_fives)
    if sum(text == str(n) for n, text in enumerate(texts, 1)) >= 24:
        return np.concatenate(marks)
    return np.arange(0)


def gutter_numbers(pieces: Pieces, gutter: Gutter, read: Callable[[Indices], str]) -> Indices:
    """The pieces that count the lines in fives. A few that read so give away the rest, legible or not."""
    boxes, slack = pieces.boxes, 0.25 * pieces.unit
    inside = np.flatnonzero((boxes[:, 0] >= gutter.left - slack) & (boxes[:, 2] <= gutter.right + slack))
    inside = inside[np.abs(centres(boxes[inside]) - gutter.centre) < (gutter.right - gutter.left) / 2 - slack]
    marks = [row for row in pieces.rows(inside) if pieces.width(row) < 4 * pieces.unit]
    marks = [mark for mark in marks if not all(_neighbours(pieces, mark))]
    texts = [read(mark).strip(" .,") for mark in marks]
    in_fives = [(text, mark) for text, mark in zip(texts, marks, strict=True) if _LINE_NUMBER.fullmatch(text)]
    legible = [hull(boxes[mark]) for _, mark in in_fives]
    # A lone 0 or 5 may be the last digit of a line that juts out of a ragged column.
    if len(legible) < max(2, len(marks) / 5) or all(len(text) == 1 for text, _ in in_fives):
        return inside[:0]
    x0, _, x1, _ = np.median(legible, axis=0)
    in_line = np.abs(centres(boxes[inside]) - (x0 + x1) / 2) < (x1 - x0) / 2 + 0.6 * pieces.unit
    numbers: Indices = inside[in_line & (widths(boxes[inside]) < 4 * pieces.unit)]
    titles = crossings(pieces, np.arange(len(boxes)), gutter)
    first, last = min(box[1] for box in legible), max(box[3] for box in legible)
    for top, bottom in titles:
        # A number set tight between the columns also looks like a crossing, but no title stands among them.
        if bottom < first or top > last:
            numbers = numbers[(middles(boxes[numbers]) < top) | (middles(boxes[numbers]) > bottom)]
    return np.setdiff1d(numbers, _table_writing(pieces, pieces.rows(numbers), read))


def _table_writing(pieces: Pieces, marks: list[Indices], read: Callable[[Indices], str]) -> Indices:
    """What a table sets across the gutter: parts of words, nearer to each other than every fifth line."""
    pressed = [mark for mark in marks if any(_neighbours(pieces, mark))]
    levels = np.array([middles(pieces.boxes[mark]).mean() for mark in pressed])
    crowded = (np.abs(levels[:, None] - levels) < 8.5 * pieces.unit).sum(axis=1) > 1
    text = [
        mark
        for mark in compress(pressed, crowded)
        if all(_neighbours(pieces, mark)) or not _LINE_NUMBER.fullmatch(read(mark).strip(" .,"))
    ]
    return np.concatenate([np.arange(0), *text])


def _neighbours(pieces: Pieces, mark: Indices) -> tuple[bool, bool]:
    """Whether others press on it from left and right, as on the middle digits of a patent's number."""
    boxes, reach = pieces.boxes, 0.7 * pieces.unit
    x0, y0, x1, y1 = hull(boxes[mark])
    level = boxes[(boxes[:, 1] < y1) & (boxes[:, 3] > y0)]
    before = (level[:, 0] < x0) & (level[:, 2] > x0 - reach)
    after = (level[:, 2] > x1) & (level[:, 0] < x1 + reach)
    return bool(before.any()), bool(after.any())
