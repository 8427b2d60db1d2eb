"""The subscription that follows the building of a document's knowledge graph."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

import strawberry

from domain.audit.events import EntityKind
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import follow_events
from graphql_schema.core.connections import find_latest
from graphql_schema.core.context import Info
from graphql_schema.core.views import VIEWS, parse_id, subscription
from graphql_schema.graph.analyses import GraphRun
from graphql_schema.graph.types import DocumentId
from storage import models
from storage.database import retry_during_outage

_GRAPH_KINDS = (EntityKind.GRAPH_RUN, EntityKind.ANALYSIS, EntityKind.PHASE, EntityKind.VARIATION)


@strawberry.type
class GraphSubscriptions:
    @subscription(
        "Sends a document's latest `GraphRun` at once, if it has one, and then each `GraphRun`, `Analysis`, "
        "`Phase` and `Variation` as it changes."
    )
    async def graph(self, info: Info, id: DocumentId) -> AsyncGenerator[Node, None]:
        document = await models.Document.with_corpus(parse_id(id))
        if run := await find_latest(
            info, GraphRun, "document_id", document.id, generation=document.generation
        ):
            yield run
        where = {"document_id": document.id, "entity_kind__in": _GRAPH_KINDS}
        following = follow_events(info.context, document.corpus.name, document.corpus.head_seq, **where)
        async with aclosing(following) as events:
            async for event in events:
                if node := await retry_during_outage(
                    partial(VIEWS[event.entity_kind].find, info, event.entity_id)
                ):
                    yield node
