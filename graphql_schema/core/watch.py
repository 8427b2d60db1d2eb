"""Follows one entity: its state now, and then after each change."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from graphql_schema.core.context import Context
from graphql_schema.core.views import parse_id
from storage.database import retry_during_outage
from storage.models import Stateful

Row = TypeVar("Row", bound=Stateful)


async def watch(
    context: Context, model: type[Row], id_: str, parts: Callable[[Row], Awaitable[object]] | None = None
) -> AsyncGenerator[Row, None]:
    """A change is a new version of the row, or a new value of `parts`. Close changes merge."""
    found = await model.with_corpus(parse_id(id_))

    async def look() -> tuple[Row, object]:
        row = await model.with_corpus(found.id)
        return row, (row.version, await parts(row) if parts else None)

    sent = None
    async with aclosing(context.changes(found.corpus.name)) as changes:
        async for _ in changes:
            row, mark = await retry_during_outage(look)
            if mark != sent:
                sent = mark
                yield row
