"""Files, addressed by the SHA-256 of their content. Each corpus has its own, so none can reach another's."""

import asyncio
import hashlib
import os
import tempfile
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Protocol
from uuid import UUID

from domain.errors import BadInput

_PIECE = 1024 * 1024
_ABANDONED_AFTER_SECONDS = 24 * 3600


class BlobStore(Protocol):
    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        """Returns the hash once the bytes are safe on disk. If `content` raises, nothing is kept."""

    def local(self, corpus_id: UUID, sha256: str) -> AbstractAsyncContextManager[Path]:
        """The blob as a file to read, for the length of the block."""

    async def stored(self, corpus_id: UUID) -> dict[str, float]:
        """Every blob of a corpus, with the time at which it was last put, in seconds since the epoch."""

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        """Only a purge deletes."""


async def whole(content: bytes) -> AsyncIterator[bytes]:
    yield content


async def pieces_of(path: Path) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        while piece := await asyncio.to_thread(file.read, _PIECE):
            yield piece


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._incoming = root / "incoming"
        self._incoming.mkdir(parents=True, exist_ok=True)
        self._sweep()

    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        digest = hashlib.sha256()
        handle, name = tempfile.mkstemp(dir=self._incoming)
        try:
            with os.fdopen(handle, "wb") as file:
                async for piece in content:
                    digest.update(piece)
                    await asyncio.to_thread(file.write, piece)
                await asyncio.to_thread(
                    self._keep, file, Path(name), self._path(corpus_id, digest.hexdigest())
                )
        finally:
            await asyncio.to_thread(Path(name).unlink, missing_ok=True)
        return digest.hexdigest()

    @asynccontextmanager
    async def local(self, corpus_id: UUID, sha256: str) -> AsyncIterator[Path]:
        path = self._path(corpus_id, sha256)
        if not await asyncio.to_thread(path.exists):
            # If the corpus's whole folder is gone this raises, and the work waits as for an outage.
            await asyncio.to_thread(path.parent.parent.stat)
            raise BadInput("is missing from the store", f"Restore the blob {sha256} from a backup.")
        yield path

    async def stored(self, corpus_id: UUID) -> dict[str, float]:
        files = (self._root / str(corpus_id)).glob("*/*")
        return await asyncio.to_thread(lambda: {path.name: path.stat().st_mtime for path in files})

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            await asyncio.to_thread(self._path(corpus_id, sha256).unlink, missing_ok=True)

    def holds_any(self, corpus_ids: Iterable[UUID]) -> bool:
        return any((self._root / str(corpus_id)).is_dir() for corpus_id in corpus_ids)

    def _path(self, corpus_id: UUID, sha256: str) -> Path:
        return self._root / str(corpus_id) / sha256[:2] / sha256

    def _keep(self, file: IO[bytes], temporary: Path, path: Path) -> None:
        file.flush()
        os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.replace(path)
        for folder in (path.parent, path.parent.parent, self._root):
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
