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
    """Start processing a document again as a new generation, and cancel its graph runs in progress.

    With `keeps_pages`, only the pages that a reviewer has typed in are read again, and the rest are copied.

    The document is withdrawn from search meanwhile. Refuse if one of its figures is being reprocessed.
    """
    if await reprocessings.under_way(document_id=document.id):
        raise Refusal(
            ErrorCode.CONFLICT,
            "One of its figures is being reprocessed. Wait for that to finish, or abort it.",
        )
    restored = (*Document.initial_generation_values, "generation", "kind")
    saved = {name: getattr(document, name) for name in restored}
    saved["earlier_state"] = document.state
    copies_pages = keeps_pages and not document.is_outdated  # An older reader's pages may hold hidden words.
    await _create_reprocessing(change, document, document.id, reason, saved=saved, keeps_pages=copies_pages)
    for graph_run in await runs.under_way(document_id=document.id):
        await runs.cancel(change, graph_run, "Its document is being reprocessed.")
    # Typing in a page keeps a manager's override: it only adds text, and a mere reviewer may have done it.
    reset: dict[str, Any] = dict(Document.initial_generation_values) | (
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
        state_reason=f"{change.cause.actor} is having it reprocessed: {reason}",
        **reset,
    )
    await change.cancel_work(Work.filter(entity_id=document.id, step=Step.EMBED))
    await change.cascade(document.id)
    await states.start_reading(change, document)


async def reprocess_image(change: Change, image: Image, reason: str) -> None:
    """Start reprocessing an image: close its duplicate task, and queue REEXAMINE."""
    reprocessing = await _create_reprocessing(change, image, image.document_id, reason)
    duplicate_tasks = Task.filter(image_id=image.id, type=TaskType.APPROVE_DUPLICATE)
    await close_tasks(change, duplicate_tasks, "It is being reprocessed.")
    values = {"earlier_state": image.state, "awaited_id": None, "waiting_for": None}
    await diagrams.move_image(change, image, ImageState.REPROCESSING, reason, **values)
    await change.cascade(image.document_id)
    await change.enqueue(Step.REEXAMINE, reprocessing)


async def reprocess_description(change: Change, description: Description, reason: str) -> None:
    """Start reprocessing a description: withdraw it from search, and queue REDESCRIBE."""
    diagram = await Diagram.get(id=description.diagram_id)
    reprocessing = await _create_reprocessing(
        change, description, (await Image.get(id=diagram.canonical_id)).document_id, reason
    )
    await change.move(description, DescriptionState.REPROCESSING, reason)
    await descriptions.refresh_documents(change, diagram, cascade=True)
    await change.enqueue(Step.REDESCRIBE, reprocessing)


async def _create_reprocessing(
    change: Change, subject: Subject, document_id: UUID, reason: str, **values: Any
) -> Reprocessing:
    """Create the `Reprocessing` row for a subject, and queue the step that watches its deadline."""
    reprocessing = await change.create(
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
    change.link(subject, Relation.REPROCESSED, reprocessing)
    await change.enqueue(Step.DEADLINE, reprocessing)
    return reprocessing
