"""The cells of a table, each with its row, its column and its headings."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from domain.documents.tables import CellSpan, TableShape

# A longer cell is prose, and would swamp the quotation that it heads.
_MAX_HEADING_CHARS = 80


class Cell(NamedTuple):
    """One cell of a table. `start` and `end` are offsets in the document's text."""

    text: str
    start: int
    end: int
    span: CellSpan
    is_header: bool
    row_heading: str | None
    column_heading: str | None


@dataclass(frozen=True)
class Table:
    """A table's text, its offset in the document's text, and its shape."""

    text: str
    start: int
    shape: TableShape

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self._rows)

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        spanned = (span.column + span.columns for span in self.shape.spans)
        return max([*map(len, self._rows), *spanned])

    def cells(self) -> Iterator[Cell]:
        """Yield the cells, row by row. Empty cells are included, and a spanning cell appears once."""
        for row in range(self.height):
            yield from self._cells_of(row, self.width)

    def quoted_cells(self, start: int, end: int) -> list[Cell]:
        """Return the cells that have text within a span, or none if the span is not within one row."""
        row = bisect_right(self._row_starts, start) - 1
        if not 0 <= row < self.height or end >= self._row_starts[row + 1]:
            return []
        cells = self._cells_of(row, len(self._rows[row]))
        return [cell for cell in cells if cell.text and cell.start < end and start < cell.end]

    def span_at(self, row: int, column: int) -> CellSpan:
        """Return the extent of the cell that covers a row and column."""
        return self._covering.get((row, column)) or CellSpan(row, column)

    def text_of(self, cell: CellSpan) -> str:
        texts = self._rows[cell.row]
        return texts[cell.column] if cell.column < len(texts) else ""

    def headings_above(self, cell: CellSpan) -> list[list[str]]:
        """Return the column headings above a cell, as a list for each level that has any, from the top."""
        columns = range(cell.column, cell.column + cell.columns)
        levels = []
        for row in range(min(self.shape.header_rows, self.height)):
            spans = dict.fromkeys(self.span_at(row, column) for column in columns)
            levels.append([text for span in spans if span.row == row and (text := self.text_of(span))])
        return [level for level in levels if level]

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [row.split("\t") for row in self.text.split("\n")]

    @cached_property
    def _row_starts(self) -> list[int]:
        """The offset of each row, and then the offset at which another row would start."""
        return list(accumulate((len(row) + 1 for row in self.text.split("\n")), initial=self.start))

    @cached_property
    def _covering(self) -> dict[tuple[int, int], CellSpan]:
        """A map from each row and column that a spanning cell covers to that cell."""
        return {
            (row, column): span
            for span in self.shape.spans
            for row in range(span.row, min(span.row + span.rows, self.height))
            for column in range(span.column, span.column + span.columns)
        }

    def _cells_of(self, row: int, width: int) -> Iterator[Cell]:
        """Yield the cells that start in the first `width` columns of a row."""
        start, row_end = self._row_starts[row], self._row_starts[row + 1] - 1
        is_header = row < self.shape.header_rows
        for column in range(width):
            span, text = self.span_at(row, column), self.text_of(CellSpan(row, column))
            if (span.row, span.column) == (row, column):
                headings = (
                    (None, None) if is_header else (self._row_heading(span), self._column_heading(span))
                )
                yield Cell(text, start, start + len(text), span, is_header, *headings)
            start = min(start + len(text) + 1, row_end)

    def _row_heading(self, cell: CellSpan) -> str | None:
        """Return the text of the first cell in a cell's row.

        If that one spans more rows, it names a group of them, and the next cell names the row within it.
        """
        headings, column = [], 0
        while column < cell.column:
            span = self.span_at(cell.row, column)
            headings.append(_shorten(self.text_of(span)))
            if span.rows <= cell.rows:
                break
            column = span.column + span.columns
        return " / ".join(filter(None, headings)) or None

    def _column_heading(self, cell: CellSpan) -> str | None:
        """Return the headings above a cell, such as "Limits / Max", or "Limits / Min, Max" if it spans."""
        if cell.columns == self.width:  # A row of one cell is a subheading or a note.
            return None
        return " / ".join(", ".join(map(_shorten, level)) for level in self.headings_above(cell)) or None


def table_at(tables: Sequence[Table], offset: int) -> Table | None:
    """Return the table that holds an offset of the text, if any. `tables` must be in order."""
    index = bisect_right(tables, offset, key=lambda table: table.start) - 1
    return tables[index] if index >= 0 and offset < tables[index].end else None


def _shorten(heading: str) -> str:
    if len(heading) <= _MAX_HEADING_CHARS:
        return heading
    return f"{heading[:_MAX_HEADING_CHARS].rsplit(' ', 1)[0]} …"
