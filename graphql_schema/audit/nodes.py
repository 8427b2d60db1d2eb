"""`Node`, which every entity implements, with its lineage records and audit events."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from actors.review import permissions
from domain.audit.events import EntityKind, Relation, Trigger
from domain.review.actions import Action
from graphql_schema.core.connections import After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import VIEWS, View, column, resolver
from storage import models
from storage.queries.paging import Order


@strawberry.interface(
    description="Something that happened to an entity. A purge blanks `reason` and `detail`."
)
class Audited(View):
    model = models.AuditEvent
    row: strawberry.Private[models.AuditEvent]

    entity_id: strawberry.ID = column("What it happened to.")
    entity_kind: EntityKind = column("Its type.")
    document_id: strawberry.ID | None = column("The document that it is or belongs to.")
    from_state: str | None = column("Null when the entity is new, or its state did not change.")
    trigger: Trigger = column("What set it off.")
    actor: str = column("The token's name, or `leadline` for the pipeline itself.")
    reason: str | None = column("Why, in words.")
    detail: JSON = column("Figures that support the reason. Their keys are not a stable interface.")
    trace_id: str = column("Ties it to the request that it goes back to, and to the log.")
    at: datetime = column("When.")
    hash: str = column("Its link in the corpus's chain, which covers every event before it.")

    @resolver("The entity as it is now. Null if it has been purged.")
    async def entity(self, info: Info) -> Node | None:
        found: Node | None = await VIEWS[self.entity_kind].find(info, self.row.entity_id)
        return found


@strawberry.type(description="An entry of the audit trail: a change of state, or else an `action`.")
class AuditEvent(Audited):
    to_state: str | None = column("Null if its state did not change.")
    action: str | None = column("Such as CLASSIFIED, CLAIMED, ARCHIVED, CASCADED or PURGED.")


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
        return str(self.row.node_title)

    @resolver("Its type.")
    def node_kind(self) -> EntityKind:
        return EntityKind(self.row.entity_kind)

    @resolver("Its state or status, or else CURRENT; but ARCHIVED or RETIRED once it is out of use.")
    async def node_status(self, info: Info) -> str:
        owner_id = self.row.document_id if isinstance(self.row, models.Extracted) else None
        owner = await info.context.load.find(models.Document, owner_id)
        return str(self.row.node_status(owner.generation if owner else None))

    @resolver("What the caller may do to it now.")
    async def actions(self, info: Info) -> list[Action]:
        return await permissions.allowed_actions(info.context.load, self.row, info.context.principal)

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
        order_by: ByTime = TimeOrder.OLDEST,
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
