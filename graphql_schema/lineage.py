"""Any entity by its id, what it came from and led to, and the same as a report."""

from __future__ import annotations

import asyncio
from typing import Annotated
from uuid import UUID

import strawberry

from actors import provenance
from domain.audit import EntityKind
from domain.errors import ErrorCode, Refusal
from domain.provenance import ReportFormat
from graphql_schema.base import VIEWS, Id, parse_id, resolver
from graphql_schema.context import Info
from graphql_schema.nodes import LineageRecord, Node
from storage import lineage, models

DEEPEST = 10


@strawberry.type(description="An entity with its ancestors and descendants.")
class LineageGraph:
    start: strawberry.Private[Node | None]
    edges: list[LineageRecord] = strawberry.field(description="Nearest first.")
    truncated: bool = strawberry.field(description="There were more edges than `limit`.")

    @resolver("The entity itself, then all that the edges name.")
    async def nodes(self, info: Info) -> list[Node]:
        if self.start is None:
            return []
        kinds: dict[UUID, EntityKind] = {}
        for edge in self.edges:
            kinds |= {edge.row.source_id: edge.row.source_kind, edge.row.target_id: edge.row.target_kind}
        kinds.pop(UUID(str(self.start.id)), None)
        return [
            self.start,
            *await asyncio.gather(*(VIEWS[kind].get(info, id_) for id_, kind in kinds.items())),
        ]


async def _find(info: Info, id_: UUID | None) -> Node | None:
    for view in VIEWS.values():
        found: Node | None = await view.find(info, id_)
        if found:
            return found
    return None


@strawberry.type
class Query:
    @resolver("Any entity.")
    async def node(self, info: Info, id: Id) -> Node | None:
        return await _find(info, parse_id(id))

    @resolver("Ancestors and descendants of any entity, flat, for graph widgets.")
    async def lineage(
        self,
        info: Info,
        id: Id,
        depth: Annotated[int, strawberry.argument(f"Steps each way, up to {DEEPEST}.")] = 3,
        kinds: Annotated[
            list[EntityKind] | None, strawberry.argument("Go only to and through these types.")
        ] = None,
        limit: Annotated[int, strawberry.argument("The most edges to give.")] = lineage.MOST_RECORDS,
    ) -> LineageGraph:
        if not 0 <= depth <= DEEPEST:
            raise Refusal(ErrorCode.INVALID, f"`depth` must be from 0 to {DEEPEST}.")
        if not 0 <= limit <= lineage.MOST_RECORDS:
            raise Refusal(ErrorCode.INVALID, f"`limit` must be from 0 to {lineage.MOST_RECORDS}.")
        uuid = parse_id(id)
        start = await _find(info, uuid)
        records, truncated = (
            await lineage.around(uuid, depth, kinds, limit) if uuid and start else ([], False)
        )
        return LineageGraph(
            start=start, edges=[LineageRecord.of(row) for row in records], truncated=truncated
        )

    @resolver(
        "The provenance of a document or a corpus, as the text of a file. Null if there is no such thing."
    )
    async def provenance(
        self,
        info: Info,
        id: Id,
        format: Annotated[ReportFormat, strawberry.argument("The file's format.")] = ReportFormat.PROV,
    ) -> str | None:
        load, uuid = info.context.load, parse_id(id)
        document = await load.find(models.Document, uuid)
        corpus = await load.find(models.Corpus, document.corpus_id if document else uuid)
        return await provenance.report(info.context.services, corpus, document, format) if corpus else None
