"""Finds the words or ink blots of a page that are line numbers, in the margin or the gutter.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

import re
from collections.abc import Callable
from itertools import compress

import numpy as np

from engines.layout.boxes import (
    Indices,
    centre_xs,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.layout.column_cites.line_scale import parse_numeral
from engines.layout.order.gutter import Gutter, find_crossings
from engines.layout.order.justified import JustifiedColumns
from engines.layout.order.pieces import Pieces

_MULTIPLE_OF_FIVE = re.compile(r"[1-9]?[05]")

_MAX_NUMBER_WIDTH_X_HEIGHTS = 4
_MIN_NUMBER_SPACING_X_HEIGHTS = 8.5
_MIN_MARGIN_NUMBERS = 3
_MIN_LEGIBLE_SHARE = 0.7

# How far from its column the far side of a number may be.
_MAX_OUTER_NUMBER_X_HEIGHTS = 5.5
_MIN_DIGIT_X_HEIGHTS = 0.55
_MAX_STEP_ERROR_LINES = 0.6
_MAX_NUMBERS_READ = 8


def find_margin_numbers(pieces: Pieces, read: Callable[[Indices], str]) -> Indices:
    """Return the pieces that number every fifth line in the left margin, as in a European patent."""
    boxes = pieces.boxes
    rows = pieces.rows(np.arange(len(boxes)))
    runs = [run for row in rows for run in pieces.runs(row, 2)]
    prose_left = min((boxes[run[0], 0] for run in runs if pieces.is_prose(run)), default=0)
    candidates = pieces.rows(np.flatnonzero(boxes[:, 2] < prose_left - pieces.unit))
    candidates = [
        candidate
        for candidate in candidates
        if pieces.width(candidate) < _MAX_NUMBER_WIDTH_X_HEIGHTS * pieces.unit
    ]
    texts = [read(candidate) for candidate in candidates] if len(candidates) >= _MIN_MARGIN_NUMBERS else []
    in_fives = [
        candidate
        for candidate, text in zip(candidates, texts, strict=False)
        if _MULTIPLE_OF_FIVE.fullmatch(text)
    ]
    if len(in_fives) >= max(_MIN_MARGIN_NUMBERS, _MIN_LEGIBLE_SHARE * len(candidates)):
        return np.concatenate(in_fives)
    return np.arange(0)


def find_outer_numbers(
    columns: JustifiedColumns, read: Callable[[Indices], str]
) -> tuple[list[Indices], Indices]:
    """Return the line numbers in the margins of two justified columns, and the other stray ink there.

    Such numbers are small and often illegible, so they are also known by standing five lines apart. Without
    them, only specks are stray.
    """
    pieces, reach = columns.pieces, _MAX_OUTER_NUMBER_X_HEIGHTS * columns.pieces.unit
    boxes, margins = pieces.boxes, columns.in_margins()
    ys, is_speck = centre_ys(boxes), heights(boxes) < _MIN_DIGIT_X_HEIGHTS * pieces.unit
    is_near = (boxes[:, 0] > columns.left.left.at(ys) - reach) & (
        boxes[:, 2] < columns.right.right.at(ys) + reach
    )
    sides = [_group_by_line(pieces, side[is_near[side] & ~is_speck[side]]) for side in margins]
    marks, outside = sides[0] + sides[1], np.concatenate(margins)
    steps = np.concatenate([np.diff([ys[mark].mean() for mark in side]) for side in sides]) / columns.pitch
    in_step = int((np.abs(steps - 5) < _MAX_STEP_ERROR_LINES).sum())
    if in_step < max(_MIN_MARGIN_NUMBERS, len(steps) / 3):
        values = [parse_numeral(read(mark)) for mark in marks[:_MAX_NUMBERS_READ]]
        if 2 * sum(bool(value and value % 5 == 0) for value in values) < max(len(values), 1):
            return [], outside[is_speck[outside]]
    return marks, np.setdiff1d(outside, np.concatenate(marks))


def _group_by_line(pieces: Pieces, digits: Indices) -> list[Indices]:
    """Group a margin's digits into numbers, from top to bottom and each from left to right."""
    boxes = pieces.boxes
    groups = [digits[group] for group in cluster_intervals(boxes[digits, 1], boxes[digits, 3], 0)]
    return [group[np.argsort(boxes[group, 0])] for group in groups]


