"""The cells of a table, each with its row, its column and its headings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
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

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        spanned = (span.column + span.columns for span in self.shape.spans)
        return max([*map(len, self._rows), *spanned])

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells, row by row. Empty cells are included, and a spanning cell appears once."""
        return list(self._make_cells())

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [row.split("\t") for row in self.text.split("\n")]

    @cached_property
    def _covering(self) -> dict[tuple[int, int], CellSpan]:
        """The spanning cell that covers each (row, column) that one covers."""
        return {
            (row, column): span
            for span in self.shape.spans
            for row in range(span.row, min(span.row + span.rows, len(self._rows)))
            for column in range(span.column, span.column + span.columns)
        }

    def _make_cells(self) -> Iterator[Cell]:
        start = self.start
        for row, texts in enumerate(self._rows):
            is_header = row < self.shape.header_rows
            row_end = start + sum(map(len, texts)) + len(texts) - 1
            for column in range(self.width):
                span, text = self._span_at(row, column), self._text_at(row, column)
                if (span.row, span.column) == (row, column):
                    row_heading = None if is_header else self._row_heading(span)
                    column_heading = None if is_header else self._column_heading(span)
                    yield Cell(text, start, start + len(text), span, is_header, row_heading, column_heading)
                start = min(start + len(text) + 1, row_end)
            start = row_end + 1

    def _span_at(self, row: int, column: int) -> CellSpan:
        return self._covering.get((row, column)) or CellSpan(row, column)

    def _text_at(self, row: int, column: int) -> str:
        return self._rows[row][column] if column < len(self._rows[row]) else ""

    def _row_heading(self, cell: CellSpan) -> str | None:
        """Return the text of the row's first cell.

        If that cell spans several rows, it names a group, and the next cell names the row within it.
        """
        headings = []
        column = 0
        while column < cell.column:
            span = self._span_at(cell.row, column)
            headings.append(self._text_at(span.row, span.column))
            if span.rows <= cell.rows:
                break
            column = span.column + span.columns
        return _join_headings(headings, " / ")

    def _column_heading(self, cell: CellSpan) -> str | None:
        """Return the headings above a cell, from the top down: "Limits / Max", or "Limits / Min, Max"."""
        columns = range(cell.column, cell.column + cell.columns)
        seen: set[CellSpan] = set()
        levels = []
        for row in range(min(self.shape.header_rows, len(self._rows))):
            spans = [
                span for span in dict.fromkeys(self._span_at(row, n) for n in columns) if span not in seen
            ]
            seen.update(spans)
            levels.append(
                _join_headings([self._text_at(span.row, span.column) for span in spans], ", ") or ""
            )
        return " / ".join(filter(None, levels)) or None


def _join_headings(headings: list[str], separator: str) -> str | None:
    shortened = (
        text if len(text) <= _MAX_HEADING_CHARS else f"{text[:_MAX_HEADING_CHARS].rsplit(' ', 1)[0]} …"
        for text in headings
    )
    return separator.join(filter(None, shortened)) or None
