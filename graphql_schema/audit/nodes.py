"""The `Node` interface, which every entity implements, with the types of its lineage and audit events."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from actors.review import permission_facts
from domain.audit.events import EntityKind, Relation, Trigger
from domain.review.actions import Action
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import VIEWS, View, column, resolver
from storage import models
from storage.queries.paging import Order

Relations = Annotated[list[Relation] | None, strawberry.argument("Only records with one of these relations.")]
Kinds = Annotated[
    list[EntityKind] | None, strawberry.argument("Only records that lead to an entity of one of these types.")
]
_RECORDED_ORDER = Order(("serial", "position"))


@strawberry.interface(
    description="Something that happened to an entity. A purge blanks `reason` and `detail`."
)
class Audited(View):
    model = models.AuditEvent
    row: strawberry.Private[models.AuditEvent]

    entity_id: strawberry.ID = column("The id of the entity that the event is about.")
    entity_kind: EntityKind = column("The type of the entity that the event is about.")
    document_id: strawberry.ID | None = column("The id of the document that the entity is, or belongs to.")
    from_state: str | None = column(
        "The state before the event. Null if the entity is new, or its state did not change."
    )
    trigger: Trigger = column("What caused the event.")
    actor: str = column("Who caused the event: a token's name, or `leadline` for the pipeline itself.")
    reason: str | None = column("The reason for the event, in words.")
    detail: JSON = column("Data that supports the reason. Its keys are not a stable interface.")
    trace_id: str = column(
        "The trace id of the request that led to the event. The server's log has the same id."
    )
    at: datetime = column("When the event happened.")
    hash: str = column("The event's hash in the corpus's chain, which covers every earlier event.")

    @resolver("The entity as it is now. Null if it has been purged.")
    async def entity(self, info: Info) -> Node | None:
        found: Node | None = await VIEWS[self.entity_kind].find(info, self.row.entity_id)
        return found


@strawberry.type(description="An entry of the audit trail: a change of state, or else an `action`.")
class AuditEvent(Audited):
    to_state: str | None = column("The state after the event. Null if the state did not change.")
    action: str | None = column(
        "The name of what was done, such as CLASSIFIED, CLAIMED, ARCHIVED, CASCADED or PURGED."
    )


@strawberry.interface(description="An entity, which `node` and `lineage` find by its id.")
class Node(View):
    row: strawberry.Private[Any]

    id: strawberry.ID = column("The entity's UUID.")

    def __init_subclass__(cls) -> None:
        """Add the subclass to `VIEWS` as the GraphQL type for its kind of entity, if it sets `model`."""
        if model := cls.__dict__.get("model"):
            VIEWS[model.entity_kind] = cls

    @resolver("A short label to display for the entity.")
    def title(self) -> str:
        return str(self.row.node_title)

    @resolver("The entity's type.")
    def node_kind(self) -> EntityKind:
        return EntityKind(self.row.entity_kind)

    @resolver(
        "The entity's state or status, or CURRENT if it has none. ARCHIVED or RETIRED once it is out of use."
    )
    async def node_status(self, info: Info) -> str:
        owner_id = self.row.document_id if isinstance(self.row, models.Extracted) else None
        owner = await info.context.load.find(models.Document, owner_id)
        return str(self.row.node_status(owner.generation if owner else None))

    @resolver("The actions that the caller may take on the entity now.")
    async def actions(self, info: Info) -> list[Action]:
        return await permission_facts.allowed_actions(info.context.load, self.row, info.context.principal)

    @resolver("The lineage records that lead to this entity. Each `source` is something that it came from.")
    async def parents(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        relations: Relations = None,
        kinds: Kinds = None,
    ) -> Connection[LineageRecord]:
        listed = listing(
            models.LineageRecord, "target_id", _RECORDED_ORDER, relation__in=relations, source_kind__in=kinds
        )
        return await paginate(info, LineageRecord, listed, self.row.id, first, after)

    @resolver("The lineage records that lead from this entity. Each `target` is something that came from it.")
    async def children(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        relations: Relations = None,
        kinds: Kinds = None,
    ) -> Connection[LineageRecord]:
        listed = listing(
            models.LineageRecord, "source_id", _RECORDED_ORDER, relation__in=relations, target_kind__in=kinds
        )
        return await paginate(info, LineageRecord, listed, self.row.id, first, after)

    @resolver("The entity's audit events, oldest first.")
    async def history(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[AuditEvent]:
        listed = listing(models.AuditEvent, "entity_id", order_by.on("seq"))
        return await paginate(info, AuditEvent, listed, self.row.id, first, after)


@strawberry.type(description="A record that one entity came from another. It is never changed.")
class LineageRecord(View):
    model = models.LineageRecord
    row: strawberry.Private[models.LineageRecord]

    relation: Relation = column("How the target came from the source.")
    created_at: datetime = column("When the record was made.")

    @resolver("The entity that the target came from.")
    async def source(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.source_kind].get(info, self.row.source_id)
        return found

    @resolver("The entity that came from the source.")
    async def target(self, info: Info) -> Node:
        found: Node = await VIEWS[self.row.target_kind].get(info, self.row.target_id)
        return found
