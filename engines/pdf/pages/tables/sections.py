"""Splits a table where a further row of headings stands among its rows."""

from collections import defaultdict
from collections.abc import Iterator

from engines.pdf.pages.tables.grid import Cell, Grid
from engines.pdf.pages.tables.headers import has_heading_words, is_over_numbers, is_set_apart
from engines.pdf.pages.tables.phrases import Phrase

_MAX_COMPARED_ROWS = 5
_MIN_CUES = 2


def split_at_headers(grid: Grid) -> Iterator[Grid]:
    """Yield a table for each header in a grid, so that no cell has the headings of an earlier part."""
    rows: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell in grid.cells:
        rows[cell.span.row].append(cell)
    count = max(rows, default=-1) + 1
    spanned = {n for it in grid.cells for n in range(it.span.row + 1, it.span.row + it.span.rows)}
    known = {(it.first, it.text) for it in _phrases(rows, range(grid.header_rows))}
    start, end = 0, grid.header_rows
    for n in range(end + 1, count - 1):
        # The table's own header may have gone unnoticed, and is no part of its own.
        has_body = n > end and (end or any(it.is_value for it in _phrases(rows, range(n - 1, n))))
        if not has_body or n in spanned:
            continue
        stop = n + max((cell.span.rows for cell in rows[n]), default=1)
        head, body = (_phrases(rows, it) for it in (range(n, stop), range(stop, stop + _MAX_COMPARED_ROWS)))
        if stop not in spanned and _is_header(head, body, len(grid.columns), known):
            yield _part(grid, range(start, n), end - start)
            start, end = n, stop
    yield _part(grid, range(start, count), end - start) if start else grid


def _phrases(rows: defaultdict[int, list[Cell]], chosen: range) -> list[Phrase]:
    return [phrase for n in chosen for cell in rows[n] for phrase in cell.phrases]


def _is_header(head: list[Phrase], body: list[Phrase], width: int, known: set[tuple[int, str]]) -> bool:
    """Return whether a row among the others heads those below it, and is no subheading or stressed row.

    `known` has the column and the text of each of the table's first headings.
    """
    if not body or 2 * len({it.first for it in head}) <= width or any(it.is_value for it in head if it.first):
        return False
    is_worded = has_heading_words(head) or any((it.first, it.text) in known for it in head)
    return is_worded + is_set_apart(head, body) + is_over_numbers(head, body) >= _MIN_CUES


def _part(grid: Grid, rows: range, header_rows: int) -> Grid:
    cells = [
        Cell(it.span._replace(row=it.span.row - rows.start), it.phrases)
        for it in grid.cells
        if it.span.row in rows
    ]
    return Grid(cells, grid.columns, header_rows)
