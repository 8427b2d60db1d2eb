"""The mutations for the audit trail, lineage and purges."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.views import Id, IdempotencyKey, Version, resolver


@strawberry.type
class PurgeMutations:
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
        return await perform_action(info, Action.PURGE, id, reason, expected_version, idempotency_key, **how)
