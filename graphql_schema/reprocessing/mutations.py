"""The mutations for reprocessing."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import Id, IdempotencyKey, Version, resolver


@strawberry.type
class ReprocessingMutations:
    reprocess = action_mutation(
        Action.REPROCESS,
        "For a Document, an Image or a DiagramDescription. It leaves search until that ends.",
    )
    abort_reprocessing = action_mutation(
        Action.ABORT,
        "Takes the id that `reprocess` did. That entity is FAILED, with its earlier results back.",
    )


@strawberry.type
class DeadlineMutations:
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
        return await perform_action(
            info, Action.EXTEND, id, reason, expected_version, idempotency_key, hours=hours
        )
