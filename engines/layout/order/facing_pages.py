"""Parts two pages that stand side by side on one sheet, as in the scan of an open book."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centre_xs, enclosing_box
from engines.layout.order.pieces import Pieces
from engines.layout.order.profile import find_crossing_runs, find_middle_gap
from engines.layout.stamps import find_facing_page_number

_MIN_GAP_X_HEIGHTS = 5
# Two upright pages side by side are wider than they are tall.
_MAX_HEIGHT_PAGE_WIDTHS = 0.8
_MIN_PROSE_ROWS = 3
_MAX_EDGE_ROWS = 2
_MIN_CORNER_OFFSET_PAGE_WIDTHS = 0.2


class Half(NamedTuple):
    """One of two facing pages."""

    indices: Indices
    """The indices of its pieces among the sheet's."""
    pieces: Pieces
    """Its pieces, as those of a page of its own."""


class FacingPages(NamedTuple):
    halves: tuple[Half, Half]
    across: list[Indices]
    """The stamps and titles that cross from one page to the other."""


def split_facing_pages(pieces: Pieces, read: Callable[[Indices], str]) -> FacingPages | None:
    """Return a sheet's two pages, if a clear gap parts them and their page numbers are consecutive."""
    boxes = pieces.boxes
    if not len(boxes) or np.ptp(boxes[:, 1::2]) > _MAX_HEIGHT_PAGE_WIDTHS * pieces.page_width:
        return None
    middle = find_middle_gap(pieces, _MIN_GAP_X_HEIGHTS)
    if middle is None:
        return None
    everything = np.arange(len(boxes))
    across = find_crossing_runs(pieces, everything, middle)
    rest = np.setdiff1d(everything, np.concatenate([everything[:0], *across]))
    on_left = centre_xs(boxes[rest]) < middle
    halves = _as_half(pieces, rest[on_left]), _as_half(pieces, rest[~on_left])
    rows = [half.pieces.rows(np.arange(len(half.indices))) for half in halves]
    if all(
        sum(map(half.pieces.is_prose, own)) < _MIN_PROSE_ROWS for half, own in zip(halves, rows, strict=True)
    ):
        return None
    left, right = (_page_numbers(halves[n], rows[n], read, on_right=bool(n)) for n in (0, 1))
    return FacingPages(halves, across) if any({n - 1, n + 1} & right for n in left) else None


def _page_numbers(
    half: Half, rows: list[Indices], read: Callable[[Indices], str], *, on_right: bool
) -> set[int]:
    """Return the possible page numbers in a half's first and last rows.

    A number alone above the text counts only in a corner, since a patent centres one over each column.
    """
    boxes, width = half.pieces.boxes, half.pieces.page_width
    heads = [
        row
        for row in rows[:_MAX_EDGE_ROWS]
        if np.abs(centre_xs(boxes[row]) / width - 0.5).max() > _MIN_CORNER_OFFSET_PAGE_WIDTHS
    ]
    texts = (read(half.indices[row]) for row in heads + rows[_MAX_EDGE_ROWS:][-_MAX_EDGE_ROWS:])
    return {number.value for text in texts if (number := find_facing_page_number(text, on_right=on_right))}


def _as_half(pieces: Pieces, indices: Indices) -> Half:
    """Return some pieces as a page of half the sheet's width, in the middle of which they stand."""
    width, boxes = pieces.page_width / 2, pieces.boxes[indices]
    if len(boxes):
        left, _, right, _ = enclosing_box(boxes)
        boxes = boxes + np.array([1, 0, 1, 0]) * (width - left - right) / 2
    return Half(indices, replace(pieces, boxes=boxes, page_width=width))
