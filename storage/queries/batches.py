"""Reads a long result in batches, so that building its rows never blocks the event loop for long."""

from collections.abc import AsyncIterator
from typing import TypeVar

from tortoise.models import Model
from tortoise.queryset import QuerySet

from storage.database import connection

Row = TypeVar("Row", bound=Model)

BATCH_SIZE = 500


async def in_batches(rows: QuerySet[Row]) -> AsyncIterator[list[Row]]:
    """Yield a query's rows in batches, in order. Outside a snapshot, a row deleted meanwhile is skipped."""
    # Fetch the ids raw: Tortoise would block the event loop while it converted them all to UUIDs.
    listed = rows.values_list("id")
    listed.sql()  # This builds `query`.
    _, ids = await connection().execute_query(*listed.query.get_parameterized_sql())
    for start in range(0, len(ids), BATCH_SIZE):
        batch = [str(id_) for (id_,) in ids[start : start + BATCH_SIZE]]
        found = {str(row.pk): row for row in await rows.model.filter(id__in=batch)}
        yield [found[id_] for id_ in batch if id_ in found]
