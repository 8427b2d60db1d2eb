"""The tables of DOCX, HTML and XML files.

A reader fills a `Grid` (in `grid`) and gives it to `table_passages` (in `passages`), which returns its text
and shape. `headings` decides which rows are column headings.
"""

from engines.formats.tables.grid import MAX_SPAN_COLUMNS, Cell, Grid, Row
from engines.formats.tables.passages import table_passages

__all__ = ["MAX_SPAN_COLUMNS", "Cell", "Grid", "Row", "table_passages"]
