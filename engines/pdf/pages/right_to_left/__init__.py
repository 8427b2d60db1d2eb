"""Puts the words of right-to-left lines in logical order, and with them their cells and columns.

This module decides which way each line runs. `reordering` converts one line, and `cells` one table.
"""

import re
from dataclasses import replace
from itertools import groupby

from domain.text.direction import RIGHT_TO_LEFT, count_words_by_direction, is_right_to_left
from engines.ocr.tokens import Rectangle, Row, bounding_box
from engines.pdf.pages.right_to_left.cells import reorder_table
from engines.pdf.pages.right_to_left.reordering import reorder_line, split_into_lines

_STOP = re.compile(r"[.,:;!?،؛؟]")
# The weights of the cues to a line's direction. Its own words have a weight of 1.
_END_WORD_WEIGHT = 0.3
_STOP_WEIGHT = 1.0
_NEIGHBOUR_WEIGHT = 0.6
_MIN_COLUMN_ROWS = 2


def in_logical_order(rows: list[Row]) -> list[Row]:
    """Return the rows, whose words run from left to right on the page, in logical order."""
    if not any(RIGHT_TO_LEFT.search(_spaced(row)) for row in rows):
        return rows
    ordered: list[Row] = []
    for table, group in groupby(_with_right_column_first(list(filter(None, rows))), key=_table_of):
        reorder = _reorder_prose if table is None else reorder_table
        ordered += reorder(list(group))
    return ordered


def _spaced(row: Row) -> str:
    return " ".join(token.text for token in row)


def _table_of(row: Row) -> int | None:
    """Return the number of a row's table, -1 for a row of cells that is in none, and None for prose."""
    if shape := row[0].row:
        return shape.table
    return -1 if any("\t" in token.lead for token in row) else None


def _reorder_prose(rows: list[Row]) -> list[Row]:
    leans = [_lean(row) for row in rows]
    ordered = []
    for n, row in enumerate(rows):
        near = [leans[m] for m in (n - 1, n + 1) if 0 <= m < len(rows) and _are_neighbours(row, rows[m])]
        context = sum(near) / max(len(near), 1)
        if not RIGHT_TO_LEFT.search(_spaced(row)):
            ordered.append(_with_stop_at_end(row) if context > 0 else row)
            continue
        is_backward = leans[n] + _lean_of_ends(row) + _NEIGHBOUR_WEIGHT * context >= 0
        ordered.append([word for line in split_into_lines(row) for word in reorder_line(line, is_backward)])
    return ordered


def _lean(row: Row) -> float:
    """Return the balance of a row's words, from -1 if all run left to right to 1 if none does."""
    forward, backward = count_words_by_direction(_spaced(row))
    return (backward - forward) / max(forward + backward, 1)


def _lean_of_ends(row: Row) -> float:
    """Return how strongly the words and stops at a row's two ends say that it runs right to left."""
    words = [token.text for token in row if token.text[:1].isalpha()] or [""]
    by_words = sum(1 if RIGHT_TO_LEFT.match(word) else -1 for word in (words[0], words[-1]))
    by_stops = bool(_STOP.fullmatch(row[0].text)) - bool(_STOP.fullmatch(row[-1].text))
    return _END_WORD_WEIGHT * by_words + _STOP_WEIGHT * by_stops


def _are_neighbours(one: Row, other: Row) -> bool:
    """Return whether two rows are close enough to be lines of one paragraph."""
    (_, top, _, bottom), (_, other_top, _, _) = _box_of(one), _box_of(other)
    return abs(top - other_top) < 2.2 * (bottom - top)


def _with_stop_at_end(row: Row) -> Row:
    """Move a stop from the left of a row that has no right-to-left word, but ends a sentence of them."""
    first = row[0].text
    if not _STOP.match(first) or not first[1:2].isalnum() or _STOP.match(row[-1].text[-1:]):
        return row
    *rest, last = replace(row[0], text=first[1:]), *row[1:]
    return [*rest, replace(last, text=last.text + first[0])]


def _box_of(row: Row) -> Rectangle:
    return bounding_box(token.box for token in row)


def _with_right_column_first(rows: list[Row]) -> list[Row]:
    """Swap each pair of columns in which both run from right to left."""
    boxes = [_box_of(row) for row in rows]
    ordered: list[Row] = []
    n = 1
    while n < len(rows):
        start, stop = _find_columns(boxes, n, len(ordered))
        columns = rows[start:n], rows[n:stop]
        if all(
            len(it) >= _MIN_COLUMN_ROWS and is_right_to_left(" ".join(map(_spaced, it))) for it in columns
        ):
            ordered += rows[len(ordered) : start] + columns[1] + columns[0]
        n = max(n, len(ordered)) + 1
    return ordered + rows[len(ordered) :]


def _find_columns(boxes: list[Rectangle], n: int, first: int) -> tuple[int, int]:
    """Return where the left column starts and the right one stops, if the right one starts at row `n`."""
    if boxes[n][3] > boxes[n - 1][1] or boxes[n][0] < boxes[n - 1][2]:
        return n, n
    stop = n
    while stop < len(boxes) and boxes[stop][0] > boxes[n - 1][2]:
        stop += 1
    start, gutter = n, min(box[0] for box in boxes[n : max(stop, n + 1)])
    while start > first and boxes[start - 1][2] < gutter and boxes[start - 1][3] > boxes[n][1]:
        start -= 1
    return start, stop
