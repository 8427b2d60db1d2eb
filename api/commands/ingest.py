"""`leadline ingest`."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

from tortoise.expressions import Subquery

from actors import jobs, search
from api.commands import DONE, FAILED, Store
from api.commands.output import count, notice, say, state, table
from api.commands.progress import show_progress
from api.wiring import working
from domain.errors import BadInput, ErrorCode, Refusal
from domain.jobs import LARGEST_BATCH, MEGABYTE
from domain.kinds import DocumentKind
from domain.states import DocumentState
from storage.models import Corpus, Document, JobFile


async def ingest(store: Store, paths: Sequence[Path], corpus: str, kind: DocumentKind | None) -> int:
    async with working(store.services, store.settings):
        documents = await take_in(store, paths, corpus, kind)
    return FAILED if any(document.state is DocumentState.FAILED for document in documents) else DONE


async def take_in(
    store: Store, paths: Sequence[Path], corpus: str, kind: DocumentKind | None
) -> list[Document]:
    """Submits the files, waits for them to settle, and reports on them. Workers must be running."""
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path, store.settings.data_dir)))
    if not files:
        raise Refusal(ErrorCode.INVALID, "There are no files in the folders that were given.")
    job_ids = []
    for start in range(0, len(files), LARGEST_BATCH):
        uploads = [_upload(file) for file in files[start : start + LARGEST_BATCH]]
        job_ids.append((await jobs.ingest(store.services, store.principal, corpus, uploads, kind=kind)).id)
    submitted = JobFile.filter(job_id__in=job_ids)
    await show_progress(Subquery(submitted.values("document_id")))
    documents = await Document.filter(id__in=Subquery(submitted.values("document_id"))).order_by("seq")
    _report(documents, known=await submitted.filter(duplicate=True).count())
    if shortfall := await search.shortfall(store.services, await Corpus.get(name=corpus)):
        notice(shortfall)
    return documents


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
        yield from (
            file for file in files if file.is_file() or not file.exists()
        )  # A broken link is reported.


def _upload(path: Path) -> jobs.Upload:
    async def content() -> AsyncIterator[bytes]:
        try:
            with await asyncio.to_thread(path.open, "rb") as file:
                while piece := await asyncio.to_thread(file.read, MEGABYTE):
                    yield piece
        except OSError as error:
            raise BadInput(
                f"could not be opened ({error.strerror})", "Check its path and permissions."
            ) from error

    name = os.fsencode(path.name).decode(errors="replace")
    return jobs.Upload(name, content(), path.stat().st_size if path.is_file() else None)


def _report(documents: Sequence[Document], known: int) -> None:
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
