"""The audit trail: listed, and followed live."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any
from uuid import UUID

import strawberry

from domain.access import DEFAULT_CORPUS
from domain.audit import EntityKind
from domain.errors import ErrorCode, Refusal
from domain.states import Trigger
from graphql_schema import filters
from graphql_schema.base import CorpusName, column, optional, resolver, stream
from graphql_schema.connections import (
    After,
    Connection,
    First,
    decode_cursor,
    encode_cursor,
    listing,
    page,
)
from graphql_schema.context import Context, Info
from graphql_schema.events import Audited, AuditEvent
from storage import models
from storage.database import patiently
from storage.paging import Order
from storage.sharing import together

_IN_ORDER = Order(("corpus_id", "seq"))
_AT_ONCE = 200


def cursor_at(corpus_id: UUID, seq: int) -> str:
    return encode_cursor(models.AuditEvent, _IN_ORDER, (corpus_id, seq))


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
            "document_id": filters.as_uuid(self.document_id),
            "to_state__isnull": False,
        }
        return {name: value for name, value in conditions.items() if value is not None}


Filter = Annotated[TransitionFilter | None, strawberry.argument("Which to give.")]


async def history(
    info: Info, entity_id: UUID, first: int, after: str | None, order_by: filters.TimeOrder
) -> Connection[Transition]:
    return await _page(info, "entity_id", entity_id, first, after, None, order_by)


async def _page(
    info: Info,
    parent_column: str,
    parent: UUID | None,
    first: int,
    after: str | None,
    filter: TransitionFilter | None,
    order_by: filters.TimeOrder,
) -> Connection[Transition]:
    order = order_by.on(*_IN_ORDER.columns)
    listed = listing(models.AuditEvent, parent_column, order, **(filter or TransitionFilter()).where())
    return await page(info, Transition, listed, parent, first, after)


def _place_of(cursor: str, order: Order, corpus: models.Corpus | None) -> int:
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

    return await together((_events_after, corpus, seq, repr(where)), partial(patiently, read))


@strawberry.type
class Query:
    @resolver("A corpus's changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: Filter = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        found = await info.context.corpus(corpus)
        if after:
            _place_of(after, order_by.on(*_IN_ORDER.columns), found)
        return await _page(info, "corpus_id", found.id if found else None, first, after, filter, order_by)

    @resolver("A corpus's whole audit trail, oldest first: with the events that change no state.")
    async def audit_events(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: Filter = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[AuditEvent]:
        where = (filter or TransitionFilter()).where() | {"to_state__isnull": None}
        listed = listing(models.AuditEvent, "corpus_id", order_by.on("seq"), **where)
        return await page(info, AuditEvent, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class Subscription:
    @stream("Replays from the cursor, then follows live: no gap, no repeat. With no cursor it starts now.")
    async def transitions(
        self, info: Info, corpus: CorpusName = DEFAULT_CORPUS, after: After = None, filter: Filter = None
    ) -> AsyncGenerator[Transition, None]:
        found = await info.context.corpus(corpus)
        seq = _place_of(after, _IN_ORDER, found) if after else found.head_seq if found else 0
        async with aclosing(
            follow(info.context, corpus, seq, **(filter or TransitionFilter()).where())
        ) as events:
            async for event in events:
                yield Transition.of(event)
