"""Files, addressed by the SHA-256 of their content. Each corpus has its own, so none can reach another's."""

import asyncio
import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import IO, Protocol
from uuid import UUID

from domain.errors import BadInput

PIECE = 1024 * 1024


class BlobStore(Protocol):
    """A blob that is missing raises `BadInput`. If its whole corpus is, that is an outage."""

    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        """Returns the hash once the bytes are safe. If `content` raises, nothing is kept."""
        async with self.put_and_hold(corpus_id, content) as (sha256, _):
            return sha256

    def put_and_hold(
        self, corpus_id: UUID, content: AsyncIterable[bytes]
    ) -> AbstractAsyncContextManager[tuple[str, IO[bytes]]]:
        """Put the blob, and yield its hash and a file that stays readable even if the blob is deleted."""

    def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        """The bytes as they are stored, past any cache."""

    def local(self, corpus_id: UUID, sha256: str) -> AbstractAsyncContextManager[Path]:
        """The blob as a file to read, for the length of the block."""

    async def has(self, corpus_id: UUID, sha256: str) -> bool: ...

    async def stored(self, corpus_id: UUID) -> set[str]:
        """Return the hash of every blob of a corpus."""

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        """Only a purge deletes."""

    def sweep(self) -> None:
        """Remove the half-written blobs and the local copies that killed processes left."""

    async def check(self) -> None:
        """Raises if the store cannot be used."""

    async def close(self) -> None: ...


def missing(sha256: str) -> BadInput:
    return BadInput("is missing from the store", f"Restore the blob {sha256} from a backup.")


async def whole(content: bytes) -> AsyncIterator[bytes]:
    yield content


async def pieces_of(path: Path) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        async for piece in pieces_in(file):
            yield piece


async def pieces_in(file: IO[bytes]) -> AsyncIterator[bytes]:
    while piece := await asyncio.to_thread(file.read, PIECE):
        yield piece


async def pour(content: AsyncIterable[bytes], file: IO[bytes] | None = None) -> str:
    """Writes it to the file, if there is one, and returns its hash."""
    digest = hashlib.sha256()
    async for piece in content:
        digest.update(piece)
        if file:
            await asyncio.to_thread(file.write, piece)
    return digest.hexdigest()
