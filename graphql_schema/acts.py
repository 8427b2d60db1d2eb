"""What people do to entities directly."""

from __future__ import annotations

from typing import Annotated, Any

import strawberry

from actors import acts
from domain.actions import Action
from domain.errors import Refusal
from domain.figures import DiagramType
from graphql_schema.base import VIEWS, Id, IdempotencyKey, Version, optional, parse_id, resolver
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from graphql_schema.events import AuditEvent
from graphql_schema.nodes import Node
from graphql_schema.transitions import Transition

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


async def _perform(
    info: Info, action: Action, id_: str, reason: str, version: int | None, key: str | None, **options: Any
) -> TransitionPayload:
    act = acts.Act(action, parse_id(id_), reason, version, key, options)
    try:
        event = await acts.perform(info.context.services, info.context.principal, act)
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


def _mutation(action: Action, description: str) -> Any:
    async def resolve(
        info: Info,
        id: Id,
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await _perform(info, action, id, reason, expected_version, idempotency_key)

    return strawberry.field(resolver=resolve, description=f"{description} Needs {action.role}.")


@strawberry.type
class Mutation:
    ignore_image = _mutation(Action.IGNORE, "Leaves an image out of the evidence. It stays in lineage.")
    restore_image = _mutation(Action.RESTORE, "Brings an ignored image back, to be checked and described.")
    unlink_image = _mutation(
        Action.UNLINK, "Parts a duplicate from its diagram for good, and gives it its own."
    )
    promote_image = _mutation(Action.PROMOTE, "Makes a duplicate its diagram's canonical image.")
    force_ready = _mutation(Action.FORCE_READY, "Makes a document READY as it is, until it is reprocessed.")
    retry = _mutation(
        Action.RETRY,
        "Takes a FAILED document, image, description or chart on from where it failed, or after a "
        "rollback, back to its earlier state.",
    )
    cancel = _mutation(
        Action.CANCEL, "Stops a graph run; or a document or a job's unsettled ones, which become FAILED."
    )
    pause_graph = _mutation(Action.PAUSE, "Pauses a graph run. Calls that are under way finish.")
    resume_graph = _mutation(Action.RESUME, "Takes a paused graph run on.")
    reprocess = _mutation(
        Action.REPROCESS,
        "For a Document, an Image or a DiagramDescription. It leaves search until that ends.",
    )
    abort_reprocessing = _mutation(
        Action.ABORT,
        "Takes the id that `reprocess` did. That entity is FAILED, with its earlier results back.",
    )

    @resolver(
        "Deletes a document and all that derives from it, for good, with the others that `sameText` lists. "
        "`Corpus.purging` is true until their text has left the disk. Needs ADMIN."
    )
    async def purge(
        self,
        info: Info,
        id: Id,
        reason: Reason,
        keep_same_text: Annotated[bool, strawberry.argument("Spare the others with its text.")] = False,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        how = {"keep_same_text": True} if keep_same_text else {}
        return await _perform(info, Action.PURGE, id, reason, expected_version, idempotency_key, **how)

    @resolver("Sets an image's class, over the rules. A DECORATIVE one is ignored. Needs REVIEWER.")
    async def reclassify_image(
        self,
        info: Info,
        id: Id,
        type: Annotated[DiagramType, strawberry.argument("Its class.")],
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        how = {"to": type, "review_critical": info.context.services.review_critical}
        return await _perform(info, Action.RECLASSIFY, id, reason, expected_version, idempotency_key, **how)

    @resolver("Replaces a diagram's current description with a new version, marked HUMAN. Needs REVIEWER.")
    async def edit_description(
        self,
        info: Info,
        id: Id,
        text: Annotated[str, strawberry.argument("What the figure shows, wherever it appears.")],
        reason: Reason,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await _perform(info, Action.EDIT, id, reason, expected_version, idempotency_key, text=text)

    @resolver("Moves the deadline of an entity's reprocessing. Needs MANAGER.")
    async def extend_reprocessing(
        self,
        info: Info,
        id: Id,
        reason: Reason,
        hours: Annotated[float | None, strawberry.argument("By default, as many as it had at first.")] = None,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await _perform(info, Action.EXTEND, id, reason, expected_version, idempotency_key, hours=hours)
