"""The mutations for claim charts."""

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
from graphql_schema.core.views import Id, IdempotencyKey, Version, parse_id, resolver
from graphql_schema.patents.claims import Claim
from storage import models

ChartId = Annotated[strawberry.ID, strawberry.argument("The chart's.")]
LimitationId = Annotated[strawberry.ID, strawberry.argument("That of one of its rows.")]
Note = Annotated[str, strawberry.argument("It replaces any other. An empty one removes it.")]


@strawberry.type(description="The result of a mutation on a chart.")
class ChartPayload:
    chart: Chart | None = strawberry.field(description="As it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type(description="The result of a mutation on a piece of evidence.")
class EvidencePayload:
    evidence: Evidence | None = strawberry.field(description="As it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


async def _chart_payload(command: Awaitable[models.Chart]) -> ChartPayload:
    row, errors = await outcome_of(command)
    return ChartPayload(chart=Chart.of(row) if row else None, errors=errors)


async def _evidence_payload(command: Awaitable[models.Evidence]) -> EvidencePayload:
    row, errors = await outcome_of(command)
    return EvidencePayload(evidence=Evidence.of(row) if row else None, errors=errors)


def _deciding(status: EvidenceStatus, description: str) -> Any:
    async def resolve(info: Info, id: Id, expected_version: Version = None) -> EvidencePayload:
        return await _evidence_payload(
            commands.decide(*info.context.caller, parse_id(id), status, expected_version)
        )

    return strawberry.field(resolver=resolve, description=f"{description} Needs REVIEWER.")


@strawberry.type
class ChartMutations:
    accept_evidence = _deciding(EvidenceStatus.ACCEPTED, "Accepts a proposal, or what was rejected.")
    reject_evidence = _deciding(
        EvidenceStatus.REJECTED, "Leaves evidence out of the exports. It stays on record."
    )

    @resolver("Starts a chart. A worker then proposes evidence for each limitation. Needs REVIEWER.")
    async def create_chart(
        self,
        info: Info,
        id: Annotated[strawberry.ID, strawberry.argument("The patent's document.")],
        against: Annotated[
            list[strawberry.ID], strawberry.argument(f"Up to {commands.MOST_REFERENCES} documents.")
        ],
        claims: Annotated[list[int] | None, strawberry.argument("By default, the independent ones.")] = None,
        name: Annotated[str | None, strawberry.argument("By default, from its claims and documents.")] = None,
        idempotency_key: IdempotencyKey = None,
    ) -> ChartPayload:
        request = commands.ChartRequest(list(map(parse_id, against)), claims, name)
        return await _chart_payload(
            commands.create(*info.context.caller, parse_id(id), request, idempotency_key)
        )

    @resolver("Adds a span of a reference's text, as accepted. `locate` gives a quotation's. Needs REVIEWER.")
    async def add_quotation(
        self,
        info: Info,
        id: ChartId,
        limitation_id: LimitationId,
        document_id: Annotated[strawberry.ID, strawberry.argument("One of the chart's references.")],
        start: Annotated[int, strawberry.argument("In its text, in Unicode code points.")],
        end: Annotated[int, strawberry.argument("The offset just past the end.")],
    ) -> EvidencePayload:
        return await _evidence_payload(
            commands.add_passage(
                *info.context.caller,
                parse_id(id),
                parse_id(limitation_id),
                parse_id(document_id),
                Span(start, end),
            )
        )

    @resolver("Adds one of a reference's figures, as accepted. Needs REVIEWER.")
    async def add_figure(
        self,
        info: Info,
        id: ChartId,
        limitation_id: LimitationId,
        image_id: Annotated[strawberry.ID, strawberry.argument("The figure's.")],
        numerals: Annotated[list[str] | None, strawberry.argument("The items to cite.")] = None,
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
        self, info: Info, id: Id, note: Note, expected_version: Version = None
    ) -> EvidencePayload:
        return await _evidence_payload(
            commands.annotate(*info.context.caller, parse_id(id), note, expected_version)
        )

    @resolver("Sets the note on a row, such as to explain a gap. Needs REVIEWER.")
    async def annotate_chart_row(
        self, info: Info, id: ChartId, limitation_id: LimitationId, note: Note
    ) -> ChartPayload:
        row = parse_id(limitation_id)
        return await _chart_payload(commands.annotate_row(*info.context.caller, parse_id(id), row, note))


@strawberry.type(description="The result of splitting or merging limitations.")
class ClaimPayload:
    claim: Claim | None = strawberry.field(description="With its limitations as they now are.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class LimitationMutations:
    @resolver("Cuts a limitation in two. The first part keeps its id and its evidence. Needs REVIEWER.")
    async def split_limitation(
        self,
        info: Info,
        id: Id,
        at: Annotated[int, strawberry.argument("An offset in its `text`, between two words.")],
    ) -> ClaimPayload:
        row, errors = await outcome_of(limitations.split(*info.context.caller, parse_id(id), at))
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)

    @resolver("Joins the next limitation to this one, with its evidence. Needs REVIEWER.")
    async def merge_limitation(self, info: Info, id: Id) -> ClaimPayload:
        row, errors = await outcome_of(limitations.merge(*info.context.caller, parse_id(id)))
        return ClaimPayload(claim=Claim.of(row) if row else None, errors=errors)
