"""The types of the knowledge graph itself: entities, mentions, events and roles, and the event filter."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

import strawberry

from domain.errors import ErrorCode, Refusal
from domain.graph.findings import Karaka
from domain.text.normalisation import normalise
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import filter_id
from graphql_schema.core.views import IncludeUnverified, View, column, optional, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.graph.analyses import Analysis
from storage import models
from storage.models.graph import Occurrence
from storage.queries import graph
from storage.queries.paging import Listing, Order

IN_TEXT_ORDER = Order(("document_id", "start", "id"))
FIRST_MENTION_ORDER = Order(("document_id", "position", "id"))
_MAX_TERM_LENGTH = 200
_MAX_NEIGHBOURHOOD_EVENTS = 200


@strawberry.interface(
    description="A phrase that an analysis found, tied to its place in the document's text."
)
class Grounded(View):
    row: strawberry.Private[Occurrence]

    text: str = column("Exactly the document's text from `start` to `end`.")
    start: int = column("The phrase's offset in the document's text, in Unicode code points.")
    end: int = column("The offset just past the end of the phrase.")
    verified: bool = column(
        "Whether each phase of the analysis was faithful to the sentence, and agreed on or scored well."
    )

    @resolver("The phrase's citation: its sentence's cite, with the phrase's own text and boxes.")
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The sentence that the phrase is in.")
    async def sentence(self, info: Info) -> Sentence:
        return await Sentence.get(info, self.row.sentence_id)


@strawberry.type(description="One place where an entity is named.")
class Mention(Grounded):
    model = models.Mention
    row: strawberry.Private[models.Mention]

    @resolver("The entity that is named.")
    async def entity(self, info: Info) -> Entity:
        return await Entity.get(info, self.row.entity_id)


@strawberry.type(
    description="A phrase that plays a part in an event, such as the doer or the object.", name="Role"
)
class EventRole(Grounded):
    model = models.EventRole
    row: strawberry.Private[models.EventRole]

    karaka: Karaka = column("The part that the phrase plays.")

    @resolver("The entity that the phrase names. Null for a pronoun, whose referent is not guessed.")
    async def entity(self, info: Info) -> Entity | None:
        return await Entity.find(info, self.row.entity_id)


@strawberry.type(description="An action that a sentence states, with everything that takes part in it.")
class Event(Node, Grounded):
    model = models.Event
    row: strawberry.Private[models.Event]

    kriya: str = column("The verb, as written.", "text")
    lemma: str = column("The verb's dictionary form.")
    negated: bool = column("Whether the sentence says that the action does not happen.")

    @resolver("The phrases that take part in the event, in the order of the sentence.")
    async def roles(self, info: Info) -> list[EventRole]:
        rows = await info.context.load.rows(listing(models.EventRole, "event_id", IN_TEXT_ORDER), self.row.id)
        return [EventRole.of(row) for row in rows]

    @resolver("The analysis that found the event.")
    async def analysis(self, info: Info) -> Analysis:
        return await Analysis.get(info, self.row.analysis_id)


@strawberry.input(description="Which events to list. All conditions must hold.")
class EventFilter:
    entity: str | None = optional(
        "Only events that involve this entity: `valve`, `control valve`, `valve 104` or `104`."
    )
    karakas: list[Karaka] | None = optional(
        "Only events with one of these roles. If an entity is given, it must play that role."
    )
    verb: str | None = optional("Only events with this verb, in any of its forms.")
    negated: bool | None = optional("Only negated events, or if false, the others.")
    document_id: strawberry.ID | None = optional("Only events in this document.")
    include_unverified: bool = strawberry.field(
        description="Whether to include events that are not verified.", default=False
    )

    def listing(self, parent_column: str, entity_id: UUID | None = None) -> Listing:
        """Build the listing of the events that match, optionally only those that involve one entity."""
        karakas = None if self.karakas is None else tuple(self.karakas)
        conditions = graph.EventConditions(
            self.include_unverified,
            normalise_term(self.verb),
            normalise_term(self.entity),
            entity_id,
            karakas,
        )
        document_id = filter_id(self.document_id)
        return fact_listing(
            models.Event, parent_column, conditions, negated=self.negated, document_id=document_id
        )


EventFilterArg = Annotated[EventFilter | None, strawberry.argument("Which events to list.")]


@strawberry.type(description="The part of the graph around an entity.")
class Neighbourhood:
    entities: list[Entity] = strawberry.field(
        description="The entity itself, and then the others, nearest first."
    )
    events: list[Event] = strawberry.field(
        description="The events that join the entities. Their `roles` are the edges."
    )
    truncated: bool = strawberry.field(
        description=f"Whether events were left out because there were more than {_MAX_NEIGHBOURHOOD_EVENTS}."
    )


@strawberry.type(
    description="A thing that one document names. `the valve 104` and `said valve 104` are one entity."
)
class Entity(Node):
    model = models.GraphEntity
    row: strawberry.Private[models.GraphEntity]

    name: str = column("The entity's name at its first mention, in lower case.")
    numeral: str | None = column("The entity's reference numeral, such as 104.")
    verified: bool = column("Whether a verified analysis names the entity.")

    @resolver("The document that names the entity.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The places where the entity is named, in order.")
    async def mentions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        include_unverified: IncludeUnverified = False,
    ) -> Connection[Mention]:
        listed = fact_listing(models.Mention, "entity_id", graph.FactConditions(include_unverified))
        return await paginate(info, Mention, listed, self.row.id, first, after)

    @resolver("The events that the entity takes part in.")
    async def events(
        self, info: Info, first: First = 50, after: After = None, filter: EventFilterArg = None
    ) -> Connection[Event]:
        listed = (filter or EventFilter()).listing("corpus_id", self.row.id)
        return await paginate(info, Event, listed, self.row.corpus_id, first, after)

    @resolver("The entities that are connected to this one through shared events, with those events.")
    async def neighbourhood(
        self,
        depth: Annotated[int, strawberry.argument("How many events away to go, from 1 to 3.")] = 1,
        include_unverified: IncludeUnverified = False,
    ) -> Neighbourhood:
        if not 1 <= depth <= 3:
            raise Refusal(ErrorCode.INVALID, "`depth` must be from 1 to 3.")
        entities, events, truncated = await graph.neighbourhood_of(
            self.row, depth, _MAX_NEIGHBOURHOOD_EVENTS, graph.FactConditions(include_unverified)
        )
        return Neighbourhood(
            entities=list(map(Entity.of, entities)), events=list(map(Event.of, events)), truncated=truncated
        )


def fact_listing(model: Any, parent_column: str, also: graph.FactConditions, **where: Any) -> Listing:
    """Build a `Listing` of graph entities, mentions or events, in the order of the text.

    Rows must match both the column filters in `where` and the conditions in `also`.
    """
    order = FIRST_MENTION_ORDER if model is models.GraphEntity else IN_TEXT_ORDER
    return replace(listing(model, parent_column, order, **where), also=also)


def normalise_term(text: str | None) -> str | None:
    """Normalise a name or a verb to search for. Refuse one that is too long."""
    if len(text or "") > _MAX_TERM_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A name or a verb may have at most {_MAX_TERM_LENGTH} characters.")
    return None if text is None else normalise(text)
