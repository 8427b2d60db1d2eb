"""Tortoise's SQLite engine, changed so that a read never waits for a write, and writers take turns.

Tortoise has one connection and one lock for everything. Here that connection only writes. Reads outside
a transaction use others, which the write-ahead log lets run beside it.
"""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import aiosqlite
from pypika_tortoise.context import SqlContext
from pypika_tortoise.terms import Criterion, Term, ValueWrapper
from tortoise.backends.sqlite.client import SqliteClient, SqliteTransactionWrapper, translate_exceptions
from tortoise.backends.sqlite.executor import SqliteExecutor

from storage.database.long_lists import list_filters
from storage.database.write_lock import FairWriteLock

_MAX_READERS = 16


class _JsonValues(ValueWrapper):
    """A JSON array that is bound as one parameter, and selected from as a list of values."""

    def get_sql(self, ctx: SqlContext) -> str:
        return f"(SELECT value FROM json_each({super().get_sql(ctx)}))"


def _in_json_array(field: Term, values: list[Any]) -> Criterion:
    return field.isin(_JsonValues(json.dumps(values, default=str)))


class _Executor(SqliteExecutor):
    FILTER_FUNC_OVERRIDE = SqliteExecutor.FILTER_FUNC_OVERRIDE | list_filters(_in_json_array)


class Client(SqliteClient):
    """The SQLite client for Tortoise, with one connection that writes and a pool of read-only ones."""

    executor_class = _Executor

    def __init__(self, file_path: str, **options: Any) -> None:
        super().__init__(file_path, **options)
        self._write_lock = FairWriteLock(file_path)
        self._idle_readers: list[aiosqlite.Connection] = []
        self._reader_slots = asyncio.Semaphore(_MAX_READERS)
        self._close_count = 0

    @asynccontextmanager
    async def acquire_connection(self) -> AsyncIterator[aiosqlite.Connection]:  # type: ignore[override]
        """Yield the connection that writes, when no other task or process is writing."""
        async with self._lock, self._write_lock.hold():
            await self.create_connection(with_db=True)
            assert self._connection
            yield self._connection

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[SqliteTransactionWrapper]:
        async with self.acquire_connection() as writer:
            try:
                await writer.execute("BEGIN IMMEDIATE")
                yield SqliteTransactionWrapper(self)
                await writer.commit()
            except BaseException:
                # This reaches the connection's thread even if the task is cancelled again.
                await writer.rollback()
                raise

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[SqliteTransactionWrapper]:
        # A snapshot may last long, so it takes none of the reader slots that short queries wait for.
        async with self._reader() as reader:
            await reader.execute("BEGIN")
            snapshot = SqliteTransactionWrapper(self)
            snapshot._connection = reader
            yield snapshot
            await reader.rollback()

    async def compact(self) -> bool:
        """Run VACUUM, and empty the write-ahead log. Return False if a reader keeps the log in use."""
        async with self.acquire_connection() as writer, self._write_lock.compacting():
            await writer.execute("VACUUM")
            ((busy, *_),) = await writer.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
        return not busy

    async def execute_query(self, query: str, values: list[Any] | None = None) -> tuple[int, Sequence[Any]]:
        if not _is_read(query):
            return await super().execute_query(query, values)  # type: ignore[no-any-return]
        rows = await self._read(query, values)
        return len(rows), rows

    async def execute_query_dict(self, query: str, values: list[Any] | None = None) -> list[dict[str, Any]]:
        _, rows = await self.execute_query(query, values)
        return [dict(row) for row in rows]

    async def execute_many(self, query: str, values: list[list[Any]]) -> None:
        async with self.transaction() as transaction:
            await transaction.execute_many(query, values)

    async def close(self) -> None:
        self._close_count += 1
        while self._idle_readers:
            await self._idle_readers.pop().close()
        await super().close()

    @translate_exceptions
    async def _read(self, query: str, values: list[Any] | None) -> Sequence[Any]:
        async with self._reader_slots, self._reader() as reader:
            self.log.debug("%s: %s", query, values)
            return list(await reader.execute_fetchall(query, values))

    @asynccontextmanager
    async def _reader(self) -> AsyncIterator[aiosqlite.Connection]:
        """Yield a read-only connection from the pool.

        If the block raises or is cancelled, the connection's query is interrupted and the connection closed.
        """
        close_count = self._close_count
        reader = self._idle_readers.pop() if self._idle_readers else await self._open_reader()
        async with AsyncExitStack() as discard:
            discard.push_async_callback(reader.close)
            discard.push_async_callback(reader.interrupt)
            yield reader
            if close_count == self._close_count:
                discard.pop_all()
                self._idle_readers.append(reader)

    async def _open_reader(self) -> aiosqlite.Connection:
        def connect() -> sqlite3.Connection:
            reader = sqlite3.connect(self.filename, self.pragmas["busy_timeout"] / 1000, isolation_level=None)
            reader.row_factory = sqlite3.Row
            reader.execute("PRAGMA query_only = ON")
            return reader

        return await aiosqlite.Connection(connect, iter_chunk_size=64)


def _is_read(query: str) -> bool:
    return query.startswith("SELECT")


client_class = Client
"""The module attribute in which Tortoise looks for a database engine's client class."""
