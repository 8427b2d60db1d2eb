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
    table: int = 0
    """The table's position among those on its page."""
    columns: tuple[tuple[float, float], ...] = ()
    """The left and right of each column, as fractions of the upright page's width."""
    spans: tuple[CellSpan, ...] = ()
    """The spanning cells that start in this row, which is their row 0."""
    is_wrapped: bool = False
    """Whether the row's words are on more than one printed line."""
    is_caption: bool = False
    """Whether the line is a caption such as "TABLE 1-continued", above the rest of an earlier table."""
