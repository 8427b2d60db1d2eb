"""Opens and closes the questions that are put to people. Their answers are in `decisions`."""

from typing import Any

from tortoise.queryset import QuerySet

from domain.audit import Relation
from domain.figures import DiagramType
from domain.matching import in_words
from domain.states import TaskStatus
from domain.tasks import Doubt, TaskPriority, TaskType
from storage.ledger import SYSTEM, Change
from storage.models import Comparison, Description, Document, Image, Task


async def ask_about_page(change: Change, document: Document, page: int, problem: str) -> None:
    doubt = Doubt(TaskType.VERIFY_OCR, f"Page {page} could not be read: {problem}")
    task = await _open(change, doubt, TaskPriority.CRITICAL, document_id=document.id, page=page)
    change.link(document, Relation.QUESTIONED, task)


async def ask_if_duplicate(change: Change, image: Image, candidate: Image, comparison: Comparison) -> None:
    task = await _open_about(
        change,
        image,
        Doubt(TaskType.APPROVE_DUPLICATE, f"{in_words(comparison.found)} Are they the same figure?"),
        _priority(image),
        candidate_id=candidate.id,
        comparison_id=comparison.id,
        similarity=comparison.similarity,
    )
    change.link(candidate, Relation.QUESTIONED, task)


async def ask_about_description(change: Change, image: Image, description: Description, doubt: Doubt) -> None:
    task = await _open_about(change, image, doubt, _priority(image), description_id=description.id)
    change.link(description, Relation.QUESTIONED, task)


async def ask_about_reuse(change: Change, canonical: Image, description: Description) -> None:
    doubt = Doubt(
        TaskType.APPROVE_CANONICALIZATION, "Other documents now share this description. Is it right?"
    )
    task = await _open_about(change, canonical, doubt, TaskPriority.LOW, description_id=description.id)
    change.link(description, Relation.QUESTIONED, task)


async def close_about(change: Change, image: Image, reason: str) -> None:
    await close(change, Task.filter(image_id=image.id), reason)


async def close(change: Change, pointless: QuerySet[Task], reason: str) -> None:
    """Ends those of the tasks that are still open."""
    for task in await pointless.filter(state=TaskStatus.OPEN):
        await change.move(
            task,
            TaskStatus.CLOSED,
            reason,
            automatic=True,
            rationale=reason,
            ended_by=SYSTEM,
            ended_at=change.now,
        )


def _priority(image: Image) -> TaskPriority:
    return TaskPriority.CRITICAL if image.diagram_type is DiagramType.CRITICAL else TaskPriority.STANDARD


async def _open_about(
    change: Change, image: Image, doubt: Doubt, priority: TaskPriority, **about: Any
) -> Task:
    where = {"document_id": image.document_id, "page": image.page, "image_id": image.id}
    task = await _open(change, doubt, priority, **where, **about)
    change.link(image, Relation.QUESTIONED, task)
    return task


async def _open(change: Change, doubt: Doubt, priority: TaskPriority, **about: Any) -> Task:
    type_, question = doubt
    return await change.create(
        Task, question, type=type_, priority=priority, urgency=priority.rank, question=question, **about
    )
