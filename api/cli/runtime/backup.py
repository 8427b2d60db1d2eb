"""Writes a store to a ZIP file and restores it, for `leadline backup` and `leadline restore`.

Each opens the store's database and the backup's SQLite file in turn, never both at once. Working files are
kept in the data folder, where a purge finds them if the command is killed.
"""

import asyncio
import os
import tempfile
import zipfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from actors.audit import erase
from api.cli.audit import purge, verify
from api.cli.core.output import notice, say
from api.cli.core.runner import DONE, FAILED, Store, with_store
from api.cli.search import reindex
from api.settings import Settings
from api.wiring import open_store
from domain.documents.jobs import MEGABYTE
from domain.errors import BadInput, ErrorCode, Refusal
from storage import database
from storage.backup import archive, lock, rows
from storage.files import scratch
from storage.files.atomic import PendingFile, pending_file
from storage.files.privacy import PRIVATE_FILE
from storage.models import Corpus, Job, Purge, Restoration

_POLL_SECONDS = 0.5


async def backup(path: Path, settings: Settings) -> int:
    """Write the store to a new ZIP file, starting again if a document is purged meanwhile."""
    if os.path.lexists(path):  # noqa: ASYNC240
        raise Refusal(ErrorCode.INVALID, f"{path} is there already. Name a new file.")
    async with open_store(settings):  # The store must exist, and be migrated, before it can be locked.
        pass
    async with _block_purges(settings):
        while (faulty := await _try_backup(path, settings)) is None:
            notice("A document was purged meanwhile. Starting again, so that the backup is without it.")
    say(f"The backup is in {path} ({path.stat().st_size / MEGABYTE:,.1f} MB).")  # noqa: ASYNC240
    for blob in faulty:
        notice(f"It lacks the file {blob}, which is damaged or missing. Run `leadline verify`.")
    return FAILED if faulty else DONE


async def _try_backup(path: Path, settings: Settings) -> list[str] | None:
    """Make one attempt at a backup, and return the blobs that were left out as damaged or missing.

    The rows of any unfinished purge are deleted first. If another purge begins during the attempt, write no
    file and return None.
    """
    with _workspace(settings) as (folder, spool), _pending_archive(path, folder) as draft:
        async with open_store(settings) as services:
            purges = await Purge.all()
            for unfinished in (each for each in purges if not each.compacted):
                await erase.erase(services, unfinished)
            await rows.dump(spool)
            if await Purge.all().count() > len(purges):
                return None
        with zipfile.ZipFile(draft.file, "w") as zip_file:
            await archive.add_rows(zip_file, spool, folder)
            async with open_store(settings) as services:
                faulty = await archive.add_blobs(zip_file, services.blobs, spool)
                zip_file.close()
                await asyncio.to_thread(draft.sync)
                if await Purge.all().count() > len(purges):
                    return None
                draft.publish()
    return faulty


async def restore(path: Path, settings: Settings) -> int:
    """Restore a backup into an empty store. After an interruption, resume from the last completed stage."""
    if not os.access(path, os.R_OK) or os.path.isdir(path):  # noqa: ASYNC240, PTH112
        raise Refusal(ErrorCode.INVALID, f"{path} is not a file that can be read.")
    try:
        with archive.open_backup(path) as zip_file:
            identity = archive.identity_of(zip_file)
            async with open_store(settings):
                if not (has_rows := await Restoration.exists(id=identity, has_rows=True)):
                    await _check_empty(settings)
            if not has_rows:
                async with _block_purges(settings):
                    await _unpack(zip_file, identity, settings)
    except BadInput as fault:
        raise Refusal(ErrorCode.CONFLICT, fault.about(str(path))) from fault
    return await with_store(partial(_finish_restore, identity), settings)


async def _unpack(zip_file: zipfile.ZipFile, identity: str, settings: Settings) -> None:
    """Copy the backup's files into the store, and then load all its rows in one transaction."""
    with _workspace(settings) as (folder, spool):
        await archive.extract_rows(zip_file, spool, folder)
        async with open_store(settings) as services:
            await services.index.check()
            with_blobs = archive.corpora_with_blobs(zip_file)
            # A corpus that has files here already may be another store's, in a bucket that both use.
            new = [id_ for id_ in with_blobs if not await services.blobs.stored(id_)]
            await Restoration.get_or_create({"corpus_ids": list(map(str, new))}, id=identity)
            await archive.extract_blobs(zip_file, services.blobs)
            async with database.transaction():
                await _check_empty(settings)
                # Delete the files of interrupted uploads: once their corpus is gone, no purge finds them.
                for id_ in {corpus.id for corpus in await Corpus.all()} - with_blobs:
                    await services.blobs.delete(id_, await services.blobs.stored(id_))
                await rows.load(spool)
                await Restoration.filter(id=identity).update(has_rows=True)
    say("The rows and files are restored.")


async def _finish_restore(identity: str, store: Store) -> int:
    """Index the restored corpora, finish their pending purges, and return the exit status of `verify`."""
    for corpus in await Corpus.all():
        await reindex.index_restored(store, corpus)
        await purge.wait_until_finished(store, corpus.id)
    status = await verify.verify(store, None, None)
    await Restoration.filter(id=identity).delete()
    return status


async def _check_empty(settings: Settings) -> None:
    if await Job.exists():
        raise Refusal(
            ErrorCode.CONFLICT, f"The store {settings.store_name} has documents. Restore into a new one."
        )


@asynccontextmanager
async def _block_purges(settings: Settings) -> AsyncIterator[None]:
    """Keep any purge from finishing during the block. If one is finishing now, wait for it first."""
    has_warned = False
    while True:
        async with lock.try_acquire(settings.database, shared=True) as is_held:
            if is_held:
                yield
                return
        if not has_warned:
            notice("Waiting for a purge to end.")
        has_warned = True
        await asyncio.sleep(_POLL_SECONDS)


@contextmanager
def _workspace(settings: Settings) -> Iterator[tuple[Path, IO[bytes]]]:
    """Yield a temporary folder inside the data folder, and an open temporary file to dump rows into."""
    with scratch.temporary_folder(settings.data_dir) as folder, tempfile.TemporaryFile(dir=folder) as spool:
        yield folder, spool


@contextmanager
def _pending_archive(path: Path, workspace: Path) -> Iterator[PendingFile]:
    """Yield the backup's file, which appears at `path` only once it is published."""
    with ExitStack() as stack:
        try:
            draft = stack.enter_context(pending_file(path, PRIVATE_FILE))
        except OSError as error:
            problem = f"Nothing can be written in {path.parent}: {error.strerror}."
            raise Refusal(ErrorCode.INVALID, problem) from error
        if draft.folder:
            scratch.tie(workspace, draft.folder)
        yield draft
