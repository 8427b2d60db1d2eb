"""The subscriptions for the knowledge graph."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

import strawberry

from domain.audit.events import EntityKind
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import follow
from graphql_schema.core.connections import latest
from graphql_schema.core.context import Info
from graphql_schema.core.views import VIEWS, Id, parse_id, stream
from graphql_schema.graph.analyses import GraphRun
from storage import models
from storage.database import retry_during_outage

_LEVELS = (EntityKind.GRAPH_RUN, EntityKind.ANALYSIS, EntityKind.PHASE, EntityKind.VARIATION)


@strawberry.type
class GraphSubscriptions:
    @stream(
        "For a document: its `GraphRun` at once, if it has one, and then each `GraphRun`, `Analysis`, "
        "`Phase` and `Variation` as it changes."
    )
    async def graph(self, info: Info, id: Id) -> AsyncGenerator[Node, None]:
        document = await models.Document.with_corpus(parse_id(id))
        if run := await latest(info, GraphRun, "document_id", document.id, generation=document.generation):
            yield run
        which = {"document_id": document.id, "entity_kind__in": _LEVELS}
        following = follow(info.context, document.corpus.name, document.corpus.head_seq, **which)
        async with aclosing(following) as events:
            async for event in events:
                if node := await retry_during_outage(
                    partial(VIEWS[event.entity_kind].find, info, event.entity_id)
                ):
                    yield node
