"""Reads a long query a batch at a time, so that building its rows never holds up the event loop."""

from collections.abc import AsyncIterator
from typing import TypeVar

from tortoise.models import Model
from tortoise.queryset import QuerySet

from storage.database import connection

Row = TypeVar("Row", bound=Model)

ROWS_AT_ONCE = 500


async def in_batches(rows: QuerySet[Row]) -> AsyncIterator[list[Row]]:
    """Yields the query's rows in its order. Outside a snapshot, one that is deleted meanwhile is left out."""
    # The ids stay as the driver gives them: Tortoise would convert them all in one go.
    listed = rows.values_list("id")
    listed.sql()  # This builds `query`.
    _, ids = await connection().execute_query(*listed.query.get_parameterized_sql())
    for start in range(0, len(ids), ROWS_AT_ONCE):
        batch = [str(id_) for (id_,) in ids[start : start + ROWS_AT_ONCE]]
        found = {str(row.pk): row for row in await rows.model.filter(id__in=batch)}
        yield [found[id_] for id_ in batch if id_ in found]
