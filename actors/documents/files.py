"""Gets a document's file ready to read: downloads it, converts a picture file to PDF, or unlocks it."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path
from uuid import UUID

from actors.documents import states
from actors.runtime import pending_files
from actors.runtime.commands import Idempotency, authorise
from actors.runtime.pool.scheduler import on_behalf_of
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.access.roles import Principal
from domain.audit.events import digest
from domain.documents.content import ContentType
from domain.documents.jobs import check_page_count
from domain.documents.notices import READER_VERSION
from domain.documents.states import DocumentState
from domain.documents.urls import name_from_url, origin_of
from domain.errors import BadInput, ErrorCode, Refusal
from domain.review.actions import Action
from domain.text.normalisation import clean_filename, storable
from domain.work import Step
from engines import formats, pdf
from engines.pdf import conversion
from storage.blobs import stream_path
from storage.files import scratch
from storage.ledger.change import Change
from storage.models import Document


def readable_path(services: Services, document: Document) -> AbstractAsyncContextManager[Path]:
    """Return a context manager that yields a local path to the document's file.

    If the file was converted or unlocked, the path is that of the resulting PDF.
    """
    blob = document.normalized_blob or document.blob
    assert blob, "a document with no stored file fails before it is read"
    return services.blobs.local(document.corpus_id, blob)


async def fetch(run: StepRun) -> None:
    """Run the step FETCH: download a document's URL, store the file, and queue INSPECT."""
    services, size = run.services, 0
    document = await Document.get(id=run.row.entity_id)

    async def counted(content: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        nonlocal size
        async for piece in content:
            size += len(piece)
            yield piece

    async with services.fetcher.open(document.source_url or "", services.largest_file) as download:
        blob = await run.store(counted(download.content))
    async with run.commit() as change:
        # Make a later upload of the same bytes return this document, unless another document has them.
        known = await Document.exists(corpus_id=document.corpus_id, identity=blob)
        await change.update(
            document,
            blob=blob,
            identity=document.identity if known else blob,
            file_size_bytes=size,
            charset=download.charset and storable(download.charset),
            **Document.named(clean_filename(download.filename or name_from_url(download.url))),
        )
        # File hosts redirect to URLs whose path is itself a secret, so only the final host is recorded.
        change.note(
            document, "FETCHED", url=document.shown_url, served_by=origin_of(download.url), sha256=blob
        )
        await change.enqueue(Step.INSPECT, document)


async def inspect(run: StepRun) -> None:
    """Run the step INSPECT: detect the file's format, convert a picture to PDF, and count the pages."""
    services, started = run.services, run.now
    document = await Document.get(id=run.row.entity_id)
    async with readable_path(services, document) as path:
        content_type = await services.cpu.run(formats.detect, path)
        if content_type.is_picture:
            with _scratch_file(services) as output:
                await services.cpu.run(conversion.convert_picture_file, path, output)
                document.normalized_blob = await run.store(stream_path(output))
    pages = None
    if content_type is ContentType.PDF or content_type.is_picture:
        async with readable_path(services, document) as path:
            pages = check_page_count(await services.cpu.run(pdf.count_pages, path))
    async with run.commit() as change:
        await change.move(
            document,
            DocumentState.NORMALIZED,
            detail={"contentType": content_type, "pages": pages},
            content_type=content_type,
            normalized_blob=document.normalized_blob,
            page_count=pages,
            reader_version=READER_VERSION,
            processing_started_at=started,
        )
        await states.start_reading(change, document)


async def unlock(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    password: str,
    idempotency_key: str | None = None,
) -> Document:
    """Decrypt a password-protected PDF, and restart the document's processing with the unlocked copy.

    The command decrypts the file itself, since leaving that to a step would mean storing the password.
    """
    command = await authorise(services, principal, Action.UNLOCK.role, Document, document_id)
    target = command.target
    idempotency = Idempotency(idempotency_key, digest("unlock", target.id), Document)
    async with pending_files.PendingFiles(services, target.corpus_id) as files:
        blob = await _store_unlocked_copy(services, files, target, password) if target.locked else None

        async def apply(change: Change, document: Document) -> Document:
            if not (blob and document.locked):
                raise Refusal(
                    ErrorCode.CONFLICT, f"{document.filename} is not a PDF that waits for its password."
                )
            await states.restart_ingestion(change, document, Step.INSPECT, "Unlocked.", normalized_blob=blob)
            return document

        await command.run(apply, idempotency=idempotency, files=files)
    # Reload the document, since it became unsettled as the transaction closed.
    return await Document.with_corpus(target.id)


async def _store_unlocked_copy(
    services: Services, files: pending_files.PendingFiles, document: Document, password: str
) -> str:
    """Store a decrypted copy of the document's PDF, and return its SHA-256. Refuse a wrong password."""
    async with readable_path(services, document) as path:
        with _scratch_file(services) as output, on_behalf_of(document.corpus_id):
            try:
                opened = await services.interactive_cpu.run(
                    conversion.unlock, path, storable(password), output
                )
            except BadInput as fault:
                raise Refusal(ErrorCode.INVALID, fault.about(document.filename)) from fault
            if not opened:
                raise Refusal(ErrorCode.INVALID, f"That is not the password of {document.filename}.")
            return await files.put(stream_path(output))


@contextmanager
def _scratch_file(services: Services) -> Iterator[Path]:
    """Yield a path for a temporary PDF, which is deleted after the block."""
    with scratch.temporary_folder(services.data_dir) as folder:
        yield folder / "made.pdf"
