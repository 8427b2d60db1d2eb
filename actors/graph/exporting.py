"""Gathers a document's or a corpus's graph, and has it written."""

import asyncio
from typing import Any

from tortoise.expressions import Subquery

from domain.graph.export import Edge, Facts, GraphFormat, Vertex
from engines.reports import graph as writing
from storage import database, graph
from storage.models import Corpus, Document, Event, EventRole, GraphEntity, Mention, Sentence


async def export(
    corpus: Corpus, document: Document | None, form: GraphFormat, *, unverified: bool = False
) -> str:
    """A confidentiality legend goes with every node that comes of its page or its document."""
    where: dict[str, Any] = {"corpus_id": corpus.id} | ({"document_id": document.id} if document else {})
    standing = graph.Standing(unverified).conditions()
    async with database.snapshot():
        documents = {each.id: each for each in await Document.filter(corpus_id=corpus.id)}
        entities = await GraphEntity.filter(*standing, **where).order_by("document_id", "position")
        events = await Event.filter(*standing, **where).order_by("document_id", "start")
        stating = Sentence.filter(id__in=Subquery(Event.filter(**where).values("sentence_id")))
        sentences = dict(await stating.values_list("id", "text"))
        mentions = await Mention.filter(*standing, **where).order_by("-start")
        roles = await EventRole.filter(*standing, **where).order_by("document_id", "start")

    first_named = {each.entity_id: each for each in mentions}

    def facts(row: GraphEntity | Event | EventRole, **own: str | bool | int | None) -> Facts:
        source = documents[row.document_id]
        legends = "; ".join(source.legends if isinstance(row, GraphEntity) else row.place.legends) or None
        place = (first_named[row.id] if isinstance(row, GraphEntity) else row).place
        shared = {
            "cite": place.label,
            "page": place.page,
            "document": source.filename,
            "documentKind": str(source.kind),
            "legend": legends,
            "verified": row.verified,
        }
        return {name: value for name, value in (own | shared).items() if value is not None}

    vertices = [
        *(
            Vertex(each.id, "Entity", facts(each, label=each.title, numeral=each.numeral))
            for each in entities
        ),
        *(Vertex(each.id, "Pronoun", facts(each, label=each.text)) for each in roles if not each.entity_id),
    ]
    for event in events:
        sentence = sentences[event.sentence_id]
        own = facts(event, label=event.text, lemma=event.lemma, negated=event.negated, sentence=sentence)
        vertices.append(Vertex(event.id, "Event", own))
    edges = [Edge(each.event_id, each.entity_id or each.id, each.karaka.value, each.text) for each in roles]
    return await asyncio.to_thread(writing.write, vertices, edges, form)
