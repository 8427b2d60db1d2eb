"""Adds documents to a corpus and waits for them to settle, for `leadline ingest` and `leadline unlock`."""

import os
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from pathlib import Path

from tortoise.expressions import Subquery

from actors.documents.files import unlock as unlock_document
from actors.documents.ingest import Upload
from actors.documents.ingest import ingest as create_job
from actors.search import queries
from api.cli.core.lookup import find_document
from api.cli.core.output import coloured_state, count, notice, say, table
from api.cli.core.progress import settle_with_attachments
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.documents.jobs import MAX_BATCH_FILES
from domain.documents.kinds import DocumentKind
from domain.documents.notices import NoticeKind
from domain.documents.states import DocumentState
from domain.errors import BadInput, ErrorCode, Refusal
from storage.blobs import stream_path
from storage.models import Corpus, Document, JobFile, Notice
from storage.queries.generations import of_current_generation

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


async def ingest(store: Store, names: Sequence[str], corpus: str, kind: DocumentKind | None) -> int:
    """Ingest files, folders and URLs with a worker in this process, and report on each document."""
    async with foreground_worker(store.services, store.settings):
        return await submit_and_wait(store, names, corpus, kind)


async def unlock(store: Store, name: str, corpus: str | None, password: str) -> int:
    """Unlock a password-protected PDF, and run a worker until it has settled."""
    document = await find_document(name, corpus)
    async with foreground_worker(store.services, store.settings):
        await unlock_document(store.services, store.principal, document.id, password)
        return await _wait_and_report(Subquery(Document.filter(id=document.id).values("id")), duplicates=0)


async def submit_and_wait(store: Store, names: Sequence[str], corpus: str, kind: DocumentKind | None) -> int:
    """Submit files, folders and URLs, wait until their documents have settled, and print their states.

    The caller must already be running a worker.
    """
    found = list(
        dict.fromkeys(each for name in names for each in _expand_source(name, store.settings.data_dir))
    )
    if not found:
        raise Refusal(ErrorCode.INVALID, "There are no files in the folders that were given.")
    job_ids = []
    for start in range(0, len(found), MAX_BATCH_FILES):
        batch = [
            _as_upload(each) if isinstance(each, Path) else each
            for each in found[start : start + MAX_BATCH_FILES]
        ]
        job_ids.append((await create_job(store.services, store.principal, corpus, batch, kind=kind)).id)
    submitted = JobFile.filter(job_id__in=job_ids)
    status = await _wait_and_report(
        Subquery(submitted.values("document_id")), await submitted.filter(duplicate=True).count()
    )
    if shortfall := await queries.degradation_notice(store.services, await Corpus.get(name=corpus)):
        notice(shortfall)
    return status


async def _wait_and_report(document_ids: Subquery, duplicates: int) -> int:
    """Wait for the documents to settle, print their states, and return `FAILED` if any has failed.

    `duplicates` is the number of submitted files that the corpus already had.
    """
    documents = await settle_with_attachments(document_ids)
    table(
        ("Document", "State", "Pages", "Passages", ""),
        (
            (each.filename, coloured_state(each.state), each.page_count, each.chunk_count, each.state_reason)
            for each in documents
        ),
    )
    await _warn_of_hidden_text(documents)
    failed = sum(document.state is DocumentState.FAILED for document in documents)
    already = f" {count(duplicates, 'file was', 'files were')} already in the corpus." if duplicates else ""
    say(f"\n{count(len(documents), 'document')} settled, {failed or 'none'} failed.{already}")
    return FAILED if failed else DONE


async def _warn_of_hidden_text(documents: Sequence[Document]) -> None:
    """Name the documents that hold hidden text, which the original file still has."""
    hidden = Notice.filter(of_current_generation(), kind=NoticeKind.HIDDEN_TEXT)
    ids = {id_ for (id_,) in await hidden.distinct().values_list("document_id")}
    for each in documents:
        if each.id in ids:
            say(f"{each.filename} holds hidden text, which was left out.", "yellow")


def _expand_source(name: str, data_dir: Path) -> Iterable[Path | str]:
    """Return what one argument stands for: a URL, a file, or the files under a folder."""
    if _URL.match(name):
        return [name]
    if not name or not os.path.lexists(name):
        raise Refusal(ErrorCode.INVALID, f"The path {name!r} does not exist.")
    return _files_in(Path(name), data_dir)


def _files_in(path: Path, data_dir: Path) -> Iterator[Path]:
    """Yield a file itself, or a folder's files in name order, skipping hidden ones and the data folder."""
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path, onerror=lambda error: notice(f"Skipped: {error}")):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and not data_dir.samefile(Path(folder, name))
        )
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        # Skip pipes and devices, which may never end. Keep a broken link, so that it is reported as failed.
        yield from (file for file in files if file.is_file() or not file.exists())


def _as_upload(path: Path) -> Upload:
    """Wrap a local file as an upload, which opens the file only when its content is read."""

    async def content() -> AsyncIterator[bytes]:
        try:
            async for piece in stream_path(path):
                yield piece
        except OSError as error:
            raise BadInput(
                f"could not be opened ({error.strerror})", "Check its path and permissions."
            ) from error

    name = os.fsencode(path.name).decode(errors="replace")
    return Upload(name, content(), path.stat().st_size if path.is_file() else None)
