"""Entities, events and roles, and the questions that can be asked of them."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

import strawberry

from domain.errors import ErrorCode, Refusal
from domain.graph.findings import Karaka
from domain.text.normalisation import normalise
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.filters import as_uuid
from graphql_schema.core.views import Unverified, View, column, optional, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.graph import analyses
from graphql_schema.graph.analyses import Analysis
from storage import models
from storage.models.graph import Occurrence
from storage.queries import graph
from storage.queries.paging import Listing, Order

IN_TEXT_ORDER = Order(("document_id", "start", "id"))
FIRST_MENTION_ORDER = Order(("document_id", "position", "id"))
_LONGEST_WORDS = 200
_MOST_NEIGHBOURHOOD_EVENTS = 200


def fact_listing(model: Any, parent_column: str, also: graph.Facts, **where: Any) -> Listing:
    order = FIRST_MENTION_ORDER if model is models.GraphEntity else IN_TEXT_ORDER
    return replace(listing(model, parent_column, order, **where), also=also)


def checked_words(text: str | None) -> str | None:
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
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("Its sentence.")
    async def sentence(self, info: Info) -> Sentence:
        return await Sentence.get(info, self.row.sentence_id)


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
        rows = await info.context.load.rows(listing(models.EventRole, "event_id", IN_TEXT_ORDER), self.row.id)
        return [EventRole.of(row) for row in rows]

    @resolver("How it was found.")
    async def analysis(self, info: Info) -> Analysis:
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
            self.include_unverified, checked_words(self.verb), checked_words(self.entity), entity_id, karakas
        )
        document_id = as_uuid(self.document_id)
        return fact_listing(models.Event, parent_column, which, negated=self.negated, document_id=document_id)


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
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("Where it is named, in order.")
    async def mentions(
        self, info: Info, first: First = 50, after: After = None, include_unverified: Unverified = False
    ) -> Connection[Mention]:
        listed = fact_listing(models.Mention, "entity_id", graph.Facts(include_unverified))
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
            self.row, depth, _MOST_NEIGHBOURHOOD_EVENTS, graph.Facts(include_unverified)
        )
        return Neighbourhood(
            entities=list(map(Entity.of, entities)), events=list(map(Event.of, events)), truncated=cut
        )
