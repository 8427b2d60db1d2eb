"""The queries for the caller, the access log and corpora."""

from __future__ import annotations

import strawberry

from domain.access.log import LOG_ID
from domain.access.roles import DEFAULT_CORPUS
from domain.errors import ErrorCode, Refusal
from graphql_schema.access.corpora import Corpus
from graphql_schema.access.types import AccessEvent, Viewer
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import CorpusName, resolver
from storage import models


@strawberry.type
class AccessQueries:
    @resolver("The caller, with their roles.")
    def viewer(self, info: Info) -> Viewer:
        return Viewer.of(info.context.principal)

    @resolver("The access log: every change to tokens and roles, oldest first. Needs ADMIN.")
    async def access_events(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[AccessEvent]:
        if not info.context.principal.admin:
            raise Refusal(ErrorCode.FORBIDDEN, "The access log needs the role ADMIN.")
        listed = listing(models.AccessEvent, "log_id", order_by.on("seq"))
        return await paginate(info, AccessEvent, listed, LOG_ID, first, after)


@strawberry.type
class CorpusQueries:
    @resolver("The corpora that the token may read, sorted by name.")
    async def corpora(self) -> list[Corpus]:
        return [Corpus.of(row) for row in await models.Corpus.all().order_by("name")]

    @resolver("The corpus with this name. Null if it does not exist yet.")
    async def corpus(self, info: Info, name: CorpusName = DEFAULT_CORPUS) -> Corpus | None:
        row = await info.context.corpus(name)
        return Corpus.of(row) if row else None
