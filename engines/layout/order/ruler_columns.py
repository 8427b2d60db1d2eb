"""Finds the columns of line numbers on a transcript or on pleading paper, among a page's pieces.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, Mask, Numbers, centre_ys, enclosing_box, heights, widths
from engines.layout.column_cites.line_scale import parse_numeral
from engines.layout.order.pieces import MIN_LETTER_X_HEIGHTS, Pieces
from engines.layout.order.profile import find_strips
from engines.layout.rulers import MAX_LINES, Ruler, fit_rulers

_MIN_NUMBERS = 10
_MIN_LEGIBLE_SHARE = 0.5
# Numbers that are further apart count paragraphs or rows.
_MAX_PITCH_X_HEIGHTS = 8
_MAX_NUMBER_WIDTH_X_HEIGHTS = 5
_MIN_TEXT_GAP_X_HEIGHTS = 0.35
_MAX_DIGIT_GAP_X_HEIGHTS = 0.9
# The gaps to try. The wider keeps a number's digits together, and the narrower parts it from close text.
_STRIP_GAPS_X_HEIGHTS = (_MAX_DIGIT_GAP_X_HEIGHTS, _MIN_TEXT_GAP_X_HEIGHTS)
_MIN_STRIP_LINES = 7
_MIN_HEIGHT_PAGE_WIDTHS = 0.2
# A printed page on a condensed sheet is at least this wide.
_MIN_COLUMN_PAGE_WIDTHS = 0.25
_MAX_MARGIN_PAGE_WIDTHS = 0.3
# Where the numbers of a sheet's right half are.
_RIGHT_HALF_PAGE_WIDTHS = (0.45, 0.62)
_MAX_STRIPS = 6
_MAX_PAGES_DOWN = 3


class RulerColumn(NamedTuple):
    """A column of line numbers. On a condensed sheet it counts several pages, one below another."""

    left: float
    right: float
    rulers: list[Ruler]
    numbers: list[Indices]

    def covers(self, ys: Numbers) -> Mask:
        """Return a mask of the vertical positions that are on one of the rulers."""
        return np.asarray(np.any([(each.top <= ys) & (ys <= each.bottom) for each in self.rulers], axis=0))


def find_ruler_columns(pieces: Pieces, read: Callable[[Indices], str]) -> list[RulerColumn]:
    """Return the columns of numbers that count from 1, from left to right.

    They may yet prove to be the numbers of a list or of a table's rows.
    """
    width = pieces.page_width
    low, high = _RIGHT_HALF_PAGE_WIDTHS
    starts = [
        strip
        for strip in _narrow_strips(pieces, _MIN_STRIP_LINES)
        if strip[0] < _MAX_MARGIN_PAGE_WIDTHS * width or low < strip[0] / width < high
    ]
    found = (_read_column(pieces, strip, read, None) for strip in starts[:_MAX_STRIPS])
    columns = [first] if (first := next(filter(None, found), None)) else []
    if first:
        # The last page on a sheet may have only a few lines.
        later = _narrow_strips(pieces, _MIN_STRIP_LINES) + _narrow_strips(pieces, 2)
        later = [strip for strip in later if strip[0] > first.left + _MIN_COLUMN_PAGE_WIDTHS * width]
        for strip in later[: 4 * _MAX_STRIPS]:
            is_clear = all(abs(strip[0] - each.left) > _MIN_COLUMN_PAGE_WIDTHS * width for each in columns)
            if is_clear and (column := _read_column(pieces, strip, read, first)):
                columns.append(column)
    return sorted(columns, key=lambda column: column.left)


def _narrow_strips(pieces: Pieces, min_lines: int) -> list[tuple[float, float]]:
    """Return the edges of the vertical strips of text that are narrow enough to be line numbers."""
    strips = (strip for gap in _STRIP_GAPS_X_HEIGHTS for strip in find_strips(pieces, min_lines, gap))
    limit = _MAX_NUMBER_WIDTH_X_HEIGHTS * pieces.unit
    return [(left, right) for left, right in dict.fromkeys(strips) if right - left < limit]


def _read_column(
    pieces: Pieces, strip: tuple[float, float], read: Callable[[Indices], str], first: RulerColumn | None
) -> RulerColumn | None:
    """Read a strip, and return it as a column of line numbers if it is one.

    `first` is the first column that was found on the sheet, with whose pages any other's must be level.
    """
    marks = _find_marks(pieces, strip, 2 if first else _MIN_NUMBERS)
    ys = [float(np.median(centre_ys(pieces.boxes[mark]))) for mark in marks]
    if not marks or len(marks) > _MAX_PAGES_DOWN * MAX_LINES:
        return None
    if first:
        if not any(abs(y - ruler.ticks[0].y) < 2 * ruler.pitch for y in ys[:3] for ruler in first.rulers):
            return None
    elif ys[-1] - ys[0] < _MIN_HEIGHT_PAGE_WIDTHS * pieces.page_width:
        return None
    if np.median(np.diff(ys)) > _MAX_PITCH_X_HEIGHTS * pieces.unit or not _sample_counts(marks, read):
        return None
    texts = [read(mark) for mark in marks]
    if 2 * sum(text.endswith(".") for text in texts) > len(texts):
        return None
    rulers = [
        ruler
        for ruler in fit_rulers(list(zip(ys, map(parse_numeral, texts), strict=True)))
        if ruler.legible >= _MIN_LEGIBLE_SHARE * len(ruler.ticks)
    ]
    if first:
        is_ruler = any(_are_level(ruler, other) for ruler in rulers for other in first.rulers)
    else:
        is_ruler = any(len(ruler.ticks) >= _MIN_NUMBERS for ruler in rulers)
    if not is_ruler:
        return None
    numbers = [mark for y, mark in zip(ys, marks, strict=True) if any(ruler.covers(y) for ruler in rulers)]
    left, _, right, _ = np.median([enclosing_box(pieces.boxes[mark]) for mark in numbers], axis=0)
    return RulerColumn(min(float(left), strip[0]), max(float(right), strip[1]), rulers, numbers)


def _are_level(one: Ruler, other: Ruler) -> bool:
    return abs(one.top - other.top) < other.pitch and abs(one.pitch - other.pitch) < 0.1 * other.pitch


def _find_marks(pieces: Pieces, strip: tuple[float, float], min_count: int) -> list[Indices]:
    """Return the short words in a strip that have space after them, or none if there are too few."""
    boxes, gap = pieces.boxes, _MIN_TEXT_GAP_X_HEIGHTS * pieces.unit
    # On a short page, too few numbers have a first digit for it to be part of the strip.
    inside = (boxes[:, 2] > strip[0] - _MAX_DIGIT_GAP_X_HEIGHTS * pieces.unit) & (
        boxes[:, 0] < strip[1] + gap
    )
    inside &= widths(boxes) < _MAX_NUMBER_WIDTH_X_HEIGHTS * pieces.unit
    is_letter = heights(boxes) >= MIN_LETTER_X_HEIGHTS * pieces.unit
    chosen = np.flatnonzero(inside & is_letter)
    if not min_count <= len(chosen) <= 3 * _MAX_PAGES_DOWN * MAX_LINES:
        return []
    beside = boxes[
        ~inside & is_letter & (boxes[:, 2] > strip[1]) & (boxes[:, 0] < strip[1] + 4 * pieces.unit)
    ]
    own, ys = boxes[chosen][:, None], centre_ys(beside)
    adjoins = ((own[..., 1] < ys) & (ys < own[..., 3]) & (beside[:, 0] < own[..., 2] + gap)).any(axis=1)
    if (~adjoins).sum() < max(min_count, len(chosen) / 2):
        return []
    in_words = set(chosen[adjoins].tolist())
    marks = [row for row in pieces.rows(chosen) if in_words.isdisjoint(row.tolist())]
    return marks if len(marks) >= min_count else []


def _sample_counts(marks: list[Indices], read: Callable[[Indices], str]) -> bool:
    """Return whether a few of the marks count up by one. On a scan, reading them all would be slow."""
    for start in (len(marks) // 2 - 1, len(marks) // 5, len(marks) * 4 // 5 - 1):
        values = [parse_numeral(read(mark)) for mark in marks[start : start + 3]]
        if any(one and other == one + 1 for one, other in pairwise(values)):
            return True
        if not any(values):
            break
    return False
