"""The steps that work on a document page by page: reading them, and cutting out their pictures."""

import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from actors import documents, images, sources
from actors.steps import Handler, Run
from domain.content import PageReading, Picture, ReadMethod
from domain.errors import BadInput
from domain.states import DocumentState
from domain.work import PAGES_IN_RANGE, Step
from engines import formats, pdf
from storage.blobs import whole
from storage.ledger import Change
from storage.models import Document, Page, PageContent, Task, Text, Work
from storage.searchable import of_document

_CHECKPOINT_SECONDS = 0.5


async def read_pages(run: Run) -> None:
    """Reads one range. Pages are saved as they come, which reports progress and outlasts a kill."""
    services = run.services
    document = await Document.get(id=run.row.entity_id)
    numbers = range(run.row.part, min(run.row.part + PAGES_IN_RANGE, (document.page_count or 0) + 1))
    saved = {page.number for page in await of_document(Page, document).filter(number__in=list(numbers))}
    unsaved: list[PageReading] = []
    saved_at = time.monotonic()
    async with sources.readable(services, document) as path:
        for number in (number for number in numbers if number not in saved):
            if unsaved and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                async with run.checkpoint() as change:
                    await _save_pages(run, change, document, unsaved)
                unsaved, saved_at = [], time.monotonic()
            unsaved += await services.cpu.run(pdf.read_pages, path, number, number, services.ocr)
    async with run.commit() as change:
        await _save_pages(run, change, document, unsaved)
        if not await Work.filter(entity_id=document.id, step=Step.READ_PAGES).exclude(id=run.row.id).exists():
            await change.enqueue(Step.EXTRACT_TEXT, document)


async def _save_pages(run: Run, change: Change, document: Document, readings: Sequence[PageReading]) -> None:
    # Other ranges raise the document's version, so a range is fenced on the generation instead.
    current = await change.same_generation(document)
    owner = document.as_owner()

    def row(page: PageReading) -> Page:
        by_ocr = page.method is ReadMethod.OCR
        return Page(
            **owner,
            number=page.number,
            width=page.width,
            height=page.height,
            turned=page.turned,
            kind=page.kind,
            method=page.method,
            ocr_engine=run.services.ocr if by_ocr else None,
            confidence=fmean(line.confidence for line in page.lines) if by_ocr and page.lines else None,
            problem=page.problem,
        )

    await Page.bulk_create(map(row, readings))
    await PageContent.bulk_create(PageContent(**owner, **PageContent.encode(page)) for page in readings)
    await change.update(current, pages_read=current.pages_read + len(readings))


async def extract_images(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    cpu, found = run.services.cpu, []
    async with sources.readable(run.services, document) as path:
        if document.content_type and not document.page_count:
            found = await _keep(
                run, await cpu.run(formats.read_pictures, path, document.content_type, document.charset)
            )
        for page in await PageContent.readings(document):
            if page.pictures:
                found += await _keep(run, await cpu.run(pdf.cut_pictures, path, page))
    if not (found or document.chunk_count or await Task.exists(document_id=document.id)):
        raise BadInput(
            "holds no text and no pictures", "Check the file; save a page that needs scripts as a PDF."
        )
    signposts = (await of_document(Text, document).get()).signposts
    async with run.commit() as change:
        await change.move(document, DocumentState.IMAGES_EXTRACTED, detail={"images": len(found)})
        for position, (picture, blob) in enumerate(found):
            place = signposts.picture_place(picture.page, position)
            await images.register(change, document, position, place, picture, blob)
        await change.enqueue(Step.EVALUATE, document)
        await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def _keep(run: Run, pictures: Sequence[Picture]) -> list[tuple[Picture, str | None]]:
    """Moves the pixels to the blob store, so that a long document's are never all in memory."""
    blobs, corpus_id = run.services.blobs, run.row.corpus_id
    return [
        (replace(picture, png=None), await blobs.put(corpus_id, whole(picture.png)) if picture.png else None)
        for picture in pictures
    ]


HANDLERS = {
    Step.READ_PAGES: Handler(read_pages, documents.give_up),
    Step.EXTRACT_IMAGES: Handler(extract_images, documents.give_up),
}
