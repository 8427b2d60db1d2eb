"""The registry of diagrams, and their descriptions."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.figures.images import DescriptionSource
from domain.figures.states import DescriptionState
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import column, resolver
from graphql_schema.figures.filters import image_listing
from graphql_schema.figures.types import Image
from graphql_schema.llm.types import ModelRequest
from graphql_schema.reprocessing.types import Reprocessing, latest_reprocessing
from storage import models
from storage.queries.paging import Order


@strawberry.type(description="One figure in the corpus's registry, however often it appears.")
class Diagram(Node):
    model = models.Diagram
    row: strawberry.Private[models.Diagram]

    created_at: datetime = column("When it was registered.")
    retired_at: datetime | None = column("When the last image that showed it left.")

    @resolver("The image that stands for it.")
    async def canonical(self, info: Info) -> Image:
        return await Image.get(info, self.row.canonical_id)

    @resolver("Its current description. Null until the first is adopted.")
    async def description(self, info: Info) -> DiagramDescription | None:
        return await DiagramDescription.find(info, self.row.description_id)

    @resolver("Every version of its description, oldest first.")
    async def descriptions(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[DiagramDescription]:
        listed = listing(models.Description, "diagram_id", Order(("number",)))
        return await page(info, DiagramDescription, listed, self.row.id, first, after)

    @resolver("Everywhere that it appears, the canonical image included.")
    async def images(self, info: Info, first: First = 50, after: After = None) -> Connection[Image]:
        return await page(info, Image, image_listing("diagram_id", None), self.row.id, first, after)


@strawberry.type(description="What a diagram shows. It is not a quotation from any document.")
class DiagramDescription(Node):
    model = models.Description
    row: strawberry.Private[models.Description]

    text: str = column("The description. An EXTRACTED one includes what the document of `image` says.")
    seen: str = column("The part of `text` that holds wherever the figure appears.")
    source: DescriptionSource = column("Who wrote it.")
    confidence: float = column("From 0 to 1.")
    unsupported: list[str] = column(
        "A model's numerals and words that are in neither the figure nor the text."
    )
    approved_by: str | None = column("The person who wrote or confirmed it.")
    state: DescriptionState = column("Where it stands.")
    number: int = column("Counts a diagram's descriptions, from 1.")
    version: int = column("Rises with every change.")
    created_at: datetime = column("When it was written.")

    @resolver("The one under way, or else the last.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("What it describes.")
    async def diagram(self, info: Info) -> Diagram:
        return await Diagram.get(info, self.row.diagram_id)

    @resolver("The occurrence that it was written from.")
    async def image(self, info: Info) -> Image:
        return await Image.get(info, self.row.image_id)

    @resolver("The request that a model answered with it.")
    async def request(self, info: Info) -> ModelRequest | None:
        return await ModelRequest.find(info, self.row.request_id)


@extend(Image, after="document")
class ImageDiagram(Image):
    @resolver("Shared by a canonical image and all linked to it; null while undecided or ignored.")
    async def diagram(self, info: Info) -> Diagram | None:
        return await Diagram.find(info, self.row.diagram_id)
