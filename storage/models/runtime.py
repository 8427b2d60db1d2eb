"""The work table, the workers that serve it, and the receipts of idempotent commands."""

from typing import Any

from tortoise import fields

from domain.text.normalisation import MAX_NAME_LENGTH
from domain.work import Lane, Queue, Step, WorkStatus
from storage.models.base import Table, Walled, choice, sha256
from storage.models.declarations import OnPurge


class Work(Walled):
    # One request to run a step on an entity. The row is deleted when the step finishes.
    on_purge = OnPurge(delete_with={"document_id": "Document"})

    id = fields.BigIntField(primary_key=True)
    step = choice(Step)
    entity_id = fields.UUIDField()
    # Distinguishes the rows of one step on one entity. For a range of pages, it is the first page.
    part = fields.IntField(default=0)
    document_id = fields.UUIDField(null=True, db_index=True)
    queue = choice(Queue)
    lane = choice(Lane)
    priority = fields.IntField()
    status = choice(WorkStatus, default=WorkStatus.PENDING)
    # When the row may next be handed over: the end of a delay, or of a lease.
    due_at = fields.DatetimeField()
    # When `due_at` was set. A time in the future shows that the clock has been set back.
    timed_at = fields.DatetimeField(null=True)
    # Raised at each hand-over, so that a worker with an earlier attempt cannot commit.
    attempt = fields.IntField(default=0)
    owner = fields.UUIDField(null=True, db_index=True)
    # Whether the step was requested again after it was claimed, and so must run once more.
    again = fields.BooleanField(default=False)
    # Whether the row keeps its document unsettled. It does not while it waits for something that may never
    # come, or if its step is outside the pipeline.
    holds = fields.BooleanField(default=True)
    # Whether it is an index update caused by reprocessing. Those get a limited share of the slots.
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
    # One worker process, as people and monitors see it. Recovery relies on each work row's lease, not on
    # this.
    on_purge = OnPurge(keep=("name", "queues", "timings"))

    id = fields.UUIDField(primary_key=True)
    name = fields.TextField()
    queues: list[str] = fields.JSONField()
    slots = fields.IntField()
    draining = fields.BooleanField(default=False)
    started_at = fields.DatetimeField()
    expires_at = fields.DatetimeField()
    # For each step: the total seconds that it has taken, and how many runs fell in each histogram bucket.
    timings: dict[str, Any] = fields.JSONField(default=dict)

    class Meta:
        table = "worker"


class Receipt(Walled):
    # The result of one command that was sent with an idempotency key, so that a repeat gets the same result.
    on_purge = OnPurge(keep=("actor", "key", "request_digest"))

    id = fields.UUIDField(primary_key=True)
    actor = fields.CharField(max_length=2 * MAX_NAME_LENGTH)
    key = fields.CharField(max_length=MAX_NAME_LENGTH)
    request_digest: str = sha256()
    result_id = fields.UUIDField()

    class Meta:
        unique_together = (("corpus", "actor", "key"),)
