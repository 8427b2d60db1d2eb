"""Citations, and the boxes that highlight them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Self

import strawberry

from actors.documents.citations import Excerpt, excerpt_at
from domain.documents.citations import CiteMap, Place
from domain.documents.content import ReadMethod
from domain.documents.highlights import highlights
from graphql_schema.core.context import Info
from graphql_schema.core.views import Box, optional, resolver
from graphql_schema.documents.pages import Page
from storage import models
from storage.models.graph import Occurrence

_AS_PRINTED = "as printed, where the span starts. Null rather than a guess."


@strawberry.type(description="A box to draw on a page.")
class Highlight:
    page: int = strawberry.field(description="The page of the file.")
    box: Box = strawberry.field(description="Where on it.")


@strawberry.type(description="Where a span of text, or an image, stands.")
class Citation:
    owner: strawberry.Private[models.Derived]
    place: strawberry.Private[Place]

    label: str = strawberry.field(
        description="As a lawyer writes it: `4:12-18`, `¶ [0045]`, `ABC-0004417`, `p. 7` or `PDF p. 7`."
    )
    page: int | None = strawberry.field(
        description="The page of the file where it starts; null if there are none."
    )
    column: int | None = strawberry.field(description=f"The column of a granted US patent, {_AS_PRINTED}")
    line: int | None = strawberry.field(description=f"The line in that column, {_AS_PRINTED}")
    paragraph: str | None = strawberry.field(
        description=f"The paragraph's number, such as 0045, {_AS_PRINTED}"
    )
    bates: str | None = strawberry.field(description=f"The Bates number, {_AS_PRINTED}")
    printed_page: str | None = strawberry.field(description=f"The page's own number, {_AS_PRINTED}")
    legends: list[str] = strawberry.field(
        description="The confidentiality legends that must go with any excerpt."
    )
    text: str | None = optional("The document's own words there. Null for an image.")
    start: int | None = optional("Their offset in the document's text, in Unicode code points.")
    end: int | None = optional("The offset just past their end.")
    similarity: float | None = optional("From `locate`: 1 when every letter, digit and sign agrees.")
    verbatim: bool | None = optional("From `locate`: whether `text` is the quotation in all but spacing.")

    @classmethod
    def of_row(cls, row: models.Cited) -> Self:
        if isinstance(row, models.Passage | Occurrence | models.Evidence):
            return cls._of(row, row.place, {"text": row.text, "start": row.start, "end": row.end})
        return cls._of(row, row.place, {})

    @classmethod
    def of_excerpt(cls, text: models.Text, excerpt: Excerpt) -> Self:
        span = {"text": excerpt.text, "start": excerpt.start, "end": excerpt.end}
        find = excerpt.find
        match = {"similarity": find.similarity, "verbatim": find.verbatim} if find else {}
        # Not `text` itself, or a response would keep the whole of every document that it cites.
        reading = models.Text(
            corpus_id=text.corpus_id, document_id=text.document_id, generation=text.generation
        )
        return cls._of(reading, excerpt.place, span | match)

    @classmethod
    def of_span(cls, text: models.Text, start: int, end: int) -> Self:
        return cls.of_excerpt(text, excerpt_at(text, start, end))

    @classmethod
    def within(cls, row: models.Passage, cite_map: CiteMap, start: int, end: int) -> Self:
        """Of `row.text[start:end]`."""
        span = {"start": row.start + start, "end": row.start + end}
        return cls._of(row, cite_map.place(**span), span | {"text": row.text[start:end]})

    @classmethod
    def of_page(cls, text: models.Text, page: int) -> Self:
        return cls._of(text, text.cite_map.picture_place(page, 0), {})

    @classmethod
    def _of(cls, owner: models.Derived, place: Place, span: dict[str, Any]) -> Self:
        named = ("label", "page", "column", "line", "paragraph", "bates", "printed_page")
        where = {name: getattr(place, name) for name in named}
        return cls(owner=owner, place=place, legends=list(place.legends), **where, **span)

    @resolver("With its document: `Ex. 1003 (Guttag '024, Jan. 5, 1988), 4:12-18`.")
    async def full(
        self, info: Info, with_date: Annotated[bool, strawberry.argument("As in a first cite.")] = True
    ) -> str:
        document = await info.context.load.get(models.Document, self.owner.document_id)
        return document.source.cite(self.place, with_date=with_date)

    @resolver("The pages that it stands on, for their pictures.")
    async def pages(self, info: Info) -> list[Page]:
        rows = await info.context.load.on_pages(models.Page, self.owner, self._page_numbers())
        return [Page.of(row) for row in rows]

    @resolver(
        "A box for each line of the span, or the image's box. None on a typed-in page, or with no pages."
    )
    async def boxes(self, info: Info) -> list[Highlight]:
        owner, load = self.owner, info.context.load
        if isinstance(owner, models.Evidence) and owner.image_id:
            owner = await load.get(models.Image, owner.image_id)
        if isinstance(owner, models.Image):
            return [Highlight(page=owner.page, box=Box.of(owner.box))] if owner.page and owner.box else []
        placements = await load.on_pages(models.Placement, owner, self._page_numbers())
        contents = await load.on_pages(models.PageContent, owner, self._page_numbers())
        return [
            Highlight(page=page, box=Box.of(box))
            for placement, content in zip(placements, contents, strict=True)
            if content.content["method"] != ReadMethod.PERSON
            for page, box in highlights(self.start or 0, self.end or 0, placement.placed, content.lines)
        ]

    def _page_numbers(self) -> range:
        return range(self.page, (self.place.last_page or self.page) + 1) if self.page else range(0)


async def cite_spans(info: Info, owner: models.Derived, spans: Sequence[tuple[int, int]]) -> list[Citation]:
    """In the reading of the document that `owner` comes from."""
    if not spans:
        return []
    text = await info.context.load.of_generation(models.Text, owner.document_id, owner.generation)
    return [Citation.of_span(text, *span) for span in spans if text]
