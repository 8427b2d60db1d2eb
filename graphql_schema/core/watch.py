"""Follows one entity for a subscription."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from graphql_schema.core.context import Context
from graphql_schema.core.views import parse_id
from storage.database import retry_during_outage
from storage.models import Stateful

Row = TypeVar("Row", bound=Stateful)


async def watch(
    context: Context,
    model: type[Row],
    id_: str,
    extra_state: Callable[[Row], Awaitable[object]] | None = None,
) -> AsyncGenerator[Row, None]:
    """Yield an entity's row at once, and again whenever its version or the result of `extra_state` changes.

    Changes that come close together are yielded as one.
    """
    found = await model.with_corpus(parse_id(id_))

    async def read() -> tuple[Row, object]:
        row = await model.with_corpus(found.id)
        return row, (row.version, await extra_state(row) if extra_state else None)

    sent = None
    async with aclosing(context.changes(found.corpus.name)) as changes:
        async for _ in changes:
            row, snapshot = await retry_during_outage(read)
            if snapshot != sent:
                sent = snapshot
                yield row
