"""The `Diagram` and `DiagramDescription` types, and the `diagram` field of `Image`."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.figures.images import DescriptionSource
from domain.figures.states import DescriptionState
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import column, resolver
from graphql_schema.figures.filters import image_listing
from graphql_schema.figures.types import Image
from graphql_schema.llm.types import ModelRequest
from graphql_schema.reprocessing.types import Reprocessing, latest_reprocessing
from storage import models
from storage.queries.paging import Order


@strawberry.type(description="One drawing in the corpus's registry, shared by every image that shows it.")
class Diagram(Node):
    model = models.Diagram
    row: strawberry.Private[models.Diagram]

    created_at: datetime = column("When the diagram was registered.")
    retired_at: datetime | None = column(
        "When the diagram lost its last image. Null while any image shows it."
    )

    @resolver("The image that represents the diagram.")
    async def canonical(self, info: Info) -> Image:
        return await Image.get(info, self.row.canonical_id)

    @resolver("The diagram's current description. Null until the first is adopted.")
    async def description(self, info: Info) -> DiagramDescription | None:
        return await DiagramDescription.find(info, self.row.description_id)

    @resolver("Every version of the diagram's description, oldest first.")
    async def descriptions(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[DiagramDescription]:
        listed = listing(models.Description, "diagram_id", Order(("number",)))
        return await paginate(info, DiagramDescription, listed, self.row.id, first, after)

    @resolver("Every image that shows the diagram, including the canonical image.")
    async def images(self, info: Info, first: First = 50, after: After = None) -> Connection[Image]:
        return await paginate(info, Image, image_listing("diagram_id", None), self.row.id, first, after)


@strawberry.type(
    description="A description of what a diagram shows. It is not a quotation from any document."
)
class DiagramDescription(Node):
    model = models.Description
    row: strawberry.Private[models.Description]

    text: str = column(
        "The description. An EXTRACTED one includes what the document of `image` says about the figure."
    )
    seen: str = column("The part of `text` that is true of the figure in any document.")
    source: DescriptionSource = column("Who or what wrote the description.")
    confidence: float = column("The confidence in the description, from 0 to 1.")
    unsupported: list[str] = column(
        "Numerals and words that a language model used, but that are in neither the figure nor the text."
    )
    approved_by: str | None = column("The person who wrote or confirmed the description.")
    state: DescriptionState = column("The description's state.")
    number: int = column("The description's position among its diagram's descriptions, from 1.")
    version: int = column("A counter that increases with every change.")
    created_at: datetime = column("When the description was written.")

    @resolver("The description's current or most recent reprocessing, if any.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("The diagram that is described.")
    async def diagram(self, info: Info) -> Diagram:
        return await Diagram.get(info, self.row.diagram_id)

    @resolver("The image that the description was written from.")
    async def image(self, info: Info) -> Image:
        return await Image.get(info, self.row.image_id)

    @resolver("The request to a language model that produced the description, if any.")
    async def request(self, info: Info) -> ModelRequest | None:
        return await ModelRequest.find(info, self.row.request_id)


@extend(Image, after="document")
class ImageDiagram(Image):
    @resolver(
        "The diagram that the image shows, shared with its duplicates. Null while that is undecided, or if "
        "the image is ignored."
    )
    async def diagram(self, info: Info) -> Diagram | None:
        return await Diagram.find(info, self.row.diagram_id)
