"""`leadline backup` and `leadline restore`. Each has two databases to open, one after the other.

Their working files are in the data folder, where a purge finds them if the command is killed.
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
    if os.path.lexists(path):  # noqa: ASYNC240
        raise Refusal(ErrorCode.INVALID, f"{path} is there already. Name a new file.")
    async with open_store(settings):  # It must be there, and up to date, before it can be locked.
        pass
    async with _keeping_purges_waiting(settings):
        while (faulty := await _try_backup(path, settings)) is None:
            notice("A document was purged meanwhile. Starting again, so that the backup is without it.")
    say(f"The backup is in {path} ({path.stat().st_size / MEGABYTE:,.1f} MB).")  # noqa: ASYNC240
    for blob in faulty:
        notice(f"It lacks the file {blob}, which is damaged or missing. Run `leadline verify`.")
    return FAILED if faulty else DONE


async def _try_backup(path: Path, settings: Settings) -> list[str] | None:
    """Return the files that had to be left out, or None if a purge began, and so nothing was kept."""
    with _workspace(settings) as (folder, spool), _draft(path, folder) as draft:
        async with open_store(settings) as services:
            purges = await Purge.all()
            for unfinished in (each for each in purges if not each.compacted):
                await erase.erase(services, unfinished)
            await rows.dump(spool)
            if await Purge.all().count() > len(purges):
                return None
        with zipfile.ZipFile(draft.file, "w") as packed:
            await archive.add_rows(packed, spool, folder)
            async with open_store(settings) as services:
                faulty = await archive.add_blobs(packed, services.blobs, spool)
                packed.close()
                await asyncio.to_thread(draft.sync)
                if await Purge.all().count() > len(purges):
                    return None
                draft.publish()
    return faulty


async def restore(path: Path, settings: Settings) -> int:
    """Run again after an interruption, it goes on from the last part that it completed."""
    if not os.access(path, os.R_OK) or os.path.isdir(path):  # noqa: ASYNC240, PTH112
        raise Refusal(ErrorCode.INVALID, f"{path} is not a file that can be read.")
    try:
        with archive.opened(path) as packed:
            identity = archive.identity_of(packed)
            async with open_store(settings):
                if not (has_rows := await Restoration.exists(id=identity, has_rows=True)):
                    await _check_empty(settings)
            if not has_rows:
                async with _keeping_purges_waiting(settings):
                    await _unpack(packed, identity, settings)
    except BadInput as fault:
        raise Refusal(ErrorCode.CONFLICT, fault.about(str(path))) from fault
    return await with_store(partial(_complete, identity), settings)


async def _unpack(packed: zipfile.ZipFile, identity: str, settings: Settings) -> None:
    """Store the files, and then all the rows at once."""
    with _workspace(settings) as (folder, spool):
        await archive.take_rows(packed, spool, folder)
        async with open_store(settings) as services:
            await services.index.check()
            with_blobs = archive.corpora_with_blobs(packed)
            # A corpus that has files here already may be another store's, in a bucket that both use.
            new = [id_ for id_ in with_blobs if not await services.blobs.stored(id_)]
            await Restoration.get_or_create({"corpus_ids": list(map(str, new))}, id=identity)
            await archive.take_blobs(packed, services.blobs)
            async with database.transaction():
                await _check_empty(settings)
                # Uploads that were cut off. With their corpus gone, no purge would look.
                for id_ in {corpus.id for corpus in await Corpus.all()} - with_blobs:
                    await services.blobs.delete(id_, await services.blobs.stored(id_))
                await rows.load(spool)
                await Restoration.filter(id=identity).update(has_rows=True)
    say("The rows and files are restored.")


async def _complete(identity: str, store: Store) -> int:
    for corpus in await Corpus.all():
        await reindex.fill(store, corpus)
        await purge.finish(store, corpus.id)
    status = await verify.verify(store, None, None)
    await Restoration.filter(id=identity).delete()
    return status


async def _check_empty(settings: Settings) -> None:
    if await Job.exists():
        raise Refusal(
            ErrorCode.CONFLICT, f"The store {settings.store_name} has documents. Restore into a new one."
        )


@asynccontextmanager
async def _keeping_purges_waiting(settings: Settings) -> AsyncIterator[None]:
    has_said = False
    while True:
        async with lock.attempt(settings.database, shared=True) as is_held:
            if is_held:
                yield
                return
        if not has_said:
            notice("Waiting for a purge to end.")
        has_said = True
        await asyncio.sleep(_POLL_SECONDS)


@contextmanager
def _workspace(settings: Settings) -> Iterator[tuple[Path, IO[bytes]]]:
    with scratch.folder_in(settings.data_dir) as folder, tempfile.TemporaryFile(dir=folder) as spool:
        yield folder, spool


@contextmanager
def _draft(path: Path, workspace: Path) -> Iterator[PendingFile]:
    with ExitStack() as stack:
        try:
            draft = stack.enter_context(pending_file(path, PRIVATE_FILE))
        except OSError as error:
            problem = f"Nothing can be written in {path.parent}: {error.strerror}."
            raise Refusal(ErrorCode.INVALID, problem) from error
        if draft.folder:
            scratch.tie(workspace, draft.folder)
        yield draft
