"""Rewrites the database, so that no deleted row is left in its files or in the copies that upgrades made."""

import asyncio
from pathlib import Path
from typing import Any

from asyncpg import LockNotAvailableError

from domain.errors import Unavailable
from storage.database import connection, tables
from storage.location import postgres_session, sqlite_file, upgrade_copies

_POLL_SECONDS = 0.1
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
    """Other writers wait meanwhile. On PostgreSQL so do the readers of the table in hand."""
    if path := sqlite_file(database):
        await _compact_sqlite(path)
    else:
        async with postgres_session(database) as session:
            await _compact_postgres(session)


async def _compact_sqlite(path: Path) -> None:
    for copy in await asyncio.to_thread(upgrade_copies, path):
        await asyncio.to_thread(copy.unlink, missing_ok=True)
    await connection().execute_script("VACUUM")
    _, ((busy, *_),) = await connection().execute_query("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise Unavailable("The database's log cannot be emptied while another process reads it.")


async def _compact_postgres(session: Any) -> None:
    for (schema,) in await session.fetch(_UPGRADE_SCHEMAS):
        await session.execute(f"DROP SCHEMA {schema} CASCADE")
    await _outwait_snapshots(session)
    for table in (model._meta.db_table for model in tables()):
        await _rewrite(session, table)
        await _sample_again(session, table)
    await _outwait_snapshots(session)
    await _rewrite(session, "pg_statistic")


async def _outwait_snapshots(session: Any) -> None:
    """A rewrite keeps each deleted row that an open transaction may still see."""
    now = await session.fetchval("SELECT pg_current_xact_id()::xid::text")
    while await session.fetchval(_OLDER_SNAPSHOTS, now):  # noqa: ASYNC110 (nothing announces their end)
        await asyncio.sleep(_POLL_SECONDS)


async def _rewrite(session: Any, table: str) -> None:
    """Wait briefly and try again, since every query of the table queues behind this one while it waits."""
    await session.execute("SET lock_timeout = '500ms'")
    while True:
        try:
            await session.execute(f'VACUUM FULL "{table}"')
            break
        except LockNotAvailableError:
            await asyncio.sleep(1)
    await session.execute("RESET lock_timeout")


async def _sample_again(session: Any, table: str) -> None:
    """Replace the planner's statistics, which quote rows.

    ANALYZE leaves those of an empty table as they are. Giving a column its own type again drops them.
    """
    if not await session.fetchval(f'SELECT EXISTS (SELECT FROM "{table}")'):
        for column, type_ in await session.fetch(_TEXT_COLUMNS_WITH_SAMPLES, table):
            await session.execute(f'ALTER TABLE "{table}" ALTER COLUMN {column} TYPE {type_}')
    await session.execute(f'ANALYZE "{table}"')
