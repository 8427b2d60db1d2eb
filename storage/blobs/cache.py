"""Local copies of remote blobs, since the engines read files.

A copy goes soon after its last use, so that a purge is not undone by some host's cache.
"""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

_LINGER_SECONDS = 20


@dataclass
class _Copy:
    path: Path
    users: int = 0
    is_whole: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    removal: asyncio.TimerHandle | None = None


class Cache:
    """Each process has a folder of its own, and holds a lock in it for as long as it lives."""

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / "lock"):
            for folder in filter(Path.is_dir, root.iterdir()):
                with suppress(Timeout), FileLock(folder / "lock", blocking=False):
                    shutil.rmtree(folder, ignore_errors=True)  # Its process was killed.
            self.folder = Path(tempfile.mkdtemp(dir=root))
            self._alive = FileLock(self.folder / "lock", thread_local=False)
            self._alive.acquire()
        self._copies: dict[str, _Copy] = {}

    @asynccontextmanager
    async def copy_of(self, key: str, download: Callable[[Path], Awaitable[None]]) -> AsyncIterator[Path]:
        copy = self._copies.setdefault(key, _Copy(self.folder / uuid4().hex))
        copy.users += 1
        if copy.removal:
            copy.removal.cancel()
        try:
            async with copy.lock:
                if not copy.is_whole:
                    await download(copy.path)
                    copy.is_whole = True
            yield copy.path
        finally:
            copy.users -= 1
            if not copy.users:
                copy.removal = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self.forget, key)

    def forget(self, key: str) -> None:
        """Unless it is in use."""
        if (copy := self._copies.get(key)) and not copy.users:
            self._copies.pop(key).path.unlink(missing_ok=True)

    def close(self) -> None:
        self._alive.release()
        shutil.rmtree(self.folder, ignore_errors=True)
