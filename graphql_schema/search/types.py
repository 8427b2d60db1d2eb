"""The types for search hits and results, and the search filter."""

from __future__ import annotations

import asyncio
from datetime import date
from typing import Self

import strawberry

from actors.documents import citations
from actors.search import queries
from actors.search.ranking import Hit
from domain.documents.kinds import DocumentKind, SectionKind
from domain.documents.states import DocumentState
from domain.figures.states import ImageState
from domain.search.matches import HitKind, MatchKind, Scope
from graphql_schema.core.context import Info
from graphql_schema.core.views import Span, optional, parse_id, resolver
from graphql_schema.documents.citations import Citation, Highlight
from graphql_schema.documents.passages import Chunk
from graphql_schema.figures.captions import doubted_spans
from graphql_schema.figures.filters import image_listing
from graphql_schema.figures.types import Image
from storage import models


@strawberry.type(description="A search hit: a passage, with `chunk` set, or a figure, with `image` set.")
class SearchHit:
    hit: strawberry.Private[Hit]

    score: float = strawberry.field(
        description="The hit's relevance from 0 to 1, relative to the other hits of this search."
    )
    text: str = strawberry.field(
        description="A passage word for word, or a figure's caption and description (not a quotation)."
    )
    chunk: Chunk | None = strawberry.field(description="The passage that was found. Null for a figure.")
    image: Image | None = strawberry.field(description="The figure that was found. Null for a passage.")
    matched_by: list[MatchKind] = strawberry.field(
        description="Whether the hit was found by keywords, by meaning, or both."
    )

    @resolver(
        "The hit's location: for a passage, the lines that match. `chunk` has the cite of all of `text`."
    )
    async def citation(self, info: Info) -> Citation:
        return await _pin_cite(info, self.hit)

    @resolver("The spans of `text` that match the query.")
    def matches(self) -> list[Span]:
        return [Span(start=start, end=end) for start, end in self.hit.marks.words]

    @resolver("For a figure: the spans of `text` that may have been misread. For a passage, see `chunk`.")
    async def in_doubt(self, info: Info) -> list[Span]:
        spans = await doubted_spans(info, self.image.row, self.text) if self.image else []
        return [Span(start=start, end=end) for start, end in spans]

    @resolver("For a passage: a box around each word that matches, to draw on its page.")
    async def highlights(self, info: Info) -> list[Highlight]:
        if self.chunk is None:
            return []
        cite_map = await info.context.load.compute_once(citations.cite_map_of, self.chunk.row)
        cites = [Citation.within(self.chunk.row, cite_map, *word) for word in self.hit.marks.words]
        return [box for boxes in await asyncio.gather(*(each.boxes(info) for each in cites)) for box in boxes]

    @resolver("For a passage: the places where other documents have it, word for word.")
    async def also_at(self, info: Info) -> list[Citation]:
        return await asyncio.gather(*(_pin_cite(info, each) for each in self.hit.others))

    @resolver("For a figure: every image that shows it, except any that is being reprocessed.")
    async def appearances(self, info: Info) -> list[Image]:
        diagram_id = self.image and self.image.row.diagram_id
        rows = (
            await info.context.load.rows(image_listing("diagram_id", None), diagram_id) if diagram_id else []
        )
        owners = await info.context.load.get_many(models.Document, (row.document_id for row in rows))
        shown = {owner.id for owner in owners if owner.state is not DocumentState.REPROCESSING}
        return [
            Image.of(row)
            for row in rows
            if row.document_id in shown and row.state is not ImageState.REPROCESSING
        ]

    @classmethod
    def of(cls, hit: Hit) -> Self:
        row = hit.found.subject
        view = Chunk.of(row) if isinstance(row, models.Chunk) else Image.of(row)
        return cls(
            hit=hit,
            score=hit.match.score,
            text=hit.found.text,
            chunk=view if isinstance(view, Chunk) else None,
            image=view if isinstance(view, Image) else None,
            matched_by=list(hit.match.by),
        )


@strawberry.input(description="Limits on what to search. All conditions must hold.")
class SearchFilter:
    document_ids: list[strawberry.ID] | None = optional(
        "Only these documents, and the files of any portfolio among them."
    )
    kinds: list[DocumentKind] | None = optional("Only documents of these kinds.")
    only: HitKind | None = optional("Only passages, or only figures.")
    sections: list[SectionKind] | None = optional("Only passages of patents, in these sections.")
    published_before: date | None = optional("Only documents whose `date` is known, and is before this date.")

    def limits(self) -> queries.SearchFilters:
        """Convert the filter to the form that a search takes. Malformed ids match no document."""
        ids, kinds = self.document_ids, self.kinds
        scope = Scope(
            None if ids is None else frozenset(filter(None, map(parse_id, ids))),
            None if kinds is None else frozenset(kinds),
            self.only,
            None if self.sections is None else frozenset(self.sections),
        )
        return queries.SearchFilters(scope, self.published_before)


@strawberry.type(description="The best hits of a search, and whether there may be more.")
class SearchResults:
    hits: list[SearchHit] = strawberry.field(description="The hits, best first.")
    truncated: bool = strawberry.field(
        description="Whether there may be more hits: beyond `first`, or beyond the "
        f"{queries.MAX_CANDIDATES:,} candidates that one search examines. If false, `hits` is complete."
    )


async def _pin_cite(info: Info, hit: Hit) -> Citation:
    """Return a hit's pin cite: the lines of a passage that match, or a figure's own citation."""
    row = hit.found.subject
    if not isinstance(row, models.Chunk):
        return Citation.of_row(row)
    cite_map = await info.context.load.compute_once(citations.cite_map_of, row)
    return Citation.within(row, cite_map, *hit.pin)
