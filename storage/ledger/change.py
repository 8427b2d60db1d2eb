"""Ledger transactions, the only way in which state changes.

A change is one transaction on one corpus. It holds the state changes, the results, the lineage, the follow-up
work and the events, so that a crash leaves all of them or none.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime
from enum import StrEnum
from itertools import count
from typing import Any, TypeVar
from uuid import UUID

from tortoise.expressions import F
from tortoise.queryset import QuerySet

from domain.audit.events import Cause, Relation, Trigger
from domain.documents.jobs import JobTally, job_transitions
from domain.documents.states import FINAL_JOB_STATUSES, DocumentState
from domain.errors import ErrorCode, Refusal
from domain.work import Step
from storage.database import insert, is_in_transaction, transaction
from storage.ledger.feed import Feed
from storage.models import AuditEvent, Corpus, Document, Entity, Job, JobFile, LineageRecord, Stateful, Work
from storage.queue import work

Clock = Callable[[], datetime]
Row = TypeVar("Row", bound=Stateful)

SYSTEM_ACTOR = "leadline"
"""The actor that the audit trail names for automatic changes."""
_MAX_TRANSACTIONS_PER_CORPUS = 2
"""The most transactions that one process opens on a corpus at once.

One holds the corpus's lock and one waits for it. More would only take connections from other corpora.
"""


def utc_now() -> datetime:
    return datetime.now(UTC)


class Stale(Exception):
    """The error raised when an entity or work row has changed since it was read. Nothing is written."""


class Ledger:
    """The entry point for writing to a corpus: `change` opens a transaction on it.

    The ledger locks the corpus for each transaction, and notifies subscribers when one commits.
    """

    def __init__(self, clock: Clock = utc_now) -> None:
        self.clock = clock
        self.feed = Feed()
        self._transaction_slots: defaultdict[UUID, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_MAX_TRANSACTIONS_PER_CORPUS)
        )

    @asynccontextmanager
    async def change(
        self, corpus_id: UUID, cause: Cause, step: Work | None = None
    ) -> AsyncIterator["Change"]:
        """Open a transaction on a corpus and yield it as a `Change`. Commit it unless the block raises.

        `cause` is who or what the audit trail names for it. If a step makes the change, `step` is its work
        row.
        """
        async with self.lock(corpus_id) as corpus:
            change = Change(corpus, cause, self.clock(), step)
            yield change
            await change.close()
        self.feed.notify()

    @asynccontextmanager
    async def lock(self, corpus_id: UUID) -> AsyncIterator[Corpus]:
        """Open a transaction that locks a corpus against other writers, and yield the corpus.

        This raises the corpus's change counter, but records no event. Refuse if the corpus does not exist.
        """
        async with (
            nullcontext() if is_in_transaction() else self._transaction_slots[corpus_id],
            transaction(),
        ):
            # Updating the corpus's row first takes PostgreSQL's lock on it before any read.
            # Events therefore commit in the order of their numbers, and a cursor never skips one.
            if not await Corpus.filter(id=corpus_id).update(revision=F("revision") + 1):
                raise Refusal(ErrorCode.NOT_FOUND, "There is no such corpus.")
            yield await Corpus.get(id=corpus_id)


class Change:
    """An open transaction on one corpus, which records state changes, events, lineage and follow-up work.

    A method that writes to an entity also updates the object that was passed to it.
    """

    def __init__(self, corpus: Corpus, cause: Cause, now: datetime, step: Work | None = None) -> None:
        self.corpus = corpus
        self.cause = cause
        self.now = now
        self._step = step
        self._automatic_cause = Cause(Trigger.AUTOMATIC, SYSTEM_ACTOR, cause.trace_id)
        self._events: list[AuditEvent] = []
        self._events_written = 0
        self._positions = count()
        self._edges: list[tuple[Any, ...]] = []
        self._touched_documents: set[UUID] = set()
        self._jobs_to_recount: set[UUID] = set()

    async def create(
        self, model: type[Row], /, reason: str | None = None, *, automatic: bool = False, **values: Any
    ) -> Row:
        """Create an entity in its state machine's first state, and record the event."""
        entity = await model.create(
            corpus_id=self.corpus.id,
            created_at=self.now,
            state=model.machine.start,
            seq=self.corpus.head_seq + 1,
            **values,
        )
        cause = self._automatic_cause if automatic else self.cause
        self._append_event(entity, cause, reason, {}, to_state=entity.state.value)
        return entity

    async def move(
        self,
        entity: Stateful,
        target: StrEnum,
        reason: str | None = None,
        detail: dict[str, Any] | None = None,
        *,
        automatic: bool = False,
        **values: Any,
    ) -> None:
        """Move an entity to another state, set any other columns, and record the event.

        The state machine must allow the transition. Raise `Stale` if the entity has changed since it was
        read. With `automatic`, the event names the system rather than the person who made the change: use it
        for a move that follows by rule from what they did.
        """
        cause = self._automatic_cause if automatic else self.cause
        source = entity.state
        entity.machine.check(source, target, cause.trigger)
        await self.update(entity, state=target, **values)
        self._append_event(
            entity, cause, reason, detail or {}, from_state=source.value, to_state=target.value
        )

    async def update(self, entity: Stateful, /, **values: Any) -> None:
        """Set an entity's columns and raise its version. Raise `Stale` if it changed after it was read."""
        values["version"] = entity.version + 1
        unchanged = type(entity).filter(id=entity.id, state=entity.state, version=entity.version)
        if not await unchanged.update(**values):
            raise Stale(f"{entity.entity_kind} {entity.id} has changed")
        entity.update_from_dict(values)

    async def reload_in_same_generation(self, document: Document) -> Document:
        """Reload a document, or raise `Stale` if its generation has changed or its text has been corrected.

        This serves steps that run in parallel on one document, and so cannot rely on its version.
        """
        current = await Document.get_or_none(id=document.id, generation=document.generation)
        if current and current.corrected_hash == document.corrected_hash:
            return current
        raise Stale(f"document {document.id} has a new generation or a correction")

    def note(self, entity: Entity | Corpus, action: str, reason: str | None = None, **detail: Any) -> None:
        """Record an audit event that changes no state."""
        self._append_event(entity, self.cause, reason, detail, action=action)

    def link(self, source: Entity, relation: Relation, target: Entity) -> None:
        """Record a lineage edge from one entity to another."""
        self._edges.append((source.id, source.entity_kind, relation, target.id, target.entity_kind))

    async def enqueue(
        self, step: Step, subject: Entity | Corpus, part: int = 0, *, cascade: bool = False
    ) -> None:
        """Queue a step to run on an entity. Repeated requests are merged, and it runs after the last one.

        `part` tells apart several runs of one step on one entity, such as ranges of pages. `cascade` marks an
        index update that reprocessing caused.
        """
        document_id = _document_of(subject)
        row = Work(
            corpus_id=self.corpus.id,
            step=step,
            entity_id=subject.id,
            part=part,
            document_id=document_id,
            cascade=cascade,
        )
        await work.request(row, self.now, self.cause)
        self.touch(document_id)

    async def enqueue_for_document(self, step: Step, document_id: UUID) -> None:
        await self.enqueue(step, Document(id=document_id))

    async def cascade(self, document_id: UUID) -> None:
        """Request an index update, because the document or a part of it has entered or left reprocessing."""
        await self.enqueue(Step.INDEX, Document(id=document_id), cascade=True)

    def recount(self, job_id: UUID) -> None:
        """Have a job's counts and status recomputed when this change closes."""
        self._jobs_to_recount.add(job_id)

    def event_of(self, entity: Entity | Corpus) -> AuditEvent:
        """Return the main audit event that this change has recorded about an entity.

        That is its first change of state with the same trigger as the change itself, so automatic follow-on
        moves are passed over. If there is none, it is the entity's first event in this change.
        """
        own = [event for event in self._events if event.entity_id == entity.id]
        return next((each for each in own if each.from_state and each.trigger is self.cause.trigger), own[0])

    async def cancel_work(self, rows: QuerySet[Work]) -> None:
        """Delete these work rows, except the row of the step that is making this change.

        A step that is running when its row is deleted cannot commit its results.
        """
        others = rows.exclude(id=self._step.id) if self._step else rows
        for (document_id,) in await others.distinct().values_list("document_id"):
            self.touch(document_id)
        await others.delete()

    def touch(self, document_id: UUID | None) -> None:
        """Have a document's `settled` flag recomputed when this change closes."""
        if document_id:
            self._touched_documents.add(document_id)

    async def close(self) -> None:
        """Recompute the affected `settled` flags and jobs, then write the lineage and the events."""
        await self._update_settled()
        for job in (
            await Job.filter(id__in=self._jobs_to_recount, state__not_in=FINAL_JOB_STATUSES)
            if self._jobs_to_recount
            else ()
        ):
            await self._recount(job)
        await self.flush()

    async def flush(self) -> None:
        """Write the lineage records and events that have been collected so far."""
        edges, self._edges = self._edges, []
        await insert(LineageRecord, map(self._lineage_record, edges))
        if events := self._events[self._events_written :]:
            await insert(AuditEvent, events)
            await self.corpus.save(update_fields=("head_seq", "head_hash"))
            self._events_written = len(self._events)

    def _lineage_record(self, edge: tuple[Any, ...]) -> LineageRecord:
        columns = ("source_id", "source_kind", "relation", "target_id", "target_kind")
        return LineageRecord(
            corpus_id=self.corpus.id,
            created_at=self.now,
            serial=self.corpus.revision,
            position=next(self._positions),
            **dict(zip(columns, edge, strict=True)),
        )

    async def _update_settled(self) -> None:
        """Recompute `settled` for each touched document, and mark the jobs that then need a recount."""
        if not self._touched_documents:
            return
        unsettling = Work.filter(document_id__in=self._touched_documents, holds=True).distinct()
        busy = set(await unsettling.values_list("document_id", flat=True))
        for document in await Document.filter(id__in=self._touched_documents):
            settled = document.id not in busy
            if settled != document.settled:
                since, until = (None, self.now) if settled else (self.now, None)
                await self.update(document, settled=settled, busy_since=since, processing_completed_at=until)
            elif not self._has_just_started(document):
                continue
            waiting = JobFile.filter(document_id=document.id, job__state__not_in=FINAL_JOB_STATUSES)
            self._jobs_to_recount.update(file.job_id for file in await waiting)

    def _has_just_started(self, document: Document) -> bool:
        """Return whether this change moved the document out of INGESTED."""
        left = DocumentState.INGESTED
        return any(event.entity_id == document.id and event.from_state == left for event in self._events)

    async def _recount(self, job: Job) -> None:
        """Bring an unfinished job's counts and status up to date with its documents."""
        files = await JobFile.filter(job_id=job.id).values_list(
            "document_id", "document__state", "document__settled"
        )
        tally = JobTally.of((state, settled) for _, state, settled in set(files))
        await self.update(
            job,
            total_documents=tally.total,
            documents_processed=tally.processed,
            documents_failed=tally.failed,
        )
        for status in job_transitions(job.state, tally):
            ended_at = self.now if status in FINAL_JOB_STATUSES else None
            await self.move(job, status, automatic=True, completed_at=ended_at)

    def _append_event(
        self, entity: Entity | Corpus, cause: Cause, reason: str | None, detail: dict[str, Any], **what: str
    ) -> None:
        """Add an event to the corpus's hash chain. `flush` writes it to the database."""
        corpus = self.corpus
        event = AuditEvent(
            corpus_id=corpus.id,
            seq=corpus.head_seq + 1,
            entity_id=entity.id,
            entity_kind=entity.entity_kind,
            document_id=_document_of(entity),
            trigger=cause.trigger,
            actor=cause.actor,
            trace_id=cause.trace_id,
            reason=reason,
            detail=detail,
            at=self.now,
            salt=secrets.token_hex(16),
            **what,
        )
        event.words_digest = event.digest_words()
        event.hash = event.digest_after(corpus.head_hash)
        corpus.head_seq, corpus.head_hash = event.seq, event.hash
        self._events.append(event)
        self.touch(event.document_id)
        if isinstance(entity, Job) and event.from_state is None:
            self._jobs_to_recount.add(entity.id)


def _document_of(subject: Entity | Corpus) -> UUID | None:
    return subject.id if isinstance(subject, Document) else getattr(subject, "document_id", None)
