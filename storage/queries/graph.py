"""Filters and walks the knowledge graph. The API and the exports share these queries."""

from dataclasses import dataclass
from uuid import UUID

from tortoise.expressions import Q, Subquery

from domain.graph.findings import Karaka
from domain.graph.names import parse_entity_name, singular
from storage.index.terms import stemmed
from storage.models import Event, EventRole, GraphEntity, Mention
from storage.queries.generations import of_current_generation


@dataclass(frozen=True)
class FactConditions:
    """A filter for the knowledge graph's entities, mentions, events or roles.

    It leaves out rows that a later analysis or generation has replaced. Unless `unverified` is set, it also
    leaves out those whose analysis was not verified.
    """

    unverified: bool = False

    def conditions(self) -> list[Q]:
        current = Q(current=True) & of_current_generation()
        return [current] if self.unverified else [current, Q(verified=True)]


@dataclass(frozen=True)
class EntityConditions(FactConditions):
    """A filter for current graph entities, optionally by name or reference numeral."""

    name: str | None = None

    def conditions(self) -> list[Q]:
        return super().conditions() + ([] if self.name is None else [_name_condition(self.name)])


@dataclass(frozen=True)
class EventConditions(FactConditions):
    """A filter for current graph events, optionally by verb, entity and kāraka (semantic role).

    The conditions on the entity and on the kāraka must be met by one and the same role.
    """

    verb: str | None = None
    entity: str | None = None
    entity_id: UUID | None = None
    karakas: tuple[Karaka, ...] | None = None

    def conditions(self) -> list[Q]:
        found, roles = super().conditions(), []
        if self.verb is not None:
            found.append(Q(stem=stem_of(self.verb)) | Q(lemma_stem=stem_of(self.verb)))
        if self.entity is not None:
            roles.append(
                Q(entity_id__in=Subquery(GraphEntity.filter(_name_condition(self.entity)).values("id")))
            )
        if self.entity_id is not None:
            roles.append(Q(entity_id=self.entity_id))
        if self.karakas is not None:
            roles.append(Q(karaka__in=self.karakas))
        return [*found, Q(id__in=Subquery(EventRole.filter(*roles).values("event_id")))] if roles else found


async def neighbourhood_of(
    entity: GraphEntity, depth: int, max_events: int, which: FactConditions
) -> tuple[list[GraphEntity], list[Event], bool]:
    """Return the graph's entities and events around an entity, nearest first.

    At `depth` 1 these are the entity's events and their participants. Each further level adds the events of
    those participants. The third value says whether the events were cut off at `max_events`.
    """
    entities, events, frontier = {entity.id: entity}, dict[UUID, Event](), [entity.id]
    for _ in range(depth):
        shared = Subquery(EventRole.filter(entity_id__in=frontier).values("event_id"))
        new = Event.filter(*which.conditions(), id__in=shared).exclude(id__in=list(events))
        found = await new.order_by("start").limit(max_events - len(events) + 1)
        is_truncated = len(events) + len(found) > max_events
        events |= {each.id: each for each in found[: max_events - len(events)]}
        participants = Subquery(EventRole.filter(event_id__in=list(events)).values("entity_id"))
        others = (
            await GraphEntity.filter(id__in=participants).exclude(id__in=list(entities)).order_by("position")
        )
        entities |= {each.id: each for each in others}
        frontier = [each.id for each in others]
        if is_truncated:
            break
    return list(entities.values()), list(events.values()), is_truncated


def stem_of(verb: str) -> str:
    """Return a verb's stem, as `Event.stem` stores it."""
    return stemmed([verb])[0][:100]


def _name_condition(phrase: str) -> Q:
    """Return the condition for the graph entities that a phrase names.

    "valve" matches every entity with that head noun, and "control valve" also needs a mention with those
    words. "104" matches every entity with that reference numeral, and "valve 104" needs both.
    """
    if phrase[:1].isdigit() and " " not in phrase:
        return Q(numeral=phrase.upper()[:20])
    if (name := parse_entity_name(phrase)) is None:
        return Q(id__isnull=True)
    found = Q(head=name.head[:100])
    if name.numeral:
        return found & Q(numeral=name.numeral)
    if singular(name.words) == name.head:
        return found
    # Drop the last letter, so that "battery" also matches "batteries".
    mentions = Mention.filter(entity__head=name.head[:100], text__icontains=singular(name.words)[:-1])
    return found & Q(id__in=Subquery(mentions.values("entity_id")))
