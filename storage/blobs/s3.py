"""Blobs in an S3-compatible bucket. They pass through the disk both ways, and never sit whole in memory."""

import os
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import UUID

from obstore.exceptions import BaseError
from obstore.store import S3Store

from domain.errors import BadInput, Unavailable
from storage.blobs import PIECE, missing, pour
from storage.blobs.cache import Cache

_PARTS_AT_ONCE = 4
# With none of these, the library would go looking for a cloud's metadata service.
_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")


class S3Blobs:
    def __init__(self, url: str, cache: Path) -> None:
        """`s3://key:secret@bucket/prefix?endpoint=…&region=…`"""
        self._store = _open(url)
        self._cache = Cache(cache)

    async def put(self, corpus_id: UUID, content: AsyncIterable[bytes]) -> str:
        # Its name is not known until all of it has been seen.
        with tempfile.NamedTemporaryFile(dir=self._cache.folder) as file:
            sha256 = await pour(content, file)
            file.flush()
            with _reaching():
                await self._store.put_async(
                    f"{corpus_id}/{sha256}", Path(file.name), max_concurrency=_PARTS_AT_ONCE
                )
        return sha256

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
            with path.open("wb") as file:
                if await pour(self.read(corpus_id, sha256), file) != sha256:
                    raise BadInput("has been altered in the store", missing(sha256).remedy)

        return self._cache.copy_of(f"{corpus_id}/{sha256}", download)

    async def stored(self, corpus_id: UUID) -> dict[str, float]:
        with _reaching():
            return {
                each["path"].rpartition("/")[2]: each["last_modified"].timestamp()
                async for page in self._store.list(str(corpus_id))
                for each in page
            }

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            with _reaching(), suppress(FileNotFoundError):
                await self._store.delete_async(f"{corpus_id}/{sha256}")
            self._cache.forget(f"{corpus_id}/{sha256}")

    async def check(self) -> None:
        with _reaching():
            await self._any_under(None)

    async def close(self) -> None:
        self._cache.close()

    async def _any_under(self, prefix: str | None) -> bool:
        return bool(await anext(self._store.list(prefix, chunk_size=1), None))


def _open(url: str) -> S3Store:
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    is_on_instance = options.pop("credentials", None) == "instance"
    if parts.username:
        options |= {
            "access_key_id": unquote(parts.username),
            "secret_access_key": unquote(parts.password or ""),
        }
    elif not (is_on_instance or any(map(os.environ.get, _CREDENTIALS))):
        raise Unavailable(
            "LEADLINE_BLOB_URL has no credentials. Give them as s3://key:secret@bucket or in AWS's "
            "variables, or add ?credentials=instance to use the machine's own role."
        )
    with _reaching():
        return S3Store(
            parts.hostname,
            prefix=parts.path.strip("/") or None,
            config=options,  # type: ignore[arg-type]
            # `timeout` covers a whole download, so it is silence that is limited.
            client_options={
                "allow_http": options.get("endpoint", "").startswith("http://"),
                "timeout": timedelta(hours=1),
                "read_timeout": timedelta(seconds=60),
            },
            # The work table does the waiting.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=20)},
        )


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        cause = str(error).partition("\n")[0][:300]
        raise Unavailable(f"The file store cannot be used: {cause}") from error
