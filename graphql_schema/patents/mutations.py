"""The mutations for patents."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.patents import corrections
from domain.patents.record import Field
from graphql_schema.core.context import Info
from graphql_schema.core.views import Version, parse_id, resolver
from graphql_schema.documents.types import DocumentPayload, document_payload


@strawberry.type
class PatentMutations:
    @resolver("Corrects a field of a patent's record. That outlasts reprocessing. Needs REVIEWER.")
    async def correct_patent(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The document's.")],
        field: Annotated[Field, strawberry.argument("Which.")],
        reason: Annotated[str, strawberry.argument("Why. It goes into the audit trail.")],
        values: Annotated[
            list[str] | None,
            strawberry.argument("All that the field should hold. Null takes a correction back."),
        ] = None,
        expected_version: Version = None,
    ) -> DocumentPayload:
        return await document_payload(
            corrections.correct(*info.context.caller, parse_id(id), field, values, reason, expected_version)
        )
