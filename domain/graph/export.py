"""The knowledge graph as plain vertices and edges, for export as GraphML or JSON-LD."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID


class GraphFormat(StrEnum):
    GRAPHML = "GRAPHML"
    JSON_LD = "JSON_LD"


VertexAttributes = dict[str, str | bool | int]
"""A vertex's attributes, by name."""


@dataclass(frozen=True, slots=True)
class Vertex:
    id: UUID
    type: str
    """One of "Entity", "Event" and "Pronoun". A "Pronoun" is a participant that is linked to no entity."""
    facts: VertexAttributes


@dataclass(frozen=True, slots=True)
class Edge:
    """A link from an event to one of its participants, with the participant's role and wording."""

    source: UUID
    target: UUID
    karaka: str
    text: str
