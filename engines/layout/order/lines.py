"""Groups the pieces of a page into lines, in reading order.

Distances are in units of the height of a small letter.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centres, clusters, middles
from engines.layout.order.column_flow import Stretch, runs_down
from engines.layout.order.gutter import Gutter, crossings, find_gutter, has_fields
from engines.layout.order.line_numbers import gutter_numbers, margin_numbers
from engines.layout.order.pieces import Pieces

_Slice = list[list[Indices]]
"""The rows of a horizontal slice of the page: one list if it is read across, or else one for each column."""


class Order(NamedTuple):
    lines: list[Indices]
    numbers: list[Indices]
    """The line numbers, in the gutter or the margin."""


def reading_order(pieces: Pieces, read: Callable[[Indices], str]) -> Order:
    """The lines of a page, and apart from them the line numbers, which `read` helps to tell."""
    in_margin = margin_numbers(pieces, read)
    everything = np.setdiff1d(np.arange(len(pieces.boxes)), in_margin)
    gutter = find_gutter(pieces, read)
    if gutter is None:
        return Order(pieces.rows(everything), pieces.rows(in_margin))
    in_gutter = gutter_numbers(pieces, gutter, read)
    slices = _slices(pieces, np.setdiff1d(everything, in_gutter), gutter, read, numbered=len(in_gutter) > 0)
    return Order(_in_flow(pieces, slices, gutter, read), pieces.rows(in_margin) + pieces.rows(in_gutter))


def _slices(
    pieces: Pieces, body: Indices, gutter: Gutter, read: Callable[[Indices], str], numbered: bool
) -> list[_Slice]:
    slices: list[_Slice] = []
    has_columns = False
    sections = _sections(pieces, body, gutter)
    for n, (section, crosses) in enumerate(sections):
        on_left = centres(pieces.boxes[section]) < gutter.centre
        sides = [] if crosses else [pieces.rows(section[on_left]), pieces.rows(section[~on_left])]
        is_prose = any(_is_column(pieces, side) for side in sides)
        has_columns |= is_prose
        if sides and (
            is_prose
            or (numbered and not (0 < n < len(sections) - 1 and _are_cells(pieces, sides)))
            or (has_columns and all(_is_short_column(pieces, side) for side in sides))
            or all(has_fields(pieces, side, read) for side in sides)
        ):
            slices.append(sides)
        else:
            slices.append([pieces.rows(section)])
    return slices


def _in_flow(
    pieces: Pieces, slices: list[_Slice], gutter: Gutter, read: Callable[[Indices], str]
) -> list[Indices]:
    """Slice by slice, unless the sentences show that each column runs on below a table."""
    prose = [n for n, sides in enumerate(slices) if len(sides) == 2 and _are_prose(pieces, sides)]
    lines: list[Indices] = []
    held: list[Indices] = []  # The right column, while the left one runs on.
    past: set[int] = set()
    for upper, lower in pairwise(prose):
        if runs_down(*(_stretches(pieces, slices[n], read) for n in (upper, lower))):
            past.update(range(upper, lower))
    for n, sides in enumerate(slices):
        if len(sides) == 2:
            lines += sides[0]
            held += sides[1]
        elif n in past and _leans_right(pieces, sides[0], gutter):
            held += sides[0]
        else:
            lines += sides[0]
        if n not in past:
            lines, held = lines + held, []
    return lines


def _are_prose(pieces: Pieces, sides: _Slice) -> bool:
    return all(any(map(pieces.is_prose, side)) for side in sides)


def _stretches(pieces: Pieces, sides: _Slice, read: Callable[[Indices], str]) -> tuple[Stretch, Stretch]:
    def stretch(rows: list[Indices]) -> Stretch:
        prose = [row for row in rows if pieces.is_prose(row)]
        # The title of the table may stand under the column, but not at its edge.
        edge = np.median([pieces.boxes[row[0], 0] for row in prose]) + 4 * pieces.unit
        return Stretch(read(prose[0]), read([row for row in rows if pieces.boxes[row[0], 0] < edge][-1]))

    return stretch(sides[0]), stretch(sides[1])


def _leans_right(pieces: Pieces, rows: list[Indices], gutter: Gutter) -> bool:
    """Whether a table juts out of the right column, to which it then belongs."""
    return all(pieces.boxes[row[0], 0] > gutter.centre - 0.25 * pieces.page_width for row in rows)


def _are_cells(pieces: Pieces, sides: _Slice) -> bool:
    """Whether they are the rows of a wide table whose cells happen to part at the gutter."""
    rows = sides[0] + sides[1]
    return not any(map(pieces.is_prose, rows)) and any(len(pieces.runs(row, 3)) > 1 for row in rows)


def _is_short_column(pieces: Pieces, rows: list[Indices]) -> bool:
    """As between two wide tables. One line alone may only have a space where the gutter is."""
    return sum(map(pieces.is_prose, rows)) >= max(2, 0.3 * len(rows))


def _is_column(pieces: Pieces, rows: list[Indices]) -> bool:
    """Tells a column of prose from one side of a table, which is read across."""
    return sum(pieces.is_prose(row) for row in rows) >= max(3, 0.3 * len(rows))


def _sections(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[Indices, bool]]:
    """The page in horizontal slices, each with whether its writing crosses the gutter."""
    bands = np.array(crossings(pieces, among, gutter)).reshape(-1, 2)
    merged = clusters(bands[:, 0], bands[:, 1], 3 * pieces.unit)
    spans = [(bands[group, 0].min(), bands[group, 1].max()) for group in merged]
    edges = [edge for span in spans if not _is_blemish(pieces, gutter, *span) for edge in span]
    slices = np.searchsorted(edges, middles(pieces.boxes[among]))
    return [(among[slices == n], bool(n % 2)) for n in np.unique(slices)]


def _is_blemish(pieces: Pieces, gutter: Gutter, top: float, bottom: float) -> bool:
    """Whether both columns run on past a lone crossing, as they do past a smudge but not past a title."""
    if bottom - top > 4.5 * pieces.unit:
        return False
    boxes, reach = pieces.boxes, 6 * pieces.unit
    sides = (
        (boxes[:, 2] > gutter.left - reach) & (centres(boxes) < gutter.left),
        (boxes[:, 0] < gutter.right + reach) & (centres(boxes) > gutter.right),
    )
    above = (middles(boxes) < top) & (middles(boxes) > top - reach / 2)
    below = (middles(boxes) > bottom) & (middles(boxes) < bottom + reach / 2)
    return sum(bool((side & level).any()) for side in sides for level in (above, below)) >= 3
