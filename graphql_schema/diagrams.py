"""The registry of diagrams, and their descriptions."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.access import DEFAULT_CORPUS
from domain.figures import DescriptionSource
from domain.states import DescriptionState
from graphql_schema import filters, images, lazy, spending
from graphql_schema.base import CorpusName, Id, column, parse_id, resolver
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.nodes import Node
from graphql_schema.revisions import Reprocessing, latest_reprocessing
from storage import models
from storage.paging import Order


@strawberry.type(description="One figure in the corpus's registry, however often it appears.")
class Diagram(Node):
    model = models.Diagram
    row: strawberry.Private[models.Diagram]

    created_at: datetime = column("When it was registered.")
    retired_at: datetime | None = column("When the last image that showed it left.")

    @resolver("The image that stands for it.")
    async def canonical(self, info: Info) -> lazy.Image:
        return await images.Image.get(info, self.row.canonical_id)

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
    async def images(self, info: Info, first: First = 50, after: After = None) -> Connection[lazy.Image]:
        return await page(info, images.Image, filters.images("diagram_id", None), self.row.id, first, after)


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
    async def image(self, info: Info) -> lazy.Image:
        return await images.Image.get(info, self.row.image_id)

    @resolver("The request that a model answered with it.")
    async def request(self, info: Info) -> lazy.ModelRequest | None:
        return await spending.ModelRequest.find(info, self.row.request_id)


@strawberry.type
class Query:
    @resolver("One diagram.")
    async def diagram(self, info: Info, id: Id) -> Diagram | None:
        return await Diagram.find(info, parse_id(id))

    @resolver("A corpus's registry of diagrams, oldest first.")
    async def diagrams(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: filters.Diagrams = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[Diagram]:
        in_use = not (filter and filter.retired)
        listed = listing(models.Diagram, "corpus_id", order_by.on("serial"), retired_at__isnull=in_use)
        return await page(info, Diagram, listed, await info.context.corpus_id(corpus), first, after)
