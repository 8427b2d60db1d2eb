"""What search may return, according to the database. The index is built from this, and checked against it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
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
from storage.index import Entry, Source, Span
from storage.models import Chunk, Derived, Description, Diagram, Document, Embedding, Glossary, Image, Patent

Row = TypeVar("Row", bound=Derived)


@dataclass(frozen=True, slots=True)
class Searchable:
    subject: Chunk | Image
    text: str

    @property
    def document(self) -> Document:
        return self.subject.document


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
    return {item.subject.id: item for item in await _load(corpus_id=corpus_id, id__in=ids)}


def source_of(document: Document) -> Source:
    names = ("id", "kind", "filename", "content_type", "content_hash")
    facts = {name: getattr(document, name) for name in names}
    return Source(**facts, source_url=document.shown_url, upload_date=document.created_at)


async def entries(document: Document, space: Space | None) -> list[Entry]:
    """A document's entries, each with its vectors if it has been embedded in this space."""
    vectors = {}
    if space:
        embeddings = of_document(Embedding, document).filter(**space._asdict())
        vectors = dict(await embeddings.values_list("text_hash", "vectors"))
    patent = await of_document(Patent, document).first() if document.kind is DocumentKind.PATENT else None
    found = []
    for item in await _load(document_id=document.id):
        row, own = item.subject, vectors.get(content_hash(item.text))
        entry = Entry(row.id, item.text)
        if isinstance(row, Chunk):
            within = touched(patent.sections, row.start, row.end) if patent else ()
            span = Span(row.position, row.start, row.end)
            entry = replace(entry, span=span, sections=tuple(each.kind for each in within))
        found.append(replace(entry, **space._asdict(), vectors=own) if space and own else entry)
    return found


async def _load(**where: Any) -> list[Searchable]:
    chunks = await Chunk.filter(**where).select_related("document")
    # A FAILED image is still in a diagram only after a rollback, and then its earlier results stand.
    states = (ImageState.READY, ImageState.DUPLICATE_LINKED, ImageState.FAILED)
    finished = Image.filter(**where, state__in=states, diagram_id__isnull=False)
    images = await finished.select_related("document")
    descriptions = await _descriptions({image.diagram_id for image in images})
    glossaries = (
        await Glossary.filter(document_id__in={image.document_id for image in images}) if images else []
    )
    names = {(each.document_id, each.generation): each.names for each in glossaries}
    items = [Searchable(chunk, chunk.text) for chunk in chunks]
    for image in images:
        if description := descriptions.get(image.diagram_id):
            withdrawn = description.state is DescriptionState.REPROCESSING
            parts = parts_line(image.read or (), names.get((image.document_id, image.generation), {}))
            said = [*own_words(image.discussion), parts, None if withdrawn else description.seen]
            items.append(Searchable(image, "\n".join(filter(None, said))))
    return [item for item in items if item.text and _is_current(item)]


async def _descriptions(diagram_ids: Collection[UUID | None]) -> dict[UUID | None, Description]:
    current = Diagram.filter(id__in=diagram_ids).values("description_id")
    return {row.diagram_id: row for row in await Description.filter(id__in=Subquery(current))}


def _is_current(item: Searchable) -> bool:
    document = item.document
    return item.subject.generation == document.generation and document.state is not DocumentState.REPROCESSING
