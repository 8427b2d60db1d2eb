"""A table's cells, and their conversion to rows of words with tabs between the cells."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from domain.documents.tables import CellSpan, RowShape
from engines.layout.blocks.hyphens import SOFT_HYPHEN, Dehyphenator
from engines.ocr.tokens import Row, text_of
from engines.pdf.pages.tables.phrases import Phrase, group_lines, tokens_of

_BREAKS = (SOFT_HYPHEN, "-", "‐", "–", "—", "/")


@dataclass
class Cell:
    """A cell that has words, and the rows and columns that it covers."""

    span: CellSpan
    phrases: list[Phrase]

    @property
    def lines(self) -> list[Row]:
        """The cell's printed lines, from top to bottom."""
        return [tokens_of(line) for line in group_lines(self.phrases)]


@dataclass
class Grid:
    """A table on one page. At least one cell starts in each of its rows."""

    cells: list[Cell]
    columns: list[tuple[float, float]]
    """The left and right of each column."""
    header_rows: int = 0

    def as_rows(self, number: int, dehyphenator: Callable[[], Dehyphenator]) -> list[Row]:
        """Return a row of words for each of the table's rows. `number` is its position on the page."""
        by_row = defaultdict(list)
        for cell in sorted(self.cells, key=lambda cell: cell.span):
            by_row[cell.span.row].append(cell)
        rows = []
        for n, cells in by_row.items():
            shape = RowShape(
                is_header=n < self.header_rows,
                table=number,
                columns=tuple(self.columns),
                spans=tuple(it.span._replace(row=0) for it in cells if it.span.rows * it.span.columns > 1),
                is_wrapped=len(group_lines(phrase for cell in cells for phrase in cell.phrases)) > 1,
            )
            row: Row = []
            column = 0
            for cell in cells:
                first, *rest = _join_lines(cell.lines, dehyphenator)
                tabs = "\t" * (cell.span.column - column)
                row += [replace(first, lead=tabs, row=None if row else shape), *rest]
                column = cell.span.column
            rows.append(row)
        return rows


def _join_lines(lines: list[Row], dehyphenator: Callable[[], Dehyphenator]) -> Row:
    """Join a cell's lines, closing up the words that are broken at the end of one."""
    joined = list(lines[0])
    for above, below in pairwise(lines):
        last, lead = joined[-1], " "
        if len(last.text) > 1 and last.text.endswith(_BREAKS) and (following := text_of(below)):
            ending = text_of(above)
            kept, lead = dehyphenator().join(ending, following)
            if kept != ending:
                joined[-1] = replace(last, text=last.text[:-1])
        joined += [replace(below[0], lead=lead), *below[1:]]
    return joined
