"""The step that assembles a document's one text, and writes all that is a span of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from actors import documents, sources, tasks
from actors.steps import Handler, Run
from domain.audit import Relation
from domain.citations import touched
from domain.content import DocumentText
from domain.kinds import detect_kind
from domain.states import DocumentState
from domain.text import content_hash
from domain.work import Step
from engines import formats, layout
from engines.segments import Segment, Segments, segment
from storage.blobs import whole
from storage.database import insert
from storage.ledger import Change
from storage.models import Chunk, Cited, Document, PageContent, Placement, Sentence, Text, TextBlock


async def extract_text(run: Run) -> None:
    document = await Document.get(id=run.row.entity_id)
    services, content_type = run.services, document.content_type
    assert content_type, "set on the way to NORMALIZED"
    if pages := await PageContent.readings(document):
        read = await services.cpu.run(layout.assemble, pages)
    else:
        async with sources.readable(services, document) as path:
            read = await services.cpu.run(formats.read_text, path, content_type, document.charset)
    cut = await services.cpu.run(segment, read, content_type)
    crops = [
        await services.blobs.put(document.corpus_id, whole(each.png)) if each.png else None
        for each in read.blocks
    ]
    async with run.commit() as change:
        await change.move(
            document,
            DocumentState.TEXT_EXTRACTED,
            detail={"characters": len(read.text), "chunks": len(cut.chunks)},
            content_hash=content_hash(read.text),
            chunk_count=len(cut.chunks),
            kind=document.kind or detect_kind(read.text, {page.kind for page in pages}),
            legends=list(dict.fromkeys(legend for marks in read.marks for legend in marks.legends)),
        )
        await _save_text(document, read, cut)
        await _save_spans(change, document, read, cut, crops)
        for page in pages:
            if page.problem:
                await tasks.ask_about_page(change, document, page.number, page.problem)
        await change.enqueue(Step.INDEX, document)
        await change.enqueue(Step.EXTRACT_IMAGES, document)
        if read.text:
            await _mark_same_text(change, document)


async def _save_text(document: Document, read: DocumentText, cut: Segments) -> None:
    owner = document.as_owner()
    await Text.create(**owner, text=read.text, layout=Text.encode(cut.signposts))
    spans = {span.page: span for span in read.pages}
    by_page = groupby(sorted(read.lines, key=lambda line: line.page), key=lambda line: line.page)
    lines = {page: [list(line) for line in placed] for page, placed in by_page}

    def placement(number: int) -> Placement:
        marks, span = cut.signposts.marks_of(number), spans.get(number)
        return Placement(
            **owner,
            number=number,
            start=span.start if span else None,
            end=span.end if span else None,
            printed=marks.printed,
            bates=marks.bates,
            legends=list(marks.legends),
            lines=lines.get(number, []),
        )

    await insert(Placement, map(placement, range(1, (document.page_count or 0) + 1)))


async def _save_spans(
    change: Change, document: Document, read: DocumentText, cut: Segments, crops: Sequence[str | None]
) -> None:
    def columns(segments: Sequence[Segment]) -> Iterator[dict[str, Any]]:
        for position, (start, end, place) in enumerate(segments):
            where = {"position": position, "start": start, "end": end, "cite": Cited.encode(place)}
            yield document.as_owner() | where | {"text": read.text[start:end], "created_at": change.now}

    chunks = [Chunk(**values) for values in columns(cut.chunks)]
    blocks = [
        TextBlock(**values, kind=block.kind, level=block.level, blob=crop)
        for values, block, crop in zip(columns(cut.blocks), read.blocks, crops, strict=True)
    ]
    await insert(Chunk, chunks)
    await insert(TextBlock, blocks)
    for row in (*chunks, *blocks):
        change.link(document, Relation.EXTRACTED, row)

    def sentence(values: dict[str, Any]) -> Sentence:
        block = touched(blocks, values["start"], values["end"])[0]
        row = Sentence(**values, block_id=block.id)
        change.link(block, Relation.EXTRACTED, row)
        return row

    await insert(Sentence, map(sentence, columns(cut.sentences)))


async def _mark_same_text(change: Change, document: Document) -> None:
    """The one that arrived first is the original, whichever was read first."""
    alike = Document.filter(corpus_id=document.corpus_id, content_hash=document.content_hash)
    original, *copies = await alike.order_by("seq")
    for copy in copies:
        if copy.duplicate_of_id != original.id:
            await change.update(copy, duplicate_of_id=original.id)
            change.link(original, Relation.SAME_TEXT, copy)


HANDLERS = {Step.EXTRACT_TEXT: Handler(extract_text, documents.give_up)}