def find_gutter_numbers(pieces: Pieces, gutter: Gutter, read: Callable[[Indices], str]) -> Indices:
    """Return the pieces that are line numbers (5, 10, 15…) in the gutter between the columns.

    The legible numbers show where the others are aligned, so illegible ones are returned too.
    """
    boxes, slack = pieces.boxes, 0.25 * pieces.unit
    inside = np.flatnonzero((boxes[:, 0] >= gutter.left - slack) & (boxes[:, 2] <= gutter.right + slack))
    inside = inside[
        np.abs(centre_xs(boxes[inside]) - gutter.centre) < (gutter.right - gutter.left) / 2 - slack
    ]
    candidates = [
        row for row in pieces.rows(inside) if pieces.width(row) < _MAX_NUMBER_WIDTH_X_HEIGHTS * pieces.unit
    ]
    candidates = [candidate for candidate in candidates if not all(_adjoining_sides(pieces, candidate))]
    texts = [read(candidate).strip(" .,") for candidate in candidates]
    in_fives = [
        (text, candidate)
        for text, candidate in zip(texts, candidates, strict=True)
        if _MULTIPLE_OF_FIVE.fullmatch(text)
    ]
    legible = [enclosing_box(boxes[candidate]) for _, candidate in in_fives]
    # A lone 0 or 5 may be the last digit of a line that juts out of a ragged column.
    if len(legible) < max(2, len(candidates) / 5) or all(len(text) == 1 for text, _ in in_fives):
        return inside[:0]
    x0, _, x1, _ = np.median(legible, axis=0)
    aligned = np.abs(centre_xs(boxes[inside]) - (x0 + x1) / 2) < (x1 - x0) / 2 + 0.6 * pieces.unit
    numbers: Indices = inside[aligned & (widths(boxes[inside]) < _MAX_NUMBER_WIDTH_X_HEIGHTS * pieces.unit)]
    titles = find_crossings(pieces, np.arange(len(boxes)), gutter)
    first, last = min(box[1] for box in legible), max(box[3] for box in legible)
    for top, bottom in titles:
        # A number set tight between the columns also looks like a crossing, but no title stands among them.
        if bottom < first or top > last:
            numbers = numbers[(centre_ys(boxes[numbers]) < top) | (centre_ys(boxes[numbers]) > bottom)]
    return np.setdiff1d(numbers, _find_table_text(pieces, pieces.rows(numbers), read))


def _find_table_text(pieces: Pieces, candidates: list[Indices], read: Callable[[Indices], str]) -> Indices:
    """Return the pieces that look like line numbers in the gutter, but belong to a table that spans it.

    Such pieces adjoin other text, and are closer together than five lines.
    """
    adjoined = [candidate for candidate in candidates if any(_adjoining_sides(pieces, candidate))]
    ys = np.array([centre_ys(pieces.boxes[candidate]).mean() for candidate in adjoined])
    crowded = (np.abs(ys[:, None] - ys) < _MIN_NUMBER_SPACING_X_HEIGHTS * pieces.unit).sum(axis=1) > 1
    text = [
        candidate
        for candidate in compress(adjoined, crowded)
        if all(_adjoining_sides(pieces, candidate))
        or not _MULTIPLE_OF_FIVE.fullmatch(read(candidate).strip(" .,"))
    ]
    return np.concatenate([np.arange(0), *text])


def _adjoining_sides(pieces: Pieces, candidate: Indices) -> tuple[bool, bool]:
    """Return whether other pieces adjoin the candidate on its left, and on its right.

    Both are true of the middle digits of a patent number.
    """
    boxes, max_gap = pieces.boxes, 0.7 * pieces.unit
    x0, y0, x1, y1 = enclosing_box(boxes[candidate])
    same_row = boxes[(boxes[:, 1] < y1) & (boxes[:, 3] > y0)]
    before = (same_row[:, 0] < x0) & (same_row[:, 2] > x0 - max_gap)
    after = (same_row[:, 2] > x1) & (same_row[:, 0] < x1 + max_gap)
    return bool(before.any()), bool(after.any())
