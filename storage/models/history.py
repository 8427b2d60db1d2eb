"""The revisions of documents and images, the reprocessing between them, and purges and restores."""

from typing import Any

from tortoise import fields

from domain import states
from domain.audit import EntityKind
from storage.models.base import Entity, Stateful, Table, Walled, choice, optional_choice, sha256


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
    # A purge and how far it has come. Until it is `compacted`, the document's text may be on disk.

    id = fields.UUIDField(primary_key=True)
    purged_id = fields.UUIDField()
    # Not in use. Format 1 listed the document's files here, and the columns cannot be null.
    originals: list[str] = fields.JSONField()
    pictures: list[str] = fields.JSONField()
    # The other documents that shared a description with it.
    affected: list[str] = fields.JSONField()
    compacted = fields.BooleanField(default=False)
    # These three are null in a purge that format 1 began.
    started_at = fields.DatetimeField(null=True)
    # When the last lease ends of the steps that were working on the document.
    leased_until = fields.DatetimeField(null=True)
    # Digests, so that the same command finds the purge again though the document's name is kept nowhere.
    names: list[str] | None = fields.JSONField(null=True)


class Restoration(Table):
    # A restore that has not finished.

    # Tells one backup from another.
    id: str = sha256(primary_key=True)
    # The corpora whose files it is the first to store. If their rows never follow, a purge removes the files.
    corpus_ids: list[str] = fields.JSONField()
    has_rows = fields.BooleanField(default=False)
