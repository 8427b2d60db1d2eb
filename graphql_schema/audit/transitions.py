"""The audit trail: listed, and followed live."""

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
from graphql_schema.core.connections import Connection, decode_cursor, encode_cursor, listing, page
from graphql_schema.core.context import Context, Info
from graphql_schema.core.filters import TimeOrder, as_uuid
from graphql_schema.core.views import column, optional, resolver
from storage import models
from storage.database import retry_during_outage
from storage.queries.coalescing import coalesce
from storage.queries.paging import Order

CHAIN_ORDER = Order(("corpus_id", "seq"))
_AT_ONCE = 200


def cursor_at(corpus_id: UUID, seq: int) -> str:
    return encode_cursor(models.AuditEvent, CHAIN_ORDER, (corpus_id, seq))


@strawberry.type(description="One change of an entity's state.")
class Transition(Audited):
    to_state: str = column("A value of the entity's state or status enum.")

    @resolver("Subscribe or list after it to get every later transition, once.")
    def cursor(self) -> str:
        return cursor_at(self.row.corpus_id, self.row.seq)


@strawberry.input(description="Which transitions to give. All conditions must hold.")
class TransitionFilter:
    entity_kinds: list[EntityKind] | None = optional("Of these types.")
    triggers: list[Trigger] | None = optional("Set off by one of these.")
    document_id: strawberry.ID | None = optional(
        "Of this document, and of its images, tasks and reprocessing."
    )

    def where(self) -> dict[str, Any]:
        conditions = {
            "entity_kind__in": self.entity_kinds,
            "trigger__in": self.triggers,
            "document_id": as_uuid(self.document_id),
            "to_state__isnull": False,
        }
        return {name: value for name, value in conditions.items() if value is not None}


WhichTransitions = Annotated[TransitionFilter | None, strawberry.argument("Which to give.")]


async def transitions_of(
    info: Info, entity_id: UUID, first: int, after: str | None, order_by: TimeOrder
) -> Connection[Transition]:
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
    order = order_by.on(*CHAIN_ORDER.columns)
    listed = listing(models.AuditEvent, parent_column, order, **(filter or TransitionFilter()).where())
    return await page(info, Transition, listed, parent, first, after)


def seq_of(cursor: str, order: Order, corpus: models.Corpus | None) -> int:
    corpus_id, seq = decode_cursor(models.AuditEvent, order, cursor)
    if corpus is None or corpus_id != corpus.id or seq > corpus.head_seq:
        raise Refusal(ErrorCode.INVALID, "`after` is not a cursor of this corpus.")
    return int(seq)


async def follow(
    context: Context, corpus: str, seq: int, **where: Any
) -> AsyncGenerator[models.AuditEvent, None]:
    """The events after a place in a corpus's chain, and then each new one."""
    async with aclosing(context.changes(corpus)) as changes:
        async for _ in changes:
            while events := await _events_after(corpus, seq, where):
                for event in events:
                    await context.require_role_still(corpus)
                    yield event
                seq = events[-1].seq
                if len(events) < _AT_ONCE:
                    break


async def _events_after(corpus: str, seq: int, where: dict[str, Any]) -> list[models.AuditEvent]:
    """Every caller has just been found to have a role in the corpus, so they may share the read."""

    async def read() -> list[models.AuditEvent]:
        later = models.AuditEvent.filter(corpus__name=corpus, seq__gt=seq, **where)
        return await later.order_by("seq").limit(_AT_ONCE)

    return await coalesce((_events_after, corpus, seq, repr(where)), partial(retry_during_outage, read))
