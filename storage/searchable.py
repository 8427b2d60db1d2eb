"""What search may return, according to the database. The index is built from this, and checked against it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, TypeVar
from uuid import UUID

from tortoise.expressions import Q, RawSQL, Subquery
from tortoise.queryset import QuerySet

from domain.citations import touched
from domain.descriptions import own_words
from domain.kinds import DocumentKind
from domain.patents.numerals import parts_line
from domain.search import Space
from domain.states import DescriptionState, DocumentState, ImageState
from domain.text import content_hash
from domain.work import CHUNKS_IN_RANGE
from storage.index import Entry, Source, Span
from storage.models import Chunk, Derived, Description, Diagram, Document, Embedding, Glossary, Image, Patent

Row = TypeVar("Row", bound=Derived)


@dataclass(frozen=True, slots=True)
class Searchable:
    subject: Chunk | Image
    text: str
    document: Document
    """Not left to `subject`, whose relations cannot be followed in a subprocess."""


def of_document(model: type[Row], document: Document) -> QuerySet[Row]:
    """The rows of the document's current generation."""
    return model.filter(document_id=document.id, generation=document.generation)


def of_current_generation() -> Q:
    """For rows of many documents. Reprocessing raises a generation at once, and a rollback lowers it."""
    # Tortoise cannot compare a column with one of a joined table.
    return Q(
        generation=RawSQL(
            '(SELECT "own"."generation" FROM "document" "own" WHERE "own"."id" = "document_id")'
        )
    )


async def by_ids(corpus_id: UUID, ids: Collection[UUID]) -> dict[UUID, Searchable]:
    chunks = await Chunk.filter(corpus_id=corpus_id, id__in=ids).select_related("document")
    passages = filter(_is_current, (Searchable(chunk, chunk.text, chunk.document) for chunk in chunks))
    return {item.subject.id: item for item in (*passages, *await _figures(corpus_id=corpus_id, id__in=ids))}


def source_of(document: Document) -> Source:
    names = ("id", "kind", "filename", "content_type", "content_hash")
    facts = {name: getattr(document, name) for name in names}
    return Source(**facts, source_url=document.shown_url, upload_date=document.created_at)


def ranges_of(document: Document) -> range:
    """Number the ranges of a document's entries. The first also holds its figures."""
    return range(max(ceil((document.chunk_count or 0) / CHUNKS_IN_RANGE), 1))


def range_of(entry: Entry) -> int:
    return entry.span.chunk_index // CHUNKS_IN_RANGE if entry.span else 0


async def entries(document: Document, space: Space | None, ranges: range | None = None) -> list[Entry]:
    """Return a document's entries, each with its vectors if it has been embedded in this space.

    They are read a range at a time, so that a long document does not hold the event loop.
    """
    if document.state is DocumentState.REPROCESSING:
        return []
    patent = await of_document(Patent, document).first() if document.kind is DocumentKind.PATENT else None
    found = []
    for number in ranges or ranges_of(document):
        some = await _chunk_entries(document, number, patent)
        if number == 0:
            some += [Entry(item.subject.id, item.text) for item in await _figures(document_id=document.id)]
        found += await _with_vectors(some, document, space) if space and some else some
    return found


async def _chunk_entries(document: Document, number: int, patent: Patent | None) -> list[Entry]:
    first = number * CHUNKS_IN_RANGE
    chunks = of_document(Chunk, document).filter(position__gte=first, position__lt=first + CHUNKS_IN_RANGE)
    sections = patent.sections if patent else ()
    return [
        Entry(
            id_,
            text,
            Span(at, start, end),
            sections=tuple(each.kind for each in touched(sections, start, end)),
        )
        for id_, text, at, start, end in await chunks.values_list("id", "text", "position", "start", "end")
    ]


async def _with_vectors(bare: list[Entry], document: Document, space: Space) -> list[Entry]:
    hashes = [content_hash(entry.text) for entry in bare]
    stored = of_document(Embedding, document).filter(**space._asdict(), text_hash__in=hashes)
    vectors = dict(await stored.values_list("text_hash", "vectors"))
    return [
        replace(entry, **space._asdict(), vectors=vectors[text_hash]) if text_hash in vectors else entry
        for entry, text_hash in zip(bare, hashes, strict=True)
    ]


async def _figures(**where: Any) -> list[Searchable]:
    # A FAILED image is still in a diagram only after a rollback, and then its earlier results stand.
    states = (ImageState.READY, ImageState.DUPLICATE_LINKED, ImageState.FAILED)
    finished = Image.filter(**where, state__in=states, diagram_id__isnull=False)
    images = await finished.select_related("document")
    descriptions = await _descriptions({image.diagram_id for image in images})
    glossaries = (
        await Glossary.filter(document_id__in={image.document_id for image in images}) if images else []
    )
    names = {(each.document_id, each.generation): each.names for each in glossaries}
    items = []
    for image in images:
        if description := descriptions.get(image.diagram_id):
            withdrawn = description.state is DescriptionState.REPROCESSING
            parts = parts_line(image.read or (), names.get((image.document_id, image.generation), {}))
            said = [*own_words(image.discussion), parts, None if withdrawn else description.seen]
            items.append(Searchable(image, "\n".join(filter(None, said)), image.document))
    return [item for item in items if item.text and _is_current(item)]


async def _descriptions(diagram_ids: Collection[UUID | None]) -> dict[UUID | None, Description]:
    current = Diagram.filter(id__in=diagram_ids).values("description_id")
    return {row.diagram_id: row for row in await Description.filter(id__in=Subquery(current))}


def _is_current(item: Searchable) -> bool:
    document = item.document
    return item.subject.generation == document.generation and document.state is not DocumentState.REPROCESSING
