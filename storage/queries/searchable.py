"""Reads from the database what search may return. The index is built from this, and checked against it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any
from uuid import UUID

from tortoise.expressions import Subquery

from domain.documents.citations import overlapping_spans
from domain.documents.citations.doubts import DoubtedWord
from domain.documents.kinds import Section
from domain.search.matches import VectorSpace
from domain.search.other_readings import words_to_index
from domain.search.searchable import SEARCHABLE_IMAGE_STATES, figure_text, searchable_generation
from domain.text.normalisation import content_hash
from domain.work import CHUNKS_PER_RANGE
from storage.index import Entry, IndexedDocument, Span
from storage.models import Chunk, Description, Diagram, Document, Embedding, Glossary, Image, Record, Text
from storage.queries.generations import of_document


@dataclass(frozen=True, slots=True)
class Searchable:
    """A chunk or an image that search may return, with the text that it is found by."""

    subject: Chunk | Image
    text: str
    document: Document
    """The subject's document, held here because relations cannot be followed in a subprocess."""
    doubts: Sequence[DoubtedWord] = ()
    """The doubts in `text`, with offsets into it. A search sets them only if their readings may match."""


async def by_ids(corpus_id: UUID, ids: Collection[UUID]) -> dict[UUID, Searchable]:
    """Return the chunks and images with these ids that are currently searchable, by id."""
    chunks = await Chunk.filter(corpus_id=corpus_id, id__in=ids).select_related("document")
    passages = filter(_is_current, (Searchable(chunk, chunk.text, chunk.document) for chunk in chunks))
    return {
        item.subject.id: item
        for item in (*passages, *await _searchable_images(corpus_id=corpus_id, id__in=ids))
    }


def source_of(document: Document) -> IndexedDocument:
    """Return the facts about a document that are indexed with its entries."""
    names = ("id", "kind", "filename", "content_type")
    facts = {name: getattr(document, name) for name in names}
    facts["content_hash"] = document.text_hash
    return IndexedDocument(**facts, source_url=document.shown_url, upload_date=document.created_at)


def ranges_of(document: Document) -> range:
    """Return the numbers of the batches ("ranges") in which a document is embedded, from 0.

    Each range has up to `CHUNKS_PER_RANGE` consecutive chunks. The document's images go in range 0.
    """
    return range(max(ceil((document.chunk_count or 0) / CHUNKS_PER_RANGE), 1))


def range_of(entry: Entry) -> int:
    """Return the number of the batch in which an index entry is embedded. See `ranges_of`."""
    return entry.span.chunk_index // CHUNKS_PER_RANGE if entry.span else 0


async def entries(document: Document, space: VectorSpace | None, ranges: range | None = None) -> list[Entry]:
    """Return the index entries for a document's chunks and images, or none if it is not searchable.

    An entry has vectors if its text has been embedded by the model in `space`. `ranges` selects some of the
    batches in `ranges_of`. They are read one at a time, so that a long document does not block the event
    loop. A selection is for embedding, and so has no other readings.
    """
    if searchable_generation(document.state, document.generation) is None:
        return []
    record = await Record.of(document)
    doubts = () if ranges else await _doubts_of(document)
    found = []
    for number in ranges or ranges_of(document):
        in_range = await _chunk_entries(document, number, record.sections if record else (), doubts)
        if number == 0:
            in_range += [
                Entry(item.subject.id, item.text)
                for item in await _searchable_images(document_id=document.id)
            ]
        found += await _with_vectors(in_range, document, space) if space and in_range else in_range
    return found


async def _doubts_of(document: Document) -> list[DoubtedWord]:
    """Load a document's doubts, without building the rest of its cite map."""
    layouts = await of_document(Text, document).values_list("layout")
    return [
        DoubtedWord(start, end, text, tuple(others))
        for (layout,) in layouts
        for start, end, text, others in layout.get("doubts", ())
    ]


async def _chunk_entries(
    document: Document, number: int, sections: Sequence[Section], doubts: Sequence[DoubtedWord]
) -> list[Entry]:
    first = number * CHUNKS_PER_RANGE
    chunks = of_document(Chunk, document).filter(position__gte=first, position__lt=first + CHUNKS_PER_RANGE)
    return [
        Entry(
            id_,
            text,
            Span(at, start, end),
            sections=tuple(each.kind for each in overlapping_spans(sections, start, end)),
            other_readings=words_to_index(overlapping_spans(doubts, start, end)),
        )
        for id_, text, at, start, end in await chunks.values_list("id", "text", "position", "start", "end")
    ]


async def _with_vectors(without_vectors: list[Entry], document: Document, space: VectorSpace) -> list[Entry]:
    """Return the entries, with the stored vectors added to each that has them."""
    hashes = [content_hash(entry.text) for entry in without_vectors]
    stored = of_document(Embedding, document).filter(**space._asdict(), text_hash__in=hashes)
    vectors = dict(await stored.values_list("text_hash", "vectors"))
    return [
        replace(entry, **space._asdict(), vectors=vectors[text_hash]) if text_hash in vectors else entry
        for entry, text_hash in zip(without_vectors, hashes, strict=True)
    ]


async def _searchable_images(**where: Any) -> list[Searchable]:
    """Return the searchable images that match the column filters, each with the text that it is found by."""
    finished = Image.filter(**where, state__in=SEARCHABLE_IMAGE_STATES, diagram_id__isnull=False)
    images = await finished.select_related("document")
    descriptions = await _current_descriptions({image.diagram_id for image in images})
    glossaries = (
        await Glossary.filter(document_id__in={image.document_id for image in images}) if images else []
    )
    names = {(each.document_id, each.generation): each.names for each in glossaries}
    items = []
    for image in images:
        if description := descriptions.get(image.diagram_id):
            part_names = names.get((image.document_id, image.generation), {})
            text = figure_text(
                image.discussion, image.read or (), part_names, description.seen, description.state
            )
            items.append(Searchable(image, text, image.document))
    return [item for item in items if item.text and _is_current(item)]


async def _current_descriptions(diagram_ids: Collection[UUID | None]) -> dict[UUID | None, Description]:
    """Return each diagram's current description, by the diagram's id."""
    current = Diagram.filter(id__in=diagram_ids).values("description_id")
    return {row.diagram_id: row for row in await Description.filter(id__in=Subquery(current))}


def _is_current(item: Searchable) -> bool:
    return item.subject.generation == searchable_generation(item.document.state, item.document.generation)
