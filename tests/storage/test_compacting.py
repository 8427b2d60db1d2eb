"""While the database is compacted, others wait and do not fail."""

import asyncio
import threading
from contextvars import Context

import pytest

from domain.errors import Unavailable
from storage import database
from storage.database import compaction as database_compaction
from storage.database import sqlite, write_lock
from storage.database.location import sqlite_file
from storage.models import Corpus


@pytest.mark.embedded
async def test_another_processs_write_outwaits_a_compaction_of_any_length(idle, monkeypatch):
    def pause_in_vacuum(statement):
        if statement == "VACUUM":
            begun.set()
            go_on.wait(60)

    monkeypatch.setattr(write_lock, "_MAX_WRITE_WAIT_SECONDS", 0.01)
    begun, go_on = threading.Event(), threading.Event()
    other = sqlite.Client(str(sqlite_file(idle.services.database)), connection_name="other")
    async with database.connection().acquire_connection() as writer:
        await writer.set_trace_callback(pause_in_vacuum)
    compaction = asyncio.create_task(database_compaction.compact(idle.services.database))
    await asyncio.to_thread(begun.wait)
    write = asyncio.create_task(other.execute_script("UPDATE corpus SET name = 'renamed'"))
    ended, _ = await asyncio.wait([write], timeout=0.3)
    name_meanwhile = (await Corpus.get()).name
    go_on.set()
    await asyncio.gather(compaction, write)
    await other.close()
    assert (ended, name_meanwhile, (await Corpus.get()).name) == (set(), "default", "renamed")


@pytest.mark.cluster
async def test_compacting_gives_way_to_a_transaction_that_could_still_see_deleted_rows(idle, monkeypatch):
    async with database.snapshot():
        await Corpus.get()
        with monkeypatch.context() as brief, pytest.raises(Unavailable, match="a long transaction"):  # noqa: PT012
            brief.setattr(database_compaction, "_MAX_TRIES", 2)
            await asyncio.create_task(database_compaction.compact(idle.services.database), context=Context())
    await database_compaction.compact(idle.services.database)
