"""The mutations that start, extend and abort a reprocessing."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.reprocessing import outdated
from domain.access.roles import DEFAULT_CORPUS
from domain.review.actions import Action
from graphql_schema.audit.actions import Reason, TransitionPayload, action_mutation, perform_action
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import CorpusName, ExpectedVersion, Id, IdempotencyKey, resolver


@strawberry.type(description="The result of `reprocessOutdated`.")
class ReprocessOutdatedPayload:
    started: int = strawberry.field(description="The number of documents whose reprocessing has started.")
    remaining: int = strawberry.field(description="The number of documents that are still outdated.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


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

    @resolver(
        f"Reprocesses up to {outdated.MAX_DOCUMENTS_PER_REQUEST} of a corpus's `outdated` documents, which "
        "discards their knowledge graphs. Only settled ones that are READY or BLOCKED can be. Needs MANAGER."
    )
    async def reprocess_outdated(
        self, info: Info, reason: Reason, corpus: CorpusName = DEFAULT_CORPUS
    ) -> ReprocessOutdatedPayload:
        command = outdated.reprocess(*info.context.caller, corpus, reason, outdated.MAX_DOCUMENTS_PER_REQUEST)
        result, errors = await outcome_of(command)
        started, remaining = result or ((), 0)
        return ReprocessOutdatedPayload(started=len(started), remaining=remaining, errors=errors)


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
