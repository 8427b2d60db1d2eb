"""The `LineageGraph` type: an entity's ancestors and descendants, as flat lists of nodes and edges."""

from __future__ import annotations

import asyncio
from uuid import UUID

import strawberry

from domain.audit.events import EntityKind
from graphql_schema.audit.nodes import LineageRecord, Node
from graphql_schema.core.context import Info
from graphql_schema.core.views import VIEWS, resolver


@strawberry.type(description="An entity with its ancestors and descendants.")
class LineageGraph:
    start: strawberry.Private[Node | None]
    edges: list[LineageRecord] = strawberry.field(
        description="The lineage records that join the nodes, nearest to the entity first."
    )
    truncated: bool = strawberry.field(
        description="Whether edges were left out because there were more than `limit`."
    )

    @resolver("The entity itself, then every other entity that the edges join.")
    async def nodes(self, info: Info) -> list[Node]:
        if self.start is None:
            return []
        kinds: dict[UUID, EntityKind] = {}
        for edge in self.edges:
            kinds |= {edge.row.source_id: edge.row.source_kind, edge.row.target_id: edge.row.target_kind}
        kinds.pop(UUID(str(self.start.id)), None)
        return [
            self.start,
            *await asyncio.gather(*(VIEWS[kind].get(info, id_) for id_, kind in kinds.items())),
        ]
