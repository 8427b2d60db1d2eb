"""The step READ_PAGES, which reads the text of a range of a document's pages."""

import time
from collections.abc import Sequence
from statistics import fmean
from uuid import uuid4

from actors.documents import files
from actors.runtime.steps import StepRun
from domain.documents.content import PageReading, ReadMethod
from domain.documents.typed_pages import with_typed_text
from domain.work import PAGES_PER_RANGE, Step
from engines import pdf
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Document, Page, PageContent, Task, Work
from storage.queries.generations import of_document

_CHECKPOINT_SECONDS = 0.5


async def read_pages(run: StepRun) -> None:
    """Run the step READ_PAGES: read one range of pages, and queue EXTRACT_TEXT after the last range.

    Pages are saved as they are read, so that progress is visible and survives a killed worker.
    """
    services = run.services
    document = await Document.get(id=run.row.entity_id)
    numbers = range(run.row.part, min(run.row.part + PAGES_PER_RANGE, (document.page_count or 0) + 1))
    saved = {page.number for page in await of_document(Page, document).filter(number__in=list(numbers))}
    typed_pages = await _load_typed_pages(document, numbers)
    saved |= await _copy_earlier_pages(run, document, set(numbers) - saved - typed_pages.keys())
    unsaved: list[PageReading] = []
    saved_at = time.monotonic()
    async with files.readable_path(services, document) as path:
        for number in (number for number in numbers if number not in saved):
            if unsaved and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                async with run.checkpoint() as change:
                    await _save_pages(run, change, document, unsaved)
                unsaved, saved_at = [], time.monotonic()
            (page,) = await services.cpu.run(pdf.read_pages, path, number, number, services.ocr)
            unsaved.append(with_typed_text(page, typed_pages[number]) if number in typed_pages else page)
    async with run.commit() as change:
        await _save_pages(run, change, document, unsaved)
        if not await Work.filter(entity_id=document.id, step=Step.READ_PAGES).exclude(id=run.row.id).exists():
            await change.enqueue(Step.EXTRACT_TEXT, document)


async def _load_typed_pages(document: Document, numbers: range) -> dict[int, str]:
    """Return the text that reviewers have typed in for any of these pages, by page number."""
    typed_in = Task.filter(
        document_id=document.id, image_id=None, correction__isnull=False, page__in=list(numbers)
    )
    return dict(await typed_in.order_by("seq").values_list("page", "correction"))


async def _copy_earlier_pages(run: StepRun, document: Document, numbers: set[int]) -> set[int]:
    """Copy these pages from the earlier generation instead of reading them. Return the numbers copied.

    Pages are copied only in a reprocessing with `keeps_pages`, which follows when a reviewer types in a page.
    """
    reprocessing = await reprocessings.of_document(document)
    if not (reprocessing and reprocessing.keeps_pages):
        return set()
    async with run.checkpoint() as change:
        for model in (Page, PageContent):
            earlier = {"document_id": document.id, "generation": reprocessing.saved["generation"]}
            for row in await model.filter(**earlier, number__in=numbers):
                row.generation = document.generation
                await row.clone(uuid4()).save(force_create=True)
        current = await change.reload_in_same_generation(document)
        await change.update(current, pages_read=current.pages_read + len(numbers))
    return numbers


async def _save_pages(
    run: StepRun, change: Change, document: Document, readings: Sequence[PageReading]
) -> None:
    """Save the pages' readings, and add them to the document's count of pages read."""
    # Other ranges raise the document's version concurrently, so only its generation is checked.
    current = await change.reload_in_same_generation(document)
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
