"""The subscriptions that follow the caller's roles, and any change in a corpus."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.access.corpora import Corpus
from graphql_schema.access.types import Viewer
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, subscription
from storage.database import retry_during_outage


@strawberry.type
class ViewerSubscriptions:
    @subscription(
        "Sends the caller at once, and whenever their roles change. It ends with UNAUTHENTICATED when the "
        "token is revoked, so that a client can clear its screen."
    )
    async def viewer(self, info: Info) -> AsyncGenerator[Viewer, None]:
        sent = None
        async with aclosing(info.context.changes(None)) as changes:
            async for _ in changes:
                if info.context.principal != sent:
                    sent = info.context.principal
                    yield Viewer.of(sent)


@strawberry.type
class CorpusSubscriptions:
    @subscription(
        "Sends the corpus at once, and then whenever anything in it may have changed. A client that "
        "refetches its data on each message stays current without a cursor."
    )
    async def corpus(self, info: Info, name: CorpusName = DEFAULT_CORPUS) -> AsyncGenerator[Corpus, None]:
        sent = None
        async with aclosing(info.context.changes(name)) as changes:
            async for _ in changes:
                if (
                    row := await retry_during_outage(partial(info.context.corpus, name))
                ) and row.revision != sent:
                    sent = row.revision
                    yield Corpus.of(row)
