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
        "Permanently deletes a document, everything derived from it, the documents made from its "
        "`attachments`, and the other documents that their `sameText` lists. `Corpus.purging` is true until "
        "their text has been erased from disk. Needs ADMIN."
    )
    async def purge(
        self,
        info: Info,
        id: Id,
        reason: Reason,
        keep_same_text: Annotated[
            bool, strawberry.argument("Whether to keep the other documents that have the same text.")
        ] = False,
        keep_attachments: Annotated[
            bool, strawberry.argument("Whether to keep the documents that were made from its embedded files.")
        ] = False,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TransitionPayload:
        kept = {"keep_same_text": keep_same_text, "keep_attachments": keep_attachments}
        options = {name: True for name, is_kept in kept.items() if is_kept}
        return await perform_action(
            info, Action.PURGE, id, reason, expected_version, idempotency_key, **options
        )
