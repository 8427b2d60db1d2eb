"""What people do to claim charts."""

from __future__ import annotations

from typing import Annotated, Any

import strawberry

from actors.charts import commands
from actors.editing import current_text
from domain.chunking import Span
from domain.states import EvidenceStatus
from graphql_schema.base import Id, IdempotencyKey, Version, parse_id, resolver
from graphql_schema.charts import Chart, Evidence
from graphql_schema.context import Info
from graphql_schema.editing import edit
from graphql_schema.errors import UserError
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


def _with_chart(result: tuple[models.Chart | None, list[UserError]]) -> ChartPayload:
    return ChartPayload(chart=Chart.of(result[0]) if result[0] else None, errors=result[1])


def _with_evidence(result: tuple[models.Evidence | None, list[UserError]]) -> EvidencePayload:
    return EvidencePayload(evidence=Evidence.of(result[0]) if result[0] else None, errors=result[1])


def _deciding(status: EvidenceStatus, description: str) -> Any:
    async def resolve(info: Info, id: Id, expected_version: Version = None) -> EvidencePayload:
        return _with_evidence(
            await edit(info, models.Evidence, id, expected_version, commands.decide, status)
        )

    return strawberry.field(resolver=resolve, description=f"{description} Needs REVIEWER.")


@strawberry.type
class Mutation:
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
        wish = commands.Wish(list(map(parse_id, against)), claims, name)
        return _with_chart(
            await edit(info, models.Document, id, None, commands.create, wish, idempotency_key)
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
        text = await current_text(parse_id(document_id))
        where = parse_id(limitation_id), parse_id(document_id), text, Span(start, end)
        return _with_evidence(await edit(info, models.Chart, id, None, commands.add_passage, *where))

    @resolver("Adds one of a reference's figures, as accepted. Needs REVIEWER.")
    async def add_figure(
        self,
        info: Info,
        id: ChartId,
        limitation_id: LimitationId,
        image_id: Annotated[strawberry.ID, strawberry.argument("The figure's.")],
        numerals: Annotated[list[str] | None, strawberry.argument("The items to cite.")] = None,
    ) -> EvidencePayload:
        what = parse_id(limitation_id), parse_id(image_id), numerals or []
        return _with_evidence(await edit(info, models.Chart, id, None, commands.add_figure, *what))

    @resolver("Sets the note on a piece of evidence. Needs REVIEWER.")
    async def annotate_evidence(
        self, info: Info, id: Id, note: Note, expected_version: Version = None
    ) -> EvidencePayload:
        return _with_evidence(
            await edit(info, models.Evidence, id, expected_version, commands.annotate, note)
        )

    @resolver("Sets the note on a row, such as to explain a gap. Needs REVIEWER.")
    async def annotate_chart_row(
        self, info: Info, id: ChartId, limitation_id: LimitationId, note: Note
    ) -> ChartPayload:
        row = parse_id(limitation_id)
        return _with_chart(await edit(info, models.Chart, id, None, commands.annotate_row, row, note))
