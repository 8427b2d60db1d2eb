"""The one way in which state changes.

A change is one transaction on one corpus. It holds the state changes, the results, the lineage, the
follow-up work and the events, so that a crash leaves all of them or none.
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
from domain.documents.states import JOB_ENDINGS, DocumentState
from domain.errors import ErrorCode, Refusal
from domain.work import Step
from storage.database import insert, is_in_transaction, transaction
from storage.ledger.feed import Feed
from storage.models import AuditEvent, Corpus, Document, Entity, Job, JobFile, LineageRecord, Stateful, Work
from storage.queue import work

Clock = Callable[[], datetime]
Row = TypeVar("Row", bound=Stateful)

SYSTEM = "leadline"
_TRANSACTIONS_PER_CORPUS = 2
"""One holds the corpus and one is next. More would only take connections and turns from other corpora."""


def utc_now() -> datetime:
    return datetime.now(UTC)


class Stale(Exception):
    """The entity or the work row changed after it was read. Nothing was written."""


class Ledger:
    def __init__(self, clock: Clock = utc_now) -> None:
        self.clock = clock
        self.feed = Feed()
        self._waiting: defaultdict[UUID, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_TRANSACTIONS_PER_CORPUS)
        )

    @asynccontextmanager
    async def change(
        self, corpus_id: UUID, cause: Cause, step: Work | None = None
    ) -> AsyncIterator["Change"]:
        """`step` is the work row whose results these are."""
        async with self.lock(corpus_id) as corpus:
            change = Change(corpus, cause, self.clock(), step)
            yield change
            await change.close()
        self.feed.notice()

    @asynccontextmanager
    async def lock(self, corpus_id: UUID) -> AsyncIterator[Corpus]:
        """A transaction during which nothing else changes the corpus."""
        async with nullcontext() if is_in_transaction() else self._waiting[corpus_id], transaction():
            # Writing first takes PostgreSQL's lock on this corpus before any read.
            # Events therefore commit in the order of their numbers, and a cursor never skips one.
            if not await Corpus.filter(id=corpus_id).update(revision=F("revision") + 1):
                raise Refusal(ErrorCode.NOT_FOUND, "There is no such corpus.")
            yield await Corpus.get(id=corpus_id)


class Change:
    """An open ledger transaction. Rows that are given to it are updated in memory too."""

    def __init__(self, corpus: Corpus, cause: Cause, now: datetime, step: Work | None = None) -> None:
        self.corpus = corpus
        self.cause = cause
        self.now = now
        self._step = step
        self._automatic = Cause(Trigger.AUTOMATIC, SYSTEM, cause.trace_id)
        self._events: list[AuditEvent] = []
        self._written = 0
        self._positions = count()
        self._edges: list[tuple[Any, ...]] = []
        self._touched: set[UUID] = set()
        self._jobs: set[UUID] = set()

    async def create(
        self, model: type[Row], /, reason: str | None = None, *, automatic: bool = False, **values: Any
    ) -> Row:
        """A new entity, in its machine's first state."""
        entity = await model.create(
            corpus_id=self.corpus.id,
            created_at=self.now,
            state=model.machine.start,
            seq=self.corpus.head_seq + 1,
            **values,
        )
        cause = self._automatic if automatic else self.cause
        self._append(entity, cause, reason, {}, to_state=entity.state.value)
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
        """Changes state, if the table allows it and the entity is as it was read.

        `automatic` marks a move that follows by rule from what a person did in this change.
        """
        cause = self._automatic if automatic else self.cause
        source = entity.state
        entity.machine.check(source, target, cause.trigger)
        await self.update(entity, state=target, **values)
        self._append(entity, cause, reason, detail or {}, from_state=source.value, to_state=target.value)

    async def update(self, entity: Stateful, /, **values: Any) -> None:
        """Sets columns and raises the version, if the entity is as it was read."""
        values["version"] = entity.version + 1
        unchanged = type(entity).filter(id=entity.id, state=entity.state, version=entity.version)
        if not await unchanged.update(**values):
            raise Stale(f"{entity.entity_kind} {entity.id} has changed")
        entity.update_from_dict(values)

    async def same_generation(self, document: Document) -> Document:
        """The document as it is now, for a step that may run beside others on it."""
        if current := await Document.get_or_none(id=document.id, generation=document.generation):
            return current
        raise Stale(f"document {document.id} has a new generation")

    def note(self, entity: Entity | Corpus, action: str, reason: str | None = None, **detail: Any) -> None:
        """An event that changes no state."""
        self._append(entity, self.cause, reason, detail, action=action)

    def link(self, source: Entity, relation: Relation, target: Entity) -> None:
        self._edges.append((source.id, source.entity_kind, relation, target.id, target.entity_kind))

    async def enqueue(
        self, step: Step, subject: Entity | Corpus, part: int = 0, *, cascade: bool = False
    ) -> None:
        """Asks for a step. However often it is asked for, it runs once after the last request."""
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
        """Has the index follow an entity of this document into or out of reprocessing."""
        await self.enqueue(Step.INDEX, Document(id=document_id), cascade=True)

    def recount(self, job_id: UUID) -> None:
        self._jobs.add(job_id)

    def event_of(self, entity: Entity | Corpus) -> AuditEvent:
        """Its first change of state by the person who acted, or else the first event about it."""
        own = [event for event in self._events if event.entity_id == entity.id]
        return next((each for each in own if each.from_state and each.trigger is self.cause.trigger), own[0])

    async def cancel_work(self, rows: QuerySet[Work]) -> None:
        """A step that is running finds its row gone, and cannot commit. The one in hand is let be."""
        others = rows.exclude(id=self._step.id) if self._step else rows
        for (document_id,) in await others.distinct().values_list("document_id"):
            self.touch(document_id)
        await others.delete()

    def touch(self, document_id: UUID | None) -> None:
        """Says that a document's work changed, so that `settled` is looked at again."""
        if document_id:
            self._touched.add(document_id)

    async def close(self) -> None:
        """Brings what is derived up to date, then writes the lineage and the events."""
        await self._settle()
        for job in await Job.filter(id__in=self._jobs, state__not_in=JOB_ENDINGS) if self._jobs else ():
            await self._recount(job)
        await self.flush()

    async def flush(self) -> None:
        edges, self._edges = self._edges, []
        await insert(LineageRecord, map(self._record, edges))
        if events := self._events[self._written :]:
            await insert(AuditEvent, events)
            await self.corpus.save(update_fields=("head_seq", "head_hash"))
            self._written = len(self._events)

    def _record(self, edge: tuple[Any, ...]) -> LineageRecord:
        columns = ("source_id", "source_kind", "relation", "target_id", "target_kind")
        return LineageRecord(
            corpus_id=self.corpus.id,
            created_at=self.now,
            serial=self.corpus.revision,
            position=next(self._positions),
            **dict(zip(columns, edge, strict=True)),
        )

    async def _settle(self) -> None:
        if not self._touched:
            return
        holding = Work.filter(document_id__in=self._touched, holds=True).distinct()
        busy = set(await holding.values_list("document_id", flat=True))
        for document in await Document.filter(id__in=self._touched):
            settled = document.id not in busy
            if settled != document.settled:
                since, until = (None, self.now) if settled else (self.now, None)
                await self.update(document, settled=settled, busy_since=since, processing_completed_at=until)
            elif not self._started(document):
                continue
            waiting = JobFile.filter(document_id=document.id, job__state__not_in=JOB_ENDINGS)
            self._jobs.update(file.job_id for file in await waiting)

    def _started(self, document: Document) -> bool:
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
            ended_at = self.now if status in JOB_ENDINGS else None
            await self.move(job, status, automatic=True, completed_at=ended_at)

    def _append(
        self, entity: Entity | Corpus, cause: Cause, reason: str | None, detail: dict[str, Any], **what: str
    ) -> None:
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
            self._jobs.add(entity.id)


def _document_of(subject: Entity | Corpus) -> UUID | None:
    return subject.id if isinstance(subject, Document) else getattr(subject, "document_id", None)
