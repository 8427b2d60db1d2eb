"""A store's format is its number of migrations. An older one is saved and then migrated, a newer refused."""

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

_MIGRATIONS = Path(__file__).parents[1] / "migrations"
_LOCK = 0x1EAD11AE
_RECORD = "tortoise_migrations"

log = structlog.get_logger()


def known() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules([str(_MIGRATIONS)]))


async def upgrade(config: dict[str, Any]) -> None:
    """Processes that start together take turns, so only the first has anything to do."""
    (only,) = config["connections"].values()
    async with _alone_with(only["credentials"]) as rows:
        applied = await rows.applied()
        if applied - set(known()):
            raise Unavailable(
                f"This store is of format {len(applied)}, from a later release of Leadline. This release "
                f"reads up to format {len(known())}. Upgrade Leadline; the store has not been touched."
            )
        if applied == set(known()):
            return
        if applied:
            log.warning("migrating the store", saved_in=await rows.save(f"format_{len(applied)}"))
        await rows.prepare()
        from storage.database.migration import migrate

        await migrate(config)


class _Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path

    async def applied(self) -> set[str]:
        if not await asyncio.to_thread(self._run, "SELECT name FROM sqlite_master WHERE name = ?", _RECORD):
            return set()
        return set(await asyncio.to_thread(self._run, f"SELECT name FROM {_RECORD}"))

    async def prepare(self) -> None:
        """Were Tortoise's own first write to fail, as on a full disk, it would keep its lock and hang."""
        await asyncio.to_thread(self._run, "PRAGMA journal_mode = WAL")
        await self.applied()  # Reading makes the log's shared file.

    async def save(self, name: str) -> str:
        """Copy the file. A copy from an earlier try stays, since that try changed nothing."""
        target = self._path.with_suffix(f".{name}.sqlite")
        if not target.exists():
            await asyncio.to_thread(self._copy, target)
        return str(target)

    def _copy(self, target: Path) -> None:
        draft = target.with_suffix(".part")
        draft.unlink(missing_ok=True)
        try:
            draft.touch(0o600)  # SQLite would make it readable by all.
            self._run("VACUUM INTO ?", str(draft))
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _run(self, sql: str, *values: str) -> list[str]:
        with closing(sqlite3.connect(self._path, timeout=60)) as db:
            return [value for (value,) in db.execute(sql, values)]


class _Postgres:
    def __init__(self, session: Any) -> None:
        self._session = session

    async def applied(self) -> set[str]:
        if not await self._session.fetchval("SELECT to_regclass($1)", _RECORD):
            return set()
        return {name for (name,) in await self._session.fetch(f"SELECT name FROM {_RECORD}")}

    async def prepare(self) -> None:
        """There is nothing to do."""

    async def save(self, name: str) -> str:
        schema, session = f"leadline_{name}", self._session
        async with session.transaction(isolation="repeatable_read"):
            await session.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            tables = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()"
            for (table,) in await session.fetch(tables):
                await session.execute(f"CREATE TABLE IF NOT EXISTS {schema}.{table} AS TABLE {table}")
        return f"the schema {schema}"


@asynccontextmanager
async def _alone_with(credentials: dict[str, Any]) -> AsyncIterator[_Sqlite | _Postgres]:
    if path := credentials.get("file_path"):
        async with AsyncFileLock(path + ".lock", mode=0o600):
            yield _Sqlite(Path(path))
        return
    session = await asyncpg.connect(**credentials["server"].arguments)
    try:
        await session.execute("SELECT pg_advisory_lock($1)", _LOCK)
        yield _Postgres(session)
    finally:
        await session.close()
