"""How a document comes by bytes that can be read: fetched, unlocked, or turned from pictures into a PDF."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path
from uuid import UUID

from actors import documents, unrecorded
from actors.admission import on_behalf_of
from actors.receipts import Request
from actors.services import Services, caused_by
from actors.steps import Handler, Run
from domain.access import Principal, Role
from domain.audit import digest
from domain.content import ContentType
from domain.errors import BadInput, ErrorCode, Refusal
from domain.jobs import check_page_count
from domain.states import DocumentState, Trigger
from domain.text import clean_filename, storable
from domain.urls import name_in, origin_of
from domain.work import Step
from engines import formats, pdf
from engines.pdf import normalising
from storage import scratch
from storage.blobs import pieces_of
from storage.models import Document


def readable(services: Services, document: Document) -> AbstractAsyncContextManager[Path]:
    blob = document.normalized_blob or document.blob
    assert blob, "a file that was not kept fails before it is read"
    return services.blobs.local(document.corpus_id, blob)


async def fetch(run: Run) -> None:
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


async def inspect(run: Run) -> None:
    services, started = run.services, run.now
    document = await Document.get(id=run.row.entity_id)
    async with readable(services, document) as path:
        content_type = await services.cpu.run(formats.detect, path)
        if content_type.is_picture:
            with _scratch_file(services) as made:
                await services.cpu.run(normalising.from_pictures, path, made)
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
        await documents.start_reading(change, document)


async def unlock(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    password: str,
    idempotency_key: str | None = None,
) -> Document:
    """The one command that works on a file itself: to leave it to an actor, the password would be written."""
    found = await Document.with_corpus(document_id)
    principal.require(Role.MANAGER, found.corpus.name)
    request = Request(idempotency_key, digest("unlock", found.id))
    async with unrecorded.Deposit(services, found.corpus_id) as deposit:
        blob = await _unlocked_copy(services, deposit, found, password) if found.locked else None
        async with deposit.change(caused_by(principal, Trigger.MANUAL)) as change:
            document = await Document.with_corpus(found.id)
            if not await request.earlier_result(change):
                if not (blob and document.locked):
                    raise Refusal(
                        ErrorCode.CONFLICT, f"{document.filename} is not a PDF that waits for its password."
                    )
                await documents.start_again(change, document, Step.INSPECT, "Unlocked.", normalized_blob=blob)
                await request.record(change, document.id)
    return await Document.with_corpus(found.id)


async def _unlocked_copy(
    services: Services, deposit: unrecorded.Deposit, document: Document, password: str
) -> str:
    async with readable(services, document) as path:
        with _scratch_file(services) as made, on_behalf_of(document.corpus_id):
            try:
                opened = await services.prompt_cpu.run(normalising.unlock, path, storable(password), made)
            except BadInput as fault:
                raise Refusal(ErrorCode.INVALID, fault.about(document.filename)) from fault
            if not opened:
                raise Refusal(ErrorCode.INVALID, f"That is not the password of {document.filename}.")
            return await deposit.put(pieces_of(made))


@contextmanager
def _scratch_file(services: Services) -> Iterator[Path]:
    with scratch.folder_in(services.data_dir) as folder:
        yield folder / "made.pdf"


HANDLERS = {Step.FETCH: Handler(fetch, documents.give_up), Step.INSPECT: Handler(inspect, documents.give_up)}
