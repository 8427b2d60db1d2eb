"""A blob store in an S3-compatible bucket. Uploads and downloads go through the disk, to bound memory."""

import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import UUID

from obstore.exceptions import BaseError

from domain.errors import BadInput, Unavailable
from storage.blobs import PIECE_BYTES, BlobStore, hash_and_write, missing_blob_error
from storage.blobs.cache import Cache
from storage.blobs.s3_settings import open_store
from storage.files.privacy import create_file

_MAX_CONCURRENT_PARTS = 4


class S3Blobs(BlobStore):
    """A blob store that keeps each file at `<prefix>/<corpus id>/<hash>` in a bucket."""

    def __init__(self, url: str, cache: Path) -> None:
        """Open the store at a URL of the form `s3://key:secret@bucket/prefix?endpoint=…&region=…`."""
        with _translate_errors():
            self._store = open_store(url)
        self._cache = Cache(cache)

    @asynccontextmanager
    async def put_and_hold(
        self, corpus_id: UUID, content: AsyncIterable[bytes]
    ) -> AsyncIterator[tuple[str, IO[bytes]]]:
        # The object is named by its hash, which is known only once all the content has been read.
        with tempfile.NamedTemporaryFile(dir=self._cache.folder) as file:
            sha256 = await hash_and_write(content, file)
            file.flush()
            with _translate_errors():
                await self._store.put_async(
                    f"{corpus_id}/{sha256}", Path(file.name), max_concurrency=_MAX_CONCURRENT_PARTS
                )
            yield sha256, file

    async def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        with _translate_errors():
            try:
                found = await self._store.get_async(f"{corpus_id}/{sha256}")
            except FileNotFoundError:
                if not await self._has_objects_under(str(corpus_id)):
                    raise Unavailable(
                        "The bucket has no files of this corpus. Check LEADLINE_BLOB_URL."
                    ) from None
                raise missing_blob_error(sha256) from None
            async for piece in found.stream(PIECE_BYTES):
                yield bytes(piece)

    def local(self, corpus_id: UUID, sha256: str) -> AbstractAsyncContextManager[Path]:
        async def download(path: Path) -> None:
            create_file(path)
            with path.open("wb") as file:
                if await hash_and_write(self.read(corpus_id, sha256), file) != sha256:
                    raise BadInput("has been altered in the store", missing_blob_error(sha256).remedy)

        return self._cache.copy_of(f"{corpus_id}-{sha256}", download)

    async def has(self, corpus_id: UUID, sha256: str) -> bool:
        with _translate_errors(), suppress(FileNotFoundError):
            return bool(await self._store.head_async(f"{corpus_id}/{sha256}"))
        return False

    async def stored(self, corpus_id: UUID) -> set[str]:
        with _translate_errors():
            pages = self._store.list(str(corpus_id))
            return {each["path"].rpartition("/")[2] async for page in pages for each in page}

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            with _translate_errors(), suppress(FileNotFoundError):
                await self._store.delete_async(f"{corpus_id}/{sha256}")
            self._cache.remove(f"{corpus_id}-{sha256}")

    def sweep(self) -> None:
        self._cache.sweep()

    async def check(self) -> None:
        with _translate_errors():
            await self._has_objects_under(None)

    async def close(self) -> None:
        self._cache.close()

    async def _has_objects_under(self, prefix: str | None) -> bool:
        return bool(await anext(self._store.list(prefix, chunk_size=1), None))


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Raise the block's S3 errors as `Unavailable`."""
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        cause = str(error).partition("\n")[0][:300]
        raise Unavailable(f"The file store cannot be used: {cause}") from error
