"""The tables of revisions of documents and images, and of the reprocessings that make new ones."""

from typing import Any

from tortoise import fields
from tortoise.expressions import Q

from domain.audit.events import EntityKind
from domain.documents.states import DocumentState
from domain.reprocessing.states import REPROCESSING, ReprocessingStatus
from storage.models.base import Entity, Stateful, choice, optional_choice
from storage.models.declarations import OnPurge, ProvenanceScope


class Revision(Entity):
    # One complete set of results for a document or an image, with the versions of the engines that made it.
    entity_kind = EntityKind.REVISION
    on_purge = OnPurge(delete_with={"document_id": "Document"})
    provenance_fields = ("created_at", "archived_at")

    subject_id = fields.UUIDField()
    subject_kind = choice(EntityKind)
    document_id = fields.UUIDField(db_index=True)
    # For a document, this is the generation.
    number = fields.IntField()
    engines: dict[str, str] = fields.JSONField()
    # An image's results, saved here once they are replaced. A document's results are its generation's rows.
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
    # One request to process a document, an image or a description again, with its progress and outcome.
    entity_kind = EntityKind.REPROCESSING
    machine = REPROCESSING
    on_purge = OnPurge(delete_with={"document_id": "Document", "subject_id": "Description"})
    provenance_fields = ("rationale", "outcome")

    state = choice(ReprocessingStatus)
    subject_id = fields.UUIDField(db_index=True)
    subject_kind = choice(EntityKind)
    document_id = fields.UUIDField(db_index=True)
    requested_by = fields.TextField()
    rationale = fields.TextField()
    deadline = fields.DatetimeField()
    # The last stage that a document has completed.
    stage = optional_choice(DocumentState)
    # Whether the earlier readings of the pages are reused, so that the pages are not read again.
    keeps_pages = fields.BooleanField(default=False)
    # For a document, its earlier columns, to roll back to. For an image, its new results, until they are
    # adopted.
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
