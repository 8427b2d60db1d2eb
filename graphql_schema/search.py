"""Search over passages and figures."""

from __future__ import annotations

from typing import Annotated, Self

import strawberry

from actors import search
from domain.access import DEFAULT_CORPUS
from domain.kinds import DocumentKind
from domain.search import HitKind, MatchKind, Scope
from graphql_schema import filters
from graphql_schema.base import CorpusName, optional, parse_id, resolver
from graphql_schema.citations import Citation
from graphql_schema.connections import First, check_first
from graphql_schema.context import Info
from graphql_schema.images import Image
from graphql_schema.passages import Chunk
from storage import models


@strawberry.type(description="A passage, or a figure (then `image` is set).")
class SearchHit:
    score: float = strawberry.field(description="From 0 to 1, relative to the other hits of this search.")
    text: str = strawberry.field(
        description="A passage word for word, or a figure's caption and description (no quotation)."
    )
    citation: Citation = strawberry.field(description="Where it stands.")
    chunk: Chunk | None = strawberry.field(description="The passage.")
    image: Image | None = strawberry.field(description="The figure.")
    matched_by: list[MatchKind] = strawberry.field(description="How it was found.")

    @resolver("For a figure: each place where it appears, with its document and label.")
    async def appearances(self, info: Info) -> list[Image]:
        diagram_id = self.image and self.image.row.diagram_id
        rows = (
            await info.context.load.rows(filters.images("diagram_id", None), diagram_id) if diagram_id else []
        )
        owners = await info.context.load.get_many(models.Document, (row.document_id for row in rows))
        return [
            Image.of(row)
            for row, owner in zip(rows, owners, strict=True)
            if "REPROCESSING" not in (row.state, owner.state)
        ]

    @classmethod
    def of(cls, hit: search.Hit) -> Self:
        row = hit.found.subject
        view = Chunk.of(row) if isinstance(row, models.Chunk) else Image.of(row)
        return cls(
            score=hit.match.score,
            text=hit.found.text,
            citation=Citation.of_row(row),
            chunk=view if isinstance(view, Chunk) else None,
            image=view if isinstance(view, Image) else None,
            matched_by=list(hit.match.by),
        )


@strawberry.input(description="What to search. All conditions must hold.")
class SearchFilter:
    document_ids: list[strawberry.ID] | None = optional("Only these documents.")
    kinds: list[DocumentKind] | None = optional("Only documents of these kinds.")
    only: HitKind | None = optional("Only passages, or only figures.")

    def scope(self) -> Scope:
        ids, kinds = self.document_ids, self.kinds
        return Scope(
            None if ids is None else frozenset(filter(None, map(parse_id, ids))),
            None if kinds is None else frozenset(kinds),
            self.only,
        )


@strawberry.type
class Query:
    @resolver("Passages and figures, best first, by keywords and by meaning together.")
    async def search(
        self,
        info: Info,
        query: Annotated[str, strawberry.argument("Plain words. No character has a special meaning.")],
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 10,
        filter: Annotated[SearchFilter | None, strawberry.argument("What to search.")] = None,
    ) -> list[SearchHit]:
        check_first(first)
        found = await info.context.corpus(corpus)
        scope = (filter or SearchFilter()).scope()
        hits = await search.search(info.context.services, found, query, first, scope) if found else []
        return [SearchHit.of(hit) for hit in hits]

    @resolver("Says so when search is down, or runs on keywords alone for all or some documents; else null.")
    async def search_notice(self, info: Info, corpus: CorpusName = DEFAULT_CORPUS) -> str | None:
        return await search.shortfall(info.context.services, await info.context.corpus(corpus))
