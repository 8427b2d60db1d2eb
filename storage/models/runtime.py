"""The work table, the workers that serve it, and the receipts of idempotent commands."""

from typing import Any

from tortoise import fields

from domain.text.normalisation import LONGEST_NAME
from domain.work import Lane, Queue, Step, WorkStatus
from storage.models.base import Table, Walled, choice, sha256
from storage.models.declarations import OnPurge


class Work(Walled):
    on_purge = OnPurge(delete_with=("document_id",))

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
    on_purge = OnPurge(keep=("name", "queues", "timings"))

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


class Receipt(Walled):
    on_purge = OnPurge(keep=("actor", "key", "request_digest"))

    id = fields.UUIDField(primary_key=True)
    actor = fields.CharField(max_length=2 * LONGEST_NAME)
    key = fields.CharField(max_length=LONGEST_NAME)
    request_digest: str = sha256()
    result_id = fields.UUIDField()

    class Meta:
        unique_together = (("corpus", "actor", "key"),)
