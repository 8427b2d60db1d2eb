"""The steps EXTRACT_IMAGES and CUT_FIGURES, which find a document's figures and create their images."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from actors.documents import files, states
from actors.figures import images
from actors.figures.discussion import sentence_spans
from actors.figures.edits.carry_over import with_edited_pages
from actors.figures.predecessors import predecessors_of
from actors.llm import designations
from actors.runtime.steps import StepRun
from domain.documents.content import BlockKind, PageKind, PageReading, Picture
from domain.documents.states import DocumentState
from domain.errors import BadInput
from domain.figures.discussion import find_discussions
from domain.figures.figure_list import announced_labels, correct_labels
from domain.figures.images import figure_cites, is_cover, title_of
from domain.figures.label_assignment import missing_labels
from domain.figures.second_look import plan_second_look
from domain.work import PAGES_PER_RANGE, Step
from engines.figures import extraction
from storage.blobs import stream_bytes
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Cutting, Document, Image, Page, Placement, Task, Text, TextBlock, Work
from storage.models.figures import FigureEdit, StoredPicture
from storage.queries.generations import of_document
from storage.queries.pages import readings_with_pictures
from storage.queue import work

_IMAGE_BATCH_SIZE = 25


async def extract_images(run: StepRun) -> None:
    """Run the step EXTRACT_IMAGES: find a document's pictures, and create an image for each.

    If the document has pages with pictures, the step runs twice: first to queue CUT_FIGURES for each range of
    pages, and again to create the images when all the ranges are done.
    """
    document = await Document.get(id=run.row.entity_id)
    await designations.screen(run.services, document)
    text = await of_document(Text, document).get()
    cuttings = await of_document(Cutting, document).order_by("number")
    with_pictures = {page.number async for page in readings_with_pictures(document)}
    uncut = with_pictures - {each.number for each in cuttings}
    if uncut:
        await _enqueue_ranges(run, document, text, uncut)
    elif document.page_count:
        await _look_for_missing_labels(run, document, cuttings)
        await _create_images(run, document, text, [kept for each in cuttings for kept in each.kept])
    else:
        await _create_images(run, document, text, await _extract_from_file(run, document))


async def _enqueue_ranges(run: StepRun, document: Document, text: Text, uncut: set[int]) -> None:
    """Queue CUT_FIGURES for each range of pages that includes one of the page numbers in `uncut`.

    Also save the figure labels that the document's text announces, for that step to use.
    """
    has_sheets = await of_document(Page, document).filter(kind=PageKind.DRAWING).exists()
    announced = await run.services.cpu.run(announced_labels, text.text) if has_sheets else []
    async with run.commit() as change:
        await change.update(document, listed_figures=announced)
        for first in sorted({number - (number - 1) % PAGES_PER_RANGE for number in uncut}):
            await change.enqueue(Step.CUT_FIGURES, document, first)


async def cut_figures(run: StepRun) -> None:
    """Run the step CUT_FIGURES: cut the figures out of one range of pages, saving each page as it is done.

    The last range to finish queues EXTRACT_IMAGES again.
    """
    services, first = run.services, run.row.part
    document = await Document.get(id=run.row.entity_id)
    async with files.readable_path(services, document) as path:
        async for page in readings_with_pictures(document, range(first, first + PAGES_PER_RANGE)):
            if await of_document(Cutting, document).filter(number=page.number).exists():
                continue
            found = await services.cpu.run(
                extraction.extract_from_page, path, page, document.listed_figures, services.ocr
            )
            kept = await _store_pictures(run, await _with_text_offsets(document, page, found))
            async with run.checkpoint(files=(blob for _, blob in kept)) as change:
                await change.reload_in_same_generation(document)
                await Cutting.create(**document.as_owner(), number=page.number, pictures=Cutting.encode(kept))
    async with run.commit() as change:
        other_ranges = Work.filter(entity_id=document.id, step=Step.CUT_FIGURES).exclude(id=run.row.id)
        if not await other_ranges.exists():
            await change.enqueue(Step.EXTRACT_IMAGES, document)


async def _look_for_missing_labels(run: StepRun, document: Document, cuttings: Sequence[Cutting]) -> None:
    """Search drawing sheets for the announced labels that none has yet, and update their `cuttings`."""
    sheets = of_document(Page, document).filter(kind=PageKind.DRAWING)
    numbers = {number for (number,) in await sheets.values_list("number")}
    # Once an earlier attempt has created images from the cuttings, those must not change.
    if len(numbers) < 2 or await of_document(Image, document).exists():
        return
    services, announced = run.services, document.listed_figures
    by_page = {each.number: each for each in cuttings if each.number in numbers}
    kept = [each for cutting in by_page.values() for each in cutting.kept]
    wanted, plan = await services.cpu.run(plan_second_look, [picture for picture, _ in kept], announced)
    for number, indexes in plan.items():
        cutting = by_page[number]
        [page] = [each async for each in readings_with_pictures(document, range(number, number + 1))]
        async with files.readable_path(services, document) as path, AsyncExitStack() as stack:
            samples = [
                (
                    await stack.enter_async_context(services.blobs.local(document.corpus_id, blob)),
                    each.label_boxes[0],
                )
                for each, blob in (kept[n] for n in indexes)
                if blob
            ]
            before = [picture for picture, _ in cutting.kept]
            found = await services.cpu.run(
                extraction.recut_sheet, path, page, before, samples, wanted, announced, services.ocr
            )
        if found:
            stored = await _store_pictures(run, found)
            async with run.checkpoint(files=(blob for _, blob in stored)) as change:
                await change.reload_in_same_generation(document)
                cutting.pictures = Cutting.encode(stored)
                await cutting.save(update_fields=["pictures"])


async def _extract_from_file(run: StepRun, document: Document) -> list[StoredPicture]:
    """Extract and store the pictures of a file that has no pages, such as DOCX or HTML."""
    assert document.content_type, "set on the way to NORMALIZED"
    async with files.readable_path(run.services, document) as path:
        found = await run.services.cpu.run(
            extraction.extract_from_file, path, document.content_type, document.charset
        )
    return await _store_pictures(run, found)


async def _with_text_offsets(document: Document, page: PageReading, pictures: list[Picture]) -> list[Picture]:
    """Return the pictures, each with its position in the document's text: the end of the last line above it.

    Pictures on a drawing sheet are returned unchanged, since no text surrounds them.
    """
    placement = await of_document(Placement, document).get(number=page.number)
    if page.kind is PageKind.DRAWING or placement.start is None:
        return pictures

    def offset(picture: Picture) -> int | None:
        x0, y0, x1, _ = picture.box or (0, 0, 1, 1)
        lines = ((each.end, page.lines[each.position].box) for each in placement.placed)
        above = (end for end, box in lines if box.y0 < y0 and box.x0 < x1 and box.x1 > x0)
        return max(above, default=placement.start)

    return [replace(picture, offset=offset(picture)) for picture in pictures]


async def _store_pictures(run: StepRun, pictures: Sequence[Picture]) -> list[StoredPicture]:
    """Move the pictures' pixels to the blob store, and return each picture with its blob's hash.

    A long document's pictures are thus never all in memory at once.
    """
    return [
        (replace(picture, png=None), await run.store(stream_bytes(picture.png)) if picture.png else None)
        for picture in pictures
    ]


async def _create_images(run: StepRun, document: Document, text: Text, kept: Sequence[StoredPicture]) -> None:
    """Create an image for each stored picture, in batches, and move the document to IMAGES_EXTRACTED.

    Figure labels are first corrected against the text. Each image gets its caption, its cite and the passages
    that discuss it. Raise `BadInput` if the document has no text, no pictures and no task about an unread
    page.
    """
    if not (kept or document.chunk_count or await Task.exists(document_id=document.id)):
        raise BadInput(
            "holds no text and no pictures", "Check the file; save a page that needs scripts as a PDF."
        )
    kinds = dict(await of_document(Page, document).values_list("number", "kind"))
    on_sheets = [kinds.get(picture.page) is PageKind.DRAWING for picture, _ in kept]
    as_read = [picture for picture, _ in kept]
    pictures, listed, missing = await run.services.cpu.run(correct_labels, as_read, on_sheets, text.text)
    if await FigureEdit.exists(document_id=document.id, undone_at=None):
        kept = await with_edited_pages(document, list(zip(pictures, (blob for _, blob in kept), strict=True)))
        pictures = [picture for picture, _ in kept]
        on_sheets = [kinds.get(picture.page) is PageKind.DRAWING for picture in pictures]
        missing = missing_labels(listed, [picture.label for picture in pictures])
    sentences = await sentence_spans(document.id, document.generation) if kept else []
    discussions = await run.services.cpu.run(find_discussions, text.text, sentences, pictures) if kept else []
    places = [text.cite_map.picture_place(each.page, position) for position, each in enumerate(pictures)]
    headings = of_document(TextBlock, document).filter(kind=BlockKind.HEADING)
    heading = await headings.order_by("position").first()
    found = list(
        zip(pictures, kept, figure_cites(pictures, places, on_sheets), discussions, on_sheets, strict=True)
    )
    predecessors = {}
    if reprocessing := await reprocessings.of_document(document):
        predecessors = await predecessors_of(kept, document, reprocessing.saved["generation"])

    async def create_batch(change: Change, positions: range) -> None:
        for position in positions:
            picture, (_, blob), place, discussion, on_sheet = found[position]
            cover = is_cover(picture, kinds.get(picture.page), document.page_count)
            columns = {"position": position, "blob": blob, "on_sheet": on_sheet, "cover": cover}
            predecessor = predecessors.get(position)
            await images.create_image(change, document, picture, place, discussion, predecessor, **columns)

    # Skip the images that an earlier attempt created. None is classified until the last commit.
    remaining = range(await of_document(Image, document).count(), len(found))
    while len(remaining) > _IMAGE_BATCH_SIZE:
        batch, remaining = remaining[:_IMAGE_BATCH_SIZE], remaining[_IMAGE_BATCH_SIZE:]
        async with run.checkpoint(files=(kept[position][1] for position in batch)) as change:
            await change.reload_in_same_generation(document)
            await create_batch(change, batch)
    async with run.commit() as change:
        await states.reach_stage(
            change,
            document,
            DocumentState.IMAGES_EXTRACTED,
            {"images": len(kept), "missing": missing},
            title=title_of(text.text, heading.text if heading else None),
            listed_figures=listed,
            missing_figures=missing,
        )
        await work.wake(Step.HASH, change.now, document_id=document.id)
        await create_batch(change, remaining)
        await of_document(Cutting, document).delete()
        await change.enqueue(Step.EVALUATE, document)
        await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
