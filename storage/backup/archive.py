"""Writes and reads a backup: one ZIP file, in the same format for every deployment.

It holds a manifest, the rows as a SQLite database, and the blobs. The rows can therefore be migrated like any
embedded store's, however old the backup is. The search index is left out, since it is rebuilt from them.

A `spool` is the temporary file that `rows.dump` writes and `rows.load` reads.
"""

import asyncio
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import UUID

from domain.audit.events import digest
from domain.errors import BadInput
from storage import database
from storage.backup import rows
from storage.blobs import BlobStore, hash_and_write, stream_file
from storage.database import formats
from storage.ledger.change import utc_now

_FORMAT = "leadline-backup"
_MANIFEST = "manifest.json"
_ROWS_FILE = "rows.sqlite"
_BLOB_PATH = re.compile(r"blobs/([0-9a-f-]{36})/([0-9a-f]{64})")
_USE_ANOTHER = "Use another backup."


async def add_blobs(archive: zipfile.ZipFile, blobs: BlobStore, spool: IO[bytes]) -> list[str]:
    """Add to the archive every stored file that the rows in the spool refer to.

    A file that is missing or does not match its hash is left out. Return the hashes of those files.
    """
    faulty = []
    for corpus_id, sha256 in sorted(await asyncio.to_thread(set, _referenced_blobs(spool))):
        try:
            async with blobs.local(corpus_id, sha256) as path:
                with path.open("rb") as file:
                    if await hash_and_write(stream_file(file)) != sha256:
                        raise BadInput("has been altered", _USE_ANOTHER)
                await asyncio.to_thread(archive.write, path, f"blobs/{corpus_id}/{sha256}")
        except BadInput:
            faulty.append(sha256)
    return faulty


async def add_rows(archive: zipfile.ZipFile, spool: IO[bytes], scratch: Path) -> None:
    """Add the spool's rows to the archive as a SQLite file, and then add the manifest.

    This opens that file as the process's database, so the caller must have closed the store's.
    """
    async with database.connect(scratch / _ROWS_FILE), database.transaction():
        await rows.load(spool)
    await asyncio.to_thread(archive.write, scratch / _ROWS_FILE, _ROWS_FILE, zipfile.ZIP_DEFLATED, 1)
    manifest = {"format": _FORMAT, "made": utc_now().isoformat(), "migrations": formats.known_migrations()}
    archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))


@contextmanager
def open_backup(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a backup for reading. Raise `BadInput` if it is no backup, is too new, or is damaged.

    Damage that is only found inside the block is raised as `BadInput` too.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = (
                json.loads(archive.read(_MANIFEST))
                if {_MANIFEST, _ROWS_FILE} <= {*archive.namelist()}
                else None
            )
            if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
                raise BadInput("is not a backup", "Give a file that `leadline backup` wrote.")
            if set(manifest["migrations"]) - set(formats.known_migrations()):
                raise BadInput("was made by a later release of Leadline", "Upgrade, and then restore it.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, json.JSONDecodeError) as error:
        raise BadInput(f"is damaged, or is not a backup ({error})", _USE_ANOTHER) from error


def identity_of(archive: zipfile.ZipFile) -> str:
    """Return a hash that distinguishes this backup from any other."""
    return digest(archive.read(_MANIFEST).hex(), archive.getinfo(_ROWS_FILE).CRC)


def corpora_with_blobs(archive: zipfile.ZipFile) -> set[UUID]:
    """Return the ids of the corpora that have blobs in the backup."""
    return {UUID(found[1]) for name in archive.namelist() if (found := _BLOB_PATH.fullmatch(name))}


async def extract_rows(archive: zipfile.ZipFile, spool: IO[bytes], scratch: Path) -> None:
    """Migrate the backup's rows to the current format, and dump them to the spool.

    This opens the backup's SQLite file as the process's database, so the caller must have closed the store's.
    """
    with archive.open(_ROWS_FILE) as packed, (scratch / _ROWS_FILE).open("wb") as file:
        await asyncio.to_thread(shutil.copyfileobj, packed, file)
    async with database.connect(scratch / _ROWS_FILE):
        await rows.dump(spool)


async def extract_blobs(archive: zipfile.ZipFile, blobs: BlobStore) -> None:
    """Copy the backup's blobs into the blob store. Raise `BadInput` if one does not match its hash."""
    for name in archive.namelist():
        if found := _BLOB_PATH.fullmatch(name):
            with archive.open(name) as packed:
                if await blobs.put(UUID(found[1]), stream_file(packed)) != found[2]:
                    raise BadInput(f"is damaged (its file {found[2]} has been altered)", _USE_ANOTHER)


def _referenced_blobs(spool: IO[bytes]) -> Iterator[tuple[UUID, str]]:
    """Yield the corpus id and hash of each blob that the spooled rows name."""
    for model, batch in rows.read_dump(spool):
        for row in batch if model.blob_columns else ():
            hashes = model.blobs_in(row[column] for column in model.blob_columns)
            yield from ((row["corpus_id"], sha256) for sha256 in hashes)
