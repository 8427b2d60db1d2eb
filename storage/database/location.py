"""Reaches the database without Tortoise: by its file on SQLite, or by a separate session on PostgreSQL."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import asyncpg

from storage.database import configuration


def sqlite_file(location: str | Path) -> Path | None:
    """Return the path of the SQLite file at a database location, or None if the location is PostgreSQL."""
    (only,) = configuration(location)["connections"].values()
    path = only["credentials"].get("file_path")
    return Path(path) if path else None


def upgrade_copies(path: Path) -> list[Path]:
    """List the copies that upgrades made of a SQLite file, with their logs, and any that is half written."""
    copy = re.compile(rf"{re.escape(path.stem)}\.format_\d+\.(sqlite|part).*")
    return [each for each in path.parent.iterdir() if copy.fullmatch(each.name)]


@asynccontextmanager
async def postgres_session(location: str | Path) -> AsyncIterator[Any]:
    """Yield a separate asyncpg connection, which stays open even if Tortoise closes or switches database."""
    (only,) = configuration(location)["connections"].values()
    session = await asyncpg.connect(**only["credentials"]["server"].arguments)
    try:
        yield session
    finally:
        await session.close()
