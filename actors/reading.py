"""The steps that take a document from its bytes to its text, chunks and images."""

import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from actors import documents, images, tasks
from actors.steps import Handler, Run
from domain.audit import Relation
from domain.chunking import Span, chunk
from domain.citations import pages_of
from domain.content import ContentType, DocumentText, PageReading, Picture, ReadMethod
from domain.errors import BadInput
from domain.kinds import detect_kind
from domain.states import DocumentState
from domain.text import content_hash
from domain.work import Step
from engines import formats, layout, pdf
from storage.blobs import whole
from storage.ledger import Change
from storage.models import Chunk, Document, Page, PageContent, Task, Text, Work
from storage.searchable import of_document

PAGES_IN_RANGE = 8
_CHECKPOINT_SECONDS = 0.5


async def inspect(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    started, cpu = run.now, run.services.cpu
    async with _original(run, document) as path:
        content_type = await cpu.run(formats.detect, path)
        pages = await cpu.run(pdf.count_pages, path) if content_type is ContentType.PDF else None
    async with run.commit() as change:
        await change.move(
            document,
            DocumentState.NORMALIZED,
            detail={"contentType": content_type, "pages": pages},
            content_type=content_type,
            page_count=pages,
            processing_started_at=started,
        )
        for first in range(1, (pages or 0) + 1, PAGES_IN_RANGE):
            await change.enqueue(Step.READ_PAGES, document, first)
        if not pages:
            await change.enqueue(Step.EXTRACT_TEXT, document)


async def read_pages(run: Run) -> None:
    """Reads one range. Pages are saved as they come, which reports progress and outlasts a kill."""
    document = await Document.get(id=run.row.entity_id)
    numbers = range(run.row.part, min(run.row.part + PAGES_IN_RANGE, (document.page_count or 0) + 1))
    saved = {page.number for page in await of_document(Page, document).filter(number__in=list(numbers))}
    unsaved: list[PageReading] = []
    saved_at = time.monotonic()
    async with _original(run, document) as path:
        for number in (number for number in numbers if number not in saved):
            if unsaved and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                async with run.checkpoint() as change:
                    await _save_pages(change, document, unsaved)
                unsaved, saved_at = [], time.monotonic()
            unsaved += await run.services.cpu.run(pdf.read_pages, path, number, number)
    async with run.commit() as change:
        await _save_pages(change, document, unsaved)
        if not await Work.filter(entity_id=document.id, step=Step.READ_PAGES).exclude(id=run.row.id).exists():
            await change.enqueue(Step.EXTRACT_TEXT, document)


async def _save_pages(change: Change, document: Document, readings: Sequence[PageReading]) -> None:
    # Other ranges raise the document's version, so a range is fenced on the generation instead.
    current = await change.same_generation(document)
    owner = document.as_owner()
    await Page.bulk_create(
        Page(
            **owner,
            number=page.number,
            width=page.width,
            height=page.height,
            kind=page.kind,
            method=page.method,
            confidence=_confidence(page),
            problem=page.problem,
        )
        for page in readings
    )
    await PageContent.bulk_create(
        PageContent(**owner, number=page.number, content=PageContent.encode(page)) for page in readings
    )
    await change.update(current, pages_read=current.pages_read + len(readings))


def _confidence(page: PageReading) -> float | None:
    read_by_ocr = page.method is ReadMethod.OCR and page.lines
    return fmean(line.confidence for line in page.lines) if read_by_ocr else None


async def extract_text(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    cpu = run.services.cpu
    pages = [page.reading for page in await of_document(PageContent, document).order_by("number")]
    if pages:
        read = await cpu.run(layout.assemble, pages)
    else:
        async with _original(run, document) as path:
            read = await cpu.run(formats.read_text, path, _content_type(document))
    spans = await cpu.run(chunk, read.text)
    async with run.commit() as change:
        await change.move(
            document,
            DocumentState.TEXT_EXTRACTED,
            detail={"characters": len(read.text), "chunks": len(spans)},
            content_hash=content_hash(read.text),
            chunk_count=len(spans),
            kind=document.kind or detect_kind(read.text, {page.kind for page in pages}),
        )
        await _save_text(change, document, read, spans)
        for page in pages:
            if page.problem:
                await tasks.ask_about_page(change, document, page.number, page.problem)
        await change.enqueue(Step.INDEX, document)
        await change.enqueue(Step.EXTRACT_IMAGES, document)
        if read.text:
            await _mark_same_text(change, document)


async def _save_text(change: Change, document: Document, read: DocumentText, spans: Sequence[Span]) -> None:
    owner = document.as_owner()
    await Text.create(
        **owner, text=read.text, page_spans=[[span.page, span.start, span.end] for span in read.pages]
    )
    chunks = []
    for position, (start, end) in enumerate(spans):
        first, last = pages_of(start, end, read.pages)
        place = {"position": position, "start": start, "end": end, "first_page": first, "last_page": last}
        chunks.append(Chunk(**owner, **place, text=read.text[start:end], created_at=change.now))
        change.link(document, Relation.EXTRACTED, chunks[-1])
    await Chunk.bulk_create(chunks)


async def _mark_same_text(change: Change, document: Document) -> None:
    """The one that arrived first is the original, whichever was read first."""
    alike = Document.filter(corpus_id=document.corpus_id, content_hash=document.content_hash)
    original, *copies = await alike.order_by("seq")
    for copy in copies:
        if copy.duplicate_of_id != original.id:
            await change.update(copy, duplicate_of_id=original.id)
            change.link(original, Relation.SAME_TEXT, copy)


async def extract_images(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    cpu, found = run.services.cpu, []
    async with _original(run, document) as path:
        if document.content_type is not ContentType.PDF:
            found = await _keep(run, await cpu.run(formats.read_pictures, path, _content_type(document)))
        for content in await of_document(PageContent, document).order_by("number"):
            if (page := content.reading).pictures:
                found += await _keep(run, await cpu.run(pdf.cut_pictures, path, page))
    if not (found or document.chunk_count or await Task.exists(document_id=document.id)):
        raise BadInput(
            "holds no text and no pictures", "Check the file; save a page that needs scripts as a PDF."
        )
    async with run.commit() as change:
        await change.move(document, DocumentState.IMAGES_EXTRACTED, detail={"images": len(found)})
        for position, (picture, blob) in enumerate(found):
            await images.register(change, document, position, picture, blob)
        await change.enqueue(Step.EVALUATE, document)
        await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def _keep(run: Run, pictures: Sequence[Picture]) -> list[tuple[Picture, str | None]]:
    """Moves the pixels to the blob store, so that a long document's are never all in memory."""
    blobs, corpus_id = run.services.blobs, run.row.corpus_id
    return [
        (replace(picture, png=None), await blobs.put(corpus_id, whole(picture.png)) if picture.png else None)
        for picture in pictures
    ]


def _original(run: Run, document: Document) -> AbstractAsyncContextManager[Path]:
    assert document.blob, "a file that was not kept fails on arrival"
    return run.services.blobs.local(document.corpus_id, document.blob)


def _content_type(document: Document) -> ContentType:
    assert document.content_type, "set on the way to NORMALIZED"
    return document.content_type


HANDLERS = {
    Step.INSPECT: Handler(inspect, documents.give_up),
    Step.READ_PAGES: Handler(read_pages, documents.give_up),
    Step.EXTRACT_TEXT: Handler(extract_text, documents.give_up),
    Step.EXTRACT_IMAGES: Handler(extract_images, documents.give_up),
}
