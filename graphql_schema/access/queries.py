"""The queries for tokens, roles and corpora."""

from __future__ import annotations

import strawberry

from domain.access.log import LOG_ID
from domain.access.roles import DEFAULT_CORPUS
from domain.errors import ErrorCode, Refusal
from graphql_schema.access.corpora import Corpus
from graphql_schema.access.types import AccessEvent, Viewer
from graphql_schema.core.connections import After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import CorpusName, resolver
from storage import models


@strawberry.type
class AccessQueries:
    @resolver("Who is asking.")
    def viewer(self, info: Info) -> Viewer:
        return Viewer.of(info.context.principal)

    @resolver("Every change to tokens and roles, oldest first. Needs ADMIN.")
    async def access_events(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: ByTime = TimeOrder.OLDEST,
    ) -> Connection[AccessEvent]:
        if not info.context.principal.admin:
            raise Refusal(ErrorCode.FORBIDDEN, "The access log needs the role ADMIN.")
        listed = listing(models.AccessEvent, "log_id", order_by.on("seq"))
        return await page(info, AccessEvent, listed, LOG_ID, first, after)


@strawberry.type
class CorpusQueries:
    @resolver("The corpora that the token may read, by name.")
    async def corpora(self) -> list[Corpus]:
        return [Corpus.of(row) for row in await models.Corpus.all().order_by("name")]

    @resolver("One corpus.")
    async def corpus(self, info: Info, name: CorpusName = DEFAULT_CORPUS) -> Corpus | None:
        row = await info.context.corpus(name)
        return Corpus.of(row) if row else None
