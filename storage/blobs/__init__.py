"""The blob store: files addressed by the SHA-256 of their content, and kept separately for each corpus.

Start here, with the `BlobStore` interface. `folder` implements it on a file system, and `s3` on a bucket,
with `s3_settings` to read its URL and `cache` to keep local copies.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import IO, Protocol
from uuid import UUID

from domain.errors import BadInput

PIECE_BYTES = 1024 * 1024
"""The number of bytes that a stream reads at a time."""


class BlobStore(Protocol):
    """A store of files, addressed by corpus and SHA-256 hash.

    Reading a missing blob raises `BadInput`. If the corpus has no files there at all, the store is probably
    misconfigured or unmounted, so `Unavailable` or `OSError` is raised instead, and the work waits.
    """

    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        """Store the content durably, and return its hash. If `content` raises, nothing is kept."""
        async with self.put_and_hold(corpus_id, content) as (sha256, _):
            return sha256

    def put_and_hold(
        self, corpus_id: UUID, content: AsyncIterable[bytes]
    ) -> AbstractAsyncContextManager[tuple[str, IO[bytes]]]:
        """Store the content, and yield its hash and an open file with the same bytes.

        The file stays readable during the block, even if the blob is deleted meanwhile.
        """

    def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        """Stream a blob's bytes from the store itself, bypassing any cache."""

    def local(self, corpus_id: UUID, sha256: str) -> AbstractAsyncContextManager[Path]:
        """Yield the path of a local file with the blob's content, valid for the duration of the block."""

    async def has(self, corpus_id: UUID, sha256: str) -> bool: ...

    async def stored(self, corpus_id: UUID) -> set[str]:
        """Return the hash of every blob of a corpus."""

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        """Delete these blobs, ignoring any that are already gone."""

    def sweep(self) -> None:
        """Remove the half-written blobs and the local copies that killed processes left."""

    async def check(self) -> None:
        """Raise an error if the store cannot be used."""

    async def close(self) -> None: ...


def missing_blob_error(sha256: str) -> BadInput:
    """Return the error for a blob that is not in the store."""
    return BadInput("is missing from the store", f"Restore the blob {sha256} from a backup.")


async def stream_bytes(content: bytes) -> AsyncIterator[bytes]:
    """Yield bytes as a stream of one piece."""
    yield content


async def stream_path(path: Path) -> AsyncIterator[bytes]:
    """Stream the file at a path, without blocking the event loop."""
    with await asyncio.to_thread(path.open, "rb") as file:
        async for piece in stream_file(file):
            yield piece


async def stream_file(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Stream the rest of an open file, without blocking the event loop."""
    while piece := await asyncio.to_thread(file.read, PIECE_BYTES):
        yield piece


async def hash_and_write(content: AsyncIterable[bytes], file: IO[bytes] | None = None) -> str:
    """Consume a stream and return its SHA-256, writing it to `file` if one is given."""
    digest = hashlib.sha256()
    async for piece in content:
        digest.update(piece)
        if file:
            await asyncio.to_thread(file.write, piece)
    return digest.hexdigest()
