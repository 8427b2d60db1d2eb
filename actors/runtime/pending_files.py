"""Files that are stored, and that no row names.

A file is stored before the change that names it, so such a file is either on its way in or abandoned. A purge
cannot tell which, and removes it under the corpus's lock. The change looks for it under the same lock, and
stores it again if it is gone.
"""

from collections.abc import AsyncIterable, AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Self
from uuid import UUID

from actors.runtime.services import Services
from domain.audit.events import Cause
from storage.blobs import pieces_in
from storage.ledger.change import Change
from storage.models import Purge
from storage.queries import blobs

_FILES_AT_ONCE = 50


class PendingFiles:
    """The files that a command stores. Unlike a step it cannot be run again, so it keeps them open."""

    def __init__(self, services: Services, corpus_id: UUID) -> None:
        self._services, self._corpus_id = services, corpus_id
        self._files: dict[str, IO[bytes]] = {}
        self._open = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Discard what was not recorded after all, as when a request is refused or replayed."""
        await self._open.aclose()
        await discard(self._services, self._corpus_id, self._files)

    async def put(self, content: AsyncIterable[bytes]) -> str:
        held = self._services.blobs.put_and_hold(self._corpus_id, content)
        sha256, file = await self._open.enter_async_context(held)
        self._files[sha256] = file
        return sha256

    @asynccontextmanager
    async def change(self, cause: Cause) -> AsyncIterator[Change]:
        """Open a change during which all the files are in the store."""
        while True:
            async with self._services.ledger.change(self._corpus_id, cause) as change:
                if not (gone := await lost(self._services, self._corpus_id, self._files)):
                    yield change
                    return
            for sha256 in gone:
                self._files[sha256].seek(0)
                await self._services.blobs.put(self._corpus_id, pieces_in(self._files[sha256]))


async def lost(services: Services, corpus_id: UUID, hashes: Collection[str]) -> list[str]:
    """Return those of the files that have been removed since they were stored. Needs the corpus's lock."""
    if not (hashes and await Purge.exists(corpus_id=corpus_id)):
        return []
    return [sha256 for sha256 in hashes if not await services.blobs.has(corpus_id, sha256)]


async def discard(services: Services, corpus_id: UUID, hashes: Collection[str]) -> None:
    """Remove those of the files that no row names, if the corpus has had a purge whose text they may hold."""
    if not (hashes and await Purge.exists(corpus_id=corpus_id)):
        return
    candidates = sorted(await blobs.unnamed(corpus_id, hashes))
    for start in range(0, len(candidates), _FILES_AT_ONCE):
        async with services.ledger.lock(corpus_id):
            unnamed = await blobs.unnamed(corpus_id, candidates[start : start + _FILES_AT_ONCE])
            await services.blobs.delete(corpus_id, unnamed)
