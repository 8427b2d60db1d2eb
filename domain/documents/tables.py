"""The structure of tables: which rows are headings, and which cells span.

In a document's text, a table has a line for each row and a tab between cells. A spanning cell's text stands
in its first row and column, and the other places that it covers are empty. Empty cells at the end of a row
have no tabs.
"""

from dataclasses import dataclass
from typing import NamedTuple


class CellSpan(NamedTuple):
    """A cell that covers several rows or columns. Rows and columns count from 0."""

    row: int
    column: int
    rows: int = 1
    columns: int = 1


@dataclass(frozen=True, slots=True)
class TableShape:
    """What a table's text does not show: how many rows are column headings, and which cells span."""

    header_rows: int = 0
    spans: tuple[CellSpan, ...] = ()


@dataclass(frozen=True, slots=True)
class RowShape:
    """What a page's reader found out about one row of a table, from which the table's shape is built."""

    is_header: bool = False
