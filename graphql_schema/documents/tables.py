"""The `Table` and `TableCell` types, and the `table` field of `TextBlock`."""

from __future__ import annotations

from itertools import islice

import strawberry

from actors.documents.citations import cite_map_of
from domain.documents import cells as grid
from domain.documents.citations import CiteMap
from domain.documents.content import BlockKind
from graphql_schema.core.connections import Offset, OptionalFirst, check_list_length, list_slice
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.passages import TextBlock
from storage import models


@strawberry.type(description="One cell of a table. A cell that spans rows or columns appears once.")
class TableCell:
    cell: strawberry.Private[grid.Cell]
    block: strawberry.Private[models.TextBlock]
    cite_map: strawberry.Private[CiteMap]

    text: str = strawberry.field(description="The cell's text, which may be empty.")
    row: int = strawberry.field(description="The cell's first row, from 0.")
    column: int = strawberry.field(description="The cell's first column, from 0.")
    row_span: int = strawberry.field(description="The number of rows that the cell covers.")
    column_span: int = strawberry.field(description="The number of columns that the cell covers.")
    is_header: bool = strawberry.field(description="Whether the cell is in a row of column headings.")
    row_heading: str | None = strawberry.field(
        description="The text of the row's first cell, if this is a later one."
    )
    column_heading: str | None = strawberry.field(
        description="The headings above the cell, from the top down: `Limits / Max`."
    )

    @resolver("The cell's location in its document. Null for an empty cell.")
    def citation(self) -> Citation | None:
        start, end = self.cell.start - self.block.start, self.cell.end - self.block.start
        return Citation.within(self.block, self.cite_map, start, end) if self.text else None


@strawberry.type(description="The rows, columns and cells of a table.")
class Table:
    table: strawberry.Private[grid.Table]
    block: strawberry.Private[models.TextBlock]
    cite_map: strawberry.Private[CiteMap]

    row_count: int = strawberry.field(description="The number of rows, including those of headings.")
    column_count: int = strawberry.field(description="The number of columns.")
    header_row_count: int = strawberry.field(
        description="The number of rows of column headings. 0 if the table shows none."
    )

    @resolver("The cells, row by row, including the empty ones.")
    def cells(self, first: OptionalFirst = None, offset: Offset = 0) -> list[TableCell]:
        window = list_slice(first, offset)
        found = list(islice(self.table.cells(), window.start, window.stop))
        check_list_length(len(found), self.row_count * self.column_count)
        return [
            TableCell(
                cell=cell,
                block=self.block,
                cite_map=self.cite_map,
                text=cell.text,
                row=cell.span.row,
                column=cell.span.column,
                row_span=cell.span.rows,
                column_span=cell.span.columns,
                is_header=cell.is_header,
                row_heading=cell.row_heading,
                column_heading=cell.column_heading,
            )
            for cell in found
        ]


@extend(TextBlock, after="level")
class TextBlockTable(TextBlock):
    @resolver("A table's cells. Null for other blocks, and for a table that an older reader read.")
    async def table(self, info: Info) -> Table | None:
        if self.kind is not BlockKind.TABLE:
            return None
        cite_map = await info.context.load.compute_once(cite_map_of, self.row)
        if (table := grid.table_at(cite_map.tables, self.start)) is None:
            return None
        return Table(
            table=table,
            block=self.row,
            cite_map=cite_map,
            row_count=table.height,
            column_count=table.width,
            header_row_count=table.shape.header_rows,
        )
