"""The `Citation` type, and the boxes that highlight a citation on its pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Self

import strawberry

from actors.documents.citations import Excerpt, excerpt_at
from domain.documents.citations import CiteMap, Place
from graphql_schema.core.context import Info
from graphql_schema.core.views import Box, optional, resolver
from graphql_schema.documents.pages import Page
from storage import models
from storage.models.graph import Occurrence

_AS_PRINTED = "as printed, where the span starts. Null rather than a guess."
_PLACE_FIELDS = (
    "label",
    "pinpoint",
    "page",
    "column",
    "line",
    "paragraph",
    "bates",
    "printed_page",
    "note",
    "row_heading",
)
_MATCH_FIELDS = ("similarity", "verbatim", "verbatim_except_doubts")


@strawberry.type(description="A box to draw on a page.")
class Highlight:
    page: int = strawberry.field(description="The page's position in the file, from 1.")
    box: Box = strawberry.field(description="The area of the page to highlight.")


@strawberry.type(description="The location of a span of text, or of an image, in its document.")
class Citation:
    owner: strawberry.Private[models.Derived]
    place: strawberry.Private[Place]

    label: str = strawberry.field(
        description="The cite as a lawyer writes it: `4:12-18` (column or page, and lines), `¶ [0045]`, "
        "`Abstract`, `claim 3`, `ABC-0004417`, `p. 7` or `PDF p. 7`."
    )
    pinpoint: str = strawberry.field(
        description="The `label` and, for a span in a footnote, the footnote's number: `p. 8 n.2`."
    )
    page: int | None = strawberry.field(
        description="The page of the file where the citation starts. Null for a format with no pages."
    )
    column: int | None = strawberry.field(description=f"The column of a granted US patent, {_AS_PRINTED}")
    line: int | None = strawberry.field(
        description=f"The line in a patent's column or on a numbered page, {_AS_PRINTED}"
    )
    paragraph: str | None = strawberry.field(
        description=f"The paragraph's number, such as 0045, {_AS_PRINTED}"
    )
    bates: str | None = strawberry.field(description=f"The Bates number, {_AS_PRINTED}")
    printed_page: str | None = strawberry.field(description=f"The page's own number, {_AS_PRINTED}")
    note: str | None = strawberry.field(description="The number or sign of the footnote that the span is in.")
    legends: list[str] = strawberry.field(
        description="The confidentiality legends that must accompany any excerpt."
    )
    row_heading: str | None = strawberry.field(
        description="For a span within one row of a table, the row's heading, unless the span starts with it."
    )
    column_headings: list[str] = strawberry.field(
        description="For a span within one row of a table, the heading of each cell that it quotes."
    )
    text: str | None = optional("The cited text, word for word. Null for an image.")
    start: int | None = optional("The offset of `text` in the document's text, in Unicode code points.")
    end: int | None = optional("The offset just past the end of `text`.")
    similarity: float | None = optional(
        "Set by `locate`: how closely `text` matches the quotation. 1 if every letter, digit and sign agrees."
    )
    verbatim: bool | None = optional(
        "Set by `locate`: whether `text` equals the quotation, apart from spacing. Never true if there "
        "are `doubts`."
    )
    verbatim_except_doubts: bool | None = optional(
        "Set by `locate`: whether `text` equals the quotation, apart from spacing and from words in `doubts` "
        "that may be a misreading of the quotation's."
    )

    @classmethod
    def of_row(cls, row: models.Cited) -> Self:
        """Build the citation of a row that stores its own cite, such as a passage or an image."""
        if isinstance(row, models.Passage | Occurrence | models.Evidence):
            return cls.at(row, row.place, {"text": row.text, "start": row.start, "end": row.end})
        return cls.at(row, row.place, {})

    @classmethod
    def of_excerpt(cls, text: models.Text, excerpt: Excerpt) -> Self:
        """Cite an excerpt of a document's text, with how well it matched if `locate` found it."""
        span = {"text": excerpt.text, "start": excerpt.start, "end": excerpt.end}
        find = excerpt.find
        match = {name: getattr(find, name) for name in _MATCH_FIELDS} if find else {}
        # A stand-in for `text`, so that a response does not keep every cited document's text in memory.
        owner = models.Text(
            corpus_id=text.corpus_id, document_id=text.document_id, generation=text.generation
        )
        return cls.at(owner, excerpt.place, span | match)

    @classmethod
    def of_span(cls, text: models.Text, start: int, end: int) -> Self:
        """Cite the span between two offsets of a document's text."""
        return cls.of_excerpt(text, excerpt_at(text, start, end))

    @classmethod
    def within(cls, row: models.Passage, cite_map: CiteMap, start: int, end: int) -> Self:
        """Cite part of a passage. `start` and `end` are offsets in `row.text`, not in the document's text."""
        span = {"start": row.start + start, "end": row.start + end}
        return cls.at(row, cite_map.place(**span), span | {"text": row.text[start:end]})

    @classmethod
    def of_page(cls, text: models.Text, page: int) -> Self:
        """Cite a page, with no span of text."""
        return cls.at(text, text.cite_map.picture_place(page, 0), {})

    @classmethod
    def at(cls, owner: models.Derived, place: Place, span: dict[str, Any]) -> Self:
        """Cite a place in the document and generation of `owner`. `span` has the fields about its text."""
        where = {name: getattr(place, name) for name in _PLACE_FIELDS}
        where |= {"legends": list(place.legends), "column_headings": list(place.column_headings)}
        return cls(owner=owner, place=place, **where, **span)

    @resolver(
        "The cite with its document's name: `Ex. 1003 (Guttag '024, Jan. 5, 1988), 4:12-18`. For a table's "
        "cell, it ends with the headings: `(row: Rise time; column: Max)`."
    )
    async def full(
        self,
        info: Info,
        with_date: Annotated[
            bool, strawberry.argument("Whether to include the document's date, as a first cite does.")
        ] = True,
    ) -> str:
        document = await info.context.load.get(models.Document, self.owner.document_id)
        return document.source.cite(self.place, with_date=with_date)

    @resolver("The pages that the citation covers. Use them to get the pages' pictures.")
    async def pages(self, info: Info) -> list[Page]:
        rows = await info.context.load.on_pages(models.Page, self.owner, self._page_numbers())
        return [Page.of(row) for row in rows]

    @resolver(
        "A box for each line of the span, or the image's box. Empty for text that a person typed in or "
        "that is a form's data, and for a format with no pages."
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
            if content.has_boxes
            for page, box in placement.highlights(self.start or 0, self.end or 0, content.lines)
        ]

    def _page_numbers(self) -> range:
        return range(self.page, (self.place.last_page or self.page) + 1) if self.page else range(0)


async def cite_spans(info: Info, owner: models.Derived, spans: Sequence[tuple[int, int]]) -> list[Citation]:
    """Build a citation for each (start, end) span of a document's text.

    The text is that of the same document and generation as the row `owner`.
    """
    if not spans:
        return []
    text = await info.context.load.of_generation(models.Text, owner.document_id, owner.generation)
    return [Citation.of_span(text, *span) for span in spans if text]
