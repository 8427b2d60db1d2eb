"""The revisions of documents and images, and the reprocessing between them."""

from typing import Any

from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.documents.states import DocumentState
from domain.reprocessing.states import REPROCESSING, ReprocessingStatus
from storage.models.base import Entity, Stateful, choice, optional_choice
from storage.models.declarations import OnPurge, ProvenanceScope


class Revision(Entity):
    entity_kind = EntityKind.REVISION
    on_purge = OnPurge(delete_with=("document_id",))
    provenance_fields = ("created_at", "archived_at")

    subject_id = fields.UUIDField()
    subject_kind = choice(EntityKind)
    document_id = fields.UUIDField(db_index=True)
    # For a document, its generation.
    number = fields.IntField()
    engines: dict[str, str] = fields.JSONField()
    # An image's results, once they have been replaced. A document's are the rows of its generation.
    results: dict[str, Any] | None = fields.JSONField(null=True)
    archived_at = fields.DatetimeField(null=True)

    class Meta:
        unique_together = (("subject_id", "number"),)

    def describe_briefly(self) -> str:
        return f"Revision {self.number}"

    def node_status(self, document_generation: int | None = None) -> str:
        return "ARCHIVED" if self.archived_at else "CURRENT"

    def provenance_facts(self) -> dict[str, object]:
        return {**super().provenance_facts(), **self.engines}


class Reprocessing(Stateful):
    entity_kind = EntityKind.REPROCESSING
    machine = REPROCESSING
    on_purge = OnPurge(delete_with=("document_id", "subject_id"))
    provenance_fields = ("rationale", "outcome")

    state = choice(ReprocessingStatus)
    subject_id = fields.UUIDField(db_index=True)
    subject_kind = choice(EntityKind)
    document_id = fields.UUIDField(db_index=True)
    requested_by = fields.TextField()
    rationale = fields.TextField()
    deadline = fields.DatetimeField()
    # The last that a document has passed.
    stage = optional_choice(DocumentState)
    # Whether pages that were read before are taken over, and not read again.
    keeps_pages = fields.BooleanField(default=False)
    # A document's columns as they were, to roll back to; an image's new results, until they are adopted.
    saved: dict[str, Any] = fields.JSONField(default=dict)
    waiting_for = fields.TextField(null=True)
    outcome = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("state",), ("corpus_id", "seq"))

    def describe_briefly(self) -> str:
        return f"Reprocessing by {self.requested_by}"

    @classmethod
    def in_provenance_of(cls, scope: ProvenanceScope) -> Q:
        return super().in_provenance_of(scope) | Q(subject_id__in=scope.description_ids)
