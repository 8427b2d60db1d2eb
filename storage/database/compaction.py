"""Rewrites the database, so that no deleted row is left in its files or in the copies that upgrades made."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from asyncpg import LockNotAvailableError
from tortoise.models import Model

from domain.errors import Unavailable
from storage.database import connection, sqlite, tables
from storage.database.location import postgres_session, sqlite_file, upgrade_copies

_POLL_SECONDS = 0.2
_MAX_TRIES = 100
_BLOCKED_MESSAGE = "The database cannot be compacted until a long transaction in it has ended."
_UPGRADE_SCHEMAS = r"SELECT nspname FROM pg_namespace WHERE nspname ~ '^leadline_format_\d+$'"
_OLDER_SNAPSHOTS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND backend_type IS DISTINCT FROM 'autovacuum worker'
    AND pid <> pg_backend_pid() AND greatest(age(backend_xmin), age(backend_xid)) >= age($1::text::xid)
"""
_TEXT_COLUMNS_WITH_SAMPLES = """
SELECT quote_ident(attname), format_type(atttypid, atttypmod)
FROM pg_stats JOIN pg_attribute USING (attname)
WHERE schemaname = current_schema() AND tablename = $1 AND attrelid = quote_ident($1)::regclass
    AND atttypid IN ('text'::regtype, 'varchar'::regtype, 'jsonb'::regtype)
"""


async def compact(database: str | Path) -> None:
    """Rewrite the database without its deleted rows, and remove the copies that upgrades made.

    Writers wait meanwhile. On PostgreSQL, so do the readers of the table that is being rewritten. Raise
    `Unavailable` if a long transaction or another process's read is in the way.
    """
    if path := sqlite_file(database):
        await _compact_sqlite(path)
    else:
        async with postgres_session(database) as session:
            await _compact_postgres(session)


async def _compact_sqlite(path: Path) -> None:
    for copy in await asyncio.to_thread(upgrade_copies, path):
        await asyncio.to_thread(copy.unlink, missing_ok=True)
    client = connection()
    assert isinstance(client, sqlite.Client), "no transaction is open"
    if not await client.compact():
        raise Unavailable("The database's write-ahead log cannot be emptied while another process reads it.")


async def _compact_postgres(session: Any) -> None:
    for (schema,) in await session.fetch(_UPGRADE_SCHEMAS):
        await session.execute(f"DROP SCHEMA {schema} CASCADE")
    await session.execute("SET lock_timeout = '500ms'")
    await _wait_for_older_transactions(session)
    for table in (model._meta.db_table for model in tables(Model)):
        await _execute_with_lock_retries(session, f'VACUUM FULL "{table}"')
        await _refresh_statistics(session, table)
    await _wait_for_older_transactions(session)
    await _execute_with_lock_retries(session, "VACUUM FULL pg_statistic")


async def _wait_for_older_transactions(session: Any) -> None:
    """Wait for all older transactions to end, since VACUUM keeps any deleted row that one can still see.

    Raise `Unavailable` if some are still open after about 20 seconds.
    """
    transaction_id = await session.fetchval("SELECT pg_current_xact_id()::xid::text")
    for _ in range(_MAX_TRIES):
        if not await session.fetchval(_OLDER_SNAPSHOTS, transaction_id):
            return
        await asyncio.sleep(_POLL_SECONDS)
    raise Unavailable(_BLOCKED_MESSAGE)


async def _execute_with_lock_retries(session: Any, statement: str) -> None:
    """Run a statement that needs an exclusive table lock, retrying if the lock times out.

    Each wait is short, because every query on the table queues behind a statement that waits for its lock.
    Raise `Unavailable` after `_MAX_TRIES` tries.
    """
    for _ in range(_MAX_TRIES):
        with suppress(LockNotAvailableError):
            await session.execute(statement)
            return
        await asyncio.sleep(_POLL_SECONDS)
    raise Unavailable(_BLOCKED_MESSAGE)


async def _refresh_statistics(session: Any, table: str) -> None:
    """Rebuild a table's planner statistics, since their sample values may include deleted text.

    ANALYZE leaves an empty table's statistics as they are. For such a table, each text column is altered to
    its own type, which drops them.
    """
    if not await session.fetchval(f'SELECT EXISTS (SELECT FROM "{table}")'):
        for column, type_ in await session.fetch(_TEXT_COLUMNS_WITH_SAMPLES, table):
            await _execute_with_lock_retries(
                session, f'ALTER TABLE "{table}" ALTER COLUMN {column} TYPE {type_}'
            )
    await _execute_with_lock_retries(session, f'ANALYZE "{table}"')
