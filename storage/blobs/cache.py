"""Keeps local copies of remote blobs, since the engines need files to read.

A copy is deleted soon after its last use, so that no host's cache keeps a purged document.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from storage.files import scratch
from storage.files.privacy import PRIVATE_FOLDER

_MAX_IDLE_SECONDS = 20


@dataclass
class _Copy:
    """One cached file, with the count of its users and the timer that will delete it."""

    path: Path
    users: int = 0
    is_complete: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    removal: asyncio.TimerHandle | None = None


class Cache:
    """A cache of downloaded files, by file name. Each process has its own temporary folder under the root."""

    def __init__(self, root: Path) -> None:
        root.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        self._root = root
        self.sweep()
        self._stack = ExitStack()
        self.folder = self._stack.enter_context(scratch.temporary_folder(root))
        self._copies: dict[str, _Copy] = {}

    @asynccontextmanager
    async def copy_of(self, key: str, download: Callable[[Path], Awaitable[None]]) -> AsyncIterator[Path]:
        """Yield the path of a cached file, calling `download` first unless a complete copy is there."""
        copy = self._copies.setdefault(key, _Copy(self.folder / key))
        copy.users += 1
        if copy.removal:
            copy.removal.cancel()
        try:
            async with copy.lock:
                if not (copy.is_complete and copy.path.exists()):
                    copy.is_complete = False
                    await download(copy.path)
                    copy.is_complete = True
            yield copy.path
        finally:
            copy.users -= 1
            if not copy.users:
                copy.removal = asyncio.get_running_loop().call_later(_MAX_IDLE_SECONDS, self._expire, key)

    def remove(self, key: str) -> None:
        """Delete a file from the cache of every process on this host."""
        for folder in self._root.iterdir():
            if scratch.NAME.fullmatch(folder.name):
                (folder / key).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete the caches of processes that were killed."""
        scratch.sweep(self._root)
        for lock in self._root.glob("tmp????????/lock"):  # Store format 1 named its folders like this.
            shutil.rmtree(lock.parent, ignore_errors=True)

    def close(self) -> None:
        self._stack.close()

    def _expire(self, key: str) -> None:
        if (copy := self._copies.get(key)) and not copy.users:
            self._copies.pop(key).path.unlink(missing_ok=True)
