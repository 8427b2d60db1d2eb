"""The revisions of documents and images, the reprocessing that leads from one to the next, and purges."""

from typing import Any

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from storage.models.base import Entity, Stateful, Walled, choice, optional_choice


class Revision(Entity):
    entity_kind = EntityKind.REVISION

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


class Reprocessing(Stateful):
    entity_kind = EntityKind.REPROCESSING
    machine = states.REPROCESSING

    state = choice(states.ReprocessingStatus)
    subject_id = fields.UUIDField(db_index=True)
    subject_kind = choice(EntityKind)
    document_id = fields.UUIDField(db_index=True)
    requested_by = fields.TextField()
    rationale = fields.TextField()
    deadline = fields.DatetimeField()
    # The last that a document has passed.
    stage = optional_choice(states.DocumentState)
    # Whether pages that were read before are taken over, and not read again.
    keeps_pages = fields.BooleanField(default=False)
    # A document's columns as they were, to roll back to; an image's new results, until they are adopted.
    saved: dict[str, Any] = fields.JSONField(default=dict)
    waiting_for = fields.TextField(null=True)
    outcome = fields.TextField(null=True)
    ended_at = fields.DatetimeField(null=True)

    class Meta:
        indexes = (("state",), ("corpus_id", "seq"))


class Purge(Walled):
    # What is left to scrub from the disk once a document's rows are gone. The row goes when that is done.
    id = fields.UUIDField(primary_key=True)
    purged_id = fields.UUIDField()
    originals: list[str] = fields.JSONField()
    pictures: list[str] = fields.JSONField()
    # The other documents that shared a description with it.
    affected: list[str] = fields.JSONField()
    compacted = fields.BooleanField(default=False)
