"""Groups the pieces of a page (its words or ink blots) into lines, in reading order.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centre_xs, centre_ys, cluster_intervals
from engines.layout.order.column_flow import ColumnPart, columns_continue_below
from engines.layout.order.facing_pages import split_facing_pages
from engines.layout.order.gutter import Gutter, find_crossings, find_gutter, has_inid_codes
from engines.layout.order.justified import JustifiedColumns, find_justified_columns
from engines.layout.order.line_numbers import find_gutter_numbers, find_margin_numbers, find_outer_numbers
from engines.layout.order.numbered_pages import NumberedSheet, split_numbered_sheet
from engines.layout.order.pieces import MAX_WORD_SPACE_X_HEIGHTS, Pieces
from engines.layout.speech import opens_turn

_Slice = list[list[Indices]]
"""The rows of text in a horizontal slice of the page.

It holds two lists of rows if the slice has two columns, and one list if it is read straight across.
"""

_MAX_SAMPLED_ROWS = 12
_MAX_SAMPLED_LABELS = 4
_MIN_COLUMN_ROWS = 3
_MIN_SHORT_COLUMN_ROWS = 2
_MIN_PROSE_SHARE = 0.3
_MAX_INDENT_X_HEIGHTS = 4
_MAX_SMUDGE_X_HEIGHTS = 4.5
_MAX_TABLE_OVERHANG_PAGE_WIDTHS = 0.25


class Order(NamedTuple):
    """The lines and the line numbers of a page, each as the indices of its pieces."""

    lines: list[Indices]
    numbers: list[Indices]
    """The line numbers, in the gutter or the margin, and anything else in a transcript's margins."""


def reading_order(pieces: Pieces, read: Callable[[Indices], str]) -> Order:
    """Return the page's lines in reading order, and separately its printed line numbers.

    `read` is a function that returns the text of the pieces at the given indices. It is used to recognise
    line numbers, the codes on a patent's front page, and the ends of sentences.

    If the sheet shows several printed pages, no line runs from one into another.
    """
    if numbered := split_numbered_sheet(pieces, read):
        return _order_numbered_sheet(pieces, numbered, read)
    if facing := split_facing_pages(pieces, read):
        left, right = (_order_part(half.pieces, half.indices, read) for half in facing.halves)
        return Order(left.lines + right.lines + facing.across, left.numbers + right.numbers)
    return _order_page(pieces, read)


def _order_numbered_sheet(pieces: Pieces, sheet: NumberedSheet, read: Callable[[Indices], str]) -> Order:
    """Return the lines of a transcript or a pleading, one column of printed pages after another."""
    lines = [row for column in sheet.columns for row in pieces.rows(column)]
    if len(sheet.columns) == 1 and not any(opens_turn(read(row)) for row in lines[:_MAX_SAMPLED_ROWS]):
        # A pleading's caption has two columns.
        [body] = sheet.columns
        order = _order_part(replace(pieces, boxes=pieces.boxes[body]), body, read)
        return Order(sheet.head + order.lines + sheet.foot, sheet.margins + order.numbers)
    return Order(sheet.head + lines + sheet.foot, sheet.margins)


def _order_part(part: Pieces, indices: Indices, read: Callable[[Indices], str]) -> Order:
    """Order a part of a sheet as a page of its own. `indices` are those of its pieces among the sheet's."""
    lines, numbers = _order_page(part, lambda row: read(indices[row]))
    return Order([indices[row] for row in lines], [indices[row] for row in numbers])


def _order_page(pieces: Pieces, read: Callable[[Indices], str]) -> Order:
    """Return the lines and the line numbers of a page of one or two columns."""
    gutter = find_gutter(pieces, read)
    if gutter and (columns := find_justified_columns(pieces, gutter)):
        numbers, stray = find_outer_numbers(columns, read)
        # A single measured column may be a later patent's, with its numbers in the gutter.
        if numbers or columns.are_both_measured:
            return _order_justified(columns, numbers, stray, read)
    in_margin = find_margin_numbers(pieces, read)
    everything = np.setdiff1d(np.arange(len(pieces.boxes)), in_margin)
    if gutter is None:
        return Order(pieces.rows(everything), pieces.rows(in_margin))
    in_gutter = find_gutter_numbers(pieces, gutter, read)
    slices = _cut_into_slices(
        pieces, np.setdiff1d(everything, in_gutter), gutter, read, has_line_numbers=len(in_gutter) > 0
    )
    return Order(_order_slices(pieces, slices, gutter, read), pieces.rows(in_margin) + pieces.rows(in_gutter))


