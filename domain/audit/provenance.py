"""A document's or a corpus's provenance, as the reports take it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from domain.audit.events import EntityKind, Relation, Trigger
from domain.packed import Packed


class ReportFormat(StrEnum):
    PROV = "prov"
    HTML = "html"


@dataclass(frozen=True, slots=True)
class Item:
    id: UUID
    kind: EntityKind
    title: str
    status: str
    document_id: UUID | None
    facts: dict[str, str]
    thumbnail: bytes | None = None


@dataclass(frozen=True, slots=True)
class Derivation:
    source_id: UUID
    relation: Relation
    target_id: UUID


@dataclass(frozen=True, slots=True)
class ReportedEvent:
    """`what` is a change of state, or the name of an event that changed none."""

    seq: int
    entity_id: UUID
    document_id: UUID | None
    what: str
    creates: bool
    trigger: Trigger
    actor: str
    reason: str | None
    at: datetime
    hash: str


@dataclass(frozen=True, slots=True)
class Provenance:
    corpus: str
    subject: str
    made_at: datetime
    head_seq: int
    head_hash: str
    legends: tuple[str, ...] = ()
    items: Packed[Item] = field(default_factory=Packed)
    derivations: Packed[Derivation] = field(default_factory=Packed)
    happenings: Packed[ReportedEvent] = field(default_factory=Packed)
