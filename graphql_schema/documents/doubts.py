"""The `Doubt` type, and the `doubts` fields of `Citation`, `Page` and `Document`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import Self

import strawberry

from actors.documents.citations import cite_map_of
from actors.patents.warnings import doubted_fields
from domain.documents.citations import CiteMap
from domain.documents.citations.doubts import DOUBT_MARK, DoubtedWord
from domain.patents.record import Field
from graphql_schema.core.connections import (
    After,
    Edge,
    First,
    PageInfo,
    check_page_size,
    decode_cursor,
    encode_cursor,
)
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.limits import count_list_items
from graphql_schema.core.views import Box, View, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.pages import Page
from graphql_schema.documents.types import Document
from storage import models
from storage.queries.paging import Order

# Doubts have no table. Their cursors hold an offset in the text, and are checked as a placement's would be.
_CURSOR = (models.Placement, Order(("start",)))


@strawberry.type(description="Words that may have been misread, and that no person has confirmed.")
class Doubt(View):
    owner: strawberry.Private[models.Derived]

    text: str = strawberry.field(
        description="The words as they were read: usually one, with its punctuation."
    )
    start: int = strawberry.field(
        description="The offset of `text` in the document's text, in Unicode code points."
    )
    end: int = strawberry.field(description="The offset just past the end of `text`.")
    other_readings: list[str] = strawberry.field(
        description="What else the page may say in place of `text`, the likeliest first. May be empty."
    )

    @classmethod
    def all_of(cls, owner: models.Derived, doubts: Iterable[DoubtedWord]) -> list[Self]:
        """Wrap some doubts of the document and generation that `owner` belongs to."""
        found = [
            cls(owner=owner, text=text, start=start, end=end, other_readings=list(others))
            for start, end, text, others in doubts
        ]
        count_list_items(len(found))
        return found

    @resolver("The document that the words are in.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.owner.document_id)

    @resolver("Whether the offsets are those of the document's `text`, and not of an earlier revision's.")
    async def current(self, info: Info) -> bool:
        return (await self.document(info)).row.generation == self.owner.generation

    @resolver("The location of the words.")
    async def citation(self, info: Info) -> Citation:
        place = (await _cite_map(info, self.owner)).place(self.start, self.end)
        return Citation.at(self.owner, place, {"text": self.text, "start": self.start, "end": self.end})

    @resolver("The page of the file where the words start.")
    async def page(self, info: Info) -> int | None:
        return (await self.citation(info)).page

    @resolver("The words' position on `page`. For words that run on to another line, see `citation.boxes`.")
    async def box(self, info: Info) -> Box | None:
        boxes = await (await self.citation(info)).boxes(info)
        return boxes[0].box if boxes else None


@strawberry.type(description="One page of a list.")
class DoubtConnection:
    nodes: list[Doubt] = strawberry.field(description="The items on this page.")
    page_info: PageInfo = strawberry.field(
        description="Whether another page follows, and the cursor to request it with."
    )
    total_count: int = strawberry.field(description="The number of items on all pages together.")

    @resolver("The items on this page, each with its cursor.")
    def edges(self) -> list[Edge[Doubt]]:
        return [Edge(node=each, cursor=_cursor_of(each)) for each in self.nodes]


@extend(Citation, after="end")
class CitationDoubts(Citation):
    @resolver("Words in the span that may have been misread, and that no person has confirmed.")
    async def doubts(self, info: Info) -> list[Doubt]:
        if self.start is None or self.end is None:
            return []
        return Doubt.all_of(self.owner, (await _cite_map(info, self.owner)).doubts_in(self.start, self.end))

    @resolver(f"`text` with {DOUBT_MARK} after each word in `doubts`. Quote this to show them in plain text.")
    async def marked_text(self, info: Info) -> str | None:
        if self.text is None or self.start is None:
            return None
        return (await _cite_map(info, self.owner)).marked(self.text, self.start)


@extend(Page, after="words")
class PageDoubts(Page):
    @resolver("The words on the page that may have been misread, in order.")
    async def doubts(self, info: Info) -> list[Doubt]:
        if not (spans := await self.spans(info)):
            return []
        cite_map = await _cite_map(info, self.row)
        found = (doubt for span in spans for doubt in cite_map.doubts_in(span.start, span.end))
        return Doubt.all_of(self.row, dict.fromkeys(found))


@extend(Document, after="text_at")
class DocumentDoubts(Document):
    @resolver("The words of the document that may have been misread, in order.")
    async def doubts(self, info: Info, first: First = 50, after: After = None) -> DoubtConnection:
        check_page_size(first)
        (last,) = decode_cursor(*_CURSOR, after) if after else (-1,)
        owner = stand_in_for_text(self.row)
        every = (await _cite_map(info, owner)).doubts if self.content_hash else ()
        at = bisect_right(every, last, key=lambda each: each.start)
        nodes = Doubt.all_of(owner, every[at : at + first])
        page_info = PageInfo(
            has_next_page=at + first < len(every),
            has_previous_page=bool(after),
            start_cursor=_cursor_of(nodes[0]) if nodes else None,
            end_cursor=_cursor_of(nodes[-1]) if nodes else None,
        )
        return DoubtConnection(nodes=nodes, page_info=page_info, total_count=len(every))

    @resolver("Whether `shortName`, which cites use, was made from words that may have been misread.")
    async def name_in_doubt(self, info: Info) -> bool:
        patent = await info.context.load.record(models.Patent, self.row)
        if patent is None or "short_name" in self.row.edited:
            return False
        return bool(await doubted_fields(self.row, patent, (Field.NUMBER, Field.INVENTOR)))


def stand_in_for_text(document: models.Document) -> models.Text:
    """Return an unsaved row that names a document's current text, without loading that."""
    return models.Text(**document.as_owner())


async def _cite_map(info: Info, owner: models.Derived) -> CiteMap:
    return await info.context.load.compute_once(cite_map_of, owner)


def _cursor_of(doubt: Doubt) -> str:
    return encode_cursor(*_CURSOR, (doubt.start,))
