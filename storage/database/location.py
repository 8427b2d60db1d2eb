"""Reaches the database apart from the open connection: its file on SQLite, a session on PostgreSQL."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import asyncpg

from storage.database import configuration


def sqlite_file(location: str | Path) -> Path | None:
    """Return None for PostgreSQL."""
    (only,) = configuration(location)["connections"].values()
    path = only["credentials"].get("file_path")
    return Path(path) if path else None


def upgrade_copies(path: Path) -> list[Path]:
    """List the copies that upgrades made of a SQLite file, with their logs, and any that is half written."""
    copy = re.compile(rf"{re.escape(path.stem)}\.format_\d+\.(sqlite|part).*")
    return [each for each in path.parent.iterdir() if copy.fullmatch(each.name)]


@asynccontextmanager
async def postgres_session(location: str | Path) -> AsyncIterator[Any]:
    """Yield an asyncpg connection that lasts while Tortoise closes its own, or opens another database."""
    (only,) = configuration(location)["connections"].values()
    session = await asyncpg.connect(**only["credentials"]["server"].arguments)
    try:
        yield session
    finally:
        await session.close()
