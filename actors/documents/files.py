"""How a document comes by bytes that can be read: fetched, unlocked, or turned from pictures into a PDF."""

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
from domain.documents.states import DocumentState
from domain.documents.urls import name_in, origin_of
from domain.errors import BadInput, ErrorCode, Refusal
from domain.review.actions import Action
from domain.text.normalisation import clean_filename, storable
from domain.work import Step
from engines import formats, pdf
from engines.pdf import conversion
from storage.blobs import pieces_of
from storage.files import scratch
from storage.ledger.change import Change
from storage.models import Document


def readable(services: Services, document: Document) -> AbstractAsyncContextManager[Path]:
    blob = document.normalized_blob or document.blob
    assert blob, "a file that was not kept fails before it is read"
    return services.blobs.local(document.corpus_id, blob)


async def fetch(run: StepRun) -> None:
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
        # From now on an upload of these bytes returns this document, unless an earlier one has them.
        known = await Document.exists(corpus_id=document.corpus_id, identity=blob)
        await change.update(
            document,
            blob=blob,
            identity=document.identity if known else blob,
            file_size_bytes=size,
            charset=download.charset and storable(download.charset),
            **Document.named(clean_filename(download.filename or name_in(download.url))),
        )
        # File hosts redirect to addresses whose very path is a key, so only the host that answered is kept.
        change.note(
            document, "FETCHED", url=document.shown_url, served_by=origin_of(download.url), sha256=blob
        )
        await change.enqueue(Step.INSPECT, document)


async def inspect(run: StepRun) -> None:
    services, started = run.services, run.now
    document = await Document.get(id=run.row.entity_id)
    async with readable(services, document) as path:
        content_type = await services.cpu.run(formats.detect, path)
        if content_type.is_picture:
            with _scratch_file(services) as made:
                await services.cpu.run(conversion.convert_picture_file, path, made)
                document.normalized_blob = await run.store(pieces_of(made))
    pages = None
    if content_type is ContentType.PDF or content_type.is_picture:
        async with readable(services, document) as path:
            pages = check_page_count(await services.cpu.run(pdf.count_pages, path))
    async with run.commit() as change:
        await change.move(
            document,
            DocumentState.NORMALIZED,
            detail={"contentType": content_type, "pages": pages},
            content_type=content_type,
            normalized_blob=document.normalized_blob,
            page_count=pages,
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
    """The one command that works on a file itself: to leave it to an actor, the password would be written."""
    command = await authorise(services, principal, Action.UNLOCK.role, Document, document_id)
    found = command.target
    idempotency = Idempotency(idempotency_key, digest("unlock", found.id), Document)
    async with pending_files.PendingFiles(services, found.corpus_id) as files:
        blob = await _unlocked_copy(services, files, found, password) if found.locked else None

        async def apply(change: Change, document: Document) -> Document:
            if not (blob and document.locked):
                raise Refusal(
                    ErrorCode.CONFLICT, f"{document.filename} is not a PDF that waits for its password."
                )
            await states.start_again(change, document, Step.INSPECT, "Unlocked.", normalized_blob=blob)
            return document

        await command.run(apply, idempotency=idempotency, files=files)
    return await Document.with_corpus(found.id)  # It became unsettled as the change closed.


async def _unlocked_copy(
    services: Services, files: pending_files.PendingFiles, document: Document, password: str
) -> str:
    async with readable(services, document) as path:
        with _scratch_file(services) as made, on_behalf_of(document.corpus_id):
            try:
                opened = await services.prompt_cpu.run(conversion.unlock, path, storable(password), made)
            except BadInput as fault:
                raise Refusal(ErrorCode.INVALID, fault.about(document.filename)) from fault
            if not opened:
                raise Refusal(ErrorCode.INVALID, f"That is not the password of {document.filename}.")
            return await files.put(pieces_of(made))


@contextmanager
def _scratch_file(services: Services) -> Iterator[Path]:
    with scratch.folder_in(services.data_dir) as folder:
        yield folder / "made.pdf"
