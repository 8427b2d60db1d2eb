"""Starts reprocessing, withdraws its subject from search, and watches its deadline."""

from datetime import timedelta
from typing import Any
from uuid import UUID

import structlog

from actors import descriptions, diagrams, documents, rollback, tasks
from actors.graph import runs
from actors.steps import Handler, Run
from domain.audit import Relation
from domain.errors import ErrorCode, Refusal
from domain.reprocessing import LONGEST_EXTENSION_HOURS, time_allowed
from domain.states import DescriptionState, DocumentState, ImageState, ReprocessingStatus
from domain.tasks import TaskType
from domain.work import Step
from storage.ledger import Change
from storage.models import Description, Diagram, Document, Image, Reprocessing, Task, Work

Subject = Document | Image | Description

# What a new reading changes on a document's own row, and what it starts from.
_UNREAD: dict[str, Any] = {
    "pages_read": 0,
    "chunk_count": None,
    "content_hash": None,
    "title": None,
    "legends": [],
    "listed_figures": [],
    "missing_figures": [],
    "completion": 0,
    "override": None,
}

log = structlog.get_logger()


async def begin(change: Change, subject: Subject, reason: str, *, keeps_pages: bool = False) -> None:
    if isinstance(subject, Document):
        await _begin_document(change, subject, reason, keeps_pages)
    elif isinstance(subject, Image):
        await _begin_image(change, subject, reason)
    else:
        diagram = await Diagram.get(id=subject.diagram_id)
        run = await _open(change, subject, (await Image.get(id=diagram.canonical_id)).document_id, reason)
        await change.move(subject, DescriptionState.REPROCESSING, reason)
        await descriptions.stir(change, diagram, cascade=True)
        await change.enqueue(Step.REDESCRIBE, run)


async def _open(
    change: Change, subject: Subject, document_id: UUID, reason: str, **values: Any
) -> Reprocessing:
    run = await change.create(
        Reprocessing,
        reason,
        subject_id=subject.id,
        subject_kind=subject.entity_kind,
        document_id=document_id,
        rationale=reason,
        requested_by=change.cause.actor,
        deadline=change.now + time_allowed(subject.entity_kind),
        **values,
    )
    change.link(subject, Relation.REPROCESSED, run)
    await change.enqueue(Step.DEADLINE, run)
    return run


async def _begin_document(change: Change, document: Document, reason: str, keeps_pages: bool) -> None:
    if await rollback.under_way(document_id=document.id):
        raise Refusal(
            ErrorCode.CONFLICT, "One of its figures is being reprocessed. Let that end, or abort it."
        )
    saved = {name: getattr(document, name) for name in (*_UNREAD, "generation")}
    saved["earlier_state"] = document.state
    await _open(change, document, document.id, reason, saved=saved, keeps_pages=keeps_pages)
    for run in await runs.under_way(document_id=document.id):
        await runs.cancel(change, run, "Its document is being reprocessed.")
    # A typed page only adds to what the manager accepted, and may be a reviewer's doing.
    unread: dict[str, Any] = _UNREAD | ({"override": document.override} if keeps_pages else {})
    generation = document.generations + 1
    await change.move(
        document,
        DocumentState.REPROCESSING,
        reason,
        {"generation": generation, "preserved": document.generation},
        generation=generation,
        generations=generation,
        state_reason=f"{change.cause.actor} is having it read again: {reason}",
        **unread,
    )
    await change.cancel_work(Work.filter(entity_id=document.id, step=Step.EMBED))
    await change.cascade(document.id)
    await documents.start_reading(change, document)


async def _begin_image(change: Change, image: Image, reason: str) -> None:
    run = await _open(change, image, image.document_id, reason)
    questions = Task.filter(image_id=image.id, type=TaskType.APPROVE_DUPLICATE)
    await tasks.close(change, questions, "It is being reprocessed.")
    was = {"earlier_state": image.state, "awaited_id": None, "waiting_for": None}
    await diagrams.advance(change, image, ImageState.REPROCESSING, reason, **was)
    await change.cascade(image.document_id)
    await change.enqueue(Step.REEXAMINE, run)


async def abort(change: Change, subject: Subject, reason: str) -> None:
    (run,) = await rollback.under_way(subject_id=subject.id)
    message = f"{change.cause.actor} aborted its reprocessing, and its earlier results stand: {reason}"
    await rollback.undo(change, run, message)


async def extend(change: Change, subject: Subject, reason: str, hours: float | None = None) -> None:
    """From the deadline, or from now if that has passed. By default, as long as it had at first."""
    if hours is not None and not 0 < hours <= LONGEST_EXTENSION_HOURS:
        raise Refusal(ErrorCode.INVALID, f"`hours` must be above 0, and at most {LONGEST_EXTENSION_HOURS}.")
    (run,) = await rollback.under_way(subject_id=subject.id)
    more = timedelta(hours=hours) if hours else time_allowed(run.subject_kind)
    await change.update(run, deadline=max(run.deadline, change.now) + more)
    change.note(subject, "EXTENDED", reason, deadline=run.deadline.isoformat())
    if run.state is ReprocessingStatus.OVERDUE:
        await change.move(run, ReprocessingStatus.RUNNING, reason)
    await change.enqueue(Step.DEADLINE, run)


async def watch_deadline(step: Run) -> None:
    """The work goes on when the time is up. It is for a person to extend or abort it."""
    async with step.commit() as change:
        run = await Reprocessing.get(id=step.row.entity_id)
        if run.deadline > change.now:
            await step.park(run.deadline - change.now, "its deadline", holds=False)
        elif run.state is ReprocessingStatus.RUNNING:
            notice = (
                f"Reprocessing the {run.subject_kind.lower()} has passed its deadline. Extend or abort it."
            )
            await change.move(run, ReprocessingStatus.OVERDUE, notice)
            log.warning("reprocessing is overdue: extend or abort it", subject=str(run.subject_id))


HANDLERS = {Step.DEADLINE: Handler(watch_deadline)}
