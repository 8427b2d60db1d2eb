"""The step that assembles a document's one text, and writes all that is a span of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, TypeVar

from actors import documents, identity, patents, revisions, sources, tasks
from actors.services import Services
from actors.steps import Handler, Run
from domain.audit import Relation
from domain.content import PlacedLine
from domain.detecting import detect_kind
from domain.kinds import DocumentKind
from domain.patents.reading import read_patent
from domain.states import DocumentState
from domain.text import content_hash
from domain.work import Step
from engines.segments import Segment, Segments, segment_file, segment_pages
from storage.blobs import whole
from storage.database import insert
from storage.ledger import Change
from storage.models import (
    Chunk,
    Cited,
    Document,
    Entity,
    Page,
    PageContent,
    Placement,
    Sentence,
    Text,
    TextBlock,
)
from storage.models.texts import Passage

Row = TypeVar("Row", bound=Passage)


async def extract_text(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    cut = await _read(run.services, document)
    crops = {position: await run.store(whole(png)) for position, png in cut.formulas.items()}
    pages = await Page.filter(**document.as_owner()).order_by("number")
    kind = document.kind or detect_kind(cut.text, {page.kind for page in pages})
    patent = (
        await run.services.cpu.run(read_patent, cut.text, cut.heads) if kind is DocumentKind.PATENT else None
    )
    async with run.commit() as change:
        await documents.reach(
            change,
            document,
            DocumentState.TEXT_EXTRACTED,
            {"characters": len(cut.text), "chunks": len(cut.chunks)},
            content_hash=content_hash(cut.text),
            chunk_count=len(cut.chunks),
            kind=kind,
            legends=list(dict.fromkeys(legend for marks in cut.signposts.marks for legend in marks.legends)),
        )
        await _save_text(document, cut)
        await _save_spans(change, document, cut, crops)
        reprocessing = await documents.reprocessing_of(document)
        if patent:
            await patents.record(change, document, cut.text, cut.signposts, patent)
        await revisions.record_reading(change, run.services, document, reprocessing)
        await tasks.ask_about_unread_pages(change, document)
        await change.enqueue(Step.INDEX, document)
        await change.enqueue(Step.EXTRACT_IMAGES, document)
        if not reprocessing:
            await identity.regroup(change, [document.content_hash])


async def _read(services: Services, document: Document) -> Segments:
    content_type = document.content_type
    assert content_type, "set on the way to NORMALIZED"
    if pages := await PageContent.readings(document):
        [cut] = await services.cpu.run(segment_pages, pages, content_type)
        return cut
    async with sources.readable(services, document) as path:
        return await services.cpu.run(segment_file, path, content_type, document.charset)


async def _save_text(document: Document, cut: Segments) -> None:
    owner = document.as_owner()
    await Text.create(**owner, text=cut.text, layout=Text.encode(cut.signposts))
    spans = {span.page: span for span in cut.signposts.pages}

    def placement(number: int, lines: Sequence[PlacedLine]) -> Placement:
        marks, span = cut.signposts.marks_of(number), spans.get(number)
        return Placement(
            **owner,
            number=number,
            start=span.start if span else None,
            end=span.end if span else None,
            printed=marks.printed,
            bates=marks.bates,
            legends=list(marks.legends),
            lines=[list(line) for line in lines],
        )

    numbers = range(1, (document.page_count or 0) + 1)
    await insert(Placement, map(placement, numbers, chain(cut.lines, repeat(()))))


async def _save_spans(change: Change, document: Document, cut: Segments, crops: Mapping[int, str]) -> None:
    """A batch at a time, since a long document's rows would not all fit in memory."""
    positions: defaultdict[type[Passage], Iterator[int]] = defaultdict(count)

    def row(model: type[Row], source: Entity, segment: Segment, **values: Any) -> Row:
        start, end, place = segment
        where = {"position": next(positions[model]), "start": start, "end": end, "cite": Cited.encode(place)}
        made = model(
            **document.as_owner(), **where, **values, text=cut.text[start:end], created_at=change.now
        )
        change.link(source, Relation.EXTRACTED, made)
        return made

    await insert(Chunk, (row(Chunk, document, segment) for segment in cut.chunks))
    for batch in cut.blocks.batches():
        blocks = [row(TextBlock, document, each.span, kind=each.kind, level=each.level) for each in batch]
        for block in blocks:
            block.blob = crops.get(block.position)
        await insert(TextBlock, blocks)
        sentences = (
            row(Sentence, block, segment, block_id=block.id)
            for block, each in zip(blocks, batch, strict=True)
            for segment in each.sentences
        )
        await insert(Sentence, sentences)


HANDLERS = {Step.EXTRACT_TEXT: Handler(extract_text, documents.give_up)}
