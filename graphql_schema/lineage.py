"""Any entity by its id, and what it came from and led to."""

from __future__ import annotations

import asyncio
from datetime import datetime
from typing import Annotated
from uuid import UUID

import strawberry

from domain.audit import EntityKind, Relation
from domain.errors import ErrorCode, Refusal
from graphql_schema import corpora, diagrams, documents, images, jobs, passages, spending, tasks
from graphql_schema.base import Id, Node, View, column, parse_id, resolver
from graphql_schema.context import Info
from storage import lineage, models

DEEPEST = 10

VIEWS: dict[EntityKind, type[Node]] = {
    EntityKind.DOCUMENT: documents.Document,
    EntityKind.IMAGE: images.Image,
    EntityKind.CHUNK: passages.Chunk,
    EntityKind.BLOCK: passages.TextBlock,
    EntityKind.SENTENCE: passages.Sentence,
    EntityKind.DIAGRAM: diagrams.Diagram,
    EntityKind.DESCRIPTION: diagrams.DiagramDescription,
    EntityKind.TASK: tasks.Task,
    EntityKind.JOB: jobs.IngestionJob,
    EntityKind.MODEL_REQUEST: spending.ModelRequest,
    EntityKind.CORPUS: corpora.Corpus,
}


@strawberry.type(description="Says that one entity came from another. It is never changed.")
class LineageRecord(View):
    model = models.LineageRecord
    row: strawberry.Private[models.LineageRecord]

    relation: Relation = column("How.")
    created_at: datetime = column("When.")

    @resolver("The earlier entity.")
    async def source(self, info: Info) -> Node:
        return await VIEWS[self.row.source_kind].get(info, self.row.source_id)

    @resolver("The later entity.")
    async def target(self, info: Info) -> Node:
        return await VIEWS[self.row.target_kind].get(info, self.row.target_id)


@strawberry.type(description="An entity with its ancestors and descendants.")
class LineageGraph:
    start: strawberry.Private[Node | None]
    edges: list[LineageRecord] = strawberry.field(description="Nearest first.")
    truncated: bool = strawberry.field(description=f"There were more than {lineage.MOST_RECORDS} edges.")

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
        if found := await view.find(info, id_):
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
    ) -> LineageGraph:
        if not 0 <= depth <= DEEPEST:
            raise Refusal(ErrorCode.INVALID, f"`depth` must be from 0 to {DEEPEST}.")
        uuid = parse_id(id)
        start = await _find(info, uuid)
        records, truncated = await lineage.around(uuid, depth) if uuid and start else ([], False)
        return LineageGraph(
            start=start, edges=[LineageRecord.of(row) for row in records], truncated=truncated
        )
