"""The mutation that purges a document."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, resolver


@strawberry.type
class PurgeMutations:
    @resolver(
        "Permanently deletes a document, everything derived from it, and the other documents that its "
        "`sameText` lists. `Corpus.purging` is true until their text has been erased from disk. Needs ADMIN."
    )
    async def purge(
        self,
        info: Info,
        id: Id,
        reason: Reason,
        keep_same_text: Annotated[
            bool, strawberry.argument("Whether to keep the other documents that have the same text.")
        ] = False,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        options = {"keep_same_text": True} if keep_same_text else {}
        return await perform_action(
            info, Action.PURGE, id, reason, expected_version, idempotency_key, **options
        )
