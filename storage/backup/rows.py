"""Moves every row of one database into another, of either kind.

A process can have only one database open, so the rows pass through a file.
"""

import pickle
from collections.abc import AsyncIterator, Iterator
from typing import IO, Any

from tortoise.queryset import QuerySet

from storage import database
from storage.models import ModelRequest, Restoration, Secret, Table, Work, WorkerRecord
from storage.models.access import STORE_ID

_ROWS_AT_ONCE = 200
Batch = list[dict[str, Any]]


async def dump(spool: IO[bytes]) -> None:
    async with database.snapshot():
        for model in database.tables(Table):
            async for batch in _batches(model):
                pickle.dump((model, batch), spool)


def dumped(spool: IO[bytes]) -> Iterator[tuple[type[Table], Batch]]:
    """Only for a file that `dump` wrote in this process."""
    spool.seek(0)
    while True:
        try:
            yield pickle.load(spool)
        except EOFError:
            return


async def load(spool: IO[bytes]) -> None:
    """In place of the rows that are there. Call it in a transaction."""
    for model in reversed(database.tables(Table)):
        await _portable(model).delete()
    for model, batch in dumped(spool):
        await model.bulk_create([model(**values) for values in batch])
    await _pass_used_work_ids()


def _portable(model: type[Table]) -> QuerySet[Any]:
    if model is Secret:
        return Secret.exclude(name=STORE_ID)
    return model.filter(id__isnull=True) if model in (WorkerRecord, Restoration) else model.all()


async def _batches(model: type[Table]) -> AsyncIterator[Batch]:
    key, rows = model._meta.pk_attr, _portable(model)
    rest = rows
    while batch := await rest.order_by(key).limit(_ROWS_AT_ONCE).values():
        yield batch
        rest = rows.filter(**{f"{key}__gt": batch[-1][key]})


async def _pass_used_work_ids() -> None:
    """A stored reply is found by the id of the work that paid for it, so no id may come round again."""
    used = [
        *await Work.all().order_by("-id").limit(1).values_list("id"),
        *await ModelRequest.all().order_by("-work_id").limit(1).values_list("work_id"),
    ]
    last = max((id_ for (id_,) in used), default=1)
    execute = database.connection().execute_query
    if database.is_sqlite():
        await execute("DELETE FROM sqlite_sequence WHERE name = 'work'")
        await execute("INSERT INTO sqlite_sequence VALUES ('work', ?)", [last])
    else:
        await execute("SELECT setval(pg_get_serial_sequence('work', 'id'), $1)", [last])
