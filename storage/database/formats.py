"""Upgrades a store to this release's format. A store's format is the number of migrations applied to it.

An older store is copied and then migrated. A newer one is refused.
"""

import asyncio
import os
import pkgutil
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

import asyncpg
import structlog
from filelock import AsyncFileLock

from domain.errors import Unavailable

_MIGRATIONS_FOLDER = Path(__file__).parents[1] / "migrations"
_ADVISORY_LOCK_KEY = 0x1EAD11AE
_MIGRATIONS_TABLE = "tortoise_migrations"

log = structlog.get_logger()


def known_migrations() -> list[str]:
    """Return the names of this release's migrations, in order."""
    return sorted(module.name for module in pkgutil.iter_modules([str(_MIGRATIONS_FOLDER)]))


async def upgrade(config: dict[str, Any]) -> None:
    """Copy and migrate the store if it is older than this release. Raise `Unavailable` if it is newer.

    Processes that start together take turns under a lock, so only the first has anything to do.
    """
    (only,) = config["connections"].values()
    async with _upgrade_lock(only["credentials"]) as store:
        applied = await store.applied_migrations()
        if applied - set(known_migrations()):
            raise Unavailable(
                f"This store is of format {len(applied)}, from a later release of Leadline. This release "
                f"reads up to format {len(known_migrations())}. Upgrade Leadline; the store has not been "
                "touched."
            )
        if applied == set(known_migrations()):
            return
        if applied:
            log.warning("migrating the store", saved_in=await store.save_copy(f"format_{len(applied)}"))
        await store.prepare()
        from storage.database.migration import migrate

        await migrate(config)


class _SqliteUpgrade:
    """The steps of an upgrade on SQLite."""

    def __init__(self, path: Path) -> None:
        self._path = path

    async def applied_migrations(self) -> set[str]:
        if not await asyncio.to_thread(
            self._run, "SELECT name FROM sqlite_master WHERE name = ?", _MIGRATIONS_TABLE
        ):
            return set()
        return set(await asyncio.to_thread(self._run, f"SELECT name FROM {_MIGRATIONS_TABLE}"))

    async def prepare(self) -> None:
        """Make the first writes to the file before Tortoise does, so that a full disk raises an error.

        If Tortoise's own first write failed, it would keep its lock and hang.
        """
        await asyncio.to_thread(self._run, "PRAGMA journal_mode = WAL")
        await self.applied_migrations()  # A read creates the write-ahead log's shared-memory file.

    async def save_copy(self, name: str) -> str:
        """Copy the database file, and return the copy's path.

        A copy from an earlier attempt is kept, since a failed migration changes nothing.
        """
        target = self._path.with_suffix(f".{name}.sqlite")
        if not target.exists():
            await asyncio.to_thread(self._copy, target)
        return str(target)

    def _copy(self, target: Path) -> None:
        partial = target.with_suffix(".part")
        partial.unlink(missing_ok=True)
        try:
            partial.touch(0o600)  # SQLite would make it readable by all.
            self._run("VACUUM INTO ?", str(partial))
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _run(self, sql: str, *values: str) -> list[str]:
        with closing(sqlite3.connect(self._path, timeout=60)) as db:
            return [value for (value,) in db.execute(sql, values)]


class _PostgresUpgrade:
    """The steps of an upgrade on PostgreSQL."""

    def __init__(self, session: Any) -> None:
        self._session = session

    async def applied_migrations(self) -> set[str]:
        if not await self._session.fetchval("SELECT to_regclass($1)", _MIGRATIONS_TABLE):
            return set()
        return {name for (name,) in await self._session.fetch(f"SELECT name FROM {_MIGRATIONS_TABLE}")}

    async def prepare(self) -> None:
        """Do nothing: only SQLite needs preparing."""

    async def save_copy(self, name: str) -> str:
        """Copy every table into a new schema, and return where the copy is: "the schema leadline_<name>"."""
        schema, session = f"leadline_{name}", self._session
        async with session.transaction(isolation="repeatable_read"):
            await session.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            tables = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()"
            for (table,) in await session.fetch(tables):
                await session.execute(f"CREATE TABLE IF NOT EXISTS {schema}.{table} AS TABLE {table}")
        return f"the schema {schema}"


@asynccontextmanager
async def _upgrade_lock(credentials: dict[str, Any]) -> AsyncIterator[_SqliteUpgrade | _PostgresUpgrade]:
    """Hold the upgrade lock for the block, and yield the upgrade steps for this kind of database."""
    if path := credentials.get("file_path"):
        async with AsyncFileLock(path + ".lock", mode=0o600):
            yield _SqliteUpgrade(Path(path))
        return
    session = await asyncpg.connect(**credentials["server"].arguments)
    try:
        await session.execute("SELECT pg_advisory_lock($1)", _ADVISORY_LOCK_KEY)
        yield _PostgresUpgrade(session)
    finally:
        await session.close()
