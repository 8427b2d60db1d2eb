"""The ledger's own tables: what happened, what came from what, and what is still to do."""

from typing import Any

from tortoise import fields

from domain.audit import EntityKind, Relation, digest
from domain.prompts import RequestStatus
from domain.states import Trigger
from domain.text import LONGEST_NAME
from domain.work import Lane, Queue, Step, WorkStatus
from storage.models.base import Entity, Table, Walled, choice, sha256
from storage.wall import DraftKey


class AuditEvent(Walled):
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


class Work(Walled):
    id = fields.BigIntField(primary_key=True)
    step = choice(Step)
    entity_id = fields.UUIDField()
    # Tells apart the rows of one step on one entity: the first page of a range.
    part = fields.IntField(default=0)
    document_id = fields.UUIDField(null=True, db_index=True)
    queue = choice(Queue)
    lane = choice(Lane)
    priority = fields.IntField()
    status = choice(WorkStatus, default=WorkStatus.PENDING)
    # When it may next be handed over: the end of a delay, or of a lease.
    due_at = fields.DatetimeField()
    timed_at = fields.DatetimeField(null=True)
    attempt = fields.IntField(default=0)
    owner = fields.UUIDField(null=True, db_index=True)
    # Asked for again after it was claimed, so that it must run once more.
    again = fields.BooleanField(default=False)
    # False while it waits for something that may never come, and so does not keep its document unsettled.
    holds = fields.BooleanField(default=True)
    # It brings the index into line with reprocessing, and so keeps to that share of the slots.
    cascade = fields.BooleanField(default=False)
    failures = fields.IntField(default=0)
    outages = fields.IntField(default=0)
    waiting_for = fields.TextField(null=True)
    trace_id = fields.TextField()
    parent_span = fields.TextField(null=True)

    class Meta:
        unique_together = (("entity_id", "step", "part"),)
        indexes = (("lane", "priority", "part", "id"),)


class WorkerRecord(Table):
    # Only for people and monitors to look at. Work is recovered by its own lease.
    id = fields.UUIDField(primary_key=True)
    name = fields.TextField()
    queues: list[str] = fields.JSONField()
    slots = fields.IntField()
    draining = fields.BooleanField(default=False)
    started_at = fields.DatetimeField()
    expires_at = fields.DatetimeField()
    # For each step: the seconds that it has taken in all, and how many runs fell in each bucket.
    timings: dict[str, Any] = fields.JSONField(default=dict)

    class Meta:
        table = "worker"


class ModelRequest(Entity):
    entity_kind = EntityKind.MODEL_REQUEST
    purged_by = "document_id"

    # The corpus's revision when it was sent, which orders requests.
    serial = fields.BigIntField()
    # Work ids are never reused, so a reply can only serve the row that paid for it.
    work_id = fields.BigIntField(db_index=True)
    digest: str = sha256()
    subject_id = fields.UUIDField(db_index=True)
    document_id = fields.UUIDField(null=True, db_index=True)
    model = fields.TextField()
    prompt = fields.TextField()
    prompt_version = fields.IntField()
    message = fields.TextField()
    status = choice(RequestStatus)
    reply = fields.TextField(null=True)
    error = fields.TextField(null=True)
    prompt_tokens = fields.IntField(null=True)
    completion_tokens = fields.IntField(null=True)
    cost_usd = fields.FloatField(null=True)
    latency_ms = fields.IntField(null=True)

    class Meta:
        table = "model_request"
        indexes = (("corpus_id", "serial"),)


class Receipt(Walled):
    id = fields.UUIDField(primary_key=True)
    actor = fields.CharField(max_length=2 * LONGEST_NAME)
    key = fields.CharField(max_length=LONGEST_NAME)
    request_digest: str = sha256()
    result_id = fields.UUIDField()

    class Meta:
        unique_together = (("corpus", "actor", "key"),)
