"""The queries for any entity by its id, and for lineage, provenance, state machines and the audit trail."""

from __future__ import annotations

from typing import Annotated
from uuid import UUID

import strawberry

from actors.audit import provenance
from domain.access.roles import DEFAULT_CORPUS
from domain.audit.events import EntityKind
from domain.audit.provenance import ReportFormat
from domain.errors import ErrorCode, Refusal
from domain.machines import MACHINES
from graphql_schema.audit.lineage import LineageGraph
from graphql_schema.audit.machines import StateMachine
from graphql_schema.audit.nodes import AuditEvent, LineageRecord, Node
from graphql_schema.audit.transitions import (
    CHAIN_ORDER,
    Transition,
    TransitionFilter,
    TransitionFilterArg,
    page_of_transitions,
    seq_from_cursor,
)
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import VIEWS, CorpusName, Id, parse_id, resolver
from storage import models
from storage.queries.lineage import MAX_RECORDS, records_around

MAX_LINEAGE_DEPTH = 10


@strawberry.type
class LineageQueries:
    @resolver("The entity with this id, whatever its type.")
    async def node(self, info: Info, id: Id) -> Node | None:
        return await _find_node(info, parse_id(id))

    @resolver("An entity's ancestors and descendants, as flat lists of nodes and edges for a graph widget.")
    async def lineage(
        self,
        info: Info,
        id: Id,
        depth: Annotated[
            int, strawberry.argument(f"How many edges to follow each way, up to {MAX_LINEAGE_DEPTH}.")
        ] = 3,
        kinds: Annotated[
            list[EntityKind] | None,
            strawberry.argument("Follow only edges that lead to entities of these types."),
        ] = None,
        limit: Annotated[int, strawberry.argument("The maximum number of edges.")] = MAX_RECORDS,
    ) -> LineageGraph:
        if not 0 <= depth <= MAX_LINEAGE_DEPTH:
            raise Refusal(ErrorCode.INVALID, f"`depth` must be from 0 to {MAX_LINEAGE_DEPTH}.")
        if not 0 <= limit <= MAX_RECORDS:
            raise Refusal(ErrorCode.INVALID, f"`limit` must be from 0 to {MAX_RECORDS}.")
        uuid = parse_id(id)
        start = await _find_node(info, uuid)
        records, truncated = (
            await records_around(uuid, depth, kinds, limit) if uuid and start else ([], False)
        )
        return LineageGraph(
            start=start, edges=[LineageRecord.of(row) for row in records], truncated=truncated
        )

    @resolver(
        "The provenance report of a document or a corpus, as the text of a file. Null if the id is neither."
    )
    async def provenance(
        self,
        info: Info,
        id: Id,
        format: Annotated[ReportFormat, strawberry.argument("The report's format.")] = ReportFormat.PROV,
    ) -> str | None:
        load, uuid = info.context.load, parse_id(id)
        document = await load.find(models.Document, uuid)
        corpus = await load.find(models.Corpus, document.corpus_id if document else uuid)
        return await provenance.report(info.context.services, corpus, document, format) if corpus else None


@strawberry.type
class StateMachineQueries:
    @resolver("The state machine of each type of entity. They are the same in every corpus.")
    def state_machines(self) -> list[StateMachine]:
        return [StateMachine.of(machine) for machine in MACHINES]


@strawberry.type
class TransitionQueries:
    @resolver("A corpus's changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: TransitionFilterArg = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        found = await info.context.corpus(corpus)
        if after:
            # Called only to refuse a cursor from another corpus.
            seq_from_cursor(after, order_by.on(*CHAIN_ORDER.columns), found)
        return await page_of_transitions(
            info, "corpus_id", found.id if found else None, first, after, filter, order_by
        )

    @resolver("A corpus's whole audit trail, oldest first, including events that change no state.")
    async def audit_events(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: TransitionFilterArg = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[AuditEvent]:
        # None drops the filter's condition that an event changes a state.
        where = (filter or TransitionFilter()).where() | {"to_state__isnull": None}
        listed = listing(models.AuditEvent, "corpus_id", order_by.on("seq"), **where)
        return await paginate(info, AuditEvent, listed, await info.context.corpus_id(corpus), first, after)


async def _find_node(info: Info, id_: UUID | None) -> Node | None:
    """Return the entity with this id, whatever its type, or None."""
    for view in VIEWS.values():
        found: Node | None = await view.find(info, id_)
        if found:
            return found
    return None
