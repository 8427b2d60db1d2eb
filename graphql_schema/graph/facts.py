"""Entities, events and roles, and the questions that can be asked of them."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

import strawberry

from actors.graph import exporting
from domain.access import DEFAULT_CORPUS
from domain.errors import ErrorCode, Refusal
from domain.graph.export import GraphFormat
from domain.graph.findings import Karaka
from domain.text import normalise
from graphql_schema import citations, documents, filters, lazy, passages
from graphql_schema.base import CorpusName, Unverified, View, column, optional, parse_id, resolver
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.graph import analyses
from graphql_schema.nodes import Node
from storage import graph, models
from storage.models.graph import Occurrence
from storage.paging import Listing, Order

OnlyDocument = Annotated[strawberry.ID | None, strawberry.argument("Only this document's.")]

_IN_TEXT = Order(("document_id", "start", "id"))
_AS_FIRST_NAMED = Order(("document_id", "position", "id"))
_LONGEST_WORDS = 200
_MOST_NEIGHBOURHOOD_EVENTS = 200


def standing(model: Any, parent_column: str, also: graph.Standing, **where: Any) -> Listing:
    order = _AS_FIRST_NAMED if model is models.GraphEntity else _IN_TEXT
    return replace(listing(model, parent_column, order, **where), also=also)


def _words(text: str | None) -> str | None:
    if len(text or "") > _LONGEST_WORDS:
        raise Refusal(ErrorCode.INVALID, f"A name or a verb has at most {_LONGEST_WORDS} characters.")
    return None if text is None else normalise(text)


@strawberry.interface(description="Words of a sentence that an analysis found.")
class Grounded(View):
    row: strawberry.Private[Occurrence]

    text: str = column("Exactly the document's text from `start` to `end`.")
    start: int = column("Its offset in the document's text, in Unicode code points.")
    end: int = column("The offset just past its end.")
    verified: bool = column("Every phase was faithful to the sentence, and was agreed on or scored well.")

    @resolver("The cite of its sentence, with its own words and boxes.")
    def citation(self) -> lazy.Citation:
        return citations.Citation.of_row(self.row)

    @resolver("Its sentence.")
    async def sentence(self, info: Info) -> lazy.Sentence:
        return await passages.Sentence.get(info, self.row.sentence_id)


@strawberry.type(description="One place where an entity is named.")
class Mention(Grounded):
    model = models.Mention
    row: strawberry.Private[models.Mention]

    @resolver("The entity.")
    async def entity(self, info: Info) -> Entity:
        return await Entity.get(info, self.row.entity_id)


@strawberry.type(description="The part that something takes in an event.", name="Role")
class EventRole(Grounded):
    model = models.EventRole
    row: strawberry.Private[models.EventRole]

    karaka: Karaka = column("Which part.")

    @resolver("Null for a pronoun: what it stands for is not guessed.")
    async def entity(self, info: Info) -> Entity | None:
        return await Entity.find(info, self.row.entity_id)


@strawberry.type(description="An action that a sentence states, with all that takes part in it.")
class Event(Node, Grounded):
    model = models.Event
    row: strawberry.Private[models.Event]

    kriya: str = column("The verb, as written.", "text")
    lemma: str = column("Its dictionary form.")
    negated: bool = column("The sentence says that it does not happen.")

    @resolver("In the order of the sentence.")
    async def roles(self, info: Info) -> list[EventRole]:
        rows = await info.context.load.rows(listing(models.EventRole, "event_id", _IN_TEXT), self.row.id)
        return [EventRole.of(row) for row in rows]

    @resolver("How it was found.")
    async def analysis(self, info: Info) -> lazy.Analysis:
        return await analyses.Analysis.get(info, self.row.analysis_id)


@strawberry.input(description="Which events to list. All conditions must hold.")
class EventFilter:
    entity: str | None = optional("One that takes part: `valve`, `control valve`, `valve 104` or `104`.")
    karakas: list[Karaka] | None = optional("In one of these roles.")
    verb: str | None = optional("In any of its forms.")
    negated: bool | None = optional("Negated, or not.")
    document_id: strawberry.ID | None = optional("In this document.")
    include_unverified: bool = strawberry.field(
        description="Also those that are not verified.", default=False
    )

    def listing(self, parent_column: str, entity_id: UUID | None = None) -> Listing:
        karakas = None if self.karakas is None else tuple(self.karakas)
        which = graph.Events(
            self.include_unverified, _words(self.verb), _words(self.entity), entity_id, karakas
        )
        document_id = filters.as_uuid(self.document_id)
        return standing(models.Event, parent_column, which, negated=self.negated, document_id=document_id)


Events = Annotated[EventFilter | None, strawberry.argument("Which to give.")]


@strawberry.type(description="The part of the graph around an entity.")
class Neighbourhood:
    entities: list[Entity] = strawberry.field(description="The entity first, and then the nearest.")
    events: list[Event] = strawberry.field(description="Their `roles` are the edges.")
    truncated: bool = strawberry.field(
        description=f"There were more than {_MOST_NEIGHBOURHOOD_EVENTS} events."
    )


@strawberry.type(description="A thing that one document speaks of, however often and under whatever article.")
class Entity(Node):
    model = models.GraphEntity
    row: strawberry.Private[models.GraphEntity]

    name: str = column("As it was first called, in lower case.")
    numeral: str | None = column("Its reference numeral.")
    verified: bool = column("A verified analysis names it.")

    @resolver("Its document.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)

    @resolver("Where it is named, in order.")
    async def mentions(
        self, info: Info, first: First = 50, after: After = None, include_unverified: Unverified = False
    ) -> Connection[Mention]:
        listed = standing(models.Mention, "entity_id", graph.Standing(include_unverified))
        return await page(info, Mention, listed, self.row.id, first, after)

    @resolver("The events that it takes part in.")
    async def events(
        self, info: Info, first: First = 50, after: After = None, filter: Events = None
    ) -> Connection[Event]:
        listed = (filter or EventFilter()).listing("corpus_id", self.row.id)
        return await page(info, Event, listed, self.row.corpus_id, first, after)

    @resolver("What it shares events with, and what those do in turn.")
    async def neighbourhood(
        self,
        depth: Annotated[int, strawberry.argument("How many events away, from 1 to 3.")] = 1,
        include_unverified: Unverified = False,
    ) -> Neighbourhood:
        if not 1 <= depth <= 3:
            raise Refusal(ErrorCode.INVALID, "`depth` must be from 1 to 3.")
        entities, events, cut = await graph.around(
            self.row, depth, _MOST_NEIGHBOURHOOD_EVENTS, graph.Standing(include_unverified)
        )
        return Neighbourhood(
            entities=list(map(Entity.of, entities)), events=list(map(Event.of, events)), truncated=cut
        )


@strawberry.type
class Query:
    @resolver("A corpus's events, by document and in order. What acts on the valve has it as its KARMA.")
    async def events(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: Events = None,
    ) -> Connection[Event]:
        listed = (filter or EventFilter()).listing("corpus_id")
        return await page(info, Event, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("A corpus's entities, by document and as they are first named.")
    async def entities(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        called: Annotated[str | None, strawberry.argument("Such as `valve`, `valve 104` or `104`.")] = None,
        document_id: OnlyDocument = None,
        include_unverified: Unverified = False,
    ) -> Connection[Entity]:
        which = graph.Entities(include_unverified, _words(called))
        listed = standing(models.GraphEntity, "corpus_id", which, document_id=filters.as_uuid(document_id))
        return await page(info, Entity, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("A corpus's graph or a document's, as the text of a file.")
    async def graph_export(
        self,
        info: Info,
        format: Annotated[GraphFormat, strawberry.argument("The file's format.")] = GraphFormat.GRAPHML,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: OnlyDocument = None,
        include_unverified: Unverified = False,
    ) -> str | None:
        document = None if document_id is None else await models.Document.with_corpus(parse_id(document_id))
        found = document.corpus if document else await info.context.corpus(corpus)
        if found is None:
            return None
        return await exporting.export(
            info.context.services, found, document, format, unverified=include_unverified
        )
