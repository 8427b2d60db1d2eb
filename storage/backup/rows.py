"""Copies every row of one database into another. Each may be SQLite or PostgreSQL.

A process can have only one database open, so the rows pass through a file, the spool.
"""

import pickle
from collections.abc import AsyncIterator, Iterator
from typing import IO, Any

from tortoise.queryset import QuerySet

from storage import database
from storage.models import ModelRequest, Restoration, Secret, Table, Work, WorkerRecord
from storage.models.access import STORE_ID

_BATCH_SIZE = 200
Batch = list[dict[str, Any]]


async def dump(spool: IO[bytes]) -> None:
    """Write the open database's rows to the spool, from one snapshot, with parent tables first."""
    async with database.snapshot():
        for model in database.tables(Table):
            async for batch in _batches(model):
                pickle.dump((model, batch), spool)


def read_dump(spool: IO[bytes]) -> Iterator[tuple[type[Table], Batch]]:
    """Yield each model and batch of rows in a spool.

    The spool is unpickled, so it must be a file that `dump` wrote in this process.
    """
    spool.seek(0)
    while True:
        try:
            yield pickle.load(spool)
        except EOFError:
            return


async def load(spool: IO[bytes]) -> None:
    """Replace the open database's rows with those in the spool. Call this in a transaction."""
    for model in reversed(database.tables(Table)):
        await _portable_rows(model).delete()
    for model, batch in read_dump(spool):
        await model.bulk_create([model(**values) for values in batch])
    await _advance_work_id_sequence()


def _portable_rows(model: type[Table]) -> QuerySet[Any]:
    """Select the rows of a model that belong in a backup.

    Left out are the store's id, the records of workers, and those of unfinished restores.
    """
    if model is Secret:
        return Secret.exclude(name=STORE_ID)
    return model.filter(id__isnull=True) if model in (WorkerRecord, Restoration) else model.all()


async def _batches(model: type[Table]) -> AsyncIterator[Batch]:
    key, rows = model._meta.pk_attr, _portable_rows(model)
    rest = rows
    while batch := await rest.order_by(key).limit(_BATCH_SIZE).values():
        yield batch
        rest = rows.filter(**{f"{key}__gt": batch[-1][key]})


async def _advance_work_id_sequence() -> None:
    """Advance the sequence of work ids past every id in use.

    A stored LLM reply is found by the id of the work row that paid for it, so no id may be reused.
    """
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
