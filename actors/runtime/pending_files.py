"""Protects files that have been stored, but that no row refers to yet, from a concurrent purge.

A file is stored before the change that refers to it, so an unreferenced file is either about to be recorded
or abandoned. A purge cannot tell which, and removes it under the corpus's lock. The change checks for the
file under the same lock, and stores it again if it is gone.
"""

from collections.abc import AsyncIterable, AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Self
from uuid import UUID

from actors.runtime.services import Services
from domain.audit.events import Cause
from storage.blobs import stream_file
from storage.ledger.change import Change
from storage.models import Purge
from storage.queries import blobs

_DELETE_BATCH_SIZE = 50


class PendingFiles:
    """The files that a command has put in the blob store, but that no row refers to yet.

    A concurrent purge may delete such files. A step would simply run again, but a command cannot replay its
    upload. So the files are kept open, and are stored again if necessary.
    """

    def __init__(self, services: Services, corpus_id: UUID) -> None:
        self._services, self._corpus_id = services, corpus_id
        self._files: dict[str, IO[bytes]] = {}
        self._open = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Close the files. If the corpus has ever had a purge, delete those that no row refers to."""
        await self._open.aclose()
        await discard_unreferenced(self._services, self._corpus_id, self._files)

    async def put(self, content: AsyncIterable[bytes]) -> str:
        """Store a file, keep it open, and return its SHA-256."""
        held = self._services.blobs.put_and_hold(self._corpus_id, content)
        sha256, file = await self._open.enter_async_context(held)
        self._files[sha256] = file
        return sha256

    @asynccontextmanager
    async def change(self, cause: Cause) -> AsyncIterator[Change]:
        """Open a ledger transaction, first storing again any of the files that a purge has removed."""
        while True:
            async with self._services.ledger.change(self._corpus_id, cause) as change:
                if not (gone := await find_missing(self._services, self._corpus_id, self._files)):
                    yield change
                    return
            for sha256 in gone:
                self._files[sha256].seek(0)
                await self._services.blobs.put(self._corpus_id, stream_file(self._files[sha256]))


async def find_missing(services: Services, corpus_id: UUID, hashes: Collection[str]) -> list[str]:
    """Return the hashes of the files that a purge has removed. Call this under the corpus's lock."""
    if not (hashes and await Purge.exists(corpus_id=corpus_id)):
        return []
    return [sha256 for sha256 in hashes if not await services.blobs.has(corpus_id, sha256)]


async def discard_unreferenced(services: Services, corpus_id: UUID, hashes: Collection[str]) -> None:
    """Delete the given files that no row refers to, if the corpus has ever had a purge.

    Such files may hold the text of a purged document.
    """
    if not (hashes and await Purge.exists(corpus_id=corpus_id)):
        return
    candidates = sorted(await blobs.unreferenced(corpus_id, hashes))
    for start in range(0, len(candidates), _DELETE_BATCH_SIZE):
        async with services.ledger.lock(corpus_id):
            unnamed = await blobs.unreferenced(corpus_id, candidates[start : start + _DELETE_BATCH_SIZE])
            await services.blobs.delete(corpus_id, unnamed)
