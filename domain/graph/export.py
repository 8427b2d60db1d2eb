"""A graph as plain values, to be written out."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID


class GraphFormat(StrEnum):
    GRAPHML = "GRAPHML"
    JSON_LD = "JSON_LD"


Facts = dict[str, str | bool | int]


@dataclass(frozen=True, slots=True)
class Vertex:
    id: UUID
    type: str
    """Entity, Event, or Pronoun for a role that is joined to no entity."""
    facts: Facts


@dataclass(frozen=True, slots=True)
class Edge:
    """From an event to what takes part in it."""

    source: UUID
    target: UUID
    karaka: str
    text: str
