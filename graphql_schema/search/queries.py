"""The queries for search."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.search import queries
from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.core.connections import First, check_first
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, resolver
from graphql_schema.search.types import SearchFilter, SearchHit, SearchResults

Words = Annotated[str, strawberry.argument('Words, a "quoted phrase", or `valve w/5 spring`.')]
Within = Annotated[SearchFilter | None, strawberry.argument("What to search.")]


async def _results(
    info: Info, query: str, name: str, first: int, within: SearchFilter | None
) -> SearchResults:
    check_first(first)
    corpus, limits = await info.context.corpus(name), (within or SearchFilter()).limits()
    services = info.context.services
    found = await queries.results(services, corpus, query, first, limits) if corpus else queries.Results()
    return SearchResults(hits=[SearchHit.of(hit) for hit in found.hits], truncated=found.truncated)


@strawberry.type
class SearchQueries:
    @resolver(
        "The best passages and figures, by keywords and by meaning together. "
        "`searchResults` also says whether there are more."
    )
    async def search(
        self,
        info: Info,
        query: Words,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 10,
        filter: Within = None,
    ) -> list[SearchHit]:
        return (await _results(info, query, corpus, first, filter)).hits

    @resolver("The hits of `search`, and whether there are more.")
    async def search_results(
        self,
        info: Info,
        query: Words,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 10,
        filter: Within = None,
    ) -> SearchResults:
        return await _results(info, query, corpus, first, filter)

    @resolver("Says so when search is down, or runs on keywords alone for all or some documents; else null.")
    async def search_notice(self, info: Info, corpus: CorpusName = DEFAULT_CORPUS) -> str | None:
        return await queries.shortfall(info.context.services, await info.context.corpus(corpus))
