"""The step EXTRACT_TEXT, which stores a document's text and its passages: chunks, blocks and sentences."""

from collections.abc import Sequence
from itertools import chain

from tortoise.queryset import QuerySet

from actors import doubts
from actors.documents import attachments, files, records, revisions, same_text, states, unread
from actors.documents.assembly import Assembly, DocumentFacts, assemble_file, assemble_pages
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.documents.content import ContentType
from domain.documents.notices import Notice
from domain.documents.states import DocumentState
from domain.text.normalisation import content_hash, storable
from domain.work import Step
from engines import pdf
from engines.layout.legends import find_in_text
from storage.blobs import stream_bytes
from storage.ledger import corrections, drafts, reprocessings
from storage.ledger.change import Change, Stale
from storage.ledger.draft_rows import DraftRows
from storage.models import Document, Draft, Page, PageContent, Text
from storage.models.corrections import Correction
from storage.models.passages import ReadLayout
from storage.queries.attachments import origin_of
from storage.queries.generations import of_document


async def extract_text(run: StepRun) -> None:
    """Run the step EXTRACT_TEXT: assemble a document's text, and store it with its passages.

    The passages are written as a hidden draft, one batch in each transaction. The last commit publishes them
    together with the text.
    """
    document = await Document.get(id=run.row.entity_id)
    corrected = await _earlier_corrections(document)
    assembly = await _assemble(run.services, document, corrections.readings(corrected))
    unpacked = await _unpack(run, document, assembly)
    await discard_drafts(run, Draft.filter(document_id=document.id))
    draft = await _write_draft(run, document, assembly, [*assembly.notices, *unpacked.notices])
    for picture in assembly.formulas:
        await run.store(stream_bytes(picture))
    text = Text(**document.as_owner(), text=assembly.text, layout=Text.encode(assembly.cite_map))
    async with run.commit() as change:
        # Check the generation and not the version, so that a rename does not waste the draft.
        current = await change.reload_in_same_generation(document)
        if current.chosen_kind != document.chosen_kind:
            raise Stale(f"document {document.id} has been given another kind")
        await text.save()
        if assembly.read_cite_map:
            await ReadLayout.create(**document.as_owner(), layout=Text.encode(assembly.read_cite_map))
        await corrections.carry_over(change, current, corrected, assembly.edits)
        await corrections.update_offers(change, current, assembly.offers)
        await drafts.publish(draft)
        if unpacked.is_portfolio:
            await change.update(current, is_portfolio=True)
        await _record_extraction(change, run.services, current, text, assembly)


async def _earlier_corrections(document: Document) -> list[Correction]:
    """Return the corrections of the generation that is being replaced. Nobody can change them meanwhile."""
    reprocessing = await reprocessings.of_document(document)
    return await corrections.of_generation(document, reprocessing.saved["generation"]) if reprocessing else []


async def _assemble(services: Services, document: Document, readings: Sequence[Correction]) -> Assembly:
    """Build the document's text and rows in a subprocess, from its pages or else from its file.

    People's `readings` of an earlier generation are applied to the text.
    """
    assert document.content_type, "set on the way to NORMALIZED"
    page_kinds = frozenset(kind for (kind,) in await of_document(Page, document).values_list("kind"))
    origin = await origin_of(document.id)
    numbers = {box.page for each in readings for box in each.anchor.boxes}
    corrected_pages = await of_document(PageContent, document).filter(number__in=numbers) if numbers else []
    facts = DocumentFacts(
        document.id,
        document.content_type,
        document.chosen_kind,
        document.page_count or 0,
        page_kinds,
        {kind: (each.read, each.named_parts) for kind, each in services.kinds.items()},
        origin.legends if origin else (),
        [(each.anchor, each.after) for each in readings],
        {page.number: page.lines for page in corrected_pages if page.has_boxes},
    )
    if pages := await PageContent.readings(document):
        [assembly] = await services.cpu.run(assemble_pages, pages, facts)
        return assembly
    async with files.readable_path(services, document) as path:
        return await services.cpu.run(assemble_file, path, document.charset, facts)


async def _unpack(run: StepRun, document: Document, assembly: Assembly) -> attachments.Unpacked:
    """Make documents of the files that are embedded in a PDF, if it has any."""
    services = run.services
    if document.content_type is not ContentType.PDF:
        return attachments.Unpacked()
    async with files.readable_path(services, document) as path:
        if not await services.cpu.run(pdf.has_attachments, path):
            return attachments.Unpacked()
    # A cover sheet may have its legend in the middle of the page.
    in_text = assembly.legends or filter(None, [await services.cpu.run(find_in_text, assembly.text)])
    return await attachments.unpack(run, document, list(in_text))


async def discard_drafts(run: StepRun, unfinished: QuerySet[Draft]) -> None:
    """Delete, in batches, the passage drafts left by attempts that were killed, cancelled or rolled back."""
    for draft in await unfinished:
        has_more = True
        while has_more:
            async with run.checkpoint():
                has_more = await drafts.discard_some(draft)


async def _write_draft(
    run: StepRun, document: Document, assembly: Assembly, notices: Sequence[Notice]
) -> Draft:
    """Write a document's passages, pages and notices in batches, and return the `Draft` that hides them."""
    notice_rows = DraftRows(document.id, "")
    for position, notice in enumerate(notices):
        notice_rows.add(
            "notice", position=position, kind=notice.kind, message=storable(notice.message), page=notice.page
        )
    batches, created_at = chain(assembly.batches, notice_rows.batches()), run.now
    async with run.checkpoint() as change:
        draft = await drafts.begin(change.corpus, document)
        await drafts.write(draft, next(batches, {}), created_at)
    for batch in batches:
        async with run.checkpoint():
            await drafts.write(draft, batch, created_at)
    return draft


async def _record_extraction(
    change: Change, services: Services, document: Document, text: Text, assembly: Assembly
) -> None:
    """Move the document to TEXT_EXTRACTED, store its record and revision, and queue the next steps."""
    if document.kind not in (None, assembly.kind):
        change.note(document, "KIND_DETECTED", None, before=document.kind, after=assembly.kind)
    text_hash = content_hash(assembly.text)
    await states.reach_stage(
        change,
        document,
        DocumentState.TEXT_EXTRACTED,
        {"characters": len(assembly.text), "chunks": assembly.chunk_count},
        content_hash=assembly.read_hash,
        corrected_hash=None if text_hash == assembly.read_hash else text_hash,
        chunk_count=assembly.chunk_count,
        kind=assembly.kind,
        legends=assembly.legends,
    )
    reprocessing = await reprocessings.of_document(document)
    if kind := services.kinds.get(assembly.kind):
        await kind.store(change, document, text, assembly.record)
    await records.set_names_from_record(change, document)
    await revisions.record_generation(change, services, document, reprocessing)
    await unread.note_failed_files(document)
    await unread.open_tasks(change, document)
    await change.enqueue(Step.INDEX, document)
    await change.enqueue(Step.EXTRACT_IMAGES, document)
    if not reprocessing:
        await doubts.update_task(change, document)
        await same_text.update_duplicates(change, [document.content_hash])
