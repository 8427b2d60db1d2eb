"""`leadline ingest` and `leadline unlock`."""

import os
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from pathlib import Path

from tortoise.expressions import Subquery

from actors.documents import files as document_files
from actors.documents import ingest as document_ingest
from actors.search import queries
from api.cli.core.lookup import find_document
from api.cli.core.output import count, notice, say, state, table
from api.cli.core.progress import show_progress
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import working_in_foreground
from domain.documents.jobs import LARGEST_BATCH
from domain.documents.kinds import DocumentKind
from domain.documents.states import DocumentState
from domain.errors import BadInput, ErrorCode, Refusal
from storage.blobs import pieces_of
from storage.models import Corpus, Document, JobFile

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


async def ingest(store: Store, names: Sequence[str], corpus: str, kind: DocumentKind | None) -> int:
    async with working_in_foreground(store.services, store.settings):
        return await take_in(store, names, corpus, kind)


async def unlock(store: Store, name: str, corpus: str | None, password: str) -> int:
    document = await find_document(name, corpus)
    async with working_in_foreground(store.services, store.settings):
        await document_files.unlock(store.services, store.principal, document.id, password)
        return await _see_through(Subquery(Document.filter(id=document.id).values("id")), known=0)


async def take_in(store: Store, names: Sequence[str], corpus: str, kind: DocumentKind | None) -> int:
    """Submits files, folders and URLs, waits for them to settle, and reports. Workers must be running."""
    found = list(dict.fromkeys(each for name in names for each in _expand(name, store.settings.data_dir)))
    if not found:
        raise Refusal(ErrorCode.INVALID, "There are no files in the folders that were given.")
    job_ids = []
    for start in range(0, len(found), LARGEST_BATCH):
        batch = [
            _upload(each) if isinstance(each, Path) else each for each in found[start : start + LARGEST_BATCH]
        ]
        job_ids.append(
            (await document_ingest.ingest(store.services, store.principal, corpus, batch, kind=kind)).id
        )
    submitted = JobFile.filter(job_id__in=job_ids)
    status = await _see_through(
        Subquery(submitted.values("document_id")), await submitted.filter(duplicate=True).count()
    )
    if shortfall := await queries.shortfall(store.services, await Corpus.get(name=corpus)):
        notice(shortfall)
    return status


async def _see_through(document_ids: Subquery, known: int) -> int:
    await show_progress(document_ids)
    documents = await Document.filter(id__in=document_ids).order_by("seq")
    table(
        ("Document", "State", "Pages", "Passages", ""),
        (
            (each.filename, state(each.state), each.page_count, each.chunk_count, each.state_reason)
            for each in documents
        ),
    )
    failed = sum(document.state is DocumentState.FAILED for document in documents)
    already = f" {count(known, 'file was', 'files were')} already in the corpus." if known else ""
    say(f"\n{count(len(documents), 'document')} settled, {failed or 'none'} failed.{already}")
    return FAILED if failed else DONE


def _expand(name: str, data_dir: Path) -> Iterable[Path | str]:
    if _URL.match(name):
        return [name]
    if not name or not os.path.lexists(name):
        raise Refusal(ErrorCode.INVALID, f"The path {name!r} does not exist.")
    return _files_in(Path(name), data_dir)


def _files_in(path: Path, data_dir: Path) -> Iterator[Path]:
    """A folder's files in order of name, without hidden ones and without the store itself."""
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
        # Not pipes or devices, which may never end. A broken link goes in, to be reported.
        yield from (file for file in files if file.is_file() or not file.exists())


def _upload(path: Path) -> document_ingest.Upload:
    async def content() -> AsyncIterator[bytes]:
        try:
            async for piece in pieces_of(path):
                yield piece
        except OSError as error:
            raise BadInput(
                f"could not be opened ({error.strerror})", "Check its path and permissions."
            ) from error

    name = os.fsencode(path.name).decode(errors="replace")
    return document_ingest.Upload(name, content(), path.stat().st_size if path.is_file() else None)
