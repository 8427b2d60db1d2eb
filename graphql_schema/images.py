"""Images: each figure, as it appears in one place."""

from __future__ import annotations

import strawberry

from actors import discussions
from domain.access import DEFAULT_CORPUS
from domain.classifying import Rule
from domain.figures import DiagramType
from domain.likeness import Medium
from domain.patents.numerals import numerals_in
from domain.states import ImageState
from graphql_schema import citations, comparisons, diagrams, documents, filters, lazy, tasks, transitions
from graphql_schema.base import Box, CorpusName, Id, column, parse_id, resolver
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.nodes import Node
from graphql_schema.numerals import Numeral
from graphql_schema.revisions import Reprocessing, Revision, latest_reprocessing, reading_of, revisions_of
from storage import models
from storage.paging import Order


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
    def citation(self) -> lazy.Citation:
        return citations.Citation.of_row(self.row)

    @resolver("The reading of its document that it comes from, with the software that made it.")
    async def reading(self, info: Info) -> Revision:
        return await reading_of(info, self.row)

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
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)

    @resolver("Shared by a canonical image and all linked to it; null while undecided or ignored.")
    async def diagram(self, info: Info) -> lazy.Diagram | None:
        return await diagrams.Diagram.find(info, self.row.diagram_id)

    @resolver("All the passages of its own document that speak of it, word for word.")
    async def discussed_in(self, info: Info) -> list[lazy.Citation]:
        if self.row.passages_nearby or not self.row.passages:
            return []
        spans = [(start, end) for start, end, _ in self.row.passages]
        if discussions.may_have_more(self.row):
            async with info.context.load.one_at_a_time:
                spans = await discussions.every_passage(info.context.services, self.row)
        return await citations.cite_spans(info, self.row, spans)

    @resolver("The reference numerals in it, in order, once for each place where one stands.")
    async def numerals(self, info: Info) -> list[Numeral]:
        glossary = await info.context.load.of_reading(
            models.Glossary, self.row.document_id, self.row.generation
        )
        found = numerals_in((await self._read(info)).read or (), glossary.names if glossary else {})
        return [Numeral.of(each, self.row) for each in found]

    @resolver("The comparison for which it is linked, or waits for a person.")
    async def comparison(self, info: Info) -> lazy.Comparison | None:
        return await comparisons.Comparison.find(info, self.row.comparison_id)

    @resolver("Each time that it was verified against a registered image, the most alike first.")
    async def comparisons(self, info: Info) -> list[lazy.Comparison]:
        listed = listing(models.Comparison, "image_id", Order(("similarity", "id"), descending=True))
        return [comparisons.Comparison.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver(
        "The numerals and words read in it. One that was linked unread has its identical twin's, or none."
    )
    async def lines(self, info: Info) -> list[ImageLine]:
        lines = (await self._read(info)).lines or ()
        return [ImageLine(text=text, box=Box.of(box), confidence=sure) for text, box, sure in lines]

    async def _read(self, info: Info) -> models.Image:
        own = self.row
        if own.lines is None and (diagram := await info.context.load.find(models.Diagram, own.diagram_id)):
            canonical = await info.context.load.get(models.Image, diagram.canonical_id)
            return canonical if canonical.pixel_hash == own.pixel_hash else own
        return own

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
