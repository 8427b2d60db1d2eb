"""The content of a provenance report, which the writers in `engines.reports` turn into a file."""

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
class ReportedEntity:
    """One entity in a provenance report. `facts` are the fields that the report shows of it."""

    id: UUID
    kind: EntityKind
    title: str
    status: str
    document_id: UUID | None
    facts: dict[str, str]
    thumbnail: bytes | None = None


@dataclass(frozen=True, slots=True)
class Derivation:
    """One lineage record in a provenance report: the target was derived from the source."""

    source_id: UUID
    relation: Relation
    target_id: UUID


@dataclass(frozen=True, slots=True)
class ReportedEvent:
    """One audit event in a provenance report.

    `what` is the change of state, or the name of an event that changed no state.
    """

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
    """The entities, lineage and events of one document or one corpus.

    `head_seq` and `head_hash` identify the last event in the corpus's hash chain when the report was made.
    """

    corpus: str
    subject: str
    made_at: datetime
    head_seq: int
    head_hash: str
    legends: tuple[str, ...] = ()
    items: Packed[ReportedEntity] = field(default_factory=Packed)
    derivations: Packed[Derivation] = field(default_factory=Packed)
    events: Packed[ReportedEvent] = field(default_factory=Packed)
