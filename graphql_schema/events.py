"""Every event of the audit trail, also those that change no state."""

from __future__ import annotations

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.audit import EntityKind
from domain.states import Trigger
from graphql_schema import lazy
from graphql_schema.base import VIEWS, View, column, resolver
from graphql_schema.context import Info
from storage import models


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
    async def entity(self, info: Info) -> lazy.Node | None:
        found: lazy.Node | None = await VIEWS[self.entity_kind].find(info, self.row.entity_id)
        return found


@strawberry.type(description="An entry of the audit trail: a change of state, or else an `action`.")
class AuditEvent(Audited):
    to_state: str | None = column("Null if its state did not change.")
    action: str | None = column("Such as CLASSIFIED, CLAIMED, ARCHIVED, CASCADED or PURGED.")
