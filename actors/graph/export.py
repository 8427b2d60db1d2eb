"""Exports the knowledge graph of a document or a corpus as a file."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from actors.documents.citations import cite_map_of
from actors.runtime.compute import compute, report_lock
from actors.runtime.services import Services
from domain.documents.citations import Place, overlapping_spans
from domain.documents.citations.doubts import DOUBT_MARK, DOUBT_NOTE, DoubtedWord, mark_doubts, mark_value
from domain.graph.export import Edge, GraphFormat, Vertex, VertexAttributes
from domain.packed import Packed
from engines.reports.graph import write
from storage import database
from storage.models import Corpus, Document, Event, EventRole, GraphEntity, Mention, Sentence
from storage.models.graph import Occurrence
from storage.queries import graph
from storage.queries.batches import in_batches

# An estimate, from which `compute` chooses between a thread and a subprocess.
_CHARACTERS_PER_VERTEX = 500


class _Doubts:
    """The doubts of the documents in an export. `load` fetches those that a batch of rows needs."""

    def __init__(self) -> None:
        self._by_text: dict[tuple[UUID, int], Sequence[DoubtedWord]] = {}

    async def load(self, rows: Sequence[Occurrence]) -> None:
        for key in {(row.document_id, row.generation) for row in rows} - self._by_text.keys():
            self._by_text[key] = (await cite_map_of(*key)).doubts

    def within(self, row: Occurrence | Sentence) -> Sequence[DoubtedWord]:
        return overlapping_spans(self._by_text[row.document_id, row.generation], row.start, row.end)

    def marked(self, row: Occurrence | Sentence) -> str:
        return mark_doubts(row.text, self.within(row), row.start)


async def export(
    services: Services,
    corpus: Corpus,
    document: Document | None,
    form: GraphFormat,
    *,
    unverified: bool = False,
) -> str:
    """Return the graph of a document, or of the whole corpus if `document` is None, as a file's text.

    Every node carries the confidentiality legends of its page or document. With `unverified`, findings that
    were not verified are included.
    """
    async with report_lock(corpus.id):
        async with database.snapshot():
            vertices, edges = await _load_graph(corpus, document, graph.FactConditions(unverified))
        size = _CHARACTERS_PER_VERTEX * len(vertices)
        return await compute(services, corpus.id, size, write, vertices, edges, form)


async def _load_graph(
    corpus: Corpus, document: Document | None, selection: graph.FactConditions
) -> tuple[Packed[Vertex], Packed[Edge]]:
    """Load entities, pronouns and events as vertices, and the roles in each event as edges."""
    where: dict[str, Any] = {"corpus_id": corpus.id} | ({"document_id": document.id} if document else {})
    conditions = selection.conditions()
    chosen = Document.filter(id=document.id) if document else Document.filter(corpus_id=corpus.id)
    documents = {each.id: each async for batch in in_batches(chosen) for each in batch}
    first_mentions: dict[UUID, Place] = {}
    name_doubts: dict[UUID, Sequence[DoubtedWord]] = {}
    doubts = _Doubts()
    async for mentions in in_batches(Mention.filter(*conditions, **where).order_by("-start")):
        first_mentions |= {each.entity_id: each.place for each in mentions}
        await doubts.load(mentions)
        name_doubts |= {each.entity_id: doubts.within(each) for each in mentions}

    def facts(row: GraphEntity | Event | EventRole, **own: str | bool | int | None) -> VertexAttributes:
        source = documents[row.document_id]
        legends = "; ".join(source.legends if isinstance(row, GraphEntity) else row.place.legends) or None
        place = first_mentions[row.id] if isinstance(row, GraphEntity) else row.place
        shared = {
            "cite": place.pinpoint,
            "page": place.page,
            "document": source.filename,
            "documentKind": str(source.kind),
            "legend": legends,
            "verified": row.verified,
            "note": DOUBT_NOTE if any(DOUBT_MARK in str(each) for each in own.values()) else None,
        }
        return {name: value for name, value in (own | shared).items() if value is not None}

    def entity_vertex(entity: GraphEntity) -> Vertex:
        label = mark_value(entity.title, name_doubts[entity.id])
        return Vertex(entity.id, "Entity", facts(entity, label=label, numeral=entity.numeral))

    def event_vertex(event: Event, sentence: Sentence) -> Vertex:
        label, quoted = doubts.marked(event), doubts.marked(sentence)
        own = facts(event, label=label, lemma=event.lemma, negated=event.negated, sentence=quoted)
        return Vertex(event.id, "Event", own)

    vertices, edges = Packed[Vertex](), Packed[Edge]()
    async for entities in in_batches(
        GraphEntity.filter(*conditions, **where).order_by("document_id", "position")
    ):
        vertices.extend(map(entity_vertex, entities))
    async for roles in in_batches(EventRole.filter(*conditions, **where).order_by("document_id", "start")):
        await doubts.load(roles)
        vertices.extend(
            Vertex(each.id, "Pronoun", facts(each, label=doubts.marked(each)))
            for each in roles
            if not each.entity_id
        )
        edges.extend(
            Edge(each.event_id, each.entity_id or each.id, each.karaka.value, doubts.marked(each))
            for each in roles
        )
    async for events in in_batches(Event.filter(*conditions, **where).order_by("document_id", "start")):
        rows = Sentence.filter(id__in={each.sentence_id for each in events})
        sentences = {each.id: each for each in await rows}
        await doubts.load(events)
        vertices.extend(event_vertex(each, sentences[each.sentence_id]) for each in events)
    return vertices, edges
