"""The `Transition` type, and the functions that list a corpus's audit events and follow them live."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any
from uuid import UUID

import strawberry

from domain.audit.events import EntityKind, Trigger
from domain.errors import ErrorCode, Refusal
from graphql_schema.audit.nodes import Audited
from graphql_schema.core.connections import Connection, decode_cursor, encode_cursor, listing, paginate
from graphql_schema.core.context import Context, Info
from graphql_schema.core.filters import TimeOrder, filter_id
from graphql_schema.core.views import column, optional, resolver
from storage import models
from storage.database import retry_during_outage
from storage.queries.coalescing import coalesce
from storage.queries.paging import Order

CHAIN_ORDER = Order(("corpus_id", "seq"))
_BATCH_SIZE = 200


@strawberry.type(description="One change of an entity's state.")
class Transition(Audited):
    to_state: str = column("The new state: a value of the entity's state or status enum.")

    @resolver(
        "The transition's cursor. Subscribe or list after it to get every later transition exactly once."
    )
    def cursor(self) -> str:
        return cursor_at(self.row.corpus_id, self.row.seq)


@strawberry.input(description="Conditions on transitions or audit events. All must hold.")
class TransitionFilter:
    entity_kinds: list[EntityKind] | None = optional("Only events about entities of these types.")
    triggers: list[Trigger] | None = optional("Only events caused by one of these triggers.")
    document_id: strawberry.ID | None = optional(
        "Only events about this document, or about its images, tasks and reprocessings."
    )

    def where(self) -> dict[str, Any]:
        """Return the filter as ORM conditions, which select only events that change a state."""
        conditions = {
            "entity_kind__in": self.entity_kinds,
            "trigger__in": self.triggers,
            "document_id": filter_id(self.document_id),
            "to_state__isnull": False,
        }
        return {name: value for name, value in conditions.items() if value is not None}


TransitionFilterArg = Annotated[TransitionFilter | None, strawberry.argument("Which events to return.")]


async def transitions_of(
    info: Info, entity_id: UUID, first: int, after: str | None, order_by: TimeOrder
) -> Connection[Transition]:
    """Load one page of an entity's own changes of state."""
    return await page_of_transitions(info, "entity_id", entity_id, first, after, None, order_by)


async def page_of_transitions(
    info: Info,
    parent_column: str,
    parent: UUID | None,
    first: int,
    after: str | None,
    filter: TransitionFilter | None,
    order_by: TimeOrder,
) -> Connection[Transition]:
    """Load one page of the changes of state in a corpus, or of one entity.

    `parent_column` is `corpus_id` or `entity_id`, and `parent` is the id to match in it.
    """
    order = order_by.on(*CHAIN_ORDER.columns)
    listed = listing(models.AuditEvent, parent_column, order, **(filter or TransitionFilter()).where())
    return await paginate(info, Transition, listed, parent, first, after)


def cursor_at(corpus_id: UUID, seq: int) -> str:
    """Return the cursor that points just after event number `seq` of a corpus."""
    return encode_cursor(models.AuditEvent, CHAIN_ORDER, (corpus_id, seq))


def seq_from_cursor(cursor: str, order: Order, corpus: models.Corpus | None) -> int:
    """Return the event number in a cursor. Refuse a cursor that is not from this corpus's history."""
    corpus_id, seq = decode_cursor(models.AuditEvent, order, cursor)
    if corpus is None or corpus_id != corpus.id or seq > corpus.head_seq:
        raise Refusal(ErrorCode.INVALID, "`after` is not a cursor of this corpus.")
    return int(seq)


async def follow_events(
    context: Context, corpus: str, seq: int, **where: Any
) -> AsyncGenerator[models.AuditEvent, None]:
    """Yield a corpus's matching events after number `seq`, and then each new one as it is committed."""
    async with aclosing(context.changes(corpus)) as changes:
        async for _ in changes:
            while events := await _events_after(corpus, seq, where):
                for event in events:
                    await context.recheck_access(corpus)
                    yield event
                seq = events[-1].seq
                if len(events) < _BATCH_SIZE:
                    break


async def _events_after(corpus: str, seq: int, where: dict[str, Any]) -> list[models.AuditEvent]:
    """Read the next batch of events, sharing one query among subscribers that ask for the same batch.

    Sharing is safe because each caller's role in the corpus has just been checked.
    """

    async def read() -> list[models.AuditEvent]:
        later = models.AuditEvent.filter(corpus__name=corpus, seq__gt=seq, **where)
        return await later.order_by("seq").limit(_BATCH_SIZE)

    return await coalesce((_events_after, corpus, seq, repr(where)), partial(retry_during_outage, read))
