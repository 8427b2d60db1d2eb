"""Decides which documents are designated, and so what may go to an outside model.

Whatever sends a document's words or pictures to a model asks `check` first.
"""

import asyncio
from collections.abc import Iterable
from typing import Protocol
from uuid import UUID

from tortoise.expressions import Subquery

from actors.documents import files
from actors.runtime.services import Services, automatic_cause
from domain.documents.content import ContentType, Line
from domain.llm.designations import SHARED_DESCRIPTION, UNSCREENED, Withheld
from engines import legends
from storage.models import Corpus, Description, Document, Image, Text
from storage.queries import designated
from storage.queries.generations import of_document
from storage.queries.pages import printed_lines

_CHARACTERS_AT_ONCE = 1_000_000
_PAGES_AT_ONCE = 100


class Model(Protocol):
    """A language model or an embedder."""

    @property
    def is_local(self) -> bool: ...


async def check(services: Services, model: Model, document_id: UUID) -> Withheld | None:
    """Return why a document may not go to this model now, or None. Call it outside any transaction."""
    if model.is_local:
        return None
    if (document := await Document.get_or_none(id=document_id)) is None:
        return UNSCREENED  # It has been purged meanwhile.
    for copy in await designated.with_same_text(document):
        await screen(services, copy)
    return await designated.withheld(await Corpus.get(id=document.corpus_id), document_id)


async def withheld_figures(services: Services, model: Model, document: Document) -> set[UUID]:
    """Return the ids of a document's images whose diagram was described from a withheld document."""
    if model.is_local:
        return set()
    images = of_document(Image, document).filter(diagram_id__isnull=False)
    # Every version counts, since a person's rewriting may keep the words of the one before.
    shared = Description.filter(diagram_id__in=Subquery(images.values("diagram_id")))
    origins = Image.filter(id__in=Subquery(shared.values("image_id"))).exclude(document_id=document.id)
    owners = dict(await origins.values_list("id", "document_id"))
    closed = {each for each in set(owners.values()) if await check(services, model, each)}
    versions = await shared.values_list("diagram_id", "image_id")
    diagrams = {diagram_id for diagram_id, image_id in versions if owners.get(image_id) in closed}
    return {id_ for id_, diagram_id in await images.values_list("id", "diagram_id") if diagram_id in diagrams}


async def any_withheld(services: Services, model: Model, document: Document) -> Withheld | None:
    """Return why some or all of what search finds in a document may not go to this model."""
    if withheld := await check(services, model, document.id):
        return withheld
    return SHARED_DESCRIPTION if await withheld_figures(services, model, document) else None


async def screen(services: Services, document: Document) -> None:
    """Search a document for a legend, once in each generation. One that was found is never dropped."""
    if document.screened_generation == document.generation or document.content_hash is None:
        return
    if legend := not document.found_legend and await _find_legend(services, document):
        await _record(services, document.corpus_id, document.id, legend)
    await Document.filter(id=document.id).update(screened_generation=document.generation)


async def screen_picture(services: Services, image: Image, lines: Iterable[Line]) -> None:
    """Designate a document if one of its pictures, such as a pasted slide, shows a legend."""
    if legend := legends.find_in_lines(line.text for line in lines):
        await _record(services, image.corpus_id, image.document_id, legend)


async def _find_legend(services: Services, document: Document) -> str | None:
    if document.legends:
        return document.legends[0]
    return (
        await _in_file(services, document)
        or await _in_printed_lines(document)
        or await _in_text(services, document)
    )


async def _in_file(services: Services, document: Document) -> str | None:
    """Search the file itself, for the watermarks and banners that reading leaves out or runs into a line."""
    if document.content_type not in (ContentType.PDF, ContentType.DOCX, ContentType.HTML):
        return None
    async with files.readable(services, document) as path:
        if document.content_type is not ContentType.PDF:
            return await services.cpu.run(legends.find_in_furniture, path, document.content_type)
        pages = range(document.page_count or 0)
        for first in pages[::_PAGES_AT_ONCE]:
            some = pages[first : first + _PAGES_AT_ONCE]
            if legend := await services.cpu.run(legends.find_in_text_layer, path, some):
                return legend
    return None


async def _in_printed_lines(document: Document) -> str | None:
    """Search the pages as they were read, since a scan's running heads are in no text."""
    async for lines in printed_lines(document):
        if legend := await asyncio.to_thread(legends.find_in_text, lines):
            return legend
    return None


async def _in_text(services: Services, document: Document) -> str | None:
    [(text,)] = await of_document(Text, document).values_list("text")
    start = 0
    while start < len(text):  # A piece at a time, so that a long text takes turns with other work.
        end = text.find("\n", start + _CHARACTERS_AT_ONCE) + 1 or len(text)
        if legend := await services.cpu.run(legends.find_in_text, text[start:end]):
            return legend
        start = end
    return None


async def _record(services: Services, corpus_id: UUID, document_id: UUID, legend: str) -> None:
    async with services.ledger.change(corpus_id, automatic_cause()) as change:
        # The document's version stays, so that the steps at work on it need not start again.
        if await Document.filter(id=document_id, found_legend=None).update(found_legend=legend):
            change.note(Document(id=document_id), "LEGEND_FOUND", None, legend=legend)
