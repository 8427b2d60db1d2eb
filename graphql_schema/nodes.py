"""What every entity has: a title, a status, a place in lineage, a history, and what may be done to it."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

import strawberry

from actors import headlines, situations
from domain.actions import Action
from domain.audit import EntityKind, Relation
from graphql_schema import filters
from graphql_schema.base import VIEWS, View, column, resolver
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.events import AuditEvent
from storage import models
from storage.paging import Order

Relations = Annotated[list[Relation] | None, strawberry.argument("Only by these relations.")]
Kinds = Annotated[list[EntityKind] | None, strawberry.argument("Only entities of these types.")]

_AS_RECORDED = Order(("serial", "position"))


@strawberry.interface(description="An entity, which `node` and `lineage` find by its id.")
class Node(View):
    row: strawberry.Private[Any]

    id: strawberry.ID = column("A UUID.")

    def __init_subclass__(cls) -> None:
        if model := cls.__dict__.get("model"):
            VIEWS[model.entity_kind] = cls

    @resolver("A few words to show it by.")
    def title(self) -> str:
        return headlines.title(self.row)

    @resolver("Its type.")
    def node_kind(self) -> EntityKind:
        return EntityKind(self.row.entity_kind)

    @resolver("Its state or status, or else CURRENT; but ARCHIVED or RETIRED once it is out of use.")
    async def node_status(self, info: Info) -> str:
        owner_id = self.row.document_id if isinstance(self.row, headlines.READ_OUT) else None
        return headlines.status(self.row, await info.context.load.find(models.Document, owner_id))

    @resolver("What the caller may do to it now.")
    async def actions(self, info: Info) -> list[Action]:
        return await situations.open_actions(info.context.load, self.row, info.context.principal)

    @resolver("What it came from: each record's `source`.")
    async def parents(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        relations: Relations = None,
        kinds: Kinds = None,
    ) -> Connection[LineageRecord]:
        listed = listing(
            models.LineageRecord, "target_id", _AS_RECORDED, relation__in=relations, source_kind__in=kinds
        )
        return await page(info, LineageRecord, listed, self.row.id, first, after)

    @resolver("What came from it: each record's `target`.")
    async def children(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        relations: Relations = None,
        kinds: Kinds = None,
    ) -> Connection[LineageRecord]:
        listed = listing(
            models.LineageRecord, "source_id", _AS_RECORDED, relation__in=relations, target_kind__in=kinds
        )
        return await page(info, LineageRecord, listed, self.row.id, first, after)

    @resolver("All that has happened to it, oldest first.")
    async def history(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[AuditEvent]:
        listed = listing(models.AuditEvent, "entity_id", order_by.on("seq"))
        return await page(info, AuditEvent, listed, self.row.id, first, after)


@strawberry.type(description="Says that one entity came from another. It is never changed.")
class LineageRecord(View):
    model = models.LineageRecord
    row: strawberry.Private[models.LineageRecord]

    relation: Relation = column("How.")
    created_at: datetime = column("When.")

    @resolver("The earlier entity.")
    async def source(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.source_kind].get(info, self.row.source_id)
        return found

    @resolver("The later entity.")
    async def target(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.target_kind].get(info, self.row.target_id)
        return found
