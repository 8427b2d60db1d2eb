"""Starts the reprocessing of a document, an image or a description, and withdraws it from search."""

from typing import Any
from uuid import UUID

from actors.documents import states
from actors.figures import descriptions, diagrams
from actors.graph import runs
from actors.reprocessing.rollback import Subject
from actors.runtime.tasks import close_tasks
from domain.audit.events import Relation
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal
from domain.figures.states import DescriptionState, ImageState
from domain.reprocessing.limits import time_allowed
from domain.review.tasks import TaskType
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, Reprocessing, Task, Work


async def reprocess_document(
    change: Change, document: Document, reason: str, *, keeps_pages: bool = False
) -> None:
    if await reprocessings.under_way(document_id=document.id):
        raise Refusal(
            ErrorCode.CONFLICT, "One of its figures is being reprocessed. Let that end, or abort it."
        )
    saved = {name: getattr(document, name) for name in (*Document.unread_values, "generation")}
    saved["earlier_state"] = document.state
    await _open(change, document, document.id, reason, saved=saved, keeps_pages=keeps_pages)
    for run in await runs.under_way(document_id=document.id):
        await runs.cancel(change, run, "Its document is being reprocessed.")
    # A typed page only adds to what the manager accepted, and may be a reviewer's doing.
    unread: dict[str, Any] = dict(Document.unread_values) | (
        {"override": document.override} if keeps_pages else {}
    )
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
    await states.start_reading(change, document)


async def reprocess_image(change: Change, image: Image, reason: str) -> None:
    run = await _open(change, image, image.document_id, reason)
    questions = Task.filter(image_id=image.id, type=TaskType.APPROVE_DUPLICATE)
    await close_tasks(change, questions, "It is being reprocessed.")
    was = {"earlier_state": image.state, "awaited_id": None, "waiting_for": None}
    await diagrams.advance(change, image, ImageState.REPROCESSING, reason, **was)
    await change.cascade(image.document_id)
    await change.enqueue(Step.REEXAMINE, run)


async def reprocess_description(change: Change, description: Description, reason: str) -> None:
    diagram = await Diagram.get(id=description.diagram_id)
    run = await _open(change, description, (await Image.get(id=diagram.canonical_id)).document_id, reason)
    await change.move(description, DescriptionState.REPROCESSING, reason)
    await descriptions.refresh_documents(change, diagram, cascade=True)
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
