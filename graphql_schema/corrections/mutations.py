"""The mutations that correct and confirm words, decide a certificate's changes, and undo either."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Annotated

import strawberry

from actors.corrections import commands
from domain.corrections.requests import MAX_CORRECTION_LENGTH, MAX_CORRECTIONS_AT_ONCE, CorrectionRequest
from domain.corrections.states import CorrectionStatus
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import parse_id, resolver
from graphql_schema.corrections.types import Correction
from graphql_schema.documents.types import Document, DocumentPayload, document_payload
from storage.models import corrections

CorrectionId = Annotated[strawberry.ID, strawberry.argument("The correction's id.")]
OptionalReason = Annotated[str | None, strawberry.argument("The reason, which the audit trail records.")]


@strawberry.input(description="What a span of a document's text should say.")
class WordInput:
    start: int = strawberry.field(description="The offset of the span's start, in Unicode code points.")
    end: int = strawberry.field(description="The offset just past its end. Equal to `start` to insert.")
    text: str | None = strawberry.field(
        default=None,
        description=f"The words on the page, of up to {MAX_CORRECTION_LENGTH} characters. Null confirms the "
        "span as it is, and an empty string deletes it. An inserted word needs its own space.",
    )


@strawberry.type(description="The result of correcting or confirming words.")
class CorrectWordsPayload:
    document: Document | None = strawberry.field(
        description="The document, with its new `contentHash`. Null if there are errors."
    )
    corrections: list[Correction] = strawberry.field(
        description="The corrections, in text order. Those that touch are joined into one."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type(description="The result of deciding a certificate's change.")
class CorrectionPayload:
    correction: Correction | None = strawberry.field(description="The change. Null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class WordMutations:
    @resolver(
        "Corrects or confirms words of a document, all or none, and ends the doubts about them. Its text, "
        "claims, record and quotations follow at once, and search and the graph soon after. Needs REVIEWER."
    )
    async def correct_words(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The document's id.")],
        content_hash: Annotated[
            str,
            strawberry.argument(
                "The document's `contentHash` when you took the offsets. If it has changed, you get CONFLICT."
            ),
        ],
        words: Annotated[
            list[WordInput],
            strawberry.argument(f"Up to {MAX_CORRECTIONS_AT_ONCE} spans that do not overlap."),
        ],
        reason: OptionalReason = None,
    ) -> CorrectWordsPayload:
        requests = [CorrectionRequest(each.start, each.end, each.text) for each in words]
        rows, errors = await outcome_of(
            commands.correct_words(*info.context.caller, parse_id(id), content_hash, requests, reason)
        )
        document = None if errors else await Document.find(info, parse_id(id))
        made = [Correction.of(row) for row in rows or ()]
        return CorrectWordsPayload(document=document, corrections=made, errors=errors)

    @resolver("Accepts a change that a certificate of correction makes. Needs REVIEWER.")
    async def accept_correction(
        self, info: Info, id: CorrectionId, reason: OptionalReason = None
    ) -> CorrectionPayload:
        status = CorrectionStatus.ACCEPTED
        return await _payload(commands.decide(*info.context.caller, parse_id(id), status, reason))

    @resolver("Dismisses a change that was misread from a certificate of correction. Needs REVIEWER.")
    async def dismiss_correction(
        self, info: Info, id: CorrectionId, reason: OptionalReason = None
    ) -> CorrectionPayload:
        status = CorrectionStatus.DISMISSED
        return await _payload(commands.decide(*info.context.caller, parse_id(id), status, reason))

    @resolver(
        "Undoes a correction. The words as read return, with any doubt about them. A certificate's change is "
        "OFFERED again, and a lost correction is discarded. Needs REVIEWER."
    )
    async def undo_correction(
        self, info: Info, id: CorrectionId, reason: OptionalReason = None
    ) -> DocumentPayload:
        return await document_payload(commands.undo(*info.context.caller, parse_id(id), reason))


async def _payload(command: Awaitable[corrections.Correction]) -> CorrectionPayload:
    row, errors = await outcome_of(command)
    return CorrectionPayload(correction=Correction.of(row) if row else None, errors=errors)
