"""Decides which documents are designated as confidential, and so are withheld from outside models.

Any code that sends a document's text or pictures to an LLM or an embedding model calls `check` first.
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
from engines.layout.legends import find_in_lines, find_in_text
from storage.models import Corpus, Description, Document, Image, Text
from storage.queries import designated
from storage.queries.attachments import extracted_from, sources_of
from storage.queries.generations import of_document
from storage.queries.pages import printed_lines

_CHARACTERS_PER_BATCH = 1_000_000
_PAGES_PER_BATCH = 100


class Model(Protocol):
    """A language model or an embedding model, which runs either locally or at an outside provider."""

    @property
    def is_local(self) -> bool: ...


async def check(services: Services, model: Model, document_id: UUID) -> Withheld | None:
    """Return why a document is withheld from this LLM or embedding model, or None if it may be sent.

    Call this outside any transaction, since it may first screen the document for legends, with its copies
    and the documents that it was embedded in.
    """
    if model.is_local:
        return None
    if (document := await Document.get_or_none(id=document_id)) is None:
        return UNSCREENED  # It has been purged meanwhile.
    sources = await sources_of(document.id)
    # A small file may be read before the document that holds it can be screened.
    if any(not (each.content_hash or each.screened_generation or each.settled) for each in sources):
        return UNSCREENED
    for each in (*sources, *await designated.with_same_text(document)):
        await screen(services, each)
    return await designated.why_withheld(await Corpus.get(id=document.corpus_id), document_id)


async def withheld_figures(services: Services, model: Model, document: Document) -> set[UUID]:
    """Return the ids of a document's images whose description must not be sent to this model.

    These images share a diagram with another document that is withheld from the model, and the diagram's
    description was written from that document.
    """
    if model.is_local:
        return set()
    images = of_document(Image, document).filter(diagram_id__isnull=False)
    # Every version counts, since a person's edit may keep the words of the version before.
    shared = Description.filter(diagram_id__in=Subquery(images.values("diagram_id")))
    origins = Image.filter(id__in=Subquery(shared.values("image_id"))).exclude(document_id=document.id)
    owners = dict(await origins.values_list("id", "document_id"))
    withheld_ids = {each for each in set(owners.values()) if await check(services, model, each)}
    versions = await shared.values_list("diagram_id", "image_id")
    diagrams = {diagram_id for diagram_id, image_id in versions if owners.get(image_id) in withheld_ids}
    return {id_ for id_, diagram_id in await images.values_list("id", "diagram_id") if diagram_id in diagrams}


async def any_withheld(services: Services, model: Model, document: Document) -> Withheld | None:
    """Return why any part of a document is withheld from the model, or None if all of it may be sent.

    Unlike `check`, this also counts figure descriptions that were written from another, withheld document.
    """
    if withheld := await check(services, model, document.id):
        return withheld
    return SHARED_DESCRIPTION if await withheld_figures(services, model, document) else None


async def screen(services: Services, document: Document) -> None:
    """Search a document for a confidentiality legend, once for each revision, and record any that is found.

    A recorded legend is never removed, even if a later revision lacks it.
    """
    if document.screened_generation == document.generation or document.content_hash is None:
        return
    if legend := not document.found_legend and await _find_legend(services, document):
        await _record_legend(services, document.corpus_id, document.id, legend)
    await Document.filter(id=document.id).update(screened_generation=document.generation)


async def screen_picture(services: Services, image: Image, lines: Iterable[Line]) -> None:
    """Mark an image's document as confidential if the text in the image includes a legend.

    The image may be, for example, a confidential slide that was pasted into the document.
    """
    if legend := find_in_lines(line.text for line in lines):
        await _record_legend(services, image.corpus_id, image.document_id, legend)


async def _find_legend(services: Services, document: Document) -> str | None:
    """Return the first confidentiality legend in a document's file, page lines or text, or None."""
    if document.legends:
        return document.legends[0]
    return (
        await _find_in_file(services, document)
        or await _find_in_printed_lines(document)
        or await _find_in_text(services, document)
    )


async def _find_in_file(services: Services, document: Document) -> str | None:
    """Search the original file for a legend, since extraction may drop or garble a watermark."""
    if document.content_type not in (ContentType.PDF, ContentType.DOCX, ContentType.HTML):
        return None
    async with files.readable_path(services, document) as path:
        if document.content_type is not ContentType.PDF:
            return await services.cpu.run(
                legends.find_in_furniture, path, document.content_type, document.charset
            )
        pages = range(document.page_count or 0)
        for first in pages[::_PAGES_PER_BATCH]:
            batch = pages[first : first + _PAGES_PER_BATCH]
            if legend := await services.cpu.run(legends.find_in_text_layer, path, batch):
                return legend
    return None


async def _find_in_printed_lines(document: Document) -> str | None:
    """Search every line on each page for a legend, since a scan's page headers are left out of the text."""
    async for lines in printed_lines(document):
        if legend := await asyncio.to_thread(find_in_text, lines):
            return legend
    return None


async def _find_in_text(services: Services, document: Document) -> str | None:
    """Search a document's extracted text for a legend."""
    [(text,)] = await of_document(Text, document).values_list("text")
    start = 0
    while start < len(text):  # A piece at a time, so that a long text takes turns with other work.
        end = text.find("\n", start + _CHARACTERS_PER_BATCH) + 1 or len(text)
        if legend := await services.cpu.run(find_in_text, text[start:end]):
            return legend
        start = end
    return None


async def _record_legend(services: Services, corpus_id: UUID, document_id: UUID, legend: str) -> None:
    """Store a legend on a document and on those made from its embedded files, unless they have one."""
    async with services.ledger.change(corpus_id, automatic_cause()) as change:
        embedded = await extracted_from(await Document.filter(id=document_id))
        for id_ in (document_id, *(each.id for each in embedded)):
            # The document's version is not raised, so that the steps working on it need not restart.
            if await Document.filter(id=id_, found_legend=None).update(found_legend=legend):
                change.note(Document(id=id_), "LEGEND_FOUND", None, legend=legend)
