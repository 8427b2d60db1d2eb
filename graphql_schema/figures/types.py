"""The `Image` type, and the `images` field of `Document`."""

from __future__ import annotations

from dataclasses import replace

import strawberry

from actors.figures import discussion
from domain.figures.classification import Rule
from domain.figures.comparison import Medium
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import Transition, transitions_of
from graphql_schema.core.connections import After, Connection, First, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import Box, column, resolver
from graphql_schema.documents.citations import Citation, cite_spans
from graphql_schema.documents.types import Document
from graphql_schema.figures.filters import ImageFilterArg, image_listing
from graphql_schema.reprocessing.types import (
    Reprocessing,
    Revision,
    latest_reprocessing,
    revision_of,
    revisions_of,
)
from storage import models
from storage.queries.paging import Order


@strawberry.type(description="A line of text that OCR read in an image.")
class ImageLine:
    text: str = strawberry.field(description="The line's text, as OCR read it.")
    box: Box = strawberry.field(description="The line's position within the image.")
    confidence: float = strawberry.field(description="The OCR engine's confidence, from 0 to 1.")


@strawberry.type(description="One figure or picture, as it appears in one place in one document.")
class Image(Node):
    model = models.Image
    row: strawberry.Private[models.Image]

    page: int | None = column("The page of the file that the image is on. Null for a format with no pages.")
    label: str | None = column(
        "The figure's label, in capitals and without its prefix: 2A for 'Fig. 2a'. Null if not known."
    )
    caption: str | None = column(
        "The caption beside the image, or its entry in the document's list of figures."
    )
    cover: bool = column("Whether the image is on a front page or a cover, and so never blocks its document.")
    turned: int = column("The clockwise rotation, in degrees, that was applied to make the picture upright.")
    state: ImageState = column("The image's state in the pipeline.")
    version: int = column("A counter that increases with every change.")
    diagram_type: DiagramType | None = column(
        "The image's class. Null if it is not classified; it then counts as SUPPORTING."
    )
    rule: Rule | None = column("The rule that set `diagramType`.")
    rule_reason: str | None = column("Why `rule` applied to this image.")
    medium: Medium | None = column("How the image is compared with others.")
    width: int | None = column("The picture's width, in pixels.")
    height: int | None = column("The picture's height, in pixels.")
    pixel_hash: str | None = column("SHA-256 of the pixels, which is equal only for identical images.")
    perceptual_hash: str | None = column(
        "A hash, in hexadecimal, that differs in few bits between images that look alike."
    )
    similarity: float | None = column(
        "The similarity, from 0 to 1, to the image that this one is linked to or may duplicate."
    )
    waiting_for: str | None = column("What the image's paused work waits for, such as a larger model budget.")
    ignored_reason: str | None = column("Why the image is IGNORED.")
    ignored_by: str | None = column("Who ignored the image. Null if a rule did.")
    archived: bool = column(
        "Whether an edit replaced the image, or it belongs to a revision that was replaced or rolled back."
    )
    error_message: str | None = column("Why the image FAILED.")

    @resolver("The image's position on its page.")
    def box(self) -> Box | None:
        return Box.of(self.row.box) if self.row.box else None

    @resolver(
        "A signed, expiring path to the picture, for an img tag. It answers 404 if that was unreadable."
    )
    def url(self, info: Info) -> str:
        return info.context.links.path_of(self.row)

    @resolver("The image's location in its document.")
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The document revision that the image comes from, with the software that made it.")
    async def reading(self, info: Info) -> Revision:
        return await revision_of(info, self.row)

    @resolver("The image's current or most recent reprocessing, if any.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("The image's own revisions, oldest first. Empty until the image itself has been reprocessed.")
    async def revisions(self, info: Info) -> list[Revision]:
        return await revisions_of(info, self.row.id)

    @resolver("The corresponding image in the document's earlier revision, if any.")
    async def predecessor(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.predecessor_id)

    @resolver("The document that the image is in.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("Every passage of the image's own document that discusses it, word for word.")
    async def discussed_in(self, info: Info) -> list[Citation]:
        if self.row.passages_nearby or not self.row.passages:
            return []
        spans = [(start, end) for start, end, _ in self.row.passages]
        if discussion.may_have_more_passages(self.row):
            async with info.context.load.whole_document_lock:
                spans = await discussion.find_all_passages(info.context.services, self.row)
        return await cite_spans(info, self.row, spans)

    @resolver(
        "The numerals and words that OCR read in the image. A duplicate that was linked without OCR has the "
        "canonical image's lines if their pixels are identical, and otherwise none."
    )
    async def lines(self, info: Info) -> list[ImageLine]:
        lines = (await self.row_with_lines(info)).lines or ()
        return [ImageLine(text=text, box=Box.of(box), confidence=score) for text, box, score, *_ in lines]

    @resolver("The image's changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)

    async def row_with_lines(self, info: Info) -> models.Image:
        """Return the database row that holds this image's OCR lines.

        That is normally its own row. An image that was linked as a duplicate without OCR uses the row of its
        diagram's canonical image instead, if their pixels are identical.
        """
        own = self.row
        if own.lines is None and (diagram := await info.context.load.find(models.Diagram, own.diagram_id)):
            canonical = await info.context.load.get(models.Image, diagram.canonical_id)
            return canonical if canonical.pixel_hash == own.pixel_hash else own
        return own


@extend(Document, after="graph_status")
class DocumentImages(Document):
    @resolver("The document's images, in order.")
    async def images(
        self, info: Info, first: First = 50, after: After = None, filter: ImageFilterArg = None
    ) -> Connection[Image]:
        generation = None if filter and filter.archived else self.row.generation
        listed = image_listing("document_id", filter, generation=generation)
        listed = replace(listed, order=Order(("generation", "position")))
        return await paginate(info, Image, listed, self.row.id, first, after)
