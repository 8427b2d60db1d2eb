"""A table's cells, and their conversion to rows of words with tabs between the cells."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise, product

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
        lines = group_lines(self.phrases) if len(self.phrases) > 1 else [self.phrases]
        return [tokens_of(line) for line in lines]


@dataclass
class Grid:
    """A table on one page."""

    cells: list[Cell]
    columns: list[tuple[float, float]]
    """The left and right of each column."""
    header_rows: int = 0

    def as_rows(self, number: int, dehyphenator: Callable[[], Dehyphenator]) -> list[Row]:
        """Return a row of words for each of the table's rows. `number` is its position on the page."""
        by_row = defaultdict(list)
        for cell in _without_overlaps(self.cells):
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


def _without_overlaps(cells: list[Cell]) -> list[Cell]:
    """Return the cells that have text, in order, each cut short of any other that it would cover."""
    by_start: dict[tuple[int, int], Cell] = {}
    for cell in sorted(cells, key=lambda cell: cell.span):
        if any(phrase.text.strip() for phrase in cell.phrases):
            by_start.setdefault(cell.span[:2], Cell(cell.span, [])).phrases.extend(cell.phrases)
    taken, used_rows = set(by_start), {row for row, _ in by_start}
    for cell in by_start.values():
        row, column, rows, columns = cell.span
        if rows * columns == 1:
            continue
        across = range(
            column,
            next((n for n in range(column + 1, column + columns) if (row, n) in taken), column + columns),
        )
        down = range(
            row,
            next((m for m in range(row + 1, row + rows) if any((m, n) in taken for n in across)), row + rows),
        )
        taken.update(product(down, across))
        # A row whose words are all struck out is not in the text.
        cell.span = CellSpan(row, column, len(used_rows.intersection(down)), len(across))
    return list(by_start.values())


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
