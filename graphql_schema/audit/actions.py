"""What people do to entities directly."""

from __future__ import annotations

from typing import Annotated, Any

import strawberry

from actors.review import actions
from domain.errors import Refusal
from domain.review.actions import Action
from graphql_schema.audit.nodes import AuditEvent, Node
from graphql_schema.audit.transitions import Transition
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError
from graphql_schema.core.views import VIEWS, Id, IdempotencyKey, Version, optional, parse_id

Reason = Annotated[str, strawberry.argument("Why, in words. It goes into the audit trail.")]


@strawberry.type(description="The result of a direct act. All is null if there are errors.")
class TransitionPayload:
    transition: Transition | None = optional("The change of state, if there was one.")
    event: AuditEvent | None = optional("The audit trail's record of the act.")
    node: Node | None = optional(
        "The entity as it now is. After an edit, the new description; after a purge, the corpus."
    )
    purged_ids: list[strawberry.ID] | None = optional(
        "After a purge: the document, then those that went with it for having the same text."
    )
    kept_ids: list[strawberry.ID] | None = optional(
        "After a purge: the documents with the same text that `keepSameText` spared."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


async def perform_action(
    info: Info, action: Action, id_: str, reason: str, version: int | None, key: str | None, **options: Any
) -> TransitionPayload:
    act = actions.ActionRequest(action, parse_id(id_), reason, version, key, options)
    try:
        event = await actions.perform(info.context.services, info.context.principal, act)
    except Refusal as refusal:
        return TransitionPayload(errors=[UserError.of(refusal)])
    payload = TransitionPayload(
        transition=Transition.of(event) if event.to_state else None,
        event=AuditEvent.of(event),
        node=await VIEWS[event.entity_kind].find(info, event.entity_id),
    )
    if action is Action.PURGE:
        payload.purged_ids = [event.detail["document"], *event.detail.get("sameText", ())]
        payload.kept_ids = event.detail.get("kept", [])
    return payload


def action_mutation(action: Action, description: str) -> Any:
    async def resolve(
        info: Info,
        id: Id,
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await perform_action(info, action, id, reason, expected_version, idempotency_key)

    return strawberry.field(resolver=resolve, description=f"{description} Needs {action.role}.")