def _order_justified(
    columns: JustifiedColumns, numbers: list[Indices], stray: Indices, read: Callable[[Indices], str]
) -> Order:
    """Return the lines and the line numbers of a page whose two columns are too close for numbers between."""
    (pieces, gutter), in_heading = columns.upright(), columns.in_heading()
    body = np.setdiff1d(np.flatnonzero(~in_heading & ~columns.in_rule()), np.concatenate([stray, *numbers]))
    slices = _cut_into_slices(pieces, body, gutter, read, has_line_numbers=bool(numbers))
    return Order(
        pieces.rows(np.flatnonzero(in_heading)) + _order_slices(pieces, slices, gutter, read), numbers
    )


def _cut_into_slices(
    pieces: Pieces, body: Indices, gutter: Gutter, read: Callable[[Indices], str], has_line_numbers: bool
) -> list[_Slice]:
    """Cut the page into horizontal slices, and decide whether each is read across or as two columns."""
    slices: list[_Slice] = []
    has_columns = False
    sections = _split_at_crossings(pieces, body, gutter)
    for n, (section, crosses) in enumerate(sections):
        on_left = centre_xs(pieces.boxes[section]) < gutter.centre
        sides = [] if crosses else [pieces.rows(section[on_left]), pieces.rows(section[~on_left])]
        is_prose = any(_is_column(pieces, side) for side in sides)
        if is_prose and not has_line_numbers and _are_answers(pieces, sides, read):
            sides, is_prose = [], False
        has_columns |= is_prose
        if sides and (
            is_prose
            or (has_line_numbers and not (0 < n < len(sections) - 1 and _are_table_rows(pieces, sides)))
            or (has_columns and all(_is_short_column(pieces, side) for side in sides))
            or all(has_inid_codes(pieces, side, read) for side in sides)
        ):
            slices.append(sides)
        else:
            slices.append([pieces.rows(section)])
    return slices


def _order_slices(
    pieces: Pieces, slices: list[_Slice], gutter: Gutter, read: Callable[[Indices], str]
) -> list[Indices]:
    """Return the rows of all the page's horizontal slices in reading order.

    Normally each slice is finished, left column then right, before the next begins. But if the sentences show
    that the left column continues below a full-width table, the right column is held back until the left
    ends.
    """
    prose = [n for n, sides in enumerate(slices) if len(sides) == 2 and _both_have_prose(pieces, sides)]
    lines: list[Indices] = []
    right_column: list[Indices] = []  # Held back until the left column ends.
    continuing: set[int] = set()  # The slices after which the left column goes on.
    for upper, lower in pairwise(prose):
        if columns_continue_below(*(_read_column_parts(pieces, slices[n], read) for n in (upper, lower))):
            continuing.update(range(upper, lower))
    for n, sides in enumerate(slices):
        if len(sides) == 2:
            lines += sides[0]
            right_column += sides[1]
        elif n in continuing and _belongs_to_right_column(pieces, sides[0], gutter):
            right_column += sides[0]
        else:
            lines += sides[0]
        if n not in continuing:
            lines, right_column = lines + right_column, []
    return lines


def _both_have_prose(pieces: Pieces, sides: _Slice) -> bool:
    """Return whether each column has a line of prose."""
    return all(any(map(pieces.is_prose, side)) for side in sides)


def _read_column_parts(
    pieces: Pieces, sides: _Slice, read: Callable[[Indices], str]
) -> tuple[ColumnPart, ColumnPart]:
    """Read the first and last lines of each of a slice's two columns."""

    def read_part(rows: list[Indices]) -> ColumnPart:
        prose = [row for row in rows if pieces.is_prose(row)]
        # The title of the table may stand under the column, but not at its edge.
        edge = np.median([pieces.boxes[row[0], 0] for row in prose]) + _MAX_INDENT_X_HEIGHTS * pieces.unit
        return ColumnPart(read(prose[0]), read([row for row in rows if pieces.boxes[row[0], 0] < edge][-1]))

    return read_part(sides[0]), read_part(sides[1])


