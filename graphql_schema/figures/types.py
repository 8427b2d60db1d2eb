"""Images: each figure, as it appears in one place."""

from __future__ import annotations

import strawberry

from actors.figures import discussion
from domain.figures.classification import Rule
from domain.figures.comparison import Medium
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import Transition, transitions_of
from graphql_schema.core.connections import After, Connection, First, page
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import Box, column, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.documents.types import Document
from graphql_schema.figures.filters import WhichImages, image_listing
from graphql_schema.reprocessing.types import (
    Reprocessing,
    Revision,
    latest_reprocessing,
    revision_of,
    revisions_of,
)
from storage import models


@extend(Document, after="graph_status")
class DocumentImages(Document):
    @resolver("Its images, in order.")
    async def images(
        self, info: Info, first: First = 50, after: After = None, filter: WhichImages = None
    ) -> Connection[Image]:
        generation = None if filter and filter.archived else self.row.generation
        listed = image_listing("document_id", filter, generation=generation)
        return await page(info, Image, listed, self.row.id, first, after)


@strawberry.type(description="A line of writing that OCR read in an image.")
class ImageLine:
    text: str = strawberry.field(description="As read.")
    box: Box = strawberry.field(description="Where, within the image.")
    confidence: float = strawberry.field(description="The OCR's own, from 0 to 1.")


@strawberry.type(description="One figure or picture, as it appears in one place in one document.")
class Image(Node):
    model = models.Image
    row: strawberry.Private[models.Image]

    page: int | None = column("Its page of the file; null if there are none.")
    label: str | None = column("Without its prefix, in capitals: 2A for 'Fig. 2a'. Null if it is not known.")
    caption: str | None = column("The caption beside it, or its entry in the document's list of figures.")
    cover: bool = column("It is on a front page or a cover, and so never holds up its document.")
    turned: int = column("Degrees clockwise by which its picture was turned from the page, to stand upright.")
    state: ImageState = column("Where it stands.")
    version: int = column("Rises with every change.")
    diagram_type: DiagramType | None = column("Null if it is not classified; it then counts as SUPPORTING.")
    rule: Rule | None = column("The rule that gave its `diagramType`.")
    rule_reason: str | None = column("Why that rule applied.")
    medium: Medium | None = column("How it is compared.")
    width: int | None = column("In pixels.")
    height: int | None = column("In pixels.")
    pixel_hash: str | None = column("SHA-256 of its pixels: equal only for identical images.")
    perceptual_hash: str | None = column("Hexadecimal; close, bit for bit, for images that look alike.")
    similarity: float | None = column(
        "From 0 to 1: how like it is to the image that it is linked to or waits on."
    )
    waiting_for: str | None = column("What its paused work waits for, such as a larger model budget.")
    ignored_reason: str | None = column("Why it is IGNORED.")
    ignored_by: str | None = column("Who ignored it; null if a rule did.")
    archived: bool = column("It belongs to a reading of its document that was replaced or rolled back.")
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
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The reading of its document that it comes from, with the software that made it.")
    async def reading(self, info: Info) -> Revision:
        return await revision_of(info, self.row)

    @resolver("The one under way, or else the last.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("Its sets of results, oldest first. Empty until it has been reprocessed by itself.")
    async def revisions(self, info: Info) -> list[Revision]:
        return await revisions_of(info, self.row.id)

    @resolver("The figure in its place in its document's earlier reading.")
    async def predecessor(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.predecessor_id)

    @resolver("Its document.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("All the passages of its own document that speak of it, word for word.")
    async def discussed_in(self, info: Info) -> list[Citation]:
        if self.row.passages_nearby or not self.row.passages:
            return []
        spans = [(start, end) for start, end, _ in self.row.passages]
        if discussion.may_have_more(self.row):
            async with info.context.load.one_at_a_time:
                spans = await discussion.every_passage(info.context.services, self.row)
        return await cite_spans(info, self.row, spans)

    @resolver(
        "The numerals and words read in it. One that was linked unread has its identical twin's, or none."
    )
    async def lines(self, info: Info) -> list[ImageLine]:
        lines = (await self.row_with_lines(info)).lines or ()
        return [ImageLine(text=text, box=Box.of(box), confidence=sure) for text, box, sure in lines]

    async def row_with_lines(self, info: Info) -> models.Image:
        own = self.row
        if own.lines is None and (diagram := await info.context.load.find(models.Diagram, own.diagram_id)):
            canonical = await info.context.load.get(models.Image, diagram.canonical_id)
            return canonical if canonical.pixel_hash == own.pixel_hash else own
        return own

    @resolver("Its changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: ByTime = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)
