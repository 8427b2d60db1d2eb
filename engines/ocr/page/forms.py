"""Arrangement of the rows that hold check boxes or redactions, so that each stays with its own words."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from domain.documents.content import EMPTY_BOX, REDACTION_MARK, TICKED_BOX
from engines.layout.boxes import Boxes, Mask, heights, widths
from engines.ocr.page.ink import Ink
from engines.ocr.tokens import Row, Token

_BOXES = (EMPTY_BOX, TICKED_BOX)
_ITEM_NUMBER = re.compile(r"\(?\w{1,3}\)|(\d{1,2}|[a-z])\.")
_CLOSING = re.compile(r"[,.;:)\]”?!](?!\d)|[’']s\b")
_OPENING = re.compile(r"[(\[“$€£]$")

_MAX_LABEL_GAP_X_HEIGHTS = 5
_MIN_COLUMN_GAP_X_HEIGHTS = 3
_MAX_ROW_GAP_X_HEIGHTS = 4


def arrange_marks(rows: list[Row], ink: Ink) -> list[Row]:
    """Return the rows of a page that has marks, ordered and spaced so that each mark is with its words."""
    x_height, parts = ink.writing.unit, np.vstack([ink.writing.boxes, ink.rules])
    blanks = parts[are_blanks(parts, x_height)]
    return [_attach_marks(_bridge_blanks(row, blanks), x_height) for row in _order_columns(rows, x_height)]


def are_blanks(components: Boxes, x_height: float) -> Mask:
    """Return a mask of the components that are lines to write on. They are longer than a dash."""
    return (widths(components) > 3 * x_height) & (heights(components) < 0.5 * x_height)


def _bridge_blanks(row: Row, blanks: Boxes) -> Row:
    """Widen each word of a check box's row over an empty blank after it, which is no gap between cells."""
    if not any(token.text in _BOXES for token in row):
        return row
    bridged = []
    for token, after in pairwise(row):
        x0, y0, x1, y1 = token.box
        is_between = (blanks[:, 0] >= x1) & (blanks[:, 2] <= after.box[0])
        ends = blanks[is_between & (np.abs(blanks[:, 1] - y1) < (y1 - y0) / 2), 2]
        bridged.append(replace(token, box=(x0, y0, float(ends.max(initial=x1)), y1)))
    return [*bridged, row[-1]]


def _attach_marks(row: Row, x_height: float) -> Row:
    """Join each check box to its item number and its label, and each redaction to its punctuation.

    A box is widened to meet them, so that the gaps are not taken for those between a table's cells.
    """
    row, reach = list(row), _MAX_LABEL_GAP_X_HEIGHTS * x_height
    for n, token in enumerate(row):
        before, after = row[n - 1] if n else None, row[n + 1] if n + 1 < len(row) else None
        x0, y0, x1, y1 = token.box
        if token.text in _BOXES:
            lead = token.lead
            if before and _ITEM_NUMBER.fullmatch(before.text) and x0 - before.box[2] < reach:
                x0, lead = min(x0, before.box[2]), ""
            if after and after.text not in _BOXES and after.box[0] - x1 < reach:
                x1 = max(x1, after.box[0] - x_height)
            row[n] = replace(token, box=(x0, y0, x1, y1), lead=lead)
        elif token.text == REDACTION_MARK:
            if before and _OPENING.search(before.text):
                row[n] = replace(token, lead="")
            if after and _CLOSING.match(after.text):
                row[n + 1] = replace(after, lead="")
    return row


def _order_columns(rows: list[Row], x_height: float) -> list[Row]:
    """Put a two-column list of check boxes in order down each column, if any item has several lines.

    Read across, the second line of one item would follow the first line of another.
    """
    ordered: list[Row] = []
    start = 0
    while start < len(rows):
        parts = _split_columns(rows, start, x_height)
        ordered += [part for side in zip(*parts, strict=True) for part in side if part] or [rows[start]]
        start += len(parts) or 1
    return ordered


def _split_columns(rows: list[Row], start: int, x_height: float) -> list[tuple[Row, Row]]:
    """Return the left and right part of each row of a two-column list that begins at `start`, if one does."""
    first = _find_items(rows[start])
    starts = [token.box[0] for row in rows[start : start + 2] for token in _find_items(row)]
    if not first or max(starts) - min(starts) < 20 * x_height:
        return []
    edge, parts = max(starts) - x_height, []
    for n in range(start, len(rows)):
        left = [token for token in rows[n] if token.box[0] < edge]
        right = rows[n][len(left) :]
        step = rows[n][0].box[1] - rows[n - 1][0].box[3] if n > start else 0
        is_outdented = bool(left) and left[0].box[0] < min(starts) + x_height and not _starts_item(left)
        crosses = bool(left) and left[-1].box[2] > edge - (_MIN_COLUMN_GAP_X_HEIGHTS - 1) * x_height
        if crosses or is_outdented or not -3 * x_height < step < _MAX_ROW_GAP_X_HEIGHTS * x_height:
            break
        parts.append((left, right))
    sides = [[part for part in side if part] for side in zip(*parts, strict=True)]
    is_list = bool(sides) and all(sum(map(_starts_item, side)) >= 2 for side in sides)
    return parts if is_list and not all(_starts_item(part) for side in sides for part in side) else []


def _find_items(row: Row) -> list[Token]:
    """Return the first token of each item in a row: its number, or else its box."""
    return [
        row[n - 1] if n and _ITEM_NUMBER.fullmatch(row[n - 1].text) else token
        for n, token in enumerate(row)
        if token.text in _BOXES
    ]


def _starts_item(row: Row) -> bool:
    return row[0] in _find_items(row[:2])
