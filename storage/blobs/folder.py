"""Blobs in a folder, which several hosts may share."""

import asyncio
import os
import tempfile
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import UUID

from storage.blobs import missing, pieces_of, pour

_ABANDONED_AFTER_SECONDS = 24 * 3600


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._incoming = root / "incoming"
        self._incoming.mkdir(parents=True, exist_ok=True)
        self._sweep()

    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        handle, name = tempfile.mkstemp(dir=self._incoming)
        try:
            with os.fdopen(handle, "wb") as file:
                sha256 = await pour(content, file)
                await asyncio.to_thread(self._keep, file, Path(name), self._path(corpus_id, sha256))
        finally:
            await asyncio.to_thread(Path(name).unlink, missing_ok=True)
        return sha256

    async def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        async with self.local(corpus_id, sha256) as path:
            async for piece in pieces_of(path):
                yield piece

    @asynccontextmanager
    async def local(self, corpus_id: UUID, sha256: str) -> AsyncIterator[Path]:
        path = self._path(corpus_id, sha256)
        if not await asyncio.to_thread(path.exists):
            # If the corpus's whole folder is gone this raises, and the work waits as for an outage.
            await asyncio.to_thread(path.parent.parent.stat)
            raise missing(sha256)
        yield path

    async def stored(self, corpus_id: UUID) -> dict[str, float]:
        files = (self.root / str(corpus_id)).glob("*/*")
        return await asyncio.to_thread(lambda: {path.name: path.stat().st_mtime for path in files})

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            await asyncio.to_thread(self._path(corpus_id, sha256).unlink, missing_ok=True)

    async def check(self) -> None:
        await asyncio.to_thread(self._incoming.stat)

    async def close(self) -> None:
        """Nothing is held open."""

    def holds_any(self, corpus_ids: Iterable[UUID]) -> bool:
        return any((self.root / str(corpus_id)).is_dir() for corpus_id in corpus_ids)

    def _path(self, corpus_id: UUID, sha256: str) -> Path:
        return self.root / str(corpus_id) / sha256[:2] / sha256

    def _keep(self, file: IO[bytes], temporary: Path, path: Path) -> None:
        file.flush()
        os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.replace(path)
        for folder in (path.parent, path.parent.parent, self.root):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _sweep(self) -> None:
        """Removes what killed processes left half written."""
        for path in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                    path.unlink()
