"""`leadline backup` and `leadline restore`. Each has two databases to open, one after the other."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from api.commands import DONE, FAILED, Store, reindex, verify, with_store
from api.commands.output import notice, say
from api.settings import Settings
from api.wiring import open_store
from domain.errors import BadInput, ErrorCode, Refusal
from domain.jobs import MEGABYTE
from storage import archive, copying, database
from storage.models import Corpus, Job


async def backup(path: Path, settings: Settings) -> int:
    if os.path.lexists(path):  # noqa: ASYNC240
        raise Refusal(ErrorCode.INVALID, f"{path} is there already. Name a new file.")
    with _scratch(path.parent) as (scratch, spool):
        draft = scratch / "backup"
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w") as packed:
            async with open_store(settings) as services:
                await copying.dump(spool)
                faulty = await archive.add_blobs(packed, services.blobs, spool)
            await archive.add_rows(packed, spool, scratch)
        size = _keep(draft, path)
    say(f"The backup is in {path} ({size / MEGABYTE:,.1f} MB).")
    for blob in faulty:
        notice(f"It lacks the file {blob}, which is damaged or was purged meanwhile. Run `leadline verify`.")
    return FAILED if faulty else DONE


async def restore(path: Path, settings: Settings) -> int:
    if not os.access(path, os.R_OK) or os.path.isdir(path):  # noqa: ASYNC240, PTH112
        raise Refusal(ErrorCode.INVALID, f"{path} is not a file that can be read.")
    await with_store(_check_empty, settings)
    try:
        with archive.opened(path) as packed, _scratch(settings.data_dir) as (scratch, spool):
            await archive.take_rows(packed, spool, scratch)
            return await with_store(partial(_fill, packed, spool), settings)
    except BadInput as fault:
        raise Refusal(ErrorCode.CONFLICT, fault.about(str(path))) from fault


async def _fill(packed: zipfile.ZipFile, spool: IO[bytes], store: Store) -> int:
    """The rows go in at once, so a restore that is cut off before then can be run again."""
    await store.services.index.check()
    await archive.take_blobs(packed, store.services.blobs)
    async with database.transaction():
        await _check_empty(store)
        await copying.load(spool)
    say("The rows and files are restored. If what follows is cut off, `leadline reindex` finishes the job.")
    for corpus in await Corpus.all():
        await reindex.fill(store, corpus)
    return await verify.verify(store, None, None)


async def _check_empty(store: Store) -> int:
    if await Job.exists():
        raise Refusal(
            ErrorCode.CONFLICT,
            f"The store {store.settings.store_name} has documents. Restore into a new one.",
        )
    return DONE


@contextmanager
def _scratch(parent: Path) -> Iterator[tuple[Path, IO[bytes]]]:
    try:
        folder = tempfile.TemporaryDirectory(dir=parent, prefix=".leadline-")
    except OSError as error:
        raise Refusal(ErrorCode.INVALID, f"Nothing can be written in {parent}: {error.strerror}.") from error
    with folder, tempfile.TemporaryFile(dir=folder.name) as spool:
        yield Path(folder.name), spool


def _keep(draft: Path, path: Path) -> int:
    """Under its name, a backup is whole and on the disk. Returns its size."""
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    return draft.rename(path).stat().st_size
