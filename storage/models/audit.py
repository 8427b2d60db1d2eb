"""The tables of the audit trail, lineage, purges and restores."""

from typing import Any

from tortoise import fields

from domain.audit.events import EntityKind, Relation, Trigger, digest
from storage.database.wall import DraftKey
from storage.models.base import Table, Walled, choice, sha256
from storage.models.declarations import OnPurge


class Purge(Walled):
    # The purge of one document, and its progress. Until it is `compacted`, the text may still be on disk.
    on_purge = OnPurge(keep=("originals", "pictures", "affected", "names"))

    id = fields.UUIDField(primary_key=True)
    purged_id = fields.UUIDField()
    # These two are unused. Store format 1 listed the document's files in them, and they cannot be null.
    originals: list[str] = fields.JSONField()
    pictures: list[str] = fields.JSONField()
    # The other documents that shared a description with the purged one.
    affected: list[str] = fields.JSONField()
    compacted = fields.BooleanField(default=False)
    # The next three columns are null in a purge that was begun in store format 1.
    started_at = fields.DatetimeField(null=True)
    # When the last lease expires among the steps that were working on the document.
    leased_until = fields.DatetimeField(null=True)
    # Hashes of the document's names, so that a repeated command finds the purge though no name is kept.
    names: list[str] | None = fields.JSONField(null=True)


class Restoration(Table):
    # One restore from a backup that has not finished.
    on_purge = OnPurge(keep=("id", "corpus_ids"))

    # The hash that identifies the backup.
    id: str = sha256(primary_key=True)
    # The corpora that had no files before this restore. If their rows are never loaded, a purge removes the
    # files.
    corpus_ids: list[str] = fields.JSONField()
    # Whether the backup's rows have been loaded.
    has_rows = fields.BooleanField(default=False)


class AuditEvent(Walled):
    # One entry of a corpus's audit trail, chained to the entry before it by its hash.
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
    # An event has either an action, if it changes no state, or the states that it moved from and to.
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
    # The chain covers this digest instead of the reason and detail, so a purge can blank them and not break
    # it.
    words_digest: str = sha256()
    hash: str = sha256()

    class Meta:
        table = "audit_event"
        unique_together = (("corpus", "seq"),)
        indexes = (("entity_id", "seq"),)

    @property
    def is_blank(self) -> bool:
        """Whether a purge has erased the event's reason and detail."""
        return not (self.salt or self.reason or self.detail)

    def digest_words(self) -> str:
        """Return the salted hash of the event's reason and detail."""
        return digest(self.salt, self.reason, self.detail)

    def digest_after(self, previous_hash: str) -> str:
        """Return the event's hash in the chain, given the hash of the event before it."""
        return digest(
            previous_hash,
            (self.corpus_id, self.seq, self.at.isoformat(timespec="microseconds")),
            (self.entity_id, self.entity_kind, self.document_id),
            (self.action, self.from_state, self.to_state),
            (self.trigger, self.actor, self.trace_id),
            self.words_digest,
        )


class LineageRecord(Walled):
    # One edge of the lineage graph: how a target entity came from, or relates to, a source entity.
    purged_by = "source_id"
    drafted_by = DraftKey("corpus_id", "serial")

    id = fields.UUIDField(primary_key=True)
    source_id = fields.UUIDField(db_index=True)
    source_kind = choice(EntityKind)
    target_id = fields.UUIDField(db_index=True)
    target_kind = choice(EntityKind)
    relation = choice(Relation)
    # The corpus's change counter, and the record's position within that change. Together they order records.
    serial = fields.BigIntField()
    position = fields.IntField()
    created_at = fields.DatetimeField()

    class Meta:
        table = "lineage_record"
