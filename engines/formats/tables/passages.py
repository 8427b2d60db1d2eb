"""The conversion of tables into passages.

A table of data becomes lines with tabs between the cells. A table that is used only for page layout becomes
ordinary paragraphs, cell by cell.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from domain.documents.content import BlockKind
from domain.documents.tables import CellSpan, TableShape
from domain.text.normalisation import normalise
from engines.formats.reading import Anchor, Passage
from engines.formats.tables.grid import Cell, Row
from engines.formats.tables.headings import count_header_rows
from engines.formats.typed_structure import PARAGRAPH_NUMBER

_MAX_SHORT_CELL_CHARS = 200
_MAX_CELL_CHARS_WITHOUT_HEADINGS = 4_000
_MARGIN_NUMBER = re.compile(r"\[0\d{3,4}\]")


def table_passages(rows: Sequence[Row], *, is_data: bool = False, is_layout: bool = False) -> list[Passage]:
    """Convert a table's rows to passages, normally one passage of tab-separated lines.

    If no row has more than one non-empty cell, the table is taken to be page layout, and its cells are
    returned as ordinary paragraphs. `is_data` turns that rule off. A row that holds a nested table or the
    picture of a formula is always returned cell by cell, and so is a row of a layout table with a long cell.
    `is_layout` says that the file itself calls the table layout.
    """
    rows = _without_empty_rows(rows)
    prose = [_join_margin_number(row) for row in rows]
    if not is_data and all(len(cells) == 1 for cells in prose):
        return [passage for cells in prose for cell in cells for passage in cell]
    header_rows = 0 if is_layout else count_header_rows(rows)
    keeps_long_cells = is_data or header_rows > 0 or (not is_layout and _looks_like_data(rows))
    passages: list[Passage] = []
    for fits, group in groupby(rows, key=lambda row: _fits_on_a_line(row, keeps_long_cells)):
        if fits:
            passages.append(_join_rows(list(group), 0 if passages else header_rows))
        else:
            passages += _passages_in(group)
    return passages


def _passages_in(rows: Iterable[Row]) -> Iterator[Passage]:
    return (passage for row in rows for cell in row.cells for passage in cell.passages)


def _without_empty_rows(rows: Sequence[Row]) -> list[Row]:
    """Leave out the rows with no words, and shorten the cells that span them.

    Such a row would be a blank line, which in a document's text ends the table.
    """
    kept = [index for index, row in enumerate(rows) if any(normalise(cell.text) for cell in row.cells)]

    def shorten(cell: Cell, index: int, position: int) -> Cell:
        return cell if cell.down == 1 else replace(cell, down=bisect_left(kept, index + cell.down) - position)

    return [
        Row([shorten(cell, index, position) for cell in rows[index].cells], rows[index].is_header)
        for position, index in enumerate(kept)
    ]


def _join_margin_number(row: Row) -> list[list[Passage]]:
    """Return the passages of each non-empty cell, with a number such as [0045] moved into its paragraph."""
    match [cell.passages for cell in row.cells]:
        case [[number], [first, *rest]] if _MARGIN_NUMBER.fullmatch(number.text):
            if first.kind is BlockKind.PARAGRAPH:
                anchors = number.anchors + first.anchors
                return [[replace(first, text=f"{number.text} {first.text}", anchors=anchors), *rest]]
    return [cell.passages for cell in row.filled]


def _looks_like_data(rows: Sequence[Row]) -> bool:
    """Tell whether a table with no headings has rows of data, as a claim chart does, or a page's columns."""
    long_cells = [cell for row in rows for cell in row.cells if _is_long(cell)]
    return sum(len(row.filled) > 1 for row in rows) > 1 and not any(map(_is_page_column, long_cells))


def _is_long(cell: Cell) -> bool:
    return len(cell.passages) > 1 and sum(len(it.text) for it in cell.passages) > _MAX_SHORT_CELL_CHARS


def _is_page_column(cell: Cell) -> bool:
    return len(cell.text) > _MAX_CELL_CHARS_WITHOUT_HEADINGS or any(
        it.kind in (BlockKind.HEADING, BlockKind.TABLE) or PARAGRAPH_NUMBER.match(it.text)
        for it in cell.passages
    )


def _fits_on_a_line(row: Row, keeps_long_cells: bool) -> bool:
    if any(passage.kind is BlockKind.TABLE or passage.picture for passage in _passages_in([row])):
        return False
    return keeps_long_cells or not any(map(_is_long, row.cells))


def _join_rows(rows: Sequence[Row], header_rows: int) -> Passage:
    lines: list[str] = []
    anchors: list[Anchor] = []
    start = 0
    for row in rows:
        lines.append(_join_row(row))
        # A picture that comes before all of a row's words stands after the row above.
        for index, passage in enumerate(_passages_in([row])):
            offset = start + len(lines[-1]) if index else max(start - 1, 0)
            anchors += [anchor._replace(offset=offset) for anchor in passage.anchors]
        start += len(lines[-1]) + 1
    shape = TableShape(min(header_rows, len(rows)), tuple(_spans(rows)))
    return Passage("\n".join(lines), BlockKind.TABLE, anchors=tuple(anchors), shape=shape)


def _join_row(row: Row) -> str:
    parts, column = [], 0
    for cell in row.filled:
        lines = (line.strip() for line in normalise(cell.text).replace("\t", " ").splitlines())
        parts += ["\t" * (cell.column - column), " ".join(filter(None, lines))]
        column = cell.column
    return "".join(parts).rstrip("\t")


def _spans(rows: Sequence[Row]) -> Iterator[CellSpan]:
    """Yield the spanning cells, cut back where they would cover another cell or pass the table's edge."""
    width = max(cell.column for row in rows for cell in row.cells) + 1
    next_start: dict[int, int] = {}
    """The nearest row below in which a cell starts, for each column."""
    spans = []
    for index in reversed(range(len(rows))):
        for cell in reversed(rows[index].cells):
            columns = range(cell.column, min(cell.column + cell.across, width))
            down = min(cell.down, *(next_start.get(column, len(rows)) - index for column in columns))
            next_start.update(dict.fromkeys(columns, index))
            if down > 1 or len(columns) > 1:
                spans.append(CellSpan(index, cell.column, down, len(columns)))
    return reversed(spans)
