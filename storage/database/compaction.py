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
_TRIES = 100
_HELD_UP = "The database cannot be compacted until a long transaction in it has ended."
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
    client = connection()
    assert isinstance(client, sqlite.Client), "no transaction is open"
    if not await client.compact():
        raise Unavailable("The database's log cannot be emptied while another process reads it.")


async def _compact_postgres(session: Any) -> None:
    for (schema,) in await session.fetch(_UPGRADE_SCHEMAS):
        await session.execute(f"DROP SCHEMA {schema} CASCADE")
    await session.execute("SET lock_timeout = '500ms'")
    await _outwait_snapshots(session)
    for table in (model._meta.db_table for model in tables(Model)):
        await _exclusively(session, f'VACUUM FULL "{table}"')
        await _sample_again(session, table)
    await _outwait_snapshots(session)
    await _exclusively(session, "VACUUM FULL pg_statistic")


async def _outwait_snapshots(session: Any) -> None:
    """A rewrite keeps each deleted row that an open transaction may still see."""
    now = await session.fetchval("SELECT pg_current_xact_id()::xid::text")
    for _ in range(_TRIES):
        if not await session.fetchval(_OLDER_SNAPSHOTS, now):
            return
        await asyncio.sleep(_POLL_SECONDS)
    raise Unavailable(_HELD_UP)


async def _exclusively(session: Any, statement: str) -> None:
    """Wait briefly for the table and try again, since all its queries queue behind a statement that waits."""
    for _ in range(_TRIES):
        with suppress(LockNotAvailableError):
            await session.execute(statement)
            return
        await asyncio.sleep(_POLL_SECONDS)
    raise Unavailable(_HELD_UP)


async def _sample_again(session: Any, table: str) -> None:
    """Replace the planner's statistics, which quote rows.

    ANALYZE leaves those of an empty table as they are. Giving a column its own type again drops them.
    """
    if not await session.fetchval(f'SELECT EXISTS (SELECT FROM "{table}")'):
        for column, type_ in await session.fetch(_TEXT_COLUMNS_WITH_SAMPLES, table):
            await _exclusively(session, f'ALTER TABLE "{table}" ALTER COLUMN {column} TYPE {type_}')
    await _exclusively(session, f'ANALYZE "{table}"')
