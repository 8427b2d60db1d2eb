"""The mutation that corrects a patent's record."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.patents import corrections
from domain.patents.record import Field
from graphql_schema.core.context import Info
from graphql_schema.core.views import ExpectedVersion, parse_id, resolver
from graphql_schema.documents.types import DocumentPayload, document_payload


@strawberry.type
class PatentMutations:
    @resolver("Corrects a field of a patent's record. The correction survives reprocessing. Needs REVIEWER.")
    async def correct_patent(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The id of the patent's document.")],
        field: Annotated[Field, strawberry.argument("The field to correct.")],
        reason: Annotated[str, strawberry.argument("The reason, which the audit trail records.")],
        values: Annotated[
            list[str] | None,
            strawberry.argument("Every value that the field should hold. Null undoes an earlier correction."),
        ] = None,
        expected_version: ExpectedVersion = None,
    ) -> DocumentPayload:
        return await document_payload(
            corrections.correct(*info.context.caller, parse_id(id), field, values, reason, expected_version)
        )
