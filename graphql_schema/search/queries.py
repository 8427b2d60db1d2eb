"""The queries that search a corpus, and that report when search is degraded."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.search import queries
from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.core.connections import First, check_page_size
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, resolver
from graphql_schema.search.types import SearchFilter, SearchHit, SearchResults

SearchQuery = Annotated[
    str,
    strawberry.argument(
        'What to find: words, a "quoted phrase", or a proximity search such as `valve w/5 spring`.'
    ),
]
SearchFilterArg = Annotated[
    SearchFilter | None, strawberry.argument("Limits on which documents and passages to search.")
]


@strawberry.type
class SearchQueries:
    @resolver(
        "The passages and figures that best match a query, by keywords and by meaning together. "
        "`searchResults` also says whether there are more."
    )
    async def search(
        self,
        info: Info,
        query: SearchQuery,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 10,
        filter: SearchFilterArg = None,
    ) -> list[SearchHit]:
        return (await _search(info, query, corpus, first, filter)).hits

    @resolver("The hits of `search`, and whether there are more.")
    async def search_results(
        self,
        info: Info,
        query: SearchQuery,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 10,
        filter: SearchFilterArg = None,
    ) -> SearchResults:
        return await _search(info, query, corpus, first, filter)

    @resolver(
        "A warning to show when search is down, or uses keywords alone for some or all documents. Else null."
    )
    async def search_notice(self, info: Info, corpus: CorpusName = DEFAULT_CORPUS) -> str | None:
        return await queries.degradation_notice(info.context.services, await info.context.corpus(corpus))


async def _search(
    info: Info, query: str, name: str, first: int, within: SearchFilter | None
) -> SearchResults:
    """Search the named corpus. A corpus that does not exist yet has no hits."""
    check_page_size(first)
    corpus, limits = await info.context.corpus(name), (within or SearchFilter()).limits()
    services = info.context.services
    found = await queries.results(services, corpus, query, first, limits) if corpus else queries.Results()
    return SearchResults(hits=[SearchHit.of(hit) for hit in found.hits], truncated=found.truncated)
