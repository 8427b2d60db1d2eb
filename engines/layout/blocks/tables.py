"""Joins the rows of a table, which may run over columns and pages, and works out its shape."""

from collections.abc import Sequence

from domain.documents.tables import TableShape
from engines.layout.blocks.body_lines import BodyLine


def continues_table(rows: Sequence[BodyLine], row: BodyLine) -> bool:
    """Return whether a row belongs to the table whose rows come just before it."""
    before = rows[-1]
    return row.page == before.page or row.text.count("\t") == before.text.count("\t")


def finish_table(rows: list[BodyLine]) -> tuple[list[BodyLine], TableShape]:
    """Return the rows of a table as they go into the text, and the table's shape."""
    return rows, TableShape()
