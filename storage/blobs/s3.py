"""Blobs in an S3-compatible bucket. They pass through the disk both ways, and never sit whole in memory."""

import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import UUID

from obstore.exceptions import BaseError

from domain.errors import BadInput, Unavailable
from storage.blobs import PIECE, BlobStore, missing, pour
from storage.blobs.cache import Cache
from storage.blobs.s3_settings import open_store
from storage.files.privacy import create_file

_PARTS_AT_ONCE = 4


class S3Blobs(BlobStore):
    def __init__(self, url: str, cache: Path) -> None:
        """`s3://key:secret@bucket/prefix?endpoint=…&region=…`"""
        with _reaching():
            self._store = open_store(url)
        self._cache = Cache(cache)

    @asynccontextmanager
    async def put_and_hold(
        self, corpus_id: UUID, content: AsyncIterable[bytes]
    ) -> AsyncIterator[tuple[str, IO[bytes]]]:
        # Its name is not known until all of it has been seen.
        with tempfile.NamedTemporaryFile(dir=self._cache.folder) as file:
            sha256 = await pour(content, file)
            file.flush()
            with _reaching():
                await self._store.put_async(
                    f"{corpus_id}/{sha256}", Path(file.name), max_concurrency=_PARTS_AT_ONCE
                )
            yield sha256, file

    async def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        with _reaching():
            try:
                found = await self._store.get_async(f"{corpus_id}/{sha256}")
            except FileNotFoundError:
                if not await self._any_under(str(corpus_id)):
                    raise Unavailable(
                        "The bucket has no files of this corpus. Check LEADLINE_BLOB_URL."
                    ) from None
                raise missing(sha256) from None
            async for piece in found.stream(PIECE):
                yield bytes(piece)

    def local(self, corpus_id: UUID, sha256: str) -> AbstractAsyncContextManager[Path]:
        async def download(path: Path) -> None:
            create_file(path)
            with path.open("wb") as file:
                if await pour(self.read(corpus_id, sha256), file) != sha256:
                    raise BadInput("has been altered in the store", missing(sha256).remedy)

        return self._cache.copy_of(f"{corpus_id}-{sha256}", download)

    async def has(self, corpus_id: UUID, sha256: str) -> bool:
        with _reaching(), suppress(FileNotFoundError):
            return bool(await self._store.head_async(f"{corpus_id}/{sha256}"))
        return False

    async def stored(self, corpus_id: UUID) -> set[str]:
        with _reaching():
            pages = self._store.list(str(corpus_id))
            return {each["path"].rpartition("/")[2] async for page in pages for each in page}

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            with _reaching(), suppress(FileNotFoundError):
                await self._store.delete_async(f"{corpus_id}/{sha256}")
            self._cache.remove(f"{corpus_id}-{sha256}")

    def sweep(self) -> None:
        self._cache.sweep()

    async def check(self) -> None:
        with _reaching():
            await self._any_under(None)

    async def close(self) -> None:
        self._cache.close()

    async def _any_under(self, prefix: str | None) -> bool:
        return bool(await anext(self._store.list(prefix, chunk_size=1), None))


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        cause = str(error).partition("\n")[0][:300]
        raise Unavailable(f"The file store cannot be used: {cause}") from error
