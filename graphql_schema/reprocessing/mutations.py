"""The mutations that start, extend and abort a reprocessing."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, resolver


@strawberry.type
class ReprocessingMutations:
    reprocess = action_mutation(
        Action.REPROCESS,
        "Processes a Document, an Image or a DiagramDescription again. It is out of search until that ends.",
    )
    abort_reprocessing = action_mutation(
        Action.ABORT,
        "Stops a reprocessing. Give the same id as to `reprocess`. That entity becomes FAILED, with its "
        "earlier results restored.",
    )


@strawberry.type
class DeadlineMutations:
    @resolver("Extends the deadline of a reprocessing. Give the same id as to `reprocess`. Needs MANAGER.")
    async def extend_reprocessing(
        self,
        info: Info,
        id: Id,
        reason: Reason,
        hours: Annotated[
            float | None,
            strawberry.argument("The hours to add. By default, as many as were allowed at first."),
        ] = None,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        return await perform_action(
            info, Action.EXTEND, id, reason, expected_version, idempotency_key, hours=hours
        )