def _belongs_to_right_column(pieces: Pieces, rows: list[Indices], gutter: Gutter) -> bool:
    """Return whether a table starts so far to the right that it belongs to the right column."""
    return all(
        pieces.boxes[row[0], 0] > gutter.centre - _MAX_TABLE_OVERHANG_PAGE_WIDTHS * pieces.page_width
        for row in rows
    )


def _are_table_rows(pieces: Pieces, sides: _Slice) -> bool:
    """Return whether a slice's two apparent columns are a wide table whose cells divide at the gutter."""
    rows = sides[0] + sides[1]
    return not any(map(pieces.is_prose, rows)) and any(
        len(pieces.runs(row, MAX_WORD_SPACE_X_HEIGHTS)) > 1 for row in rows
    )


def _are_answers(pieces: Pieces, sides: _Slice, read: Callable[[Indices], str]) -> bool:
    """Return whether a slice's right column is a form's answers, each level with a question or a label."""
    labels, answers = sides
    if not answers or any(map(pieces.is_prose, answers)):
        return False
    label_ys, answer_ys = (np.array([np.median(centre_ys(pieces.boxes[row])) for row in it]) for it in sides)
    distances = np.abs(answer_ys[:, None] - label_ys)
    if (distances.min(axis=1) > pieces.unit).any():
        return False
    sample = distances.argmin(axis=1)[:_MAX_SAMPLED_LABELS]
    return 2 * sum(read(labels[n]).endswith((":", "?")) for n in sample) > len(sample)


def _is_short_column(pieces: Pieces, rows: list[Indices]) -> bool:
    """Return whether the rows form a short column, such as one between two wide tables.

    One line is not enough, since it may just have a space where the gutter is.
    """
    return sum(map(pieces.is_prose, rows)) >= max(_MIN_SHORT_COLUMN_ROWS, _MIN_PROSE_SHARE * len(rows))


def _is_column(pieces: Pieces, rows: list[Indices]) -> bool:
    """Return whether the rows are a column of prose, and not one side of a table, which is read across."""
    return sum(pieces.is_prose(row) for row in rows) >= max(_MIN_COLUMN_ROWS, _MIN_PROSE_SHARE * len(rows))


def _split_at_crossings(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[Indices, bool]]:
    """Split the pieces into horizontal sections, and return each with whether its text crosses the gutter."""
    bands = np.array(find_crossings(pieces, among, gutter)).reshape(-1, 2)
    merged = cluster_intervals(bands[:, 0], bands[:, 1], 3 * pieces.unit)
    spans = [(bands[group, 0].min(), bands[group, 1].max()) for group in merged]
    edges = [edge for span in spans if not _is_smudge(pieces, gutter, *span) for edge in span]
    slices = np.searchsorted(edges, centre_ys(pieces.boxes[among]))
    return [(among[slices == n], bool(n % 2)) for n in np.unique(slices)]


def _is_smudge(pieces: Pieces, gutter: Gutter, top: float, bottom: float) -> bool:
    """Return whether the ink that crosses the gutter between `top` and `bottom` is a smudge, not a title.

    A smudge is thin, and has the columns' text close above and below it. A title has clear space around it.
    """
    if bottom - top > _MAX_SMUDGE_X_HEIGHTS * pieces.unit:
        return False
    boxes, reach = pieces.boxes, 6 * pieces.unit
    sides = (
        (boxes[:, 2] > gutter.left - reach) & (centre_xs(boxes) < gutter.left),
        (boxes[:, 0] < gutter.right + reach) & (centre_xs(boxes) > gutter.right),
    )
    above = (centre_ys(boxes) < top) & (centre_ys(boxes) > top - reach / 2)
    below = (centre_ys(boxes) > bottom) & (centre_ys(boxes) < bottom + reach / 2)
    return sum(bool((side & band).any()) for side in sides for band in (above, below)) >= 3
