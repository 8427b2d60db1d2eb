"""The conversion of tables into passages.

A table of data becomes lines with tabs between the cells. A table that is used only for page layout becomes
ordinary paragraphs, cell by cell.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from domain.documents.content import BlockKind
from engines.formats.reading import Anchor, Passage

Cell = list[Passage]
Row = list[Cell]

MAX_SPAN_COLUMNS = 64

_MAX_JOINED_CELL_CHARS = 200
_MARGIN_NUMBER = re.compile(r"\[0\d{3,4}\]")


class Grid:
    """A table that is built row by row. Merged cells are padded with empty ones, so that columns line up."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._covered_until: dict[int, int] = {}

    def begin_row(self) -> None:
        self.rows.append([])

    def add(self, cell: Cell, *, column: int = 0, across: int = 1, down: int = 1) -> None:
        """Add a cell to the current row, in the first free column at or after `column`.

        The cell spans `across` columns and `down` rows.
        """
        row = self.rows[-1]
        while len(row) < column or self._covered_until.get(len(row), 0) > len(self.rows):
            row.append([])
        for offset in range(min(max(across, 1), MAX_SPAN_COLUMNS)):
            if down > 1 and len(row) < MAX_SPAN_COLUMNS:
                self._covered_until[len(row)] = len(self.rows) + down
            row.append([] if offset else cell)


def table_passages(rows: list[Row], *, is_data: bool = False) -> list[Passage]:
    """Convert a table's rows to passages, normally one passage of tab-separated lines.

    If no row has more than one non-empty cell, the table is taken to be page layout, and its cells are
    returned as ordinary paragraphs. `is_data` turns that rule off. A row with a cell that cannot fit on one
    line, such as a nested table, is always returned cell by cell.
    """
    rows = [row for row in rows if any(row)]
    prose = [_join_margin_number(row) for row in rows]
    if not is_data and all(sum(map(bool, row)) == 1 for row in prose):
        return [passage for row in prose for cell in row for passage in cell]
    return list(_data_passages(rows))


def _join_margin_number(row: Row) -> Row:
    """Move a paragraph number that has a column of its own, such as [0045], into its paragraph."""
    match row:
        case [[number], [first, *rest]] if _MARGIN_NUMBER.fullmatch(number.text):
            if first.kind is BlockKind.PARAGRAPH:
                anchors = number.anchors + first.anchors
                return [[replace(first, text=f"{number.text} {first.text}", anchors=anchors), *rest]]
    return row


def _data_passages(rows: list[Row]) -> Iterator[Passage]:
    """Yield each run of rows as one passage of tab-separated lines.

    A row is yielded cell by cell instead if any cell holds a nested table, the picture of a formula, or
    several paragraphs that are too long to join.
    """
    for fits, group in groupby(rows, key=lambda row: all(map(_fits_on_a_line, row))):
        if fits:
            yield _join_rows(group)
        else:
            yield from (passage for row in group for cell in row for passage in cell)


def _join_rows(rows: Iterable[Row]) -> Passage:
    lines: list[str] = []
    anchors: list[Anchor] = []
    start = 0
    for row in rows:
        lines.append("\t".join(map(_join_cell, row)).rstrip("\t"))
        # A picture that comes before all of a row's words stands after the row above.
        for index, passage in enumerate(passage for cell in row for passage in cell):
            offset = start + len(lines[-1]) if index else max(start - 1, 0)
            anchors += [anchor._replace(offset=offset) for anchor in passage.anchors]
        start += len(lines[-1]) + 1
    return Passage("\n".join(lines), BlockKind.TABLE, anchors=tuple(anchors))


def _fits_on_a_line(cell: Cell) -> bool:
    if any(passage.kind is BlockKind.TABLE or passage.picture for passage in cell):
        return False
    return len(cell) <= 1 or sum(len(passage.text) for passage in cell) <= _MAX_JOINED_CELL_CHARS


def _join_cell(cell: Cell) -> str:
    lines = (line.strip() for passage in cell for line in passage.text.replace("\t", " ").splitlines())
    return " ".join(filter(None, lines))
