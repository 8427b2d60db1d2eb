"""The lock with which the processes that share one SQLite file take turns to write."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from math import inf
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

_POLL_SECONDS = 0.002
_MAX_QUEUE_WAIT_SECONDS = 1
_MAX_WRITE_WAIT_SECONDS = 600
"""The longest that a writer waits for another process, unless that process is compacting the database."""


class FairWriteLock:
    """A fair write lock among the processes that share one SQLite file.

    SQLite's own lock has no queue: its waiters sleep in a thread, where nothing can cancel them, and a busy
    process takes the lock again before they wake. Here a waiting process holds a second lock, the queue lock,
    which the last writer must acquire before it can write again.
    """

    def __init__(self, path: str) -> None:
        self._queue, self._write, self._compacting = (
            Path(f"{path}.{name}.lock").absolute() for name in ("queue", "write", "compact")
        )

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        """Hold the write lock for the block.

        Raise `sqlite3.OperationalError` after `_MAX_WRITE_WAIT_SECONDS`. There is no time limit while the
        process that holds the lock is compacting the database.
        """
        async with AsyncExitStack() as writing:
            # The queue lock is optional: a process that froze while it waited must not stop the others.
            async with _try_lock(self._queue, _MAX_QUEUE_WAIT_SECONDS):
                while not await writing.enter_async_context(_try_lock(self._write, _MAX_WRITE_WAIT_SECONDS)):
                    await writing.aclose()
                    await self._raise_unless_compacting()
            yield

    def compacting(self) -> AbstractAsyncContextManager[bool]:
        """Tell the processes that wait to write, for the block, that the database is being compacted."""
        return _try_lock(self._compacting, inf)

    async def _raise_unless_compacting(self) -> None:
        async with _try_lock(self._compacting, 0) as is_free:
            if is_free:
                raise sqlite3.OperationalError(
                    f"another process has kept the database locked for {_MAX_WRITE_WAIT_SECONDS} seconds"
                )


@asynccontextmanager
async def _try_lock(path: Path, seconds: float) -> AsyncIterator[bool]:
    """Try for up to `seconds` to lock a file for the block. Yield whether that succeeded.

    `filelock.AsyncFileLock` takes many times as long, and every write takes two locks.
    """
    deadline = time.monotonic() + seconds
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        while not (is_held := lock_descriptor(descriptor, blocking=False)):
            if time.monotonic() >= deadline:
                break
            await asyncio.sleep(_POLL_SECONDS)
        try:
            yield is_held
        finally:
            # Closing alone would leave it locked while a subprocess that is starting has a copy.
            unlock_descriptor(descriptor)
    finally:
        os.close(descriptor)
