"""The step that assembles a document's one text, and writes all that is a span of it."""

from tortoise.queryset import QuerySet

from actors import documents, identity, patents, revisions, sources, tasks
from actors.assembling import Assembly, Known, assemble_file, assemble_pages
from actors.services import Services
from actors.steps import Handler, Run
from domain.states import DocumentState
from domain.work import Step
from storage import drafts
from storage.blobs import whole
from storage.ledger import Change, Stale
from storage.models import Document, Draft, Page, PageContent, Text
from storage.searchable import of_document


async def extract_text(run: Run) -> None:
    """Write the passages as a draft, a batch in each transaction, and then publish them with the text."""
    document = await Document.get(id=run.row.entity_id)
    assembly = await _assemble(run.services, document)
    await discard(run, Draft.filter(document_id=document.id))
    draft = await _write_draft(run, document, assembly)
    for picture in assembly.formulas:
        await run.store(whole(picture))
    text = Text(**document.as_owner(), text=assembly.text, layout=Text.encode(assembly.signposts))
    async with run.commit() as change:
        # It may have been renamed meanwhile, which is no reason to write all that again.
        current = await change.same_generation(document)
        if current.kind != document.kind:
            raise Stale(f"document {document.id} has been given another kind")
        await text.save()
        await drafts.publish(draft)
        await _record(change, run.services, current, assembly)


async def _assemble(services: Services, document: Document) -> Assembly:
    assert document.content_type, "set on the way to NORMALIZED"
    page_kinds = frozenset(kind for (kind,) in await of_document(Page, document).values_list("kind"))
    known = Known(document.id, document.content_type, document.kind, document.page_count or 0, page_kinds)
    if pages := await PageContent.readings(document):
        [assembly] = await services.cpu.run(assemble_pages, pages, known)
        return assembly
    async with sources.readable(services, document) as path:
        return await services.cpu.run(assemble_file, path, document.charset, known)


async def discard(run: Run, unfinished: QuerySet[Draft]) -> None:
    """Delete drafts that earlier attempts left, when they were killed, cancelled or rolled back."""
    for draft in await unfinished:
        has_more = True
        while has_more:
            async with run.checkpoint():
                has_more = await drafts.discard_some(draft)


async def _write_draft(run: Run, document: Document, assembly: Assembly) -> Draft:
    batches, created_at = iter(assembly.batches), run.now
    async with run.checkpoint() as change:
        draft = await drafts.begin(change.corpus, document)
        await drafts.write(draft, next(batches, {}), created_at)
    for batch in batches:
        async with run.checkpoint():
            await drafts.write(draft, batch, created_at)
    return draft


async def _record(change: Change, services: Services, document: Document, assembly: Assembly) -> None:
    await documents.reach(
        change,
        document,
        DocumentState.TEXT_EXTRACTED,
        {"characters": len(assembly.text), "chunks": assembly.chunk_count},
        content_hash=assembly.text_hash,
        chunk_count=assembly.chunk_count,
        kind=assembly.kind,
        legends=list(dict.fromkeys(legend for marks in assembly.signposts.marks for legend in marks.legends)),
    )
    reprocessing = await documents.reprocessing_of(document)
    if assembly.patent:
        await patents.record(change, document, assembly.text, assembly.signposts, assembly.patent)
    await revisions.record_reading(change, services, document, reprocessing)
    await tasks.ask_about_unread_pages(change, document)
    await change.enqueue(Step.INDEX, document)
    await change.enqueue(Step.EXTRACT_IMAGES, document)
    if not reprocessing:
        await identity.regroup(change, [document.content_hash])


HANDLERS = {Step.EXTRACT_TEXT: Handler(extract_text, documents.give_up)}
