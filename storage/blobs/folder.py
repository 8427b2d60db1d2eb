"""A blob store in a folder, which several hosts may share."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import IO
from uuid import UUID

from storage.blobs import BlobStore, hash_and_write, missing_blob_error, stream_path
from storage.files import scratch
from storage.files.privacy import PRIVATE_FOLDER, protect_blob_folder


class FolderBlobs(BlobStore):
    """A blob store that keeps each file at `<root>/<corpus id>/<first two digits of hash>/<hash>`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._incoming = root / "incoming"
        root.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        self._incoming.mkdir(PRIVATE_FOLDER, exist_ok=True)
        protect_blob_folder(root)
        self.sweep()

    @asynccontextmanager
    async def put_and_hold(
        self, corpus_id: UUID, content: AsyncIterable[bytes]
    ) -> AsyncIterator[tuple[str, IO[bytes]]]:
        with ExitStack() as held:
            with scratch.temporary_folder(self._incoming) as folder:
                handle, name = tempfile.mkstemp(dir=folder)
                file = held.enter_context(os.fdopen(handle, "w+b"))
                sha256 = await hash_and_write(content, file)
                await asyncio.to_thread(
                    self._move_into_place, file, Path(name), self._path(corpus_id, sha256)
                )
            yield sha256, file

    async def read(self, corpus_id: UUID, sha256: str) -> AsyncIterator[bytes]:
        async with self.local(corpus_id, sha256) as path:
            async for piece in stream_path(path):
                yield piece

    @asynccontextmanager
    async def local(self, corpus_id: UUID, sha256: str) -> AsyncIterator[Path]:
        path = self._path(corpus_id, sha256)
        if not await asyncio.to_thread(path.exists):
            # If the corpus's whole folder is gone this raises, and the work waits as for an outage.
            await asyncio.to_thread(path.parent.parent.stat)
            raise missing_blob_error(sha256)
        yield path

    async def has(self, corpus_id: UUID, sha256: str) -> bool:
        return await asyncio.to_thread(self._path(corpus_id, sha256).exists)

    async def stored(self, corpus_id: UUID) -> set[str]:
        files = (self.root / str(corpus_id)).glob("*/*")
        return await asyncio.to_thread(lambda: {path.name for path in files})

    async def delete(self, corpus_id: UUID, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            await asyncio.to_thread(self._path(corpus_id, sha256).unlink, missing_ok=True)

    def sweep(self) -> None:
        scratch.sweep(self._incoming)
        for path in filter(Path.is_file, self._incoming.iterdir()):  # Store format 1 left loose files here.
            path.unlink(missing_ok=True)

    async def check(self) -> None:
        await asyncio.to_thread(self._incoming.stat)

    async def close(self) -> None:
        """Do nothing: this store keeps nothing open."""

    def holds_any(self, corpus_ids: Iterable[UUID]) -> bool:
        """Return whether any of these corpora has a folder in the store."""
        return any((self.root / str(corpus_id)).is_dir() for corpus_id in corpus_ids)

    def _path(self, corpus_id: UUID, sha256: str) -> Path:
        return self.root / str(corpus_id) / sha256[:2] / sha256

    def _move_into_place(self, file: IO[bytes], temporary: Path, path: Path) -> None:
        """Move a temporary file to its final path, and sync the file and its folders to disk."""
        file.flush()
        os.fsync(file.fileno())
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
        temporary.replace(path)
        for folder in (path.parent, path.parent.parent, self.root):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
