"""The mutations that create claim charts, edit their evidence, and split or merge limitations."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Annotated, Any

import strawberry

from actors.charts import commands, limitations
from domain.charts.states import EvidenceStatus
from domain.text.spans import Span
from graphql_schema.charts.types import Chart, Evidence
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, parse_id, resolver
from graphql_schema.patents.claims import Claim
from storage import models

ChartId = Annotated[strawberry.ID, strawberry.argument("The chart's id.")]
LimitationId = Annotated[
    strawberry.ID, strawberry.argument("The id of the limitation in one of the chart's rows.")
]
ContentHash = Annotated[
    str | None,
    strawberry.argument(
        "The document's `contentHash` when you took the offsets. If it has changed, you get CONFLICT."
    ),
]
Note = Annotated[
    str, strawberry.argument("The note, which replaces any earlier one. An empty string removes it.")
]


@strawberry.type(description="The result of a mutation on a chart.")
class ChartPayload:
    chart: Chart | None = strawberry.field(description="The updated chart. Null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type(description="The result of a mutation on a piece of evidence.")
class EvidencePayload:
    evidence: Evidence | None = strawberry.field(
        description="The updated evidence. Null if there are errors."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type(description="The result of splitting or merging limitations.")
class ClaimPayload:
    claim: Claim | None = strawberry.field(
        description="The claim, with its updated limitations. Null if there are errors."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


def _decision_mutation(status: EvidenceStatus, description: str) -> Any:
    """Build the mutation field that gives a piece of evidence this status."""

    async def resolve(info: Info, id: Id, expected_version: ExpectedVersion = None) -> EvidencePayload:
        return await _evidence_payload(
            commands.decide(*info.context.caller, parse_id(id), status, expected_version)
        )

    return strawberry.field(resolver=resolve, description=f"{description} Needs REVIEWER.")


@strawberry.type
class ChartMutations:
    accept_evidence = _decision_mutation(
        EvidenceStatus.ACCEPTED, "Accepts evidence that was proposed or rejected."
    )
    reject_evidence = _decision_mutation(
        EvidenceStatus.REJECTED, "Rejects evidence. It stays in the chart, but is left out of exports."
    )

    @resolver("Creates a claim chart. A worker then proposes evidence for each limitation. Needs REVIEWER.")
    async def create_chart(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The id of the patent's document.")],
        against: Annotated[
            list[strawberry.ID],
            strawberry.argument(
                f"The ids of up to {commands.MAX_REFERENCES} documents to search for evidence."
            ),
        ],
        claims: Annotated[
            list[int] | None,
            strawberry.argument("The numbers of the claims to chart. By default, the independent claims."),
        ] = None,
        name: Annotated[
            str | None,
            strawberry.argument("The chart's name. By default, made from its claims and documents."),
        ] = None,
        idempotency_key: IdempotencyKey = None,
    ) -> ChartPayload:
        request = commands.ChartRequest(list(map(parse_id, against)), claims, name)
        return await _chart_payload(
            commands.create(*info.context.caller, parse_id(id), request, idempotency_key)
        )

    @resolver(
        "Adds a span of a reference's text to a chart, as accepted evidence. `Document.locate` finds a "
        "quotation's offsets. Needs REVIEWER."
    )
    async def add_quotation(
        self,
        info: Info,
        id: ChartId,
        limitation_id: LimitationId,
        document_id: Annotated[
            strawberry.ID, strawberry.argument("The id of one of the chart's references.")
        ],
        start: Annotated[
            int, strawberry.argument("The span's offset in the reference's text, in Unicode code points.")
        ],
        end: Annotated[int, strawberry.argument("The offset just past the span's end.")],
        content_hash: ContentHash = None,
    ) -> EvidencePayload:
        return await _evidence_payload(
            commands.add_passage(
                *info.context.caller,
                parse_id(id),
                parse_id(limitation_id),
                parse_id(document_id),
                Span(start, end),
                content_hash,
            )
        )

    @resolver("Adds one of a reference's figures to a chart, as accepted evidence. Needs REVIEWER.")
    async def add_figure(
        self,
        info: Info,
        id: ChartId,
        limitation_id: LimitationId,
        image_id: Annotated[strawberry.ID, strawberry.argument("The id of the figure's image.")],
        numerals: Annotated[
            list[str] | None, strawberry.argument("The reference numerals to cite in the figure.")
        ] = None,
    ) -> EvidencePayload:
        return await _evidence_payload(
            commands.add_figure(
                *info.context.caller,
                parse_id(id),
                parse_id(limitation_id),
                parse_id(image_id),
                numerals or [],
            )
        )

    @resolver("Sets the note on a piece of evidence. Needs REVIEWER.")
    async def annotate_evidence(
        self, info: Info, id: Id, note: Note, expected_version: ExpectedVersion = None
    ) -> EvidencePayload:
        return await _evidence_payload(
            commands.annotate(*info.context.caller, parse_id(id), note, expected_version)
        )

    @resolver("Sets the note on a chart's row, for example to explain a gap. Needs REVIEWER.")
    async def annotate_chart_row(
        self, info: Info, id: ChartId, limitation_id: LimitationId, note: Note
    ) -> ChartPayload:
        row = parse_id(limitation_id)
        return await _chart_payload(commands.annotate_row(*info.context.caller, parse_id(id), row, note))


@strawberry.type
class LimitationMutations:
    @resolver("Splits a limitation in two. The first part keeps the id and the evidence. Needs REVIEWER.")
    async def split_limitation(
        self,
        info: Info,
        id: Id,
        at: Annotated[
            int,
            strawberry.argument("Where to split: an offset in the limitation's `text`, between two words."),
        ],
        content_hash: ContentHash = None,
    ) -> ClaimPayload:
        row, errors = await outcome_of(
            limitations.split(*info.context.caller, parse_id(id), at, content_hash)
        )
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)

    @resolver("Merges the next limitation, with its evidence, into this one. Needs REVIEWER.")
    async def merge_limitation(self, info: Info, id: Id) -> ClaimPayload:
        row, errors = await outcome_of(limitations.merge(*info.context.caller, parse_id(id)))
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)


async def _chart_payload(command: Awaitable[models.Chart]) -> ChartPayload:
    row, errors = await outcome_of(command)
    return ChartPayload(chart=Chart.of(row) if row else None, errors=errors)


async def _evidence_payload(command: Awaitable[models.Evidence]) -> EvidencePayload:
    row, errors = await outcome_of(command)
    return EvidencePayload(evidence=Evidence.of(row) if row else None, errors=errors)
