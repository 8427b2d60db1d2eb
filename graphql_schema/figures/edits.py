"""The `FigureEdit` type, the inputs that describe an edit, and the `figureEdits` field of `Document`."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated
from uuid import UUID

import strawberry

from domain.documents.content import Box
from domain.figures.edits import WantedFigure
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import TimeOrder
from graphql_schema.core.views import View, column, optional, parse_id, resolver
from graphql_schema.documents.types import Document
from graphql_schema.figures.types import Image
from storage.models import figures


@strawberry.input(description="A rectangle, in fractions of the page as displayed, from its top left.")
class BoxInput:
    x0: float = strawberry.field(description="The left edge, as a fraction of the width.")
    y0: float = strawberry.field(description="The top edge, as a fraction of the height.")
    x1: float = strawberry.field(description="The right edge, as a fraction of the width.")
    y1: float = strawberry.field(description="The bottom edge, as a fraction of the height.")


@strawberry.input(description="A figure to put on a page. Give either `boxes` or `pictureOf`.")
class FigureInput:
    label: str | None = optional("The figure's label, such as 2A or 'Fig. 2(a)'. Null for none.")
    boxes: list[BoxInput] | None = optional(
        "The parts of the page to cut the figure from. What lies between several boxes is left blank."
    )
    picture_of: strawberry.ID | None = optional(
        "The id of a replaced image whose picture to keep, so that only the label changes."
    )

    def wanted(self) -> WantedFigure:
        boxes = tuple(Box(each.x0, each.y0, each.x1, each.y1) for each in self.boxes or ())
        return WantedFigure(self.label, boxes, parse_id(self.picture_of or ""))


@strawberry.type(description="A person's edit of the figures on one page. It outlasts reprocessing.")
class FigureEdit(View):
    model = figures.FigureEdit
    row: strawberry.Private[figures.FigureEdit]

    id: strawberry.ID = column("The edit's UUID.")
    page: int = column("The page's position in the file, from 1.")
    reason: str = column("Why the edit was made.")
    edited_by: str = column("Who made the edit.")
    created_at: datetime = column("When the edit was made.")
    undone_by: str | None = column("Who undid the edit. Null while it is in force.")
    undone_at: datetime | None = column("When the edit was undone. Null while it is in force.")

    @resolver("The images that the edit took off the page.")
    async def replaced(self, info: Info) -> list[Image]:
        return [await Image.get(info, UUID(id_)) for id_ in self.row.before if id_ not in self.row.after]

    @resolver("The images that the edit put on the page.")
    async def added(self, info: Info) -> list[Image]:
        return [await Image.get(info, UUID(id_)) for id_ in self.row.after if id_ not in self.row.before]


@extend(Document, after="images")
class DocumentFigureEdits(Document):
    @resolver("The edits that people have made to the document's figures, newest first.")
    async def figure_edits(
        self,
        info: Info,
        page: Annotated[int | None, strawberry.argument("Only the edits of this page.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[FigureEdit]:
        listed = listing(figures.FigureEdit, "document_id", TimeOrder.NEWEST.on("seq"), page=page)
        return await paginate(info, FigureEdit, listed, self.row.id, first, after)
