"""The audit trail, lineage, and the records of purges and restores."""

from typing import Any

from tortoise import fields

from domain.audit.events import EntityKind, Relation, Trigger, digest
from storage.database.wall import DraftKey
from storage.models.base import Table, Walled, choice, sha256
from storage.models.declarations import OnPurge


class Purge(Walled):
    # A purge and how far it has come. Until it is `compacted`, the document's text may be on disk.
    on_purge = OnPurge(keep=("originals", "pictures", "affected", "names"))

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
    on_purge = OnPurge(keep=("id", "corpus_ids"))

    # Tells one backup from another.
    id: str = sha256(primary_key=True)
    # The corpora whose files it is the first to store. If their rows never follow, a purge removes the files.
    corpus_ids: list[str] = fields.JSONField()
    has_rows = fields.BooleanField(default=False)


class AuditEvent(Walled):
    on_purge = OnPurge(
        blank={"reason": None, "detail": {}, "salt": ""},
        keep=("action", "from_state", "to_state", "actor", "trace_id", "words_digest", "hash"),
    )

    id = fields.UUIDField(primary_key=True)
    # Counts from 1 in each corpus, with no gaps, in order of commit.
    seq = fields.BigIntField()
    entity_id = fields.UUIDField()
    entity_kind = choice(EntityKind)
    document_id = fields.UUIDField(null=True, db_index=True)
    # Set, in place of the states, for an event that changes no state.
    action = fields.TextField(null=True)
    from_state = fields.TextField(null=True)
    to_state = fields.TextField(null=True)
    trigger = choice(Trigger)
    actor = fields.TextField()
    reason = fields.TextField(null=True)
    detail: dict[str, Any] = fields.JSONField()
    trace_id = fields.TextField()
    at = fields.DatetimeField()
    salt = fields.TextField()
    # The chain covers this in place of the reason and detail, so they can be blanked without breaking it.
    words_digest: str = sha256()
    hash: str = sha256()

    class Meta:
        table = "audit_event"
        unique_together = (("corpus", "seq"),)
        indexes = (("entity_id", "seq"),)

    @property
    def is_blank(self) -> bool:
        return not (self.salt or self.reason or self.detail)

    def digest_words(self) -> str:
        return digest(self.salt, self.reason, self.detail)

    def digest_after(self, previous_hash: str) -> str:
        return digest(
            previous_hash,
            (self.corpus_id, self.seq, self.at.isoformat(timespec="microseconds")),
            (self.entity_id, self.entity_kind, self.document_id),
            (self.action, self.from_state, self.to_state),
            (self.trigger, self.actor, self.trace_id),
            self.words_digest,
        )


class LineageRecord(Walled):
    purged_by = "source_id"
    drafted_by = DraftKey("corpus_id", "serial")

    id = fields.UUIDField(primary_key=True)
    source_id = fields.UUIDField(db_index=True)
    source_kind = choice(EntityKind)
    target_id = fields.UUIDField(db_index=True)
    target_kind = choice(EntityKind)
    relation = choice(Relation)
    # The corpus's revision, and the place within that change. Together they order the records.
    serial = fields.BigIntField()
    position = fields.IntField()
    created_at = fields.DatetimeField()

    class Meta:
        table = "lineage_record"
