"""Opens and closes the questions that are put to people. Their answers are in `decisions`."""

from typing import Any

from domain.audit import Relation
from domain.figures import DiagramType
from domain.states import TaskStatus
from domain.tasks import TaskPriority, TaskType
from storage.ledger import SYSTEM, Change
from storage.models import Document, Image, Task


async def ask_about_page(change: Change, document: Document, page: int, problem: str) -> None:
    question = f"Page {page} could not be read: {problem}"
    task = await _open(
        change, TaskType.VERIFY_OCR, TaskPriority.CRITICAL, question, document_id=document.id, page=page
    )
    change.link(document, Relation.QUESTIONED, task)


async def ask_if_duplicate(change: Change, image: Image, candidate: Image, similarity: float) -> None:
    task = await _open(
        change,
        TaskType.APPROVE_DUPLICATE,
        TaskPriority.CRITICAL if image.diagram_type is DiagramType.CRITICAL else TaskPriority.STANDARD,
        "These two pictures look alike, but are not identical. Are they the same figure?",
        document_id=image.document_id,
        page=image.page,
        image_id=image.id,
        candidate_id=candidate.id,
        similarity=similarity,
    )
    change.link(image, Relation.QUESTIONED, task)
    change.link(candidate, Relation.QUESTIONED, task)


async def close_about(change: Change, image: Image, reason: str) -> None:
    """Ends the open tasks about an image, which have lost their point."""
    for task in await Task.filter(image_id=image.id, state=TaskStatus.OPEN):
        await change.move(
            task,
            TaskStatus.CLOSED,
            reason,
            automatic=True,
            rationale=reason,
            ended_by=SYSTEM,
            ended_at=change.now,
        )


async def _open(change: Change, type_: TaskType, priority: TaskPriority, question: str, **about: Any) -> Task:
    return await change.create(
        Task, question, type=type_, priority=priority, urgency=priority.rank, question=question, **about
    )
