"""Images, the diagrams that they show, and descriptions."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.access import DEFAULT_CORPUS
from domain.figures import DescriptionSource, DiagramType
from domain.states import ImageState
from graphql_schema import citations, documents, filters, lazy, tasks, transitions
from graphql_schema.base import Box, CorpusName, Id, Node, column, parse_id, resolver
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from storage import models


@strawberry.type(description="A line of writing that OCR read in an image.")
class ImageLine:
    text: str = strawberry.field(description="As read.")
    box: Box = strawberry.field(description="Where, within the image.")
    confidence: float = strawberry.field(description="The OCR's own, from 0 to 1.")


@strawberry.type(description="A drawing sheet or a picture, as it appears in one place in one document.")
class Image(Node):
    model = models.Image
    row: strawberry.Private[models.Image]

    page: int | None = column("Its page of the file; null if there are none.")
    label: str | None = column("Without its prefix, in capitals: 2A for 'Fig. 2a'. Null if it is not known.")
    caption: str | None = column("The caption that stands beside it.")
    state: ImageState = column("Where it stands.")
    version: int = column("Rises with every change.")
    diagram_type: DiagramType | None = column("Null if it is not classified; it then counts as SUPPORTING.")
    width: int | None = column("In pixels.")
    height: int | None = column("In pixels.")
    pixel_hash: str | None = column("SHA-256 of its pixels: equal only for identical images.")
    perceptual_hash: str | None = column("Hexadecimal; close, bit for bit, for images that look alike.")
    similarity: float | None = column(
        "From 0 to 1: how like it is to the image that it is linked to or waits on."
    )
    ignored_reason: str | None = column("Why it is IGNORED.")
    error_message: str | None = column("Why it FAILED.")

    @resolver("Where it is on its page.")
    def box(self) -> Box | None:
        return Box.of(self.row.box) if self.row.box else None

    @resolver(
        "A signed, expiring path that works in an img tag. It answers 404 if the picture was unreadable."
    )
    def url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)

    @resolver("Where it stands in its document.")
    def citation(self) -> lazy.Citation:
        return citations.Citation.of_row(self.row)

    @resolver("Its document.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)

    @resolver("Shared by a canonical image and all linked to it; null while undecided or ignored.")
    async def diagram(self, info: Info) -> Diagram | None:
        return await Diagram.find(info, self.row.diagram_id)

    @resolver("The lines read in it, or in its twin if it was linked for its identical pixels.")
    async def lines(self, info: Info) -> list[ImageLine]:
        read = self.row
        if read.lines is None and (diagram := await info.context.load.find(models.Diagram, read.diagram_id)):
            canonical = await info.context.load.get(models.Image, diagram.canonical_id)
            read = canonical if canonical.pixel_hash == read.pixel_hash else read
        return [
            ImageLine(text=text, box=Box.of(box), confidence=sure) for text, box, sure in read.lines or ()
        ]

    @resolver("Its open tasks above LOW priority, unless the filter says otherwise.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: filters.Tasks = None
    ) -> Connection[lazy.Task]:
        return await page(info, tasks.Task, filters.tasks("image_id", filter), self.row.id, first, after)

    @resolver("Its changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[transitions.Transition]:
        return await transitions.history(info, self.row.id, first, after, order_by)


@strawberry.type(description="One figure in the corpus's registry, however often it appears.")
class Diagram(Node):
    model = models.Diagram
    row: strawberry.Private[models.Diagram]

    created_at: datetime = column("When it was registered.")
    retired_at: datetime | None = column("When the last image that showed it left.")

    @resolver("The image that stands for it, and was described.")
    async def canonical(self, info: Info) -> Image:
        return await Image.get(info, self.row.canonical_id)

    @resolver("Its current description.")
    async def description(self, info: Info) -> DiagramDescription | None:
        return await DiagramDescription.find(info, self.row.description_id)

    @resolver("Everywhere that it appears, the canonical image included.")
    async def images(self, info: Info, first: First = 50, after: After = None) -> Connection[Image]:
        return await page(info, Image, filters.images("diagram_id", None), self.row.id, first, after)


@strawberry.type(description="What was seen in a diagram. It is not a quotation from any document.")
class DiagramDescription(Node):
    model = models.Description
    row: strawberry.Private[models.Description]

    text: str = column("The description.")
    source: DescriptionSource = column("Who wrote it.")
    confidence: float = column("From 0 to 1.")
    version: int = column("Counts a diagram's descriptions, from 1.")
    created_at: datetime = column("When it was written.")

    @resolver("What it describes.")
    async def diagram(self, info: Info) -> Diagram:
        return await Diagram.get(info, self.row.diagram_id)


@strawberry.type
class Query:
    @resolver("One image.")
    async def image(self, info: Info, id: Id) -> Image | None:
        return await Image.find(info, parse_id(id))

    @resolver("A corpus's images, oldest first.")
    async def images(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: filters.Images = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[Image]:
        listed = filters.images("corpus_id", filter, order_by)
        return await page(info, Image, listed, await info.context.corpus_id(corpus), first, after)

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
        order = order_by.on("serial")
        listed = listing(
            models.Diagram, "corpus_id", order, retired_at__isnull=not (filter and filter.retired)
        )
        return await page(info, Diagram, listed, await info.context.corpus_id(corpus), first, after)
