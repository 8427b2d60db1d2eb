"""A lock that keeps a purge from finishing while a backup or restore is running.

Their working files may hold a copy of the purged text. It is a file lock on SQLite and an advisory lock on
PostgreSQL, so it is released if its process is killed.
"""

import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from storage.database.location import postgres_session, sqlite_file
from storage.files.privacy import PRIVATE_FILE

_ADVISORY_LOCK_KEY = 0x1EAD11B0


@asynccontextmanager
async def try_acquire(database: str | Path, *, shared: bool) -> AsyncIterator[bool]:
    """Try to hold the backup lock for the block, without waiting. Yield whether that succeeded.

    Backups and restores take it `shared`, so they can overlap. A purge takes it exclusively.
    """
    if (path := sqlite_file(database)) is None:
        function = "pg_try_advisory_lock_shared" if shared else "pg_try_advisory_lock"
        async with postgres_session(database) as session:
            yield await session.fetchval(f"SELECT {function}($1)", _ADVISORY_LOCK_KEY)
        return
    descriptor = os.open(f"{path}.backup.lock", os.O_RDWR | os.O_CREAT, PRIVATE_FILE)
    try:
        is_held = False
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            is_held = True
        yield is_held
    finally:
        os.close(descriptor)
