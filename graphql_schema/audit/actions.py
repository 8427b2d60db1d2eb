"""The arguments, payload and helpers shared by the mutations that act on one entity with a reason.

Those are the direct actions, such as `retry` and `purge`.
"""

from __future__ import annotations

from typing import Annotated, Any

import strawberry

from actors.review import actions
from domain.review.actions import Action
from graphql_schema.audit.nodes import AuditEvent, Node
from graphql_schema.audit.transitions import Transition
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import VIEWS, ExpectedVersion, Id, IdempotencyKey, optional, parse_id

Reason = Annotated[str, strawberry.argument("The reason for the action, which the audit trail records.")]


@strawberry.type(description="The result of a direct action. If there are errors, every other field is null.")
class TransitionPayload:
    transition: Transition | None = optional("The change of state, if there was one.")
    event: AuditEvent | None = optional("The audit trail's record of the action.")
    node: Node | None = optional(
        "The updated entity. After an edit, the new description; after a purge, the corpus."
    )
    purged_ids: list[strawberry.ID] | None = optional(
        "After a purge: the document's id, then the ids of those purged with it, because they were embedded "
        "in it or have the same text."
    )
    kept_ids: list[strawberry.ID] | None = optional(
        "After a purge: the ids of the documents with the same text that `keepSameText` kept."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.", default_factory=list)


async def perform_action(
    info: Info, action: Action, id_: str, reason: str, version: int | None, key: str | None, **options: Any
) -> TransitionPayload:
    """Perform a direct action for the caller, and return the mutation's payload."""
    request = actions.ActionRequest(action, parse_id(id_), reason, version, key, options)
    event, errors = await outcome_of(actions.perform(*info.context.caller, request))
    if event is None:
        return TransitionPayload(errors=errors)
    payload = TransitionPayload(
        transition=Transition.of(event) if event.to_state else None,
        event=AuditEvent.of(event),
        node=await VIEWS[event.entity_kind].find(info, event.entity_id),
    )
    if action is Action.PURGE:
        others = (*event.detail.get("attachments", ()), *event.detail.get("sameText", ()))
        payload.purged_ids = [event.detail["document"], *others]
        payload.kept_ids = event.detail.get("kept", [])
    return payload


def action_mutation(action: Action, description: str) -> Any:
    """Build the mutation field for an action that has no arguments of its own.

    The role that the action needs is appended to the description.
    """

    async def resolve(
        info: Info,
        id: Id,
        reason: Reason,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await perform_action(info, action, id, reason, expected_version, idempotency_key)

    return strawberry.field(resolver=resolve, description=f"{description} Needs {action.role}.")
